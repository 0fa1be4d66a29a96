package gemm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

func random(rng *rand.Rand, n int) []float32 {
	s := make([]float32, n)
	for i := range s {
		s[i] = rng.Float32()*2 - 1
	}
	return s
}

func (m Matrix) at(i, j int) float64 {
	if m.transposed {
		i, j = j, i
	}
	return float64(m.data[i*m.stride+j])
}

// shapes returns sizes M, K and N. In each, one of them is at or next to a size at which the code
// takes another path, and the other two are small.
func shapes() (all [][3]int) {
	around := func(edges ...int) (sizes []int) {
		for _, e := range edges {
			sizes = append(sizes, e-1, e, e+1)
		}
		return sizes
	}
	for _, rows := range around(2, 5, 8, 12, 16, 32, widenFromM, BlockRows, 2*BlockRows) {
		all = append(all, [3]int{rows, 19, 67})
	}
	for _, depth := range around(2, 5, 8, 16, 32, maxKStep, 2*maxKStep) {
		all = append(all, [3]int{17, depth, 19})
	}
	for _, columns := range around(2, 16, 32, 64, 128, blockN) {
		all = append(all, [3]int{7, 21, columns})
	}
	for _, depth := range around(thinK, 256, 4*maxKStep) {
		all = append(all, [3]int{5, depth, 1}, [3]int{thinM + 1, depth, 1})
	}
	for _, columns := range around(64, 128, blockN) {
		all = append(all, [3]int{thinM + 1, thinK, columns}, [3]int{thinM, 3*thinK + 1, columns})
	}
	all = append(all, [3]int{2*BlockRows + 1, 19, 1}, [3]int{2*BlockRows + 1, 3, 70}, [3]int{1, 300, 100})
	if !testing.Short() {
		all = append(all, [3]int{2, thinK + 1, thinBlockN + 1})
		all = append(all, [3]int{BlockRows + 7, maxKStep + 3, blockN + 65})
	}
	return all
}

var silu, _ = engine.NewFunc("silu")

func pack[T engine.Float](data []T, rows, columns int, transposed bool) Weights {
	return Source[T]{Data: data, Rows: rows, Columns: columns, Transposed: transposed}.Pack()
}

func view(data []float32, rows, columns int, transposed bool) Matrix {
	if transposed {
		return Dense(data, rows).T()
	}
	return Dense(data, columns)
}

// checkProduct compares got with x·w + start, within the bound for any order of summation.
func checkProduct(t *testing.T, got []float32, x, w Matrix, start func(i, j int) float32) {
	t.Helper()
	stride := 1 + len(got)/5000*2
	for at := 0; at < len(got); at += stride {
		i, j := at/w.columns, at%w.columns
		sum := float64(start(i, j))
		magnitude := math.Abs(sum)
		for k := range x.columns {
			term := x.at(i, k) * w.at(k, j)
			sum, magnitude = sum+term, magnitude+math.Abs(term)
		}
		if !(math.Abs(float64(got[at])-sum) <= 0x1p-24*math.Min(float64(x.columns+2), 16)*magnitude) {
			t.Fatalf("%d×%d×%d: element %d, %d is %v, want %v", x.rows, x.columns, w.columns, i, j, got[at], sum)
		}
	}
}

func TestProductsAroundEveryEdge(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for n, shape := range shapes() {
			rows, depth, columns := shape[0], shape[1], shape[2]
			guarded := func(size int) []float32 {
				s := testkit.Guarded[float32](t, size)
				s = s[n%2*(len(s)-size):][:size:size]
				copy(s, random(rng, size))
				return s
			}
			xData, wData, bias, dst := guarded(rows*depth), guarded(depth*columns), guarded(columns), guarded(rows*columns)
			for layout := range 4 {
				x, w := view(xData, rows, depth, layout&1 != 0), view(wData, depth, columns, layout&2 != 0)

				Product{X: x, Affine: Affine{Live(w), bias}}.Store(dst)
				checkProduct(t, dst, x, w, func(_, j int) float32 { return bias[j] })

				live := slices.Clone(dst)
				Product{X: x, Affine: Affine{pack(wData, depth, columns, w.transposed), bias}}.Store(dst)
				if w.transposed && !slices.Equal(dst, live) {
					t.Fatalf("%v: packing changed the bits", shape)
				}
				checkProduct(t, dst, x, w, func(_, j int) float32 { return bias[j] })
				copy(dst, live)

				Product{X: x, Affine: Affine{Weights: Live(w)}}.AddTo(dst)
				checkProduct(t, dst, x, w, func(i, j int) float32 { return live[i*columns+j] })
			}
		}
	})
}

func Test16BitWeightsActAsTheirFloat32Values(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		t.Run("bfloat16", test16BitWeights[engine.BFloat16])
		t.Run("float16", test16BitWeights[engine.Float16])
	})
}

func test16BitWeights[T engine.Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for n, shape := range slices.Repeat(append(shapes(), [3]int{widenFromM, 2*maxKStep + 1, 3}), 2) {
		rows, depth, columns := shape[0], shape[1], shape[2]
		x, wide, narrow := Dense(random(rng, rows*depth), depth), random(rng, depth*columns), make([]T, depth*columns)
		engine.Convert(narrow, wide)
		engine.Convert(wide, narrow)
		packed := pack(narrow, depth, columns, true)
		if n > len(shapes()) {
			stored := make([]T, len(narrow))
			for i, v := range narrow {
				stored[i%depth*columns+i/depth] = v
			}
			packed = pack(stored, depth, columns, false)
		}
		got, want := make([]float32, rows*columns), make([]float32, rows*columns)
		Product{X: x, Affine: Affine{Weights: packed}}.Store(got)
		Product{X: x, Affine: Affine{Weights: Live(Dense(wide, depth).T())}}.Store(want)
		unpacked := make([]float32, len(wide))
		packed.UnpackColumns(unpacked, 0)
		clear(unpacked[columns/2*depth:])
		packed.UnpackColumns(unpacked[columns/2*depth:], columns/2) // which starts inside a panel
		if !slices.Equal(got, want) || !slices.Equal(unpacked, wide) || packed.floats != nil {
			t.Fatalf("%v: differs from float32, or is kept as float32", shape)
		}
	}
}

func TestRowsKeepTheirBitsInAnyBatchOnAnyThreads(t *testing.T) {
	for _, size := range [][2]int{{maxKStep + 21, 200}, {maxKStep + 21, 1}, {100, 1}, {thinK, 1000}} {
		t.Run(fmt.Sprint(size), func(t *testing.T) { testRowsKeepTheirBits(t, size[0], size[1]) })
	}
}

func testRowsKeepTheirBits(t *testing.T, depth, columns int) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	rows := BlockRows + 9
	if testing.Short() {
		rows = 15
	}
	rng := rand.New(rand.NewPCG(5, 6))
	affine := func() Affine {
		return Affine{pack(random(rng, depth*columns), depth, columns, false), random(rng, columns)}
	}
	x, up, gate := random(rng, rows*depth), affine(), affine()
	compute := func(x []float32) []float32 {
		dst := make([]float32, len(x)/depth*columns)
		Product{X: Dense(x, depth), Affine: up, Gate: gate, Activation: silu}.Store(dst)
		return dst
	}
	testkit.ForEachISA(t, func(t *testing.T) {
		runtime.GOMAXPROCS(1)
		whole := compute(x)
		for i, batch := range []int{1, 2, 3, 4, 5, 6, 7, 13, rows} {
			runtime.GOMAXPROCS(1 + i%4*2 + i/8)
			if !slices.Equal(compute(x[(rows-batch)*depth:]), whole[(rows-batch)*columns:]) {
				t.Errorf("a batch of %d on %d threads has other bits", batch, runtime.GOMAXPROCS(0))
			}
		}
	})
}

// With more threads the blocks are narrower, and the last may be too narrow for multiplyThin.
func TestThinGradientsKeepTheirBitsOnAnyThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	const depth, columns = 1500, 11*PanelWidth + 5
	rng := rand.New(rand.NewPCG(7, 8))
	p := Product{X: Dense(random(rng, 2*depth), depth), Affine: Affine{Weights: Live(Dense(random(rng, depth*columns), columns))}}
	var results [2][2 * columns]float32
	for i, threads := range []int{1, 8} {
		runtime.GOMAXPROCS(threads)
		p.Store(results[i][:])
	}
	if results[0] != results[1] {
		t.Error("eight threads give other bits than one")
	}
}

// The padding of the last panel must not let Inf·0 reach a result, nor a row reach another.
func TestNonFiniteValuesStayInTheirRow(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		x := []float32{1, 2, float32(math.Inf(1)), 1, float32(math.NaN()), 1, 3, 4}
		dst := make([]float32, 4)
		Product{X: Dense(x, 2), Affine: Affine{Weights: pack([]float32{2, 1}, 2, 1, false)}}.Store(dst)
		if got := fmt.Sprint(dst); got != "[4 +Inf NaN 10]" {
			t.Errorf("got %s", got)
		}
	})
}

package contract

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/oracle"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

// variedTensors have short and long rows, on first, middle and last axes.
func variedTensors() []Tensor {
	tensors := []Tensor{
		{[]int{1}, 0}, {[]int{37}, -1}, {[]int{41, 2}, 1}, {[]int{35, 10}, -1}, {[]int{3, 150}, 1}, {[]int{9, 1}, 0},
		{[]int{5, 70}, 0}, {[]int{2, 3, 4, 5}, -4}, {[]int{2, 3, 4, 5}, 1}, {[]int{2, 3, 4, 5}, -2}, {[]int{2, 1, 9}, 1},
		{[]int{19, 13}, 1}, {[]int{19, 16}, 1}, {[]int{25, 67}, 1},
	}
	return append(tensors, sized([]Tensor{
		{[]int{700, 3}, 1}, {[]int{2, 5000}, 1}, {[]int{2, 1100, 3}, 1}, {[]int{2, 3, 1100}, 1}, {[]int{70, 70}, 0}, {[]int{7, 601}, 1},
	}, []Tensor{{[]int{1100}, 0}})...)
}

// row returns the indices of the r-th row along the axis.
func (s Tensor) row(r int) []int {
	_, along, inner := s.split()
	indices := make([]int, along)
	for i := range indices {
		indices[i] = (r/inner*along+i)*inner + r%inner
	}
	return indices
}

// pack lays rows out as a tensor, repeating them if it has room for more.
func pack[T ogive.Float](s Tensor, rows [][]T) []T {
	data := make([]T, s.size())
	for r := range len(data) / len(rows[0]) {
		for i, index := range s.row(r) {
			data[index] = rows[r%len(rows)][i]
		}
	}
	return data
}

func gather[T ogive.Float](data []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = data[index]
	}
	return picked
}

// longSums returns rows of length n whose sum is hard to take.
func longSums(n int) [][]float64 {
	return [][]float64{
		append([]float64{0}, slices.Repeat([]float64{-17}, n-1)...), // a running float32 sum loses each term,
		append([]float64{0}, slices.Repeat([]float64{-37}, n-1)...), // as does a float64 one here,
		append(slices.Repeat([]float64{-0.1}, n-1), 0),              // and here each rounds the same way
	}
}

// hardRows returns rows of length n on which softmax is known to go wrong.
func hardRows[T ogive.Float](rng *rand.Rand, n int) [][]T {
	// among returns a row of rest, with each of the others at a random place.
	among := func(rest float64, others ...float64) []float64 {
		row := slices.Repeat([]float64{rest}, n)
		for _, v := range others {
			row[rng.IntN(n)] = v
		}
		return row
	}
	each := func(entry func(i float64) float64) []float64 {
		row := make([]float64, n)
		for i := range row {
			row[i] = entry(float64(i))
		}
		return row
	}
	maskOr := func(mask float64) func(float64) float64 {
		return func(i float64) float64 { return []float64{rng.NormFloat64(), mask}[rng.IntN(1+min(int(i), 1))] }
	}
	return roundedAll[T](append(longSums(n),
		normals[float64](rng, n, 3),
		each(func(i float64) float64 { return i / 4096 }), // every entry is a new maximum
		among(-17, 0), among(-17, 0, 0), among(-60, 0.3), among(5), among(-3e38), among(3e38, -3e38), among(1e308, -1e308),
		among(-87.3, 0), among(-87, 0, 0, 0), among(-95, 0), among(-708.3, 0), among(-720, 0),
		normals[float64](rng, n, 1e-310), normals[float64](rng, n, 1e-39), normals[float64](rng, n, 1e-18),
		normals[float64](rng, n, 1e-6), normals[float64](rng, n, 40), normals[float64](rng, n, 300),
		each(func(float64) float64 { return 1e4 + rng.NormFloat64() }),
		each(func(i float64) float64 { return -1e4 - i }),
		each(maskOr(-inf)), each(maskOr(-1e30)), among(-inf, -5),
		among(-inf), among(-inf, nan), among(1, nan), among(1, inf), among(1, -inf), among(inf),
		append(among(2)[1:], nan),
	))
}

func TestSoftmaxAccuracy(t *testing.T) {
	byType{float32: testSoftmaxAccuracy[float32], float64: testSoftmaxAccuracy[float64]}.run(t)
}

func testSoftmaxAccuracy[T wideFloat](t *testing.T) {
	rng := newRand()
	sizes := []int{1, 2, 3, 10, 16, 17, 70}
	if !testing.Short() {
		sizes = append(sizes, 4, 5, 6, 7, 8, 9, 11, 12, 13, 14, 15, 31, 32, 33, 64, 127, 129, 300, thoroughly(1025, 513))
	}
	for _, n := range sizes {
		t.Run(fmt.Sprint(n), func(t *testing.T) { checkSoftmaxRows(t, hardRows[T](rng, n)) })
	}
	if testkit.Thorough() {
		t.Run("4099", func(t *testing.T) { checkSoftmaxRows(t, hardRows[T](rng, 4099)) })
		t.Run("vocabulary", func(t *testing.T) { checkSoftmaxRows(t, [][]T{normals[T](rng, 128_256, 3)}) })
		t.Run("2^20", func(t *testing.T) { checkSoftmaxRows(t, roundedAll[T](longSums(1<<20))) })
	}
}

// checkSoftmaxRows judges both kinds and their backward passes, on the last axis and on the first.
func checkSoftmaxRows[T wideFloat](t *testing.T, rows [][]T) {
	n, format := len(rows[0]), formatOf[T]()
	truths, gradients := make([]*oracle.Row, len(rows)), make([][]T, len(rows))
	for r, row := range rows {
		truths[r] = oracle.NewRow(format, rounded[float64](row))
		// Equal terms make the errors of a sum add up.
		gradients[r] = slices.Repeat([]T{0.1}, n)
		if r%2 == 0 {
			copy(gradients[r], normals[T](newRand(), min(n, 2000), 2))
		}
	}
	testkit.ForEachISA(t, func(t *testing.T) {
		for _, s := range []Tensor{{[]int{len(rows), n}, 1}, {[]int{n, len(rows)}, 0}} {
			x, dy, y, dx := pack(s, rows), pack(s, gradients), make([]T, s.size()), make([]T, s.size())
			for _, kind := range softmaxKinds[T]() {
				kind.forward(y, x, s.Shape, s.Axis)
				kind.backward(dx, dy, y, s.Shape, s.Axis)
				for r, truth := range truths {
					indices := s.row(r)
					rowY, rowDX := rounded[float64](gather(y, indices)), rounded[float64](gather(dx, indices))
					if err := kind.check(truth, rowY); err != nil {
						t.Errorf("%s%v, row %d: %v", kind.name, s, r, err)
					} else if math.IsNaN(rowY[0]) {
						if slices.ContainsFunc(rowDX, func(v float64) bool { return !math.IsNaN(v) }) {
							t.Errorf("%sBackward%v, row %d: a number came of NaN", kind.name, s, r)
						}
					} else if err := kind.checkBackward(format, rowDX, rounded[float64](gradients[r]), rowY); err != nil {
						t.Errorf("%sBackward%v, row %d: %v", kind.name, s, r, err)
					}
				}
			}
		}
	})
}

func TestSoftmaxFollowsTheAxis(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		for _, s := range variedTensors() {
			x, y := normals[float64](newRand(), s.size(), 3), make([]float64, s.size())
			outer, _, inner := s.split()
			for _, kind := range softmaxKinds[float64]() {
				kind.forward(y, x, s.Shape, s.Axis)
				for r := range outer * inner {
					if err := kind.check(oracle.NewRow(oracle.Float64, gather(x, s.row(r))), gather(y, s.row(r))); err != nil {
						t.Fatalf("%s%v, row %d: %v", kind.name, s, r, err)
					}
				}
			}
		}
	})
}

func TestSoftmaxRowsDependOnNothingElse(t *testing.T) {
	byType{testRowsAlone[float32], testRowsAlone[float64], testRowsAlone[bf16], testRowsAlone[f16]}.runOnEachISA(t)
}

func testRowsAlone[T ogive.Float](t *testing.T) {
	rng := newRand()
	for _, n := range sized([]int{1, 2, 3, 4, 7, 8, 10, 13, 16, 17, 33, 130, 300, 1100}, []int{3, 13, 33}) {
		rows := hardRows[T](rng, n)
		var last, middle []Tensor
		for _, count := range []int{1, 2, 7, 16, 33, 70} {
			last = append(last, Tensor{[]int{count, n}, 1})
			middle = append(middle, Tensor{[]int{1 + count%2, n, count + 1}, 1})
		}
		for i, outer := range []int{7, 23, 5, 37, 300} {
			if n*outer < 50_000 {
				middle = append(middle, Tensor{[]int{outer, n, []int{2, 7, 1, 3, 2}[i]}, 1})
			}
		}
		if n < 40 {
			last, middle = append(last, Tensor{[]int{1100, n}, 1}), append(middle, Tensor{[]int{1, n, 1100}, 1})
		}
		checkRowsAgree(t, rng, last, rows)
		checkRowsAgree(t, rng, middle, rows)
	}
}

// checkRowsAgree fills each tensor with rows picked at random, each of which
// must give the same bits wherever it lands.
func checkRowsAgree[T ogive.Float](t *testing.T, rng *rand.Rand, tensors []Tensor, rows [][]T) {
	gradient := [][]T{normals[T](rng, len(rows[0]), 1)}
	for _, kind := range softmaxKinds[T]() {
		first := make([][]T, len(rows))
		for _, s := range tensors {
			order, shuffled := rng.Perm(len(rows)), make([][]T, len(rows))
			for r, source := range order {
				shuffled[r] = rows[source]
			}
			y, dx := pack(s, shuffled), pack(s, gradient)
			kind.forward(y, y, s.Shape, s.Axis)
			kind.backward(dx, dx, y, s.Shape, s.Axis)
			for r := range s.size() / len(rows[0]) {
				source, got := order[r%len(rows)], append(gather(y, s.row(r)), gather(dx, s.row(r))...)
				if first[source] == nil {
					first[source] = got
				} else if err := mismatch(got, first[source], identical); err != nil {
					t.Fatalf("%s%v and its backward pass, row %d: %v", kind.name, s, r, err)
				}
			}
		}
	}
}

func TestSoftmaxBackwardAgreesWithFiniteDifferences(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		const h = 1e-6
		rng, shape := newRand(), []int{2, 5, 3}
		x, dy, y, dx := normals[float64](rng, 30, 2), normals[float64](rng, 30, 1), make([]float64, 30), make([]float64, 30)
		for _, kind := range softmaxKinds[float64]() {
			for axis := range shape {
				loss := func(i int, step float64) (sum float64) {
					moved := slices.Clone(x)
					moved[i] += step
					kind.forward(moved, moved, shape, axis)
					for _, term := range product(moved, dy) {
						sum += term
					}
					return sum
				}
				kind.forward(y, x, shape, axis)
				kind.backward(dx, dy, y, shape, axis)
				for i, got := range dx {
					if want := (loss(i, h) - loss(i, -h)) / (2 * h); !(math.Abs(got-want) <= 1e-7) {
						t.Fatalf("%s on axis %d: gradient %d is %v, and the slope %v", kind.name, axis, i, got, want)
					}
				}
			}
		}
	})
}

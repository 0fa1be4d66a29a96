package nn_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/testkit"
	"github.com/ogive-go/ogive/nn"
)

// projections returns the layers that have matrix products, from dim to dim. Each call makes new ones with the same weights.
func projections(dim, hidden int) map[string]nn.Layer {
	rng := rand.New(rand.NewPCG(7, 8))
	linear := func(in, out int) *nn.Linear {
		return nn.LinearFrom(in, out, standardRows(rng, out, in), standardRows(rng, 1, out))
	}
	return map[string]nn.Layer{
		"linear":       linear(dim, dim),
		"plain":        nn.NewFeedForward(linear(dim, hidden), ogive.MustParse("gelu"), 0, linear(hidden, dim)),
		"learned gate": nn.NewGatedFeedForward(linear(dim, hidden), linear(dim, hidden), learnedFormula, linear(hidden, dim)).WithParametersPerFeature(),
		"gated":        nn.NewGatedFeedForward(linear(dim, hidden), linear(dim, hidden), ogive.MustParse("silu"), linear(hidden, dim)),
	}
}

func standardRows(rng *rand.Rand, rows, width int) []float32 {
	x := make([]float32, rows*width)
	nn.Normal(1)(x, 1, 1, rng)
	return x
}

// inferred returns the output of Forward, for a layer that keeps the width.
func inferred(l nn.Layer, x []float32) []float32 {
	dst := make([]float32, len(x))
	l.Forward(dst, x)
	return dst
}

func TestProjectionsKeepARowsBits(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	const dim, rows = 21, 401
	hidden := 530
	if testing.Short() {
		hidden = 9
	}
	x := standardRows(rand.New(rand.NewPCG(1, 1)), rows, dim)
	testkit.ForEachISA(t, func(t *testing.T) {
		for name, l := range projections(dim, hidden) {
			var alone []float32
			for row := range slices.Chunk(x, dim) {
				alone = append(alone, inferred(l, row)...)
			}
			for _, threads := range []int{1, 2, 5} {
				runtime.GOMAXPROCS(threads)
				inPlace, trained := slices.Clone(x), make([]float32, len(x))
				l.Forward(inPlace, inPlace)
				frozen := inferred(l, x)
				l.Train(trained, x, nil)
				for way, got := range map[string][]float32{"frozen": frozen, "in place": inPlace, "Train": trained, "thawed": inferred(l, x)} {
					if !slices.Equal(got, alone) {
						t.Errorf("%s, %s, on %d threads: differs from its rows alone", name, way, threads)
					}
				}
				l.(interface{ Freeze() }).Freeze()
			}
		}
	})
}

func TestForwardSeesEveryChangeToTheWeights(t *testing.T) {
	l := nn.LinearFrom(1, 1, []ogive.BFloat16{0x4000}, []float32{1})
	check := func(when string, want float32) {
		if got := inferred(l, []float32{10})[0]; got != want {
			t.Errorf("%s: got %v, want %v", when, got, want)
		}
	}
	check("new", 21)
	p := l.Parameters()
	check("thawed", 21)
	p[0].Value[0], p[1].Value[0] = 3, 2
	check("written", 32)
	l.Freeze()
	check("frozen", 32)
	l.Backward(nil, []float32{1}, []float32{10})
	p[0].Value[0] -= p[0].Grad[0]
	check("trained further with the old slices", -68)
}

func TestProjectionGradientsInPlaceAndOnThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	const dim, hidden, rows = 17, 70, 530
	rng := rand.New(rand.NewPCG(2, 2))
	x, dy := standardRows(rng, rows, dim), standardRows(rng, rows, dim)
	for name := range projections(1, 1) {
		var want []float32
		for way := range 3 {
			runtime.GOMAXPROCS(1 + 2*way)
			l, x, dy := projections(dim, hidden)[name], slices.Clone(x), slices.Clone(dy)
			dx := [][]float32{make([]float32, len(x)), dy, x}[way]
			l.Train(make([]float32, len(x)), x, nil)
			l.Backward(dx, dy, x)
			for _, p := range l.Parameters() {
				dx = append(dx, p.Grad...)
			}
			if way == 0 {
				want = dx
			} else if !slices.Equal(dx, want) {
				t.Errorf("%s: way %d has other gradients", name, way)
			}
		}
	}
}

func TestProjectionsServeManyGoroutines(t *testing.T) {
	const dim = 24
	for name, l := range projections(dim, 130) {
		var all sync.WaitGroup
		for i := range 6 {
			x := standardRows(rand.New(rand.NewPCG(3, uint64(i))), 1+i*i*8, dim)
			want := inferred(l, x)
			all.Go(func() {
				for range 3 {
					if !slices.Equal(inferred(l, x), want) {
						t.Errorf("%s: %d rows changed", name, len(x)/dim)
					}
				}
			})
		}
		all.Wait()
	}
}

func TestProjectionsAllocateNothingForAnyBatch(t *testing.T) {
	testkit.SkipUnderRace(t, "it empties pools at random")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	// The count is the whole process's, so the collector must have nothing left to do.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	debug.FreeOSMemory()
	const dim, warm = 8, 192
	x := make([]float32, 10*warm*dim)
	for name, l := range projections(dim, 200) {
		for range 5 {
			l.Forward(x[:warm*dim], x[:warm*dim])
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for _, rows := range []int{0, 1, 7, 10 * warm} {
			l.Forward(x[:rows*dim], x[:rows*dim])
		}
		if runtime.ReadMemStats(&after); after.Mallocs != before.Mallocs {
			t.Errorf("%s: allocated %d bytes", name, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestProjectionsRefuseWhatDoesNotFit(t *testing.T) {
	of := func(in, out int) *nn.Linear { return nn.LinearFrom(in, out, make([]float32, in*out), nil) }
	x := make([]float32, 12)
	for want, call := range map[string]func(){
		"cannot have 0 inputs":    func() { of(0, 3) },
		"5 weights for 2 inputs":  func() { nn.LinearFrom(2, 3, x[:5], nil) },
		"2 biases for 3":          func() { nn.LinearFrom(2, 3, x[:6], x[:2]) },
		"not whole rows of 2":     func() { of(2, 3).Forward(x[:3], x[9:]) },
		"do not make 1 rows of 3": func() { of(2, 3).Forward(x[:4], x[10:]) },
		"partly overlaps":         func() { of(2, 2).Forward(x[:4], x[2:6]) },
		"do not make 2 rows of 3": func() { of(2, 3).Backward(nil, x[:3], x[8:]) },
		"down cannot be 3 → 3":    func() { nn.NewFeedForward(of(2, 3), ogive.Func{}, 0, of(3, 3)) },
		"gate cannot be 2 → 4":    func() { nn.NewGatedFeedForward(of(2, 4), of(2, 3), ogive.Func{}, of(3, 2)) },
		"needs a Train before":    func() { projections(2, 3)["plain"].Backward(nil, x[:2], x[2:4]) },
	} {
		func() {
			defer func() {
				if got, _ := recover().(string); !strings.HasPrefix(got, "ogive: ") || !strings.Contains(got, want) {
					t.Errorf("got the panic %q, want %q", got, want)
				}
			}()
			call()
		}()
	}
}

func TestReadLinearIsLinearFrom(t *testing.T) {
	t.Run("float32", testReadLinear[float32])
	t.Run("bfloat16", testReadLinear[ogive.BFloat16])
	t.Run("float16", testReadLinear[ogive.Float16])
}

func testReadLinear[T ogive.Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	for _, size := range [][2]int{{1, 1}, {70, 1}, {1, 70}, {130, 200}, {201, 129}} {
		in, out := size[0], size[1]
		weight, bias, x := make([]T, in*out), standardRows(rng, 1, out), standardRows(rng, 3, in)
		ogive.Convert(weight, standardRows(rng, in, out))
		for transposed, from := range map[bool]func(int, int, []T, []float32) *nn.Linear{false: nn.LinearFrom[T], true: nn.LinearFromTransposed[T]} {
			read, err := nn.ReadLinear(in, out, transposed, func(dst []T, first int) error {
				copy(dst, weight[first:][:len(dst)])
				return nil
			}, bias)
			if err != nil {
				t.Fatal(err)
			}
			got, want := make([]float32, 3*out), make([]float32, 3*out)
			read.Forward(got, x)
			from(in, out, weight, bias).Forward(want, x)
			if !slices.Equal(got, want) {
				t.Errorf("%d→%d, transposed %t: the results differ", in, out, transposed)
			}
		}
	}
}

func TestReadLinearPassesOnAPanic(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	got := testkit.PanicOf(func() {
		_, _ = nn.ReadLinear(1000, 3000, false, func(_ []float32, first int) error {
			if first > 1000*2000 {
				panic("from the callback")
			}
			return nil
		}, nil)
	})
	if !strings.Contains(fmt.Sprint(got), "from the callback") {
		t.Errorf("the caller got %v", got)
	}
}

func TestReadLinearReturnsTheError(t *testing.T) {
	l, err := nn.ReadLinear(100, 300, false, func(dst []float32, first int) error {
		if first+len(dst) > 100*299 {
			return io.ErrUnexpectedEOF
		}
		return nil
	}, nil)
	if l != nil || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v and the error %v", l, err)
	}
}

package nn_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/fixtures"
	"github.com/ogive-go/ogive/internal/verify/testkit"
	"github.com/ogive-go/ogive/nn"
)

const chainIn, chainOut = 3, 2

// everyLayer returns a chain of the basic layers. It is so wide that Forward takes 256 rows at a time.
func everyLayer() *nn.Sequential {
	rng := seeded(1)
	return nn.NewSequential(
		nn.NewDropout(0.1), nn.NewLinear(chainIn, 1025, nn.He, rng), nn.NewRReLU(0.1, 0.3), nn.NewLayerNorm(1025),
		nn.NewLinear(1025, 5, nn.Uniform, rng), nn.NewBatchNorm(5), nn.NewPReLU(5, 0.25), nn.NewAlphaDropout(0.1),
		nn.NewLinear(5, chainOut, nn.Glorot, rng), activationLayer("gelu"))
}

func TestSequentialGivesARowTheSameBitsAlone(t *testing.T) {
	const rows = 259
	chain, x := everyLayer(), standardNormal(rows*chainIn, 2)
	whole := make([]float32, rows*chainOut)
	chain.Forward(whole, x)
	var callers sync.WaitGroup
	for _, r := range []int{0, 100, 255, 256, 258} {
		callers.Go(func() {
			alone := make([]float32, chainOut)
			if chain.Forward(alone, x[r*chainIn:][:chainIn]); !slices.Equal(alone, whole[r*chainOut:][:chainOut]) {
				t.Errorf("row %d differs alone", r)
			}
		})
	}
	callers.Wait()
}

func TestSequentialForwardAllocatesNothing(t *testing.T) {
	testkit.SkipUnderRace(t, "it empties pools at random")
	chain, x, y := everyLayer(), standardNormal(300*chainIn, 2), make([]float32, 300*chainOut)
	if n := testing.AllocsPerRun(30, func() { chain.Forward(y, x) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

// spy is a user's layer that copies its input, and records the most elements that Forward gets.
type spy struct {
	nn.Activation
	width, positions, most int
	frozen                 bool
}

func (s *spy) Dims() (in, out int)      { return s.width, s.width }
func (s *spy) Positions() (in, out int) { return max(s.positions, 1), max(s.positions, 1) }
func (s *spy) Freeze()                  { s.frozen = true }

func (s *spy) Forward(dst, x []float32) {
	if s.width > 0 && len(x)%s.width != 0 {
		panic("an example was cut")
	}
	s.most = max(s.most, copy(dst, x))
}

func TestSequentialBoundsItsScratchAndFreezes(t *testing.T) {
	s := &spy{width: 1}
	chain, x := nn.NewSequential(activationLayer("relu"), nn.NewResidual(s)), make([]float32, 600_001)
	x[0], x[len(x)-1] = 1, -1
	chain.Forward(x, x)
	chain.Freeze()
	if s.most > len(x)/2 || !s.frozen || x[0] != 2 || x[len(x)-1] != 0 {
		t.Errorf("got %+v, and ends of %v and %v", s, x[0], x[len(x)-1])
	}
}

func TestSequentialNeverCutsAnExample(t *testing.T) {
	const tokens, features, examples = 101, 7, 500
	x := standardNormal(examples*tokens*features, 1)

	unknown := new(spy)
	nn.NewSequential(activationLayer("relu"), nn.NewResidual(unknown)).Forward(unset(x), x)
	if unknown.most != len(x) {
		t.Errorf("a layer that gives no width got %d of %d elements", unknown.most, len(x))
	}

	// The plain layers before and after a Positional one work on each token.
	mixer := &spy{width: tokens * features, positions: tokens}
	norm, head := nn.NewLayerNorm(features), nn.NewLinear(features, 2, nn.He, seeded(2))
	chain := nn.NewSequential(norm, activationLayer("identity"), nn.NewSequential(mixer), head)
	got, want := make([]float32, examples*tokens*2), make([]float32, examples*tokens*2)
	chain.Forward(got, x)
	nn.NewSequential(norm, head).Forward(want, x)
	if in, out := chain.Dims(); in != tokens*features || out != tokens*2 || mixer.most == len(x) || !slices.Equal(got, want) {
		t.Errorf("the chain is %d → %d, took %d elements at once, or has another output", in, out, mixer.most)
	}
}

func TestTrainingDoesNotDependOnThreads(t *testing.T) {
	step := func(threads int) []float32 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		chain, x, y := everyLayer(), standardNormal(70*chainIn, 2), make([]float32, 70*chainOut)
		chain.Train(y, x, seeded(3))
		results := unset(x)
		chain.Backward(results, y, x)
		for _, p := range chain.Parameters() {
			results = append(results, p.Grad...)
		}
		return append(results, y...)
	}
	if !slices.Equal(step(1), step(4)) {
		t.Error("four threads give other bits than one")
	}
}

func TestFeedForwardDropsLikeItsLayers(t *testing.T) {
	step := func(join func(up, down *nn.Linear) nn.Layer) []float32 {
		rng, x := seeded(1), standardNormal(9*7, 2)
		layer, y, dx := join(nn.NewLinear(7, 33, nn.He, rng), nn.NewLinear(33, 7, nn.He, rng)), unset(x), unset(x)
		layer.Train(y, x, rng)
		layer.Backward(dx, y, x)
		return slices.Concat(y, dx, layer.Parameters()[0].Grad, layer.Parameters()[2].Grad)
	}
	fixtures.Near(t, "output and gradients",
		step(func(up, down *nn.Linear) nn.Layer { return nn.NewFeedForward(up, ogive.MustParse("gelu"), 0.3, down) }),
		step(func(up, down *nn.Linear) nn.Layer {
			return nn.NewSequential(up, activationLayer("gelu"), nn.NewDropout(0.3), down)
		}))
}

func TestEmptyBatch(t *testing.T) {
	chain := everyLayer()
	chain.Forward(nil, nil)
	chain.Train(nil, nil, seeded(1))
	chain.Backward([]float32{}, nil, nil)
	for _, p := range chain.Parameters() {
		if slices.Min(p.Grad) != 0 || slices.Max(p.Grad) != 0 {
			t.Errorf("%s has a gradient", p.Name)
		}
	}
}

func TestMisusedLayersPanic(t *testing.T) {
	x, y, dropout := make([]float32, 6), make([]float32, 6), nn.NewDropout(0.5)
	for want, misuse := range map[string]func(){
		"needs a layer":        func() { nn.NewSequential() },
		"gets rows of 3":       func() { nn.NewSequential(nn.NewLayerNorm(3), dropout, nn.NewLayerNorm(4)) },
		"gets rows of 6":       func() { nn.NewSequential(nn.NewLayerNorm(6), nn.NewLayerNorm(3)) },
		"2 positions with 3":   func() { nn.NewSequential(&spy{width: 6, positions: 2}, nn.NewLayerNorm(2)) },
		"cannot add rows of 2": func() { nn.NewResidual(nn.NewLinear(2, 3, nn.He, seeded(1))) },
		"twice":                func() { nn.NewSequential(dropout, nn.NewSequential(dropout)) },
		"but is NaN":           func() { nn.NewDropout(math.NaN()) },
		"but is 1.5":           func() { nn.NewAlphaDropout(1.5) },
		"epsilon must be":      func() { nn.NewLayerNorm(3).WithEpsilon(0) },
		"momentum":             func() { nn.NewBatchNorm(3).WithMomentum(2) },
		"lower slope":          func() { nn.NewRReLU(0.5, 0.1) },
		"number of features":   func() { nn.NewPReLU(0, 0.25) },
		"gain":                 func() { nn.Normal(math.Inf(1)) },
		"needs a generator":    func() { dropout.Train(y, x, nil) },
		"single row":           func() { nn.NewBatchNorm(6).Train(y, x, nil) },
		"needs a Train before": func() { nn.NewLayerNorm(3).Backward(y, x, x) },
		"overlap":              func() { nn.NewLayerNorm(3).Forward(x[1:4], x[:3]) },
		"whole rows of 4":      func() { nn.NewBatchNorm(4).Forward(y, x) },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.HasPrefix(got, "ogive: ") || !strings.Contains(got, want) {
					t.Errorf("got the panic %q, want one with %q", got, want)
				}
			}()
			misuse()
		}()
	}
}

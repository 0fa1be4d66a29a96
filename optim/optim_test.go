package optim_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/verify/fixtures"
	"github.com/ogive-go/ogive/internal/verify/testkit"
	"github.com/ogive-go/ogive/nn"
	"github.com/ogive-go/ogive/optim"
)

const recordings = "testdata/torch.safetensors"

var warmCosine = optim.WarmUp(3, optim.Cosine(0.1, 0.01, 9))

// optimizers has the settings of the runs that generate.py records.
var optimizers = map[string]func([]nn.Parameter) optim.Optimizer{
	"adam": func(p []nn.Parameter) optim.Optimizer { return optim.NewAdam(p, 0.1) },
	"adam_decay": func(p []nn.Parameter) optim.Optimizer {
		o := optim.NewAdam(p, 0.1)
		o.WeightDecay, o.MaxNorm = 0.3, 1
		return o
	},
	"adamw": func(p []nn.Parameter) optim.Optimizer { return optim.NewAdamW(p, 0.1, 0.01) },
	"adamw_recipe": func(p []nn.Parameter) optim.Optimizer {
		o := optim.NewAdamW(p, 0.1, 0.3)
		o.Beta1, o.Beta2, o.Epsilon, o.Decays, o.MaxNorm = 0.8, 0.99, 1e-6, optim.Matrices, 1
		return o
	},
	"sgd": func(p []nn.Parameter) optim.Optimizer { return optim.NewSGD(p, 0.1, 0) },
	"sgd_momentum": func(p []nn.Parameter) optim.Optimizer {
		o := optim.NewSGD(p, 0.1, 0.9)
		o.WeightDecay, o.MaxNorm = 0.3, 1
		return o
	},
}

func TestStepsMatchPyTorch(t *testing.T) {
	recorded := fixtures.Read(t, recordings)
	testkit.ForEachISA(t, func(t *testing.T) {
		for name, newOptimizer := range optimizers {
			value := slices.Clone(recorded[name+":start"])
			grad := make([]float32, len(value))
			matrix := nn.Parameter{Value: value[:35], Grad: grad[:35], Shape: []int{5, 7}}
			vector := nn.Parameter{Value: value[35:], Grad: grad[35:], Shape: []int{19}}
			optimizer := newOptimizer([]nn.Parameter{matrix, vector, matrix}) // a tied weight counts once
			for step, gradient := range slices.Collect(slices.Chunk(recorded[name+":gradients"], len(grad))) {
				if name == "adamw_recipe" {
					optimizer.SetRate(warmCosine(step))
				}
				copy(grad, gradient)
				optimizer.Step()
				if slices.Max(grad) != 0 || slices.Min(grad) != 0 {
					t.Fatalf("%s did not zero the gradients", name)
				}
			}
			fixtures.Near(t, name, value, recorded[name+":end"])
		}
	})
}

func TestSchedulesMatchPyTorch(t *testing.T) {
	recorded := fixtures.Read(t, recordings)
	for name, schedule := range map[string]optim.Schedule{
		"linear": optim.Linear(0.1, 0.02, 10), "step_decay": optim.StepDecay(0.1, 0.5, 4), "warm_cosine": warmCosine,
	} {
		rates := make([]float32, len(recorded[name]))
		for step := range rates {
			rates[step] = float32(schedule(step))
		}
		fixtures.Near(t, name, rates, recorded[name])
	}
	if late, constant := warmCosine(1000), optim.WarmUp(0, optim.Constant(3))(0); late != 0.01 || constant != 3 {
		t.Errorf("got %v after the cosine's end, and %v with no warm-up", late, constant)
	}
}

// An element moves the same whether it is one of a few or lies among many blocks on several threads.
func TestStepsDependOnNeitherBlocksNorThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	const size, few = 200_003, 7
	for _, name := range []string{"adamw", "sgd"} {
		value, grad, rng := make([]float32, size), make([]float32, size), rand.New(rand.NewPCG(1, 2))
		whole := optimizers[name]([]nn.Parameter{{Value: value, Grad: grad}})
		part := nn.Parameter{Value: make([]float32, few), Grad: make([]float32, few)}
		alone := optimizers[name]([]nn.Parameter{part})
		for range 3 {
			nn.LeCun(part.Grad, 1, 1, rng)
			for i := range grad {
				grad[i] = part.Grad[i%few]
			}
			whole.Step()
			alone.Step()
		}
		for i, v := range value {
			if v != part.Value[i%few] || v == 0 {
				t.Fatalf("%s: element %d is %v, want %v", name, i, v, part.Value[i%few])
			}
		}
	}
}

func TestClipGradNorm(t *testing.T) {
	for _, unit := range []float32{1e-25, 1, 1e30} { // the squares of the first and last do not fit a float32
		parameters := []nn.Parameter{{Value: []float32{0}, Grad: []float32{3 * unit}}, {Value: []float32{0}, Grad: []float32{-4 * unit}}}
		before, after := optim.ClipGradNorm(parameters, 2), optim.GradNorm(parameters)
		if want := 5 * float64(unit); !(math.Abs(before/want-1) < 1e-6 && math.Abs(after/min(want, 2)-1) < 1e-6) {
			t.Errorf("a norm of %g was read as %g, and clipped to %g", want, before, after)
		}
	}
}

func TestBadSettingsPanic(t *testing.T) {
	adam := func(change func(*optim.Adam)) func() {
		return func() {
			o := optim.NewAdam(nil, 0.1)
			change(o)
			o.Step()
		}
	}
	for want, call := range map[string]func(){
		"learning rate":            adam(func(o *optim.Adam) { o.Rate = math.NaN() }),
		"weight decay":             adam(func(o *optim.Adam) { o.WeightDecay = -1 }),
		"Beta2":                    adam(func(o *optim.Adam) { o.Beta2 = 1 }),
		"largest norm":             adam(func(o *optim.Adam) { o.MaxNorm = -1 }),
		"Momentum":                 optim.NewSGD(nil, 0.1, -1).Step,
		"1 values but 0 gradients": func() { optim.NewSGD([]nn.Parameter{{Value: []float32{1}}}, 0.1, 0) },
		"number of steps":          func() { optim.StepDecay(1, 0.5, 0) },
	} {
		if got := fmt.Sprint(testkit.PanicOf(call)); !strings.HasPrefix(got, "ogive: ") || !strings.Contains(got, want) {
			t.Errorf("got the panic %q, want one with %q", got, want)
		}
	}
}

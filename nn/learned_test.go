package nn_test

import (
	"math"
	"slices"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/fixtures"
	"github.com/ogive-go/ogive/nn"
	"github.com/ogive-go/ogive/optim"
)

// learnedFormula is the Learned module of generate.py.
var learnedFormula = ogive.MustParse("x*sigmoid(beta*x) + sin(a*x)^2; learn beta=1; learn a=0.5")

func TestLearnedActivationFindsItsParameter(t *testing.T) {
	swish := ogive.MustParse("x*sigmoid(beta*x); learn beta=1")
	x, layer := standardNormal(200, 1), nn.NewLearnedActivation(swish, 2)
	y, want := unset(x), unset(x)
	betas := []float64{0.3, 2.5}
	for i, v := range x {
		want[i] = v / float32(1+math.Exp(-betas[i%2]*float64(v)))
	}
	optimizer := optim.NewAdam(layer.Parameters(), 0.05)
	for range 300 {
		layer.Train(y, x, nil)
		nn.MeanSquaredError(y, y, want)
		layer.Backward(nil, y, x)
		optimizer.Step()
	}

	copied := nn.NewLearnedActivation(swish, 2)
	if err := nn.Load(saved(t, layer), copied); err != nil {
		t.Fatal(err)
	}
	for set, beta := range betas {
		if f, err := copied.Func(set); err != nil || !(math.Abs(f.Learned()[0].Value-beta) < 0.01) {
			t.Errorf("feature %d learned %v, want a beta of %v: %v", set, f, beta, err)
		}
	}
}

func TestFormulasWorkInEveryLayerThatTakesAFunc(t *testing.T) {
	const dim, hidden = 6, 70
	// The formula is mish, but is not recognised as such.
	formula, mish := ogive.MustParse("x*(1 - 2/(1 + (1 + exp(x))^2))"), ogive.MustParse("mish")
	if !formula.IsFormula() {
		t.Fatal("the test needs a formula")
	}
	layersOf := func(f ogive.Func) []nn.Layer {
		rng := seeded(1)
		linear := func(in, out int) *nn.Linear { return nn.NewLinear(in, out, nn.LeCun, rng) }
		return []nn.Layer{
			nn.Activation{Func: f}, nn.NewLearnedActivation(f, dim),
			nn.NewFeedForward(linear(dim, hidden), f, 0, linear(hidden, dim)),
			nn.NewGatedFeedForward(linear(dim, hidden), linear(dim, hidden), f, linear(hidden, dim)),
		}
	}
	x := standardNormal(40*dim, 2)
	results := func(layer nn.Layer) []float32 {
		y := unset(x)
		layer.Train(y, x, nil)
		return slices.Concat(y, gradientsOf(layer, x), inferred(layer, x))
	}
	want := layersOf(mish)
	for i, layer := range layersOf(formula) {
		fixtures.Near(t, "outputs and gradients", results(layer), results(want[i]))
	}
}

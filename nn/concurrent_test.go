package nn_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/nn"
)

// Each goroutine has its own input, so memory that two calls share shows in the outputs even without the race detector.
func TestEveryLayerServesManyGoroutines(t *testing.T) {
	rng, formula := seeded(1), ogive.MustParse("x*sigmoid(beta*x); learn beta=1.5")
	linear := func(in, out int) *nn.Linear { return nn.NewLinear(in, out, nn.LeCun, rng) }
	table := nn.NewEmbedding(7, 4, nn.LeCun, rng)
	layers := transformerLayers()
	layers["tied"] = nn.NewSequential(table, table.TiedLinear())
	layers["residual"] = nn.NewResidual(nn.NewRMSNorm(5), nn.NewLearnedActivation(formula, 5))
	layers["learned block"] = nn.NewGatedFeedForward(linear(5, 9), linear(5, 9), formula, linear(9, 5)).WithParametersPerFeature()
	for name, layer := range layers {
		in, _ := layer.Dims()
		var inputs, outputs [4][]float32
		var callers sync.WaitGroup
		for i := range inputs {
			if inputs[i] = standardNormal(3*in, uint64(i)); in == 1 {
				inputs[i] = []float32{float32(i), 6, 0}
			}
			callers.Go(func() { outputs[i] = outputOf(layer, inputs[i]) })
			if a, ok := layer.(*nn.MultiheadAttention); ok && a.Config().Causal {
				callers.Go(func() {
					x := inputs[i][:in]
					cached := unset(x)
					if a.ForwardCached(cached, x, a.NewCache()); !slices.Equal(cached, outputOf(a, x)) {
						t.Errorf("%s: goroutine %d got another output with a cache", name, i)
					}
				})
			}
		}
		callers.Go(func() {
			stateOf(layer)
			layer.Parameters()
		})
		callers.Wait()
		for i, x := range inputs {
			if !slices.Equal(outputs[i], outputOf(layer, x)) {
				t.Errorf("%s: goroutine %d got another output", name, i)
			}
		}
	}
}

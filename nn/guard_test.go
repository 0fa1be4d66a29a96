package nn_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/verify/testkit"
	"github.com/ogive-go/ogive/nn"
)

const guardWidth, guardRows = 12, 9

// squareLayers makes one layer of every kind, with the same weights in each call.
func squareLayers() map[string]nn.Layer {
	rng := seeded(1)
	linear := func() nn.Layer { return nn.NewLinear(guardWidth, guardWidth, nn.He, rng) }
	layers := projections(guardWidth, 17)
	layers["activation"], layers["prelu"] = activationLayer("gelu"), nn.NewPReLU(guardWidth, 0.25)
	layers["dropout"], layers["alpha dropout"], layers["rrelu"] = nn.NewDropout(0.5), nn.NewAlphaDropout(0.5), nn.NewRReLU(0.1, 0.9)
	layers["layer norm"], layers["batch norm"] = nn.NewLayerNorm(guardWidth), nn.NewBatchNorm(guardWidth)
	layers["rms norm"], layers["batch norm 2d"] = nn.NewRMSNorm(guardWidth), nn.NewBatchNorm2d(guardWidth)
	layers["learned"] = nn.NewLearnedActivation(learnedFormula, guardWidth)
	layers["sequential"] = nn.NewSequential(linear(), activationLayer("tanh"), linear())
	layers["sequential of one"] = nn.NewSequential(activationLayer("tanh"))
	layers["residual"] = nn.NewResidual(nn.NewLayerNorm(guardWidth), linear())
	layers["attention"] = nn.NewMultiheadAttention(guardWidth/3, nn.AttentionConfig{Length: 3, Heads: 2}, nn.He, rng)
	layers["attention with a norm"] = nn.NewMultiheadAttention(guardWidth/3, nn.AttentionConfig{Length: 3, Heads: 2, KeyNorm: nn.NewRMSNorm(2)}, nn.He, rng)
	layers["positions"] = nn.NewPositionEmbedding(3, guardWidth/3, nn.He, rng)
	image, same := nn.ImageShape{Channels: 2, Height: 2, Width: 3}, nn.Window{Size: 3, Stride: 1, Padding: 1}
	layers["conv"], layers["flatten"] = nn.NewConv2d(image, 2, same, nn.He, rng), nn.NewFlatten(image)
	layers["max pool"], layers["avg pool"] = nn.NewMaxPool2d(image, same), nn.NewAvgPool2d(image, same)
	return layers
}

func gradientsOf(layer nn.Layer, x []float32) []float32 {
	all := unset(x)
	layer.Backward(all, standardNormal(len(x), 9), x)
	for _, p := range layer.Parameters() {
		all = append(all, p.Grad...)
	}
	return all
}

func TestBackwardIsRightOrPanics(t *testing.T) {
	train := func(l nn.Layer, x []float32) { l.Train(unset(x), x, seeded(2)) }
	trainInPlace := func(l nn.Layer, x []float32) { l.Train(x, x, seeded(2)) }
	other := func(x []float32) []float32 { return standardNormal(len(x), 4) }
	for use, test := range map[string]struct {
		mustWork bool
		// run trains on a, and returns the x for Backward.
		run func(l nn.Layer, a []float32) []float32
	}{
		"an equal copy": {true, func(l nn.Layer, a []float32) []float32 { train(l, a); return slices.Clone(a) }},
		"a Forward in between": {true, func(l nn.Layer, a []float32) []float32 {
			train(l, a)
			inferred(l, other(a))
			return a
		}},
		"in place": {true, func(l nn.Layer, a []float32) []float32 { trainInPlace(l, a); return a }},
		"in place, with a copy": {true, func(l nn.Layer, a []float32) []float32 {
			trainInPlace(l, slices.Clone(a))
			return a
		}},
		"two batches": {false, func(l nn.Layer, a []float32) []float32 {
			train(l, a)
			l.Train(unset(a), other(a), seeded(3))
			return a
		}},
		"two batches that differ in one element": {false, func(l nn.Layer, a []float32) []float32 {
			b := slices.Clone(a)
			b[1]++
			train(l, a)
			l.Train(unset(b), b, seeded(3))
			return a
		}},
		"two batches in place": {false, func(l nn.Layer, a []float32) []float32 {
			trainInPlace(l, a)
			trainInPlace(l, other(a))
			return a
		}},
		"an input that is then overwritten": {false, func(l nn.Layer, a []float32) []float32 {
			train(l, a)
			if _, stateless := l.(nn.Activation); !stateless { // it cannot know
				copy(a, other(a))
			}
			return a
		}},
		"Freeze in between": {false, func(l nn.Layer, a []float32) []float32 {
			trainInPlace(l, a)
			nn.NewSequential(l).Freeze()
			return a
		}},
	} {
		right := squareLayers()
		for name, layer := range squareLayers() {
			a := standardNormal(guardRows*guardWidth, 3)
			train(right[name], a)
			want := gradientsOf(right[name], a)
			var got []float32
			refusal := testkit.PanicOf(func() { got = gradientsOf(layer, test.run(layer, slices.Clone(a))) })
			mayRefuse := !test.mustWork || name == "activation" && strings.HasPrefix(use, "in place")
			switch {
			case refusal == nil && !slices.Equal(got, want):
				t.Errorf("%s, %s: the gradients are wrong", name, use)
			case refusal != nil && (!mayRefuse || !strings.HasPrefix(fmt.Sprint(refusal), "ogive: ")):
				t.Errorf("%s, %s: %v", name, use, refusal)
			}
		}
	}
}

func TestBackwardOfNormsAndDropoutNeedsNoInput(t *testing.T) {
	right := squareLayers()
	for _, name := range []string{"dropout", "alpha dropout", "rrelu", "layer norm", "batch norm"} {
		layer, x, dy := squareLayers()[name], standardNormal(guardRows*guardWidth, 3), standardNormal(guardRows*guardWidth, 9)
		right[name].Train(unset(x), x, seeded(2))
		want := gradientsOf(right[name], x)[:len(x)]
		layer.Train(unset(x), x, seeded(2))
		clear(x)
		if layer.Backward(dy, dy, nil); !slices.Equal(dy, want) {
			t.Errorf("%s has other gradients", name)
		}
	}
}

func TestALayerSharedByTwoChainsPanics(t *testing.T) {
	shared, x := nn.NewDropout(0.5), standardNormal(20, 1)
	first, second := nn.NewSequential(activationLayer("tanh"), shared), nn.NewResidual(activationLayer("tanh"), shared)
	first.Train(unset(x), x, seeded(1))
	second.Train(unset(x), x, seeded(2))
	if got := fmt.Sprint(testkit.PanicOf(func() { gradientsOf(first, x) })); !strings.Contains(got, "last Train") {
		t.Errorf("got the panic %q", got)
	}
}

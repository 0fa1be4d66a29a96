package nn_test

import (
	"math"
	"slices"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/fixtures"
	"github.com/ogive-go/ogive/internal/verify/testkit"
	"github.com/ogive-go/ogive/nn"
	"github.com/ogive-go/ogive/optim"
)

// The layers and networks in this file are those of internal/verify/fixtures/transformer.py.

const fixtureLength, fixtureDim = 9, 12

func transformerFixture(name string) string { return "testdata/transformer/" + name + ".safetensors" }

func fixtureLinear(in, out int) *nn.Linear { return nn.NewLinear(in, out, nn.LeCun, seeded(1)) }

func fixturePositions() nn.Layer {
	return nn.NewPositionEmbedding(fixtureLength, fixtureDim, nn.LeCun, seeded(1))
}

func torchAttention(heads int, causal bool) *nn.MultiheadAttention {
	return nn.NewMultiheadAttention(fixtureDim, nn.AttentionConfig{Length: fixtureLength, Heads: heads, Causal: causal}, nn.LeCun, seeded(1))
}

func attentionVariant(c nn.AttentionConfig) *nn.MultiheadAttention {
	c.Length, c.Heads = fixtureLength, 4
	shared := 6 * c.KeyValueHeads
	return nn.AttentionFrom(fixtureLinear(fixtureDim, 24), fixtureLinear(fixtureDim, shared).WithoutBias(), fixtureLinear(fixtureDim, shared), fixtureLinear(24, fixtureDim), c)
}

func transformerLayers() map[string]nn.Layer {
	rotary, bias := nn.RotaryFrequencies(6, 100), make([][]float32, 4)
	for head := range bias {
		for offset := -3; offset <= 3; offset++ {
			bias[head] = append(bias[head], float32(math.Sin(float64(head+offset))))
		}
	}
	return map[string]nn.Layer{
		"attention":      torchAttention(3, false),
		"causal":         torchAttention(2, true).WithoutBias(),
		"grouped_window": attentionVariant(nn.AttentionConfig{KeyValueHeads: 2, Causal: true, Window: 4, Rotary: rotary}),
		"normed":         attentionVariant(nn.AttentionConfig{KeyValueHeads: 1, Causal: true, Rotary: rotary, QueryNorm: nn.NewRMSNorm(6), KeyNorm: nn.NewRMSNorm(6)}),
		"capped":         attentionVariant(nn.AttentionConfig{KeyValueHeads: 2, Causal: true, Scale: 0.7, SoftCap: 2, Rotary: nn.RotaryFrequencies(4, 100), RotaryFactor: 1.2}),
		"biased":         attentionVariant(nn.AttentionConfig{KeyValueHeads: 4, Window: 6, PositionBias: bias}),
		"positions":      fixturePositions(),
		"embedding":      nn.NewEmbedding(7, fixtureDim, nn.LeCun, seeded(1)),
	}
}

func TestTransformerLayersMatchAutograd(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		for name, layer := range transformerLayers() {
			t.Run(name, func(t *testing.T) {
				r := recording(fixtures.Read(t, transformerFixture(name)))
				for _, tensor := range nn.State(layer) {
					tensor.Write(r["value:"+tensor.Name])
				}
				inference, y, dx := unset(r["y"]), unset(r["y"]), unset(r["x"])
				layer.Forward(inference, r["x"])
				layer.Train(y, r["x"], nil)
				layer.Backward(dx, r["dy"], r["x"])
				fixtures.Near(t, "y", y, r["y"])
				fixtures.Near(t, "dx", dx, r["dx"])
				r.checkGradients(t, layer, 1)
				if !slices.Equal(inference, y) {
					t.Error("Forward and Train give different bits")
				}

				layer.Train(y, r["x"], nil)
				layer.Backward(nil, r["dy"], r["x"])
				r.checkGradients(t, layer, 2)
			})
		}
	})
}

func fixtureDecoder() nn.Layer {
	norm := func() nn.Layer { return nn.NewLayerNorm(fixtureDim).WithoutBias() }
	embedding := nn.NewEmbedding(11, fixtureDim, nn.LeCun, seeded(1))
	layers := []nn.Layer{embedding, fixturePositions()}
	for range 2 {
		up, down := fixtureLinear(fixtureDim, 4*fixtureDim).WithoutBias(), fixtureLinear(4*fixtureDim, fixtureDim).WithoutBias()
		layers = append(layers,
			nn.NewResidual(norm(), torchAttention(2, true).WithoutBias()),
			nn.NewResidual(norm(), nn.NewFeedForward(up, ogive.MustParse("gelu"), 0, down)))
	}
	return nn.NewSequential(append(layers, norm(), embedding.TiedLinear())...)
}

func fixtureEncoder() nn.Layer {
	swiglu := nn.NewGatedFeedForward(fixtureLinear(fixtureDim, 20), fixtureLinear(fixtureDim, 20), ogive.MustParse("silu"), fixtureLinear(20, fixtureDim))
	return nn.NewSequential(
		fixtureLinear(4, fixtureDim),
		fixturePositions(),
		nn.NewResidual(nn.NewRMSNorm(fixtureDim), torchAttention(3, false).WithoutBias()),
		nn.NewResidual(nn.NewRMSNorm(fixtureDim), swiglu),
		nn.NewSequential(nn.NewLayerNorm(fixtureDim)),
		fixtureLinear(fixtureLength*fixtureDim, 3),
	)
}

func TestTransformersTrainLikePyTorch(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		for name, network := range map[string]nn.Layer{"decoder": fixtureDecoder(), "encoder": fixtureEncoder()} {
			if err := nn.Load(transformerFixture(name+"_start"), network); err != nil {
				t.Fatal(err)
			}
			r := fixtures.Read(t, transformerFixture(name))
			optimizer := optim.NewAdamW(network.Parameters(), 0.01, 0.1)
			optimizer.Beta2, optimizer.Decays, optimizer.MaxNorm = 0.99, optim.Matrices, 1

			in, out := network.Dims()
			steps := len(r["losses"])
			classes, losses := make([]int, len(r["classes"])/steps), []float32(nil)
			for x := range slices.Chunk(r["x"], len(r["x"])/steps) {
				for i := range classes {
					classes[i] = int(r["classes"][len(losses)*len(classes)+i])
				}
				logits := make([]float32, len(x)/in*out)
				network.Train(logits, x, nil)
				losses = append(losses, float32(nn.CrossEntropy(logits, logits, classes)))
				network.Backward(nil, logits, x)
				optimizer.Step()
			}
			fixtures.Near(t, name+" losses", losses, r["losses"])
			for _, p := range network.Parameters() {
				fixtures.Near(t, name+" "+p.Name, p.Value, r["value:"+p.Name])
			}
		}
	})
}

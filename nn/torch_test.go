package nn_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/fixtures"
	"github.com/ogive-go/ogive/internal/verify/testkit"
	"github.com/ogive-go/ogive/nn"
)

// A recording holds what PyTorch computed for a layer.
type recording map[string][]float32

func recorded(t *testing.T, name string) recording {
	t.Helper()
	return fixtures.Read(t, "testdata/torch/"+name+".safetensors")
}

func (r recording) linear(prefix string, in, out int) *nn.Linear {
	return nn.LinearFrom(in, out, r["value:"+prefix+"weight"], r["value:"+prefix+"bias"])
}

// fill sets the parameters of a layer.
func (r recording) fill(prefix string, layer nn.Layer) nn.Layer {
	for _, p := range layer.Parameters() {
		copy(p.Value, r["value:"+prefix+p.Name])
	}
	return layer
}

func (r recording) gated(activation string) *nn.FeedForward {
	return nn.NewGatedFeedForward(r.linear("gate.", 17, 35), r.linear("up.", 17, 35), ogive.MustParse(activation), r.linear("down.", 35, 17))
}

func activationLayer(spec string) nn.Layer { return nn.Activation{Func: ogive.MustParse(spec)} }

var torchLayers = map[string]func(recording) nn.Layer{
	"linear":              func(r recording) nn.Layer { return r.linear("", 19, 37) },
	"linear_unbiased":     func(r recording) nn.Layer { return r.linear("", 37, 5) },
	"activation":          func(recording) nn.Layer { return activationLayer("silu") },
	"prelu":               func(r recording) nn.Layer { return r.fill("", nn.NewPReLU(19, 0.25)) },
	"prelu_shared":        func(r recording) nn.Layer { return r.fill("", nn.NewPReLU(1, 0.25)) },
	"rrelu_fixed":         func(recording) nn.Layer { return nn.NewRReLU(0.2, 0.2) },
	"batch_norm":          func(r recording) nn.Layer { return r.fill("", nn.NewBatchNorm(21)) },
	"layer_norm":          func(r recording) nn.Layer { return r.fill("", nn.NewLayerNorm(21)) },
	"layer_norm_unbiased": func(r recording) nn.Layer { return r.fill("", nn.NewLayerNorm(21).WithEpsilon(0.5).WithoutBias()) },
	"rms_norm":            func(r recording) nn.Layer { return r.fill("", nn.NewRMSNorm(21)) },
	"batch_norm_2d":       func(r recording) nn.Layer { return r.fill("", nn.NewBatchNorm2d(5).WithEpsilon(0.5).WithMomentum(0.3)) },
	"swiglu":              func(r recording) nn.Layer { return r.gated("silu") },
	"geglu":               func(r recording) nn.Layer { return r.gated("gelu_tanh") },
	"feed_forward": func(r recording) nn.Layer {
		return nn.NewFeedForward(r.linear("up.", 17, 35), ogive.MustParse("gelu"), 0, r.linear("down.", 35, 17))
	},
	"learned":             func(r recording) nn.Layer { return r.fill("", nn.NewLearnedActivation(learnedFormula, 1)) },
	"learned_per_feature": func(r recording) nn.Layer { return r.fill("", nn.NewLearnedActivation(learnedFormula, 19)) },
	"learned_feed_forward": func(r recording) nn.Layer {
		return r.fill("", nn.NewFeedForward(r.linear("up.", 17, 35), learnedFormula, 0, r.linear("down.", 35, 17)))
	},
	"learned_gate": func(r recording) nn.Layer {
		return r.fill("", r.gated(learnedFormula.String()).WithParametersPerFeature())
	},
	"residual": func(r recording) nn.Layer {
		return nn.NewResidual(r.linear("0.", 7, 19), activationLayer("gelu"), r.linear("2.", 19, 7))
	},
	"sequential": func(r recording) nn.Layer {
		return nn.NewSequential(
			activationLayer("tanh"),
			r.linear("1.", 7, 19),
			r.fill("2.", nn.NewBatchNorm(19)),
			r.fill("3.", nn.NewPReLU(19, 0.25)),
			nn.NewSequential(r.linear("4.0.", 19, 11), r.fill("4.1.", nn.NewLayerNorm(11)), activationLayer("mish")),
			r.linear("5.", 11, 3),
		)
	},
}

// unset returns an output as long as like. It is full of NaN, so that an element that is not written shows.
func unset(like []float32) []float32 { return slices.Repeat([]float32{float32(math.NaN())}, len(like)) }

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func TestLayersMatchAutograd(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		for name, build := range torchLayers {
			t.Run(name, func(t *testing.T) {
				r := recorded(t, name)
				layer, y, dx := build(r), unset(r["y"]), unset(r["x"])
				layer.Train(y, r["x"], seeded(1))
				layer.Backward(dx, r["dy"], r["x"])
				fixtures.Near(t, "y", y, r["y"])
				fixtures.Near(t, "dx", dx, r["dx"])
				r.checkGradients(t, layer, 1)

				y = unset(y)
				layer.Forward(y, r["x"])
				fixtures.Near(t, "inference", y, r["inference"])

				// Gradients add up, also without a dx.
				layer.Train(y, r["x"], seeded(1))
				layer.Backward(nil, r["dy"], r["x"])
				r.checkGradients(t, layer, 2)
			})
		}
	})
}

func (r recording) checkGradients(t *testing.T, layer nn.Layer, steps float32) {
	t.Helper()
	got := map[string][]float32{}
	for _, p := range layer.Parameters() {
		got[p.Name] = p.Grad
	}
	for key, want := range r {
		if name, ok := strings.CutPrefix(key, "grad:"); ok {
			want = slices.Clone(want)
			for i := range want {
				want[i] *= steps
			}
			fixtures.Near(t, key, got[name], want)
			delete(got, name)
		}
	}
	for name := range got {
		t.Errorf("PyTorch has no parameter %s", name)
	}
}

// The generators differ, so each element must give one of PyTorch's two outcomes.
func TestDropoutsMatchAutograd(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		for name, layer := range map[string]nn.Layer{"dropout": nn.NewDropout(0.3), "alpha_dropout": nn.NewAlphaDropout(0.3)} {
			r := recorded(t, name)
			y, dx := slices.Clone(r["x"]), slices.Clone(r["dy"])
			layer.Train(y, y, seeded(1))
			layer.Backward(dx, dx, nil)
			wantY, wantDx, dropped := r["y:kept"], r["dx:kept"], 0
			for i := range dx {
				if dx[i] == 0 {
					wantY[i], wantDx[i] = r["y:dropped"][i], r["dx:dropped"][i]
					dropped++
				}
			}
			if dropped < 25 || dropped > 65 {
				t.Errorf("%s dropped %d of %d", name, dropped, len(y))
			}
			fixtures.Near(t, name+" y", y, wantY)
			fixtures.Near(t, name+" dx", dx, wantDx)
			if layer.Forward(y, r["x"]); !slices.Equal(y, r["x"]) {
				t.Errorf("%s changes its input in inference", name)
			}
		}
	})
}

func TestRReLUInferenceMatchesPyTorch(t *testing.T) {
	r := recorded(t, "rrelu")
	y := unset(r["x"])
	nn.NewRReLU(1./8, 1./3).Forward(y, r["x"])
	fixtures.Near(t, "inference", y, r["inference"])
}

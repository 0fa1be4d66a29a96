package nn

import (
	"fmt"
	"math/rand/v2"

	"github.com/ogive-go/ogive/internal/engine/attention"
	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// MultiheadAttention is self-attention with its projections: torch.nn.MultiheadAttention with
// batch_first and no dropout, and the variants that an [AttentionConfig] describes.
//
// Its memory is linear in the number of tokens, in training too. A token's bits are the
// same through every method, whatever other texts share the call.
type MultiheadAttention struct {
	Module
	config AttentionConfig
	heads  attention.Config
	shares []attention.Config // see sharesOf
	rotary attention.Rotary
	in     []*Linear // one fused projection, or those of the queries, keys and values
	norms  [2]Layer  // of the queries and the keys, or nil
	out    *Linear

	// The last Train's queries, keys and values, the heads' outputs, and the statistics of the softmax.
	projected, attended, stats []float32
	lengths                    []int
}

// NewMultiheadAttention returns attention for tokens of dim features, with weights from init and biases of 0. Its tensors are
// those of torch.nn.MultiheadAttention, "in_proj_weight", "in_proj_bias" and "out_proj.", unless norms need separate projections.
func NewMultiheadAttention(dim int, config AttentionConfig, init Init, rng *rand.Rand) *MultiheadAttention {
	config.complete(dim)
	heads, _ := config.engine()
	w := heads.Widths()
	if config.QueryNorm != nil || config.KeyNorm != nil {
		return AttentionFrom(NewLinear(dim, w[0], init, rng), NewLinear(dim, w[1], init, rng), NewLinear(dim, w[2], init, rng), NewLinear(w[0], dim, init, rng), config)
	}
	return AttentionFromFused(NewLinear(dim, w[0]+w[1]+w[2], init, rng), NewLinear(w[0], dim, init, rng), config)
}

// AttentionFrom returns attention on the given projections, which it names
// as transformers' Llama does: "q_proj.", "k_proj.", "v_proj." and "o_proj.".
func AttentionFrom(query, key, value, out *Linear, config AttentionConfig) *MultiheadAttention {
	a := newAttention([]*Linear{query, key, value}, out, config)
	for i, name := range [...]string{"q_proj", "k_proj", "v_proj"} {
		a.checkProjection(name, a.in[i], a.heads.Widths()[i])
		a.AddLayer(name, a.in[i])
	}
	a.AddLayer("o_proj", out)
	for i, name := range [...]string{"q_norm", "k_norm"} {
		if a.norms[i] == nil {
			continue
		}
		if in, out := a.norms[i].Dims(); in != a.config.HeadSize || out != in {
			panic(fmt.Sprintf("ogive: %s is %d → %d, but a head has %d features", name, in, out, a.config.HeadSize))
		}
		a.AddLayer(name, a.norms[i])
	}
	return a
}

// AttentionFromFused returns attention on a projection that gives all the heads of the queries, then those of the
// keys, and then those of the values, as in GPT-2 and Phi-3. Its tensors are named as in [NewMultiheadAttention].
func AttentionFromFused(in, out *Linear, config AttentionConfig) *MultiheadAttention {
	if config.QueryNorm != nil || config.KeyNorm != nil {
		panic("ogive: norms of the queries and keys need separate projections")
	}
	a := newAttention([]*Linear{in}, out, config)
	a.checkProjection("in_proj", in, a.projectedWidth())
	a.children = append(a.children, child{"in_proj_", in})
	a.AddLayer("out_proj", out)
	return a
}

func newAttention(in []*Linear, out *Linear, config AttentionConfig) *MultiheadAttention {
	config.complete(out.in)
	if width := config.Heads * config.HeadSize; out.in != width {
		panic(fmt.Sprintf("ogive: the output projection takes %d features, but %d heads of %d give %d", out.in, config.Heads, config.HeadSize, width))
	}
	a := &MultiheadAttention{config: config, in: in, out: out, norms: [...]Layer{config.QueryNorm, config.KeyNorm}}
	a.heads, a.rotary = config.engine()
	a.shares = sharesOf(a.heads)
	a.AddTemporaries(&a.projected, &a.attended, &a.stats)
	return a
}

func (a *MultiheadAttention) checkProjection(name string, l *Linear, out int) {
	if l.in != a.Dim() || l.out != out {
		panic(fmt.Sprintf("ogive: %s is %d → %d, but must be %d → %d", name, l.in, l.out, a.Dim(), out))
	}
}

// WithoutBias removes the biases of all the projections, as bias=False does in PyTorch, and returns a.
func (a *MultiheadAttention) WithoutBias() *MultiheadAttention {
	for _, l := range a.in {
		l.WithoutBias()
	}
	a.out.WithoutBias()
	return a
}

// Config returns the settings, with their defaults filled in.
func (a *MultiheadAttention) Config() AttentionConfig { return a.config.clone() }

// Dim returns the number of features of a token.
func (a *MultiheadAttention) Dim() int { return a.out.out }

// Dims returns the width of a whole example, which is the same for the input and the output.
func (a *MultiheadAttention) Dims() (in, out int) { return a.length() * a.Dim(), a.length() * a.Dim() }

// Positions returns the number of tokens in an example, which is the same for the input and the output.
func (a *MultiheadAttention) Positions() (in, out int) { return a.length(), a.length() }

func (a *MultiheadAttention) length() int {
	if a.config.Length == 0 {
		panic("ogive: attention cannot tell where an example ends: set Length in its AttentionConfig, or call ForwardTexts")
	}
	return a.config.Length
}

func (a *MultiheadAttention) projectedWidth() int {
	w := a.heads.Widths()
	return w[0] + w[1] + w[2]
}

// split cuts a buffer into the outputs of the projections, and returns those and the views of the heads.
func (a *MultiheadAttention) split(projected []float32) (outputs [3][]float32, inputs attention.Inputs) {
	tokens, fused := len(projected)/a.projectedWidth(), len(a.in) == 1
	var views [3]gemm.View
	rest := projected
	for i, width := range a.heads.Widths() {
		if fused {
			outputs[0], views[i], rest = projected, gemm.View{Data: rest, Stride: a.projectedWidth()}, rest[width:]
		} else {
			outputs[i], rest = rest[:tokens*width], rest[tokens*width:]
			views[i] = gemm.View{Data: outputs[i], Stride: width}
		}
	}
	return outputs, attention.Inputs{Q: views[0], K: views[1], V: views[2]}
}

// headsView returns the view of the heads' outputs, or of their gradient.
func (a *MultiheadAttention) headsView(attended []float32) gemm.View {
	return gemm.View{Data: attended, Stride: a.out.in}
}

// Train is Forward, and keeps the queries, keys and values, and the heads' outputs.
func (a *MultiheadAttention) Train(dst, x []float32, rng *rand.Rand) {
	examples := sameRows(dst, x, a.length()*a.Dim())
	if x = a.BeginTrain(dst, x); examples == 0 {
		return
	}
	a.lengths = a.lengths[:0]
	for range examples {
		a.lengths = append(a.lengths, a.length())
	}
	tokens := examples * a.length()
	a.projected, a.attended = resized(a.projected, tokens*a.projectedWidth()), resized(a.attended, tokens*a.out.in)
	a.stats = resized(a.stats, tokens*a.config.Heads*attention.StatsPerQuery)

	outputs, inputs := a.split(a.projected)
	for i, l := range a.in {
		l.train(outputs[i], x)
	}
	for i, norm := range a.norms {
		if norm != nil {
			norm.Train(outputs[i], outputs[i], rng)
		}
	}
	a.heads.Rotate(a.rotary, inputs, a.lengths, 0, false)
	a.heads.Forward(a.headsView(a.attended), a.stats, inputs, a.lengths)
	a.out.train(dst, a.attended)
}

// Backward adds to the gradients of the projections and the norms, and sets dx unless it is nil.
func (a *MultiheadAttention) Backward(dx, dy, x []float32) {
	examples := checkGradients(dx, dy, x, a.length()*a.Dim(), a.length()*a.Dim())
	if x = a.BeginBackward(x); examples == 0 {
		return
	}
	scratch := memory.Borrow()
	defer scratch.Release()
	outputs, inputs := a.split(a.projected)
	doutputs, dinputs := a.split(memory.Take[float32](scratch, len(a.projected)))
	dattended := memory.Take[float32](scratch, len(a.attended))

	a.out.backward(dattended, dy, a.attended)
	a.heads.Backward(dinputs, a.headsView(dattended), a.headsView(a.attended), a.stats, inputs, examples, a.length())
	a.heads.Rotate(a.rotary, dinputs, a.lengths, 0, true)
	for i, norm := range a.norms {
		if norm != nil {
			norm.Backward(doutputs[i], doutputs[i], outputs[i])
		}
	}
	for i := 1; i < len(a.in); i++ {
		a.in[i].backward(nil, doutputs[i], x) // before dx, which may be x, is written
	}
	a.in[0].backward(dx, doutputs[0], x)
	for i := 1; i < len(a.in) && dx != nil; i++ {
		gemm.Product{X: gemm.Dense(doutputs[i], a.in[i].out), Affine: a.in[i].inputGradient()}.AddTo(dx)
	}
}

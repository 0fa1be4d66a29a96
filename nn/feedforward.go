package nn

import (
	"fmt"
	"math/rand/v2"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// FeedForward is the feed-forward block of a Transformer, without the residual and
// the norm: down(dropout(f(up(x)))) or, if gated, down(f(gate(x))·up(x)). The names of
// its tensors start with "gate.", "up." and "down.".
//
// If f is a formula with learned parameters, the block learns one set of them, whose names
// start with "activation.".
type FeedForward struct {
	Module
	gate, up, down *Linear // gate is nil in a plain block
	activation     *LearnedActivation
	dropout        *Dropout

	// The last Train's outputs of gate and up, and its input of down.
	gateOut, upOut, hidden []float32
}

// NewFeedForward returns a plain block on the given layers. down must map up's output back to its input.
func NewFeedForward(up *Linear, f ogive.Func, dropout float64, down *Linear) *FeedForward {
	return newFeedForward(nil, up, f, dropout, down)
}

// NewGatedFeedForward returns a gated block: SwiGLU with silu, GeGLU with gelu. It has no dropout.
func NewGatedFeedForward(gate, up *Linear, f ogive.Func, down *Linear) *FeedForward {
	if gate.in != up.in || gate.out != up.out {
		panic(fmt.Sprintf("ogive: up is %d → %d, so gate cannot be %d → %d", up.in, up.out, gate.in, gate.out))
	}
	return newFeedForward(gate, up, f, 0, down)
}

func newFeedForward(gate, up *Linear, activation ogive.Func, dropout float64, down *Linear) *FeedForward {
	if down.in != up.out || down.out != up.in {
		panic(fmt.Sprintf("ogive: up is %d → %d, so down cannot be %d → %d", up.in, up.out, down.in, down.out))
	}
	f := &FeedForward{gate: gate, up: up, down: down, activation: NewLearnedActivation(activation, 1), dropout: NewDropout(dropout)}
	if gate != nil {
		f.AddLayer("gate", gate)
	}
	f.AddLayer("up", up)
	f.AddLayer("activation", f.activation)
	f.AddLayer("dropout", f.dropout)
	f.AddLayer("down", down)
	f.AddTemporaries(&f.gateOut, &f.upOut, &f.hidden)
	return f
}

// WithParametersPerFeature gives each hidden feature its own set of the activation's learned
// parameters, at their initial values, and returns f.
func (f *FeedForward) WithParametersPerFeature() *FeedForward {
	f.activation = NewLearnedActivation(f.activation.f, f.Hidden())
	f.replaceLayer("activation", f.activation)
	return f
}

// Dim returns the width of a row of input, and of output.
func (f *FeedForward) Dim() int { return f.up.in }

// Dims returns the widths of the input and the output, which are both Dim.
func (f *FeedForward) Dims() (in, out int) { return f.Dim(), f.Dim() }

// Hidden returns the width between the projections.
func (f *FeedForward) Hidden() int { return f.up.out }

// IsGated reports whether the activation is applied to a gate, which then multiplies up's output.
func (f *FeedForward) IsGated() bool { return f.gate != nil }

// Activation returns the function that the block was made with.
func (f *FeedForward) Activation() ogive.Func { return f.activation.f }

// Learned returns the layer that holds the activation's learned parameters. It is never nil, but may have none.
func (f *FeedForward) Learned() *LearnedActivation { return f.activation }

// PreActivations returns what the activation received in the last Train, Hidden values for each row: the output
// of gate or, in a plain block, of up. The slice is the block's own, and lasts until the next Train or Freeze.
func (f *FeedForward) PreActivations() []float32 {
	if f.gate != nil {
		return f.gateOut
	}
	return f.upOut
}

// Forward computes len(x)/Dim() rows, in inference. It is safe for concurrent use.
func (f *FeedForward) Forward(dst, x []float32) {
	rows := sameRows(dst, x, f.Dim())
	// Lower blocks keep a narrow layer's hidden values small beside its weights, which are quick to read again.
	blocks := intmath.CeilDiv(rows, min(max(f.Dim()/4, gemm.BlockRows/2), gemm.BlockRows))
	work := gemm.Work(rows, 2*f.Dim()*f.Hidden())
	if threads := parallel.Threads(); blocks >= threads {
		// With blocks of their own, threads need not wait for each other between the products.
		blocks = intmath.RoundUp(blocks, threads)
	} else {
		work = 0 // each product is spread over the threads instead
	}
	j := feedForwardJob{block: f, dst: dst, x: x, blocks: blocks, up: f.up.affine(), down: f.down.affine()}
	if f.gate != nil {
		j.gate = f.gate.affine()
	}
	parallel.Do(j, blocks, work)
}

// A feedForwardJob has a task for each of some equal blocks of rows, which it takes through all the layers.
type feedForwardJob struct {
	block          *FeedForward
	gate, up, down gemm.Affine
	dst, x         []float32
	blocks         int
}

func (j feedForwardJob) Run(i int) {
	f := j.block
	rows := int64(len(j.x) / f.Dim())
	start := func(i int) int { return int(rows*int64(i)/int64(j.blocks)) * f.Dim() }
	dst, x := j.dst[start(i):start(i+1)], j.x[start(i):start(i+1)]

	scratch := memory.Borrow()
	hidden := memory.TakeRows(scratch, len(x)/f.Dim(), f.Hidden())
	switch rows := gemm.Dense(x, f.Dim()); {
	case !f.activation.learns(): // it is the product's epilogue
		gemm.Product{X: rows, Affine: j.up, Gate: j.gate, Activation: engine.Func(f.activation.f)}.Store(hidden)
	case f.gate == nil:
		gemm.Product{X: rows, Affine: j.up}.Store(hidden)
		f.activation.Forward(hidden, hidden)
	default:
		up := memory.Take[float32](scratch, len(hidden))
		gemm.Product{X: rows, Affine: j.up}.Store(up)
		gemm.Product{X: rows, Affine: j.gate}.Store(hidden)
		f.activation.gated(hidden, hidden, up)
	}
	project(dst, hidden, f.Hidden(), j.down)
	scratch.Release()
}

// Train is Forward with dropout, and keeps the hidden values of every row.
func (f *FeedForward) Train(dst, x []float32, rng *rand.Rand) {
	size := sameRows(dst, x, f.Dim()) * f.Hidden()
	x = f.BeginTrain(dst, x)
	f.upOut, f.hidden = resized(f.upOut, size), resized(f.hidden, size)
	f.up.train(f.upOut, x)
	if f.gate == nil {
		f.activation.Forward(f.hidden, f.upOut)
	} else {
		f.gateOut = resized(f.gateOut, size)
		f.gate.train(f.gateOut, x)
		f.activation.gated(f.hidden, f.gateOut, f.upOut)
	}
	f.dropout.Train(f.hidden, f.hidden, rng)
	f.down.train(dst, f.hidden)
}

// Backward adds to the gradients of the layers, and sets dx unless it is nil.
func (f *FeedForward) Backward(dx, dy, x []float32) {
	checkGradients(dx, dy, x, f.Dim(), f.Dim())
	x = f.BeginBackward(x)
	scratch := memory.Borrow()
	defer scratch.Release()
	dhidden := memory.Take[float32](scratch, len(f.hidden))
	f.down.backward(dhidden, dy, f.hidden)
	f.dropout.Backward(dhidden, dhidden, nil)
	if f.gate == nil {
		f.activation.Backward(dhidden, dhidden, f.upOut)
		f.up.backward(dx, dhidden, x)
		return
	}
	dgate, dup := dhidden, memory.Take[float32](scratch, len(f.hidden))
	f.activation.gatedBackward(dgate, dup, dhidden, f.gateOut, f.upOut)
	f.gate.backward(nil, dgate, x) // before dx, which may be x, is written
	f.up.backward(dx, dup, x)
	if dx != nil {
		gemm.Product{X: gemm.Dense(dgate, f.Hidden()), Affine: f.gate.inputGradient()}.AddTo(dx)
	}
}

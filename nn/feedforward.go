package nn

import (
	"fmt"
	"math/rand/v2"
	"runtime"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// FeedForward is the feed-forward block of a Transformer, without the residual and
// the norm: down(dropout(f(up(x)))) or, if gated, down(f(gate(x))·up(x)).
type FeedForward struct {
	gate, up, down *Linear // gate is nil in a plain block
	activation     ogive.Func
	dropout        *Dropout

	gated, upped, hidden []float32 // of the last Train: the outputs of gate and up, and the input of down
	dGated, dUpped       []float32
}

// NewFeedForward returns a plain block on the given layers, whose widths must meet.
func NewFeedForward(up *Linear, f ogive.Func, dropout float64, down *Linear) *FeedForward {
	if down.in != up.out || down.out != up.in {
		panic(fmt.Sprintf("ogive: up is %d → %d, so down cannot be %d → %d", up.in, up.out, down.in, down.out))
	}
	return &FeedForward{up: up, down: down, activation: f, dropout: NewDropout(dropout)}
}

// NewGatedFeedForward returns a gated block: SwiGLU with silu, GeGLU with gelu. It has no dropout.
func NewGatedFeedForward(gate, up *Linear, f ogive.Func, down *Linear) *FeedForward {
	if gate.in != up.in || gate.out != up.out {
		panic(fmt.Sprintf("ogive: up is %d → %d, so gate cannot be %d → %d", up.in, up.out, gate.in, gate.out))
	}
	block := NewFeedForward(up, f, 0, down)
	block.gate = gate
	return block
}

// Dim returns the width of a row of input, and of output.
func (f *FeedForward) Dim() int { return f.up.in }

// Dims returns Dim twice.
func (f *FeedForward) Dims() (in, out int) { return f.Dim(), f.Dim() }

// Hidden returns the width between the projections.
func (f *FeedForward) Hidden() int { return f.up.out }

// Activation returns the block's function.
func (f *FeedForward) Activation() ogive.Func { return f.activation }

// Forward computes len(x)/Dim() rows, in inference. It is safe for concurrent use.
func (f *FeedForward) Forward(dst, x []float32) {
	rows := sameRows(dst, x, f.Dim())
	blocks := (rows + gemm.BlockRows - 1) / gemm.BlockRows
	work := gemm.Work(rows, 2*f.Dim()*f.Hidden())
	if cores := runtime.GOMAXPROCS(0); blocks >= cores {
		// With blocks of their own, cores need not wait for each other between the products.
		blocks = (blocks + cores - 1) / cores * cores
	} else {
		work = 0 // the products share out theirs
	}
	parallel.Do(blockJob{f, dst, x, blocks}, blocks, work)
}

// A blockJob takes equal blocks of rows through the whole of a FeedForward.
type blockJob struct {
	*FeedForward
	dst, x []float32
	blocks int
}

func (j blockJob) Run(i int) {
	rows := int64(len(j.x) / j.Dim())
	start := func(i int) int { return int(rows*int64(i)/int64(j.blocks)) * j.Dim() }
	j.forwardBlock(j.dst[start(i):start(i+1)], j.x[start(i):start(i+1)])
}

func (f *FeedForward) forwardBlock(dst, x []float32) {
	buffer := memory.Borrow()
	hidden := memory.Take[float32](buffer, len(x)/f.Dim()*f.Hidden())
	up := gemm.Product{X: gemm.Dense(x, f.Dim()), Affine: f.up.affine, Activation: engine.Func(f.activation)}
	if f.gate != nil {
		up.Gate = &f.gate.affine
	}
	up.Store(hidden)
	project(dst, hidden, f.Hidden(), f.down.affine)
	buffer.Release()
}

// Train is Forward with dropout, and keeps the hidden values of every row.
func (f *FeedForward) Train(dst, x []float32, rng *rand.Rand) {
	size := sameRows(dst, x, f.Dim()) * f.Hidden()
	f.upped, f.hidden = resized(f.upped, size), resized(f.hidden, size)
	f.up.Train(f.upped, x, rng)
	if f.gate == nil {
		ogive.Forward(f.activation, f.hidden, f.upped)
	} else {
		f.gated = resized(f.gated, size)
		f.gate.Train(f.gated, x, rng)
		ogive.Gated(f.activation, f.hidden, f.gated, f.upped)
	}
	f.dropout.Train(f.hidden, f.hidden, rng)
	f.down.Train(dst, f.hidden, rng)
}

// Backward adds to the gradients of the layers, and sets dx unless it is nil.
func (f *FeedForward) Backward(dx, dy, x []float32) {
	checkGradients(dx, dy, x, f.Dim(), f.Dim())
	checkTrained(len(dy), len(f.hidden)/f.Hidden()*f.Dim())
	f.dUpped = resized(f.dUpped, len(f.hidden))
	f.down.Backward(f.dUpped, dy, f.hidden)
	f.dropout.Backward(f.dUpped, f.dUpped, nil)
	if f.gate == nil {
		ogive.Backward(f.activation, f.dUpped, f.dUpped, f.upped)
		f.up.Backward(dx, f.dUpped, x)
		return
	}
	f.dGated = resized(f.dGated, len(f.hidden))
	ogive.GatedBackward(f.activation, f.dGated, f.dUpped, f.dUpped, f.gated, f.upped)
	f.gate.learn(f.dGated, x) // before dx, which may be x, is written
	f.up.Backward(dx, f.dUpped, x)
	if dx != nil {
		gemm.Product{X: gemm.Dense(f.dGated, f.Hidden()), Affine: f.gate.backward()}.AddTo(dx)
	}
}

// Parameters returns those of the layers, with "gate.", "up." and "down." before their names.
// It thaws them: see [Linear].
func (f *FeedForward) Parameters() []Parameter {
	var all []Parameter
	f.eachLayer(func(name string, l *Linear) {
		for _, p := range l.Parameters() {
			p.Name = name + "." + p.Name
			all = append(all, p)
		}
	})
	return all
}

// Freeze packs the weights for inference, as [Linear.Freeze] does, and lets go of what Train kept.
func (f *FeedForward) Freeze() {
	f.eachLayer(func(_ string, l *Linear) { l.Freeze() })
	f.gated, f.upped, f.hidden, f.dGated, f.dUpped = nil, nil, nil, nil, nil
}

func (f *FeedForward) eachLayer(visit func(name string, l *Linear)) {
	if f.gate != nil {
		visit("gate", f.gate)
	}
	visit("up", f.up)
	visit("down", f.down)
}

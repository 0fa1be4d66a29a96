package gemm

import (
	"fmt"
	"runtime"
	"time"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// A task covers a block of the result. Its part of the left factor stays in the L2
// cache, beside one panel of weights and the next, which arrives meanwhile.
const (
	// BlockRows is the most rows in a task, which is enough to run at full speed.
	BlockRows    = 192
	blockColumns = 512
	// maxDepth is the most terms that a microkernel adds up. It decides the bits of a sum.
	maxDepth = 512
)

// leastSharedWork is where threads start to pay for moving the factors between their caches.
const leastSharedWork = 30 * time.Microsecond

// An Affine is the map from a row x to x·Weights + Bias. Bias may be nil.
type Affine struct {
	Weights Weights
	Bias    []float32
}

// A Product is Activation(Affine(X)) or, if there is a Gate, Activation(Gate(X))·Affine(X).
type Product struct {
	X Matrix
	Affine
	Gate       Affine // or the zero Affine
	Activation engine.Func

	dst        Matrix
	accumulate bool
	block      struct{ rows, columns, depth int }
}

// Store writes the product to dst, row-major, which must not overlap a factor.
func (p Product) Store(dst []float32) { p.compute(dst) }

// AddTo adds X·Weights to dst. p must have no other field set.
func (p Product) AddTo(dst []float32) {
	p.accumulate = true
	p.compute(dst)
}

// Work estimates how long the fastest of cores takes for some rows times this many weights.
func Work(rows, weights int) time.Duration {
	// Few rows wait for the weights to arrive.
	const productsPerNanosecond, fewestRows = 128, 4
	return time.Duration(int64(max(rows, fewestRows)) * int64(weights) / productsPerNanosecond)
}

func (p *Product) compute(dst []float32) {
	rows, depth, columns := p.X.rows, p.X.columns, p.Weights.source.columns
	if depth != p.Weights.source.rows || len(dst) != rows*columns {
		panic(fmt.Sprintf("ogive: cannot multiply %d×%d by %d×%d into %d elements", rows, depth, p.Weights.source.rows, columns, len(dst)))
	}
	if len(dst) == 0 || depth == 0 && p.accumulate {
		return
	}
	p.dst = Dense(dst, columns)
	p.block.rows, p.block.columns = evenSize(rows, BlockRows, kernel.TileRows), evenSize(columns, blockColumns, panelWidth)
	p.block.depth = evenSize(depth, maxDepth, kernel.Square)

	switch {
	case isThin(p.X, &p.Weights):
		p.block.columns, p.block.depth = evenSize(columns, thinBlockColumns, panelWidth), thinBlockDepth(depth, columns)
	case p.Weights.IsLive() && rows > 2*BlockRows && !isVector(p.X, &p.Weights):
		// Once is cheaper than in every task.
		buffer := memory.Borrow()
		defer buffer.Release()
		p.Weights = p.Weights.packedIn(buffer)
	}
	work := Work(rows, depth*columns)
	if work < leastSharedWork {
		work = 0
	}
	if parallel.Worthwhile(work) {
		// Small tasks let a core that starts late, or runs slowly, hold up no other.
		const tasksPerCore = 4
		for p.tasks() < tasksPerCore*runtime.GOMAXPROCS(0) && p.block.columns > panelWidth {
			p.block.columns = roundUp(p.block.columns/2, panelWidth)
		}
	}
	parallel.Do(productJob{*p}, p.tasks(), work)
}

type productJob struct{ Product }

func (p *Product) tasks() int {
	return pieces(p.dst.rows, p.block.rows) * pieces(p.dst.columns, p.block.columns)
}

func (p productJob) Run(task int) {
	across := pieces(p.dst.columns, p.block.columns)
	rows, columns := span{0, p.dst.rows}.part(task/across, p.block.rows), span{0, p.dst.columns}.part(task%across, p.block.columns)
	x, dst := p.X.slice(rows, span{0, p.X.columns}), p.dst.slice(rows, columns)
	p.multiply(dst, x, &p.Affine, columns, p.accumulate)

	switch {
	case p.Gate.Weights.source.columns > 0:
		buffer := memory.Borrow()
		gate := Dense(memory.Take[float32](buffer, dst.rows*dst.columns), dst.columns)
		p.multiply(gate, x, &p.Gate, columns, false)
		engine.GatedEpilogue(p.Activation.Kernels(), dst.block(), gate.block())
		buffer.Release()
	case p.Activation != engine.Func{}:
		engine.ForwardEpilogue(p.Activation.Kernels(), dst.block())
	}
}

// multiply sets dst to the given columns of f(x), or adds x·f.Weights to it. x is some rows of p.X.
func (p *Product) multiply(dst, x Matrix, f *Affine, columns span, accumulate bool) {
	switch {
	case isVector(p.X, &f.Weights):
		multiplyVector(dst.data, x, f, accumulate, kernel.IsLarge(p.X.data))
	case isThin(p.X, &f.Weights) && columns.count >= panelWidth:
		multiplyThin(dst, x, f, columns, p.block.depth, accumulate)
	default:
		multiplyBlock(dst, x, f, columns, p.block.depth, accumulate)
	}
}

// Peak does arithmetic as fast as one core can, and returns the count of operations.
func Peak(turns int) (flops float64) {
	const turnsPerCall = 4096 // assembly cannot be preempted
	result := make([]float32, 1)
	for left := turns; left > 0; left -= turnsPerCall {
		kernel.Peak(result, min(left, turnsPerCall))
	}
	return 2 * kernel.PeakWork * float64(turns)
}

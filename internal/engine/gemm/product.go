package gemm

import (
	"fmt"
	"time"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// The size of a block. Its rows of X stay in the L2 cache, beside one panel of weights and the
// next, which is prefetched meanwhile.
const (
	// BlockRows is the most rows (M) in a block, which is enough to run at full speed.
	BlockRows = 192
	blockN    = 512
	// maxKStep is the most terms that a microkernel adds up in one call. It decides the bits of a sum.
	maxKStep = 512
)

// leastSharedWork is the shortest product for which threads gain more than it costs to move
// the factors between their caches.
const leastSharedWork = 30 * time.Microsecond

// An Affine is the map from a row x to x·Weights + Bias. Bias may be nil.
type Affine struct {
	Weights Weights
	Bias    []float32
}

// Columns returns the map to some of the outputs. first must be a multiple of PanelWidth.
func (f Affine) Columns(first, count int) Affine {
	w, at := &f.Weights, f.Weights.offset(0, first)
	switch {
	case w.floats != nil:
		w.floats = w.floats[at:]
	case w.pairs != nil:
		w.pairs = w.pairs[at:]
	case w.halves != nil:
		w.halves = w.halves[at:]
	default:
		w.source = w.source.slice(upTo(w.source.rows), span{first, count})
	}
	if w.source.columns = count; f.Bias != nil {
		f.Bias = f.Bias[first:][:count]
	}
	return f
}

// A Product is Activation(Affine(X)) or, if there is a Gate, Activation(Gate(X))·Affine(X).
type Product struct {
	X Matrix
	Affine
	Gate       Affine // or the zero Affine
	Activation engine.Func

	dst        Matrix
	accumulate bool
	block      struct{ m, n int }
	kStep      int
}

// Store writes the product to dst, row-major, which must not overlap a factor.
func (p Product) Store(dst []float32) { p.compute(p.result(dst)) }

// AddTo adds X·Weights to dst. p must have no other field set.
func (p Product) AddTo(dst []float32) {
	p.accumulate = true
	p.compute(p.result(dst))
}

// StoreMatrix is Store for a strided result, which must not be transposed.
func (p Product) StoreMatrix(dst Matrix) { p.compute(dst) }

// AddToMatrix is AddTo for a strided result, which must not be transposed.
func (p Product) AddToMatrix(dst Matrix) {
	p.accumulate = true
	p.compute(dst)
}

// result returns dst as a matrix of the product's size.
func (p *Product) result(dst []float32) Matrix {
	m, n := p.X.rows, p.Weights.source.columns
	if len(dst) != m*n {
		panic(fmt.Sprintf("ogive: a product of %d×%d does not fit %d elements", m, n, len(dst)))
	}
	return Strided(dst, m, n, n)
}

// Work estimates how long a fast core takes to multiply m rows by this many weights.
func Work(m, weights int) time.Duration {
	// With fewer than leastM rows, the time is that of reading the weights.
	const productsPerNanosecond, leastM = 128, 4
	return time.Duration(int64(max(m, leastM)) * int64(weights) / productsPerNanosecond)
}

func (p *Product) compute(dst Matrix) {
	m, k, n := p.X.rows, p.X.columns, p.Weights.source.columns
	if k != p.Weights.source.rows || dst.rows != m || dst.columns != n {
		panic(fmt.Sprintf("ogive: cannot multiply %d×%d by %d×%d into %d×%d", m, k, p.Weights.source.rows, n, dst.rows, dst.columns))
	}
	if m == 0 || n == 0 || k == 0 && p.accumulate {
		return
	}
	p.dst = dst
	p.block.m, p.block.n = evenSize(m, BlockRows, kernel.TileRows), evenSize(n, blockN, PanelWidth)
	p.kStep = evenSize(k, maxKStep, kernel.Square)

	switch {
	case isThin(p.X, &p.Weights):
		p.block.n, p.kStep = evenSize(n, thinBlockN, PanelWidth), thinKStep(k, n)
	case p.isUnpacked():
		p.kStep = evenSize(k, unpackedKStep, kernel.Square)
	case p.Weights.IsLive() && m > 2*BlockRows && !isVector(p.X, &p.Weights):
		// Several blocks read each panel, so it pays to pack them all beforehand.
		scratch := memory.Borrow()
		defer scratch.Release()
		p.Weights = p.Weights.packedIn(scratch)
	}
	work := Work(m, k*n)
	if work < leastSharedWork || !parallel.Worthwhile(work) {
		// A job would copy p for each task, which shows in the time of a small product.
		for task := range p.tasks() {
			p.computeBlock(task)
		}
		return
	}
	// Small tasks let a core that starts late, or runs slowly, hold up no other.
	const tasksPerCore = 4
	wanted := tasksPerCore * parallel.Threads()
	for p.tasks() < wanted && p.block.n > PanelWidth {
		p.block.n = intmath.RoundUp(p.block.n/2, PanelWidth)
	}
	if across := intmath.CeilDiv(n, p.block.n); p.tasks() < wanted && (!p.Weights.IsLive() && m > BlockRows || p.isUnpacked()) {
		// No block packs these weights, so lower blocks cost little.
		const leastRows = 2 * kernel.TileRows
		p.block.m = min(p.block.m, max(intmath.RoundUp(intmath.CeilDiv(m, intmath.CeilDiv(wanted, across)), kernel.TileRows), leastRows))
	}
	parallel.Do(productJob{*p}, p.tasks(), work)
}

// A productJob has a task for each block.
type productJob struct{ Product }

func (p *Product) tasks() int {
	return intmath.CeilDiv(p.dst.rows, p.block.m) * intmath.CeilDiv(p.dst.columns, p.block.n)
}

func (j productJob) Run(task int) { j.computeBlock(task) }

func (p *Product) computeBlock(task int) {
	across := intmath.CeilDiv(p.dst.columns, p.block.n)
	rows, columns := upTo(p.dst.rows).part(task/across, p.block.m), upTo(p.dst.columns).part(task%across, p.block.n)
	x, dst := p.X.slice(rows, upTo(p.X.columns)), p.dst.slice(rows, columns)
	p.multiply(dst, x, &p.Affine, columns, p.accumulate)

	// The epilogue.
	switch {
	case p.Gate.Weights.source.columns > 0:
		scratch := memory.Borrow()
		gate := Dense(memory.Take[float32](scratch, dst.rows*dst.columns), dst.columns)
		p.multiply(gate, x, &p.Gate, columns, false)
		engine.GatedEpilogue(p.Activation.Kernels(), dst.block(), gate.block())
		scratch.Release()
	case p.Activation != engine.Func{}:
		engine.ForwardEpilogue(p.Activation.Kernels(), dst.block())
	}
}

// multiply sets dst to the given columns of f(x), or adds x·f.Weights to it. x is some rows of p.X.
func (p *Product) multiply(dst, x Matrix, f *Affine, columns span, accumulate bool) {
	switch {
	case isVector(p.X, &f.Weights):
		multiplyVector(dst, x, f, accumulate, kernel.IsLarge(p.X.data))
	case isThin(p.X, &f.Weights) && columns.count >= PanelWidth:
		multiplyThin(dst, x, f, columns, p.kStep, accumulate)
	case f == &p.Affine && p.isUnpacked():
		multiplyUnpacked(&dst, &x, &f.Weights.source, columns, p.kStep, accumulate)
	default:
		multiplyPanels(dst, x, f, columns, p.kStep, accumulate)
	}
}

// Peak runs a loop of nothing but multiply-adds, to measure the most that one core can do.
// It returns the number of floating-point operations in that many turns.
func Peak(turns int) (flops float64) {
	const turnsPerCall = 4096 // assembly cannot be preempted
	result := make([]float32, 1)
	for left := turns; left > 0; left -= turnsPerCall {
		kernel.Peak(result, min(left, turnsPerCall))
	}
	return 2 * kernel.PeakWork * float64(turns)
}

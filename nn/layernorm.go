package nn

import (
	"math/rand/v2"
	"time"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// LayerNorm brings each row to mean 0 and variance 1, and then scales and shifts
// each feature.
type LayerNorm struct{ norm }

// NewLayerNorm returns a LayerNorm with PyTorch's epsilon of 1e-5.
func NewLayerNorm(features int) *LayerNorm { return &LayerNorm{newNorm(features)} }

// Forward normalises the rows of x. dst may be x.
func (l *LayerNorm) Forward(dst, x []float32) {
	l.runTiles(layerNormPass{dst: dst, x: x}, sameRows(dst, x, l.width()), (*LayerNorm).forwardTile)
}

// Train is Forward, and keeps what Backward needs.
func (l *LayerNorm) Train(dst, x []float32, _ *rand.Rand) {
	rows := sameRows(dst, x, l.width())
	l.standard, l.inverses = resized(l.standard, len(x)), resized(l.inverses, rows)
	l.runTiles(layerNormPass{dst: dst, x: x, standard: l.standard, inverses: l.inverses}, rows, (*LayerNorm).forwardTile)
}

// Backward sets dx, which may be dy, and adds to the gradients. It does not read x.
func (l *LayerNorm) Backward(dx, dy, _ []float32) {
	buffer := memory.Borrow()
	l.addGradients(buffer, dx, dy)
	buffer.Release()
	if dx != nil {
		l.runTiles(layerNormPass{dst: dx, x: dy, standard: l.standard, inverses: l.inverses}, len(l.inverses), (*LayerNorm).backwardTile)
	}
}

// A layerNormPass holds the rows of a call, or some of them.
type layerNormPass struct {
	dst, x             []float32
	standard, inverses []float32 // nil in inference
	large              bool
}

func (p layerNormPass) tile(first, rows, width int) layerNormPass {
	from, to := first*width, min((first+rows)*width, len(p.x))
	if p.inverses != nil {
		p.standard, p.inverses = p.standard[from:to], p.inverses[first:]
	}
	p.dst, p.x = p.dst[from:to], p.x[from:to]
	return p
}

// runTiles calls run on groups of rows that fit the L1 cache.
func (l *LayerNorm) runTiles(p layerNormPass, rows int, run func(*LayerNorm, layerNormPass)) {
	p.large = kernel.IsLarge(p.x)
	size := kernel.RowsPerTile(l.width())
	parallel.Do(layerNormJob{l, p, size, run}, (rows+size-1)/size, time.Duration(len(p.x)/4))
}

type layerNormJob struct {
	layer *LayerNorm
	pass  layerNormPass
	size  int
	run   func(*LayerNorm, layerNormPass)
}

func (j layerNormJob) Run(i int) { j.run(j.layer, j.pass.tile(i*j.size, j.size, j.layer.width())) }

func (l *LayerNorm) forwardTile(p layerNormPass) {
	buffer := memory.Borrow()
	sum, width, count := newSummer(buffer), l.width(), float32(l.width())
	sum.large = p.large
	for r, total := range sum.rows(&kernel.SumY, nil, p.x, p.x, width) {
		sum.stats[kernel.Level][r] = total / count
	}
	factors := sum.stats[kernel.Factor][:len(p.x)/width]
	for r, squares := range sum.rows(&kernel.Deviation, nil, p.x, nil, width) {
		factors[r] = inverseDeviation(squares / count)
	}
	if p.inverses != nil {
		copy(p.inverses, factors)
		sum.rows(&kernel.Standardise, p.standard, p.x, nil, width)
	}
	sum.rows(&kernel.Normalise, p.dst, p.x, l.values, width)
	buffer.Release()
}

// backwardTile takes dy·weight, and removes its mean and its part along the standardised row.
func (l *LayerNorm) backwardTile(p layerNormPass) {
	buffer := memory.Borrow()
	sum, dx, dy, width := newSummer(buffer), p.dst, p.x, l.width()
	sum.large = p.large
	weighted := memory.Take[float32](buffer, len(dy))
	sum.rows(&kernel.Weigh, weighted, dy, l.values, width)
	for r := range sum.rows(&kernel.Dot, nil, weighted, p.standard, width) {
		sum.stats[kernel.Level][r] /= float32(width)
		sum.stats[kernel.Total][r] /= float32(width)
		sum.stats[kernel.Factor][r] = p.inverses[r]
	}
	sum.rows(&kernel.NormaliseGradient, dx, weighted, p.standard, width)
	buffer.Release()
}

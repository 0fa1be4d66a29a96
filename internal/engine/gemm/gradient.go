package gemm

import (
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/kernel"
)

// The gradient of a layer's weights is dyᵀ·x, where both factors have a row for each example. If
// the layer is narrow, packing them would take a good part of the time, so they are read where they lie.

// gradientKStep is how many examples are read side by side.
const gradientKStep = 128

// isNarrowGradient reports whether p has that form.
func (p *Product) isNarrowGradient() bool {
	const (
		mostWidth = 384
		// Rows that are a multiple of a page apart compete for a few sets of each cache.
		pageFloats = 1024
	)
	x, w := &p.X, &p.Weights.source
	// Direct takes the columns after its last whole strip through a padded result, which pays only if the whole result is tiny.
	fitsStrips := w.columns%kernel.NarrowColumns == 0 && x.rows > thinM || max(x.rows, w.columns) < kernel.NarrowColumns
	return x.transposed && p.Weights.isRowMajor() && p.Bias == nil && x.columns > thinK &&
		min(x.rows, w.columns) <= mostWidth && fitsStrips && x.stride%pageFloats != 0 && w.stride%pageFloats != 0
}

// multiplyGradient is Product.multiply for a narrow gradient.
func multiplyGradient(dst, x, w *Matrix, columns span, kStep int, accumulate bool) {
	for step := range intmath.CeilDiv(x.columns, kStep) {
		ks := upTo(x.columns).part(step, kStep)
		d := Direct{M: x.rows, K: ks.count, N: columns.count, Transposed: true, Accumulate: accumulate || step > 0}
		d.Multiply(dst.view(), x.view().From(ks.first, 0), w.view().From(ks.first, columns.first))
	}
}

func (m *Matrix) view() View { return View{m.data, m.stride} }

package gemm

import (
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/kernel"
)

// In two kinds of product, packing the factors would take much of the time, so they are read where they lie:
// the gradient of a narrow layer's weights, dyᵀ·x, and any product with a tiny result.

// unpackedKStep is how many terms of each sum are read side by side.
const unpackedKStep = 128

// isUnpacked reports whether p is of either kind.
func (p *Product) isUnpacked() bool {
	const (
		mostWidth = 384
		// Rows that are a multiple of a page apart compete for a few sets of each cache.
		pageFloats = 1024
	)
	x, w := &p.X, &p.Weights.source
	if !p.Weights.isRowMajor() || p.Bias != nil || x.columns <= thinK || x.stride%pageFloats == 0 || w.stride%pageFloats == 0 {
		return false
	}
	narrowGradient := x.transposed && x.rows > thinM && min(x.rows, w.columns) <= mostWidth && w.columns%kernel.NarrowColumns == 0
	return narrowGradient || max(x.rows, w.columns) < kernel.NarrowColumns
}

// multiplyUnpacked is Product.multiply for those products.
func multiplyUnpacked(dst, x, w *Matrix, columns span, kStep int, accumulate bool) {
	for step := range intmath.CeilDiv(x.columns, kStep) {
		ks := upTo(x.columns).part(step, kStep)
		d := Direct{M: x.rows, K: ks.count, N: columns.count, Transposed: x.transposed, Accumulate: accumulate || step > 0}
		terms := x.slice(upTo(x.rows), ks)
		d.Multiply(dst.view(), terms.view(), w.view().From(ks.first, columns.first))
	}
}

func (m *Matrix) view() View { return View{m.data, m.stride} }

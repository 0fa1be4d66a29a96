package gemm

import (
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// isVector reports whether w is one column, long enough to lie along the lanes. In a
// tile it would fill only one. That changes the order of a sum, so x's rows must not count.
func isVector(x Matrix, w *Weights) bool {
	const shortest = 16
	return w.source.columns == 1 && x.columns >= shortest && !x.transposed
}

// multiplyVector is Product.multiply for weights that are one column.
func multiplyVector(dst []float32, x Matrix, f *Affine, accumulate, large bool) {
	buffer := memory.Borrow()
	dots, depth := memory.Take[float32](buffer, x.rows), x.columns
	if !accumulate {
		bias := noBias[:]
		if f.Bias != nil {
			bias = f.Bias
		}
		for i := range x.rows {
			dst[i] = bias[0]
		}
	}
	for k := range pieces(depth, 4*maxDepth) {
		terms := span{0, depth}.part(k, 4*maxDepth)
		kernel.DotVector(x.data[terms.first:], f.Weights.source.data[terms.first:], dots, kernel.Rows(x.rows, terms.count, x.stride, large))
		for i, dot := range dots {
			dst[i] += dot
		}
	}
	buffer.Release()
}

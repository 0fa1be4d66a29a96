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
	stats, depth := &memory.Take[kernel.Stats[float32]](buffer, 1)[0], x.columns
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
		sum := kernel.PassOf[float32](&kernel.WeightedSum, kernel.RowLayout(terms.count))
		sum(nil, x.data[terms.first:], f.Weights.source.data[terms.first:], stats, x.rows, terms.count, x.stride, large)
		for i, total := range stats[kernel.Total][:x.rows] {
			dst[i] += total
		}
	}
	buffer.Release()
}

package gemm

import (
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// isVector reports whether N is 1 and K is long enough for dot products. A microkernel would
// use only one lane of its vectors. Dot products add up in another order, so M must not
// affect this choice.
func isVector(x Matrix, w *Weights) bool {
	const leastK = 16
	return w.source.columns == 1 && x.columns >= leastK && !x.transposed
}

// multiplyVector is Product.multiply for N = 1. large says that x is too large for the caches.
func multiplyVector(dst, x Matrix, f *Affine, accumulate, large bool) {
	const kStep = 4 * maxKStep
	scratch, m, k := memory.Borrow(), x.rows, x.columns
	dots := memory.Take[float32](scratch, m)
	vector := f.Weights.source
	if !vector.transposed && vector.stride != 1 {
		vector = vector.copyTo(memory.Take[float32](scratch, k), 1)
	}
	if !accumulate {
		bias := zeroBias[:]
		if f.Bias != nil {
			bias = f.Bias
		}
		for i := range m {
			dst.data[i*dst.stride] = bias[0]
		}
	}
	for step := range intmath.CeilDiv(k, kStep) {
		ks := upTo(k).part(step, kStep)
		kernel.DotVector(x.data[ks.first:], vector.data[ks.first:], dots, kernel.Rows(m, ks.count, x.stride, large))
		for i, dot := range dots {
			dst.data[i*dst.stride] += dot
		}
	}
	scratch.Release()
}

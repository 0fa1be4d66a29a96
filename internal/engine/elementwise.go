package engine

import (
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// Forward sets dst to f(x).
func Forward[T Float](f Kernels, dst, x []T) { apply(f.forward, f.p, f.q, dst, x, nil, false) }

// Backward sets dx to dy·f′(x).
func Backward[T Float](f Kernels, dx, dy, x []T) { apply(f.backward, f.p, f.q, dx, x, dy, false) }

// apply runs an activation's kernel, in tasks if dst is long. factor is nil for a forward kernel.
func apply[T Float](k *kernel.Activation, p, q float64, dst, x, factor []T, stream bool) {
	switch {
	case needsTasks(dst):
		runWeighted(activationJob[T]{k, p, q, dst, x, factor}, dst, k.Weight)
	case sizeOf[T]() == 4:
		kernel.FormOf[float32](k)(view[float32](dst), view[float32](x), view[float32](factor), float32(p), float32(q), stream)
	case sizeOf[T]() == 8:
		kernel.FormOf[float64](k)(view[float64](dst), view[float64](x), view[float64](factor), p, q, stream)
	default:
		if fused := k.Half(isBFloat16[T]()); fused != nil {
			fused(view[uint16](dst), view[uint16](x), view[uint16](factor), float32(p), float32(q), stream)
		} else {
			applyWidened(k, float32(p), float32(q), dst, x, factor)
		}
	}
}

type activationJob[T Float] struct {
	kernel         *kernel.Activation
	p, q           float64
	dst, x, factor []T
}

func (j activationJob[T]) run(r run) {
	apply(j.kernel, j.p, j.q, part(j.dst, r), part(j.x, r), part(j.factor, r), r.stream)
}

// blockSize is how many elements go through several kernels in a row, while they stay in the L1 cache.
const blockSize = 1024

// applyWidened runs a float32 kernel on 16-bit data, converting a block at a time.
func applyWidened[T Float](k *kernel.Activation, p, q float32, dst, x, factor []T) {
	scratch := memory.Borrow()
	a, b := memory.Take[float32](scratch, blockSize), memory.Take[float32](scratch, blockSize)
	for i := range pieces(len(dst), blockSize) {
		out := piece(dst, i, blockSize)
		wide := wideOutput(out, a)
		kernel.FormOf[float32](k)(wide, widened(piece(x, i, blockSize), a), widened(piece(factor, i, blockSize), b), p, q, false)
		storeOutput(out, wide)
	}
	scratch.Release()
}

// widened returns s in the type R that kernels compute in. 16-bit data is converted into buffer.
func widened[R kernel.Real, T Float](s []T, buffer []R) []R {
	wide := wideOutput(s, buffer)
	if sizeOf[T]() == 2 && len(s) > 0 {
		widen(view[float32](wide), s)
	}
	return wide
}

// wideOutput returns where a kernel is to write the output s: buffer for 16-bit data, and otherwise s itself.
func wideOutput[R kernel.Real, T Float](s []T, buffer []R) []R {
	if sizeOf[T]() == 2 {
		return buffer[:len(s)]
	}
	return view[R](s)
}

// storeOutput rounds into s what was written to its wideOutput.
func storeOutput[R kernel.Real, T Float](s []T, wide []R) {
	if sizeOf[T]() == 2 {
		narrow(s, view[float32](wide))
	}
}

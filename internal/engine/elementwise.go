package engine

import (
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// Forward sets dst to f(x).
func Forward[T Float](f Kernels, dst, x []T) { apply(f.forward, f.p, f.q, dst, x, nil) }

// Backward sets dx to dy·f′(x).
func Backward[T Float](f Kernels, dx, dy, x []T) { apply(f.backward, f.p, f.q, dx, x, dy) }

// apply runs an elementwise kernel, in tasks if dst is long. y is nil for a kernel with one input.
func apply[T Float](k *kernel.Map, p, q float64, dst, x, y []T) {
	switch {
	case needsTasks(dst):
		runElementwise(mapJob[T]{k, p, q, dst, x, y}, dst)
	case sizeOf[T]() == 4:
		kernel.MapOf[float32](k)(view[float32](dst), view[float32](x), view[float32](y), float32(p), float32(q))
	case sizeOf[T]() == 8:
		kernel.MapOf[float64](k)(view[float64](dst), view[float64](x), view[float64](y), p, q)
	default:
		if fused := k.Half(isBFloat16[T]()); fused != nil {
			fused(view[uint16](dst), view[uint16](x), view[uint16](y), float32(p), float32(q))
		} else {
			applyWidened(k, float32(p), float32(q), dst, x, y)
		}
	}
}

type mapJob[T Float] struct {
	kernel    *kernel.Map
	p, q      float64
	dst, x, y []T
}

func (j mapJob[T]) run(r run) {
	apply(j.kernel, j.p, j.q, part(j.dst, r), streamedPart(j.x, r), part(j.y, r))
}

// blockSize is how many elements go through several kernels in a row, while they stay in the L1 cache.
const blockSize = 1024

// applyWidened runs a float32 kernel on 16-bit data, converting a block at a time.
func applyWidened[T Float](k *kernel.Map, p, q float32, dst, x, y []T) {
	scratch := memory.Borrow()
	a, b := memory.Take[float32](scratch, blockSize), memory.Take[float32](scratch, blockSize)
	for i := range pieces(len(dst), blockSize) {
		out := piece(dst, i, blockSize)
		wide := wideOutput(out, a)
		kernel.MapOf[float32](k)(wide, widened(piece(x, i, blockSize), a), widened(piece(y, i, blockSize), b), p, q)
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

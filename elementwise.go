package ogive

import (
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

func forward[T Float](b binding, dst, x []T) {
	checkOutput(dst, x)
	apply(b.forward, b.p, b.q, dst, x, nil)
}

func backward[T Float](b binding, dx, dy, x []T) {
	checkOutput(dx, x)
	checkOutput(dx, dy)
	apply(b.backward, b.p, b.q, dx, x, dy)
}

// apply runs an elementwise kernel on slices that have been checked.
func apply[T Float](k *kernel.Map, p, q float64, dst, x, y []T) {
	if n := head(dst); n > 0 {
		apply(k, p, q, dst[:n], x[:n], y)
		dst, x, y = dst[n:], x[n:], y[min(n, len(y)):]
	}
	switch {
	case len(dst) > taskSize:
		runJob(mapJob[T]{k, p, q, dst, x, y}, pieces(len(dst), taskSize), len(dst))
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

func (j mapJob[T]) Run(i int) {
	apply(j.kernel, j.p, j.q, piece(j.dst, i, taskSize), inputPiece(j.dst, j.x, i), piece(j.y, i, taskSize))
}

// blockSize is how many elements go through several kernels in a row, while they stay in the L1 cache.
const blockSize = 1024

func applyWidened[T Float](k *kernel.Map, p, q float32, dst, x, y []T) {
	buffer := memory.Borrow()
	a, b := memory.Take[float32](buffer, blockSize), memory.Take[float32](buffer, blockSize)
	for i := range pieces(len(dst), blockSize) {
		out := piece(dst, i, blockSize)
		wide := staging(out, a)
		kernel.MapOf[float32](k)(wide, widened(piece(x, i, blockSize), a), widened(piece(y, i, blockSize), b), p, q)
		unstage(out, wide)
	}
	buffer.Release()
}

// widened returns s in the type R that it is computed in, using room if that takes a conversion.
func widened[R kernel.Real, T Float](s []T, room []R) []R {
	wide := staging(s, room)
	if sizeOf[T]() == 2 && len(s) > 0 {
		widen(view[float32](wide), s)
	}
	return wide
}

// staging returns where to compute the output s: in s itself, or else in room.
func staging[R kernel.Real, T Float](s []T, room []R) []R {
	if sizeOf[T]() == 2 {
		return room[:len(s)]
	}
	return view[R](s)
}

// unstage completes an output that was computed where staging said.
func unstage[R kernel.Real, T Float](s []T, staged []R) {
	if sizeOf[T]() == 2 {
		narrow(s, view[float32](staged))
	}
}

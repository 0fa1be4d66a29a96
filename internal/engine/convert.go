package engine

import (
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// Convert sets dst to the values of src, rounded once to the nearest.
func Convert[D, S Float](dst []D, src []S) {
	if len(dst) <= taskSize {
		convertPiece(dst, src[:len(dst)], false)
		return
	}
	runElementwise(convertJob[D, S]{dst, src}, dst)
}

type convertJob[D, S Float] struct {
	dst []D
	src []S
}

func (j convertJob[D, S]) run(r run) { convertPiece(part(j.dst, r), part(j.src, r), r.stream) }

// convertPiece converts len(dst) elements on this thread.
func convertPiece[D, S Float](dst []D, src []S, stream bool) {
	switch to, from := sizeOf[D](), sizeOf[S](); {
	case to == from && isBFloat16[D]() == isBFloat16[S]():
		copy(dst, view[D](src))
	case to == 4 && from == 2:
		widener[S]()(view[float32](dst), view[uint16](src), stream)
	case to == 2 && from == 4:
		narrower[D]()(view[uint16](dst), view[float32](src), stream)
	case to == 8 && from == 4:
		kernel.ToFloat64(view[float64](dst), view[float32](src), stream)
	case to == 4 && from == 8:
		kernel.FromFloat64(view[float32](dst), view[float64](src), stream)
	default:
		convertThroughFloat32(dst, src[:len(dst)])
	}
}

func convertThroughFloat32[D, S Float](dst []D, src []S) {
	scratch := memory.Borrow()
	buffer := memory.Take[float32](scratch, blockSize)
	for i := range pieces(len(dst), blockSize) {
		in := piece(src, i, blockSize)
		between := buffer[:len(in)]
		if sizeOf[S]() == 8 {
			kernel.FromFloat64Odd(between, view[float64](in), false)
		} else {
			widen(between, in)
		}
		convertPiece(piece(dst, i, blockSize), between, false)
	}
	scratch.Release()
}

// widen converts from a 16-bit type.
func widen[T Float](dst []float32, src []T) { widener[T]()(dst, view[uint16](src), false) }

// narrow converts to a 16-bit type.
func narrow[T Float](dst []T, src []float32) { narrower[T]()(view[uint16](dst), src, false) }

func widener[T Float]() func(dst []float32, x []uint16, stream bool) {
	if isBFloat16[T]() {
		return kernel.FromBFloat16
	}
	return kernel.FromFloat16
}

func narrower[T Float]() func(dst []uint16, x []float32, stream bool) {
	if isBFloat16[T]() {
		return kernel.ToBFloat16
	}
	return kernel.ToFloat16
}

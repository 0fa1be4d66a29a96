package ogive

import (
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// Gated sets dst to f(gate)·up, in one pass over memory. With silu this is
// SwiGLU; with gelu, GeGLU; with relu, ReGLU; and with sigmoid, GLU.
//
// It takes two slices because frameworks disagree on which half of a fused tensor
// is the gate: the second in PyTorch, Keras and JAX, the first in Phi-3.
func Gated[T Float](f Func, dst, gate, up []T) {
	checkOutput(dst, gate)
	checkOutput(dst, up)
	if n := head(dst); n > 0 {
		Gated(f, dst[:n], gate[:n], up[:n])
		dst, gate, up = dst[n:], gate[n:], up[n:]
	}
	runJob(gatedJob[T]{binding: f.bind(), out: dst, gate: gate, up: up}, pieces(len(dst), taskSize), len(dst))
}

// GatedBackward sets dgate to (dy·up)·f′(gate) and dup to dy·f(gate), the
// gradients of [Gated], in one pass over memory.
func GatedBackward[T Float](f Func, dgate, dup, dy, gate, up []T) {
	for _, in := range [...][]T{dy, gate, up} {
		checkOutput(dgate, in)
		checkOutput(dup, in)
	}
	checkApart(dgate, dup)
	runJob(gatedJob[T]{f.bind(), dgate, dup, dy, gate, up}, pieces(len(dy), taskSize), len(dy))
}

// A gatedJob is a forward pass if dy is nil.
type gatedJob[T Float] struct {
	binding
	out, dup, dy, gate, up []T
}

func (j gatedJob[T]) Run(task int) {
	switch fused := j.forward.Gated(); {
	case sizeOf[T]() == 8:
		runGated[float64](&j, task)
	case sizeOf[T]() == 4 && j.dy == nil && fused != nil:
		out, gate, up := piece(j.out, task, taskSize), inputPiece(j.out, j.gate, task), piece(j.up, task, taskSize)
		fused(view[float32](out), view[float32](gate), view[float32](up), float32(j.p), float32(j.q))
	default:
		runGated[float32](&j, task)
	}
}

func runGated[R kernel.Real, T Float](j *gatedJob[T], task int) {
	buffer := memory.Borrow()
	var room [5][]R
	for i := range room {
		room[i] = memory.Take[R](buffer, blockSize)
	}
	slope, multiply, p, q := kernel.MapOf[R](j.backward), kernel.MapOf[R](&kernel.Multiply), R(j.p), R(j.q)
	gated := func(dst, gate, y []R) {
		if fused := j.forward.Gated(); sizeOf[R]() == 4 && fused != nil {
			fused(view[float32](dst), view[float32](gate), view[float32](y), float32(p), float32(q))
			return
		}
		activated := room[4][:len(dst)]
		kernel.MapOf[R](j.forward)(activated, gate, nil, p, q)
		multiply(dst, activated, y, 0, 0)
	}

	const blocks = taskSize / blockSize
	for i := task * blocks; i < min((task+1)*blocks, pieces(len(j.out), blockSize)); i++ {
		out := piece(j.out, i, blockSize)
		gate, up := widened(piece(j.gate, i, blockSize), room[0]), widened(piece(j.up, i, blockSize), room[1])
		result := staging(out, room[0])
		if j.dy == nil {
			gated(result, gate, up)
			unstage(out, result)
			continue
		}
		// Every input is read before an output, which may be that input, is written.
		dy, dup := widened(piece(j.dy, i, blockSize), room[2]), piece(j.dup, i, blockSize)
		scaled, upGradient := room[1][:len(out)], staging(dup, room[2])
		if &upGradient[0] == &gate[0] {
			gate = append(room[3][:0], gate...)
		}
		multiply(scaled, dy, up, 0, 0)
		gated(upGradient, gate, dy)
		slope(result, gate, scaled, p, q)
		unstage(dup, upGradient)
		unstage(out, result)
	}
	buffer.Release()
}

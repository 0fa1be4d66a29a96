package ogive

import "github.com/ogive-go/ogive/internal/engine"

// Gated sets dst to f(gate)·up, in one pass over memory. With silu this is
// SwiGLU; with gelu, GeGLU; with relu, ReGLU; and with sigmoid, GLU.
//
// It takes two slices because frameworks disagree on which half of a fused tensor
// is the gate: the second in PyTorch, Keras and JAX, the first in Phi-3.
func Gated[T Float](f Func, dst, gate, up []T) {
	checkOutput(dst, gate)
	checkOutput(dst, up)
	engine.Gated(f.kernels(), dst, gate, up)
}

// GatedBackward sets dgate to (dy·up)·f′(gate) and dup to dy·f(gate), the
// gradients of [Gated], in one pass over memory.
func GatedBackward[T Float](f Func, dgate, dup, dy, gate, up []T) {
	for _, in := range [...][]T{dy, gate, up} {
		checkOutput(dgate, in)
		checkOutput(dup, in)
	}
	checkApart(dgate, dup)
	engine.GatedBackward(f.kernels(), dgate, dup, dy, gate, up)
}

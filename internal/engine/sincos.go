package engine

import "github.com/ogive-go/ogive/internal/engine/memory"

// SinCos sets sin and cos to the sine and the cosine of x, on this thread. sin may be x.
func SinCos(sin, cos, x []float32) {
	scratch := memory.Borrow()
	spare := memory.Take[float32](scratch, len(x))
	sine(cos, x, spare, 1)
	sine(sin, x, spare, 0)
	scratch.Release()
}

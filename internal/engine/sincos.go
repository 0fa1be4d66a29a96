package engine

import (
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/program"
)

// SinCos sets sin and cos to the sine and the cosine of x, on this thread. sin may be x.
func SinCos(sin, cos, x []float32) {
	scratch := memory.Borrow()
	spare := memory.Take[float32](scratch, len(x))
	program.Sine(cos, x, spare, 1)
	program.Sine(sin, x, spare, 0)
	scratch.Release()
}

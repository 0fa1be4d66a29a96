package nn

import (
	"math/rand/v2"

	"github.com/ogive-go/ogive"
)

// An Activation is the layer of any [ogive.Func]. It has no state, so a formula's learned
// parameters keep their initial values in it. [LearnedActivation] trains them.
type Activation struct{ Func ogive.Func }

// Dims returns 0, 0: any width will do.
func (Activation) Dims() (in, out int) { return 0, 0 }

// Forward sets dst to the function of x.
func (a Activation) Forward(dst, x []float32) { ogive.Forward(a.Func, dst, x) }

// Train is Forward. It panics if dst is x, whose values Backward would then lack.
func (a Activation) Train(dst, x []float32, _ *rand.Rand) {
	if len(x) > 0 && sameSlice(dst, x) {
		panic("ogive: an Activation cannot train in place, since Backward needs x: give it another dst, or put it in a Sequential")
	}
	a.Forward(dst, x)
}

// Backward sets dx to dy times the derivative at x.
func (a Activation) Backward(dx, dy, x []float32) {
	if dx != nil {
		ogive.Backward(a.Func, dx, dy, x)
	}
}

// Parameters returns none.
func (Activation) Parameters() []Parameter { return nil }

package nn

import (
	"math"
	"math/rand/v2"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
)

// LearnedActivation is the layer of a formula with learned parameters, such as
// "x*sigmoid(beta*x); learn beta=1". Each is a [Parameter] with the name that it has in the formula.
type LearnedActivation struct {
	Module
	f             ogive.Func
	sets          int
	values, grads [][]float32 // of each parameter, in the order of f.Learned
}

// NewLearnedActivation returns a layer with one set of f's learned parameters for all features,
// or one for each. They start at their values in f. If f has none, the layer acts as an [Activation] does.
func NewLearnedActivation(f ogive.Func, sets int) *LearnedActivation {
	checkRange("number of features", float64(sets), 1, math.MaxInt32)
	a := &LearnedActivation{f: f, sets: sets}
	for _, learned := range f.Learned() {
		p := a.addPerFeature(learned.Name, sets, float32(learned.Value))
		a.values, a.grads = append(a.values, p.Value), append(a.grads, p.Grad)
	}
	return a
}

// Func returns the formula with the values that one set has reached. It is an error if training
// has left a value that a formula cannot hold, such as NaN.
func (a *LearnedActivation) Func(set int) (ogive.Func, error) {
	checkRange("the index of a set", float64(set), 0, float64(a.sets-1))
	values := make([]float64, len(a.values))
	for k := range values {
		values[k] = float64(a.values[k][set])
	}
	return a.f.WithLearned(values...)
}

// Dims returns the number of sets as both widths. With one set it returns 0, 0: any width will do.
func (a *LearnedActivation) Dims() (in, out int) {
	if a.sets > 1 {
		return a.sets, a.sets
	}
	return 0, 0
}

// Forward sets dst to the formula of x.
func (a *LearnedActivation) Forward(dst, x []float32) {
	if sameRows(dst, x, a.sets); a.learns() {
		engine.ForwardLearned(engine.Func(a.f), dst, x, a.values)
	} else {
		ogive.Forward(a.f, dst, x)
	}
}

// Train is Forward.
func (a *LearnedActivation) Train(dst, x []float32, _ *rand.Rand) {
	a.Forward(dst, a.BeginTrain(dst, x))
}

// Backward adds to the gradients of the parameters, and sets dx unless it is nil.
func (a *LearnedActivation) Backward(dx, dy, x []float32) {
	checkGradients(dx, dy, x, a.sets, a.sets)
	if x = a.inputForBackward(x); a.learns() {
		engine.BackwardLearned(engine.Func(a.f), dx, dy, x, a.values, a.grads)
	} else if dx != nil {
		ogive.Backward(a.f, dx, dy, x)
	}
}

func (a *LearnedActivation) learns() bool { return len(a.values) > 0 }

// gated sets dst, which must not be up, to f(gate)·up.
func (a *LearnedActivation) gated(dst, gate, up []float32) {
	if !a.learns() {
		ogive.Gated(a.f, dst, gate, up)
		return
	}
	a.Forward(dst, gate)
	engine.Multiply(dst, dst, up)
}

// gatedBackward is the backward pass of gated. dgate may be dy, and no other slices may overlap.
func (a *LearnedActivation) gatedBackward(dgate, dup, dy, gate, up []float32) {
	if !a.learns() {
		ogive.GatedBackward(a.f, dgate, dup, dy, gate, up)
		return
	}
	a.gated(dup, gate, dy)
	engine.Multiply(dgate, dy, up)
	a.Backward(dgate, dgate, gate)
}

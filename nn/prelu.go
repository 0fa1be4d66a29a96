package nn

import (
	"math"
	"math/rand/v2"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// PReLU is a leaky ReLU whose slopes are learned, as "weight".
type PReLU struct {
	Module
	weight Parameter
}

// NewPReLU returns a PReLU with one slope for all features, or one for each. They
// all start at initial, for which PyTorch's default is 0.25.
func NewPReLU(slopes int, initial float64) *PReLU {
	checkRange("initial slope", initial, -math.MaxFloat32, math.MaxFloat32)
	p := new(PReLU)
	p.weight = p.addPerFeature("weight", slopes, float32(initial))
	return p
}

// Dims returns the number of slopes as both widths. With one slope it returns 0, 0: any width will do.
func (p *PReLU) Dims() (in, out int) {
	if n := len(p.weight.Value); n > 1 {
		return n, n
	}
	return 0, 0
}

// Forward sets dst to x where x > 0, and to slope·x elsewhere.
func (p *PReLU) Forward(dst, x []float32) {
	n := len(p.weight.Value)
	ogive.PReLU(dst, x, p.weight.Value, []int{sameRows(dst, x, n), n}, 1)
}

// Train is Forward.
func (p *PReLU) Train(dst, x []float32, _ *rand.Rand) { p.Forward(dst, p.BeginTrain(dst, x)) }

// Backward adds to the gradient of the slopes, and sets dx unless it is nil.
func (p *PReLU) Backward(dx, dy, x []float32) {
	n := len(p.weight.Value)
	shape := []int{checkGradients(dx, dy, x, n, n), n}
	x = p.inputForBackward(x)
	scratch := memory.Borrow()
	defer scratch.Release()
	if dx == nil {
		dx = memory.Take[float32](scratch, len(x))
	}
	dslopes := memory.Take[float32](scratch, n)
	ogive.PReLUBackward(dx, dslopes, dy, x, p.weight.Value, shape, 1)
	engine.Accumulate(p.weight.Grad, dslopes)
}

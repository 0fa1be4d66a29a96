package nn

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// PReLU is a leaky ReLU whose slopes are learned.
type PReLU struct{ weight Parameter }

// NewPReLU returns a PReLU with one slope for all features, or one for each. They
// all start at initial, for which PyTorch's default is 0.25.
func NewPReLU(slopes int, initial float64) *PReLU {
	checkRange("initial slope", initial, -math.MaxFloat32, math.MaxFloat32)
	return &PReLU{filled("weight", slopes, float32(initial))}
}

// filled returns a parameter of n equal values.
func filled(name string, n int, value float32) Parameter {
	checkRange("number of features", float64(n), 1, math.MaxInt32)
	return Parameter{Name: name, Value: slices.Repeat([]float32{value}, n), Grad: make([]float32, n), Shape: []int{n}}
}

// Dims returns the number of slopes twice, or 0, 0 if there is only one.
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
func (p *PReLU) Train(dst, x []float32, _ *rand.Rand) { p.Forward(dst, x) }

// Backward sets dx and adds to the gradient of the slopes.
func (p *PReLU) Backward(dx, dy, x []float32) {
	n := len(p.weight.Value)
	shape := []int{sameRows(dy, x, n), n}
	buffer := memory.Borrow()
	defer buffer.Release()
	if dx == nil {
		dx = memory.Take[float32](buffer, len(x))
	}
	dslopes := memory.Take[float32](buffer, n)
	ogive.PReLUBackward(dx, dslopes, dy, x, p.weight.Value, shape, 1)
	engine.Accumulate(p.weight.Grad, dslopes)
}

// Parameters returns the slopes, as "weight".
func (p *PReLU) Parameters() []Parameter { return []Parameter{p.weight} }

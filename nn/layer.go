package nn

import (
	"fmt"
	"math/rand/v2"

	"github.com/ogive-go/ogive/internal/engine/memory"
)

// A Layer is a step of a network. An output may be the very slice of an input,
// except that Backward needs the x that Train was given.
type Layer interface {
	// Dims returns the widths of a row of input and of output, or 0, 0 for a
	// layer that takes any width and keeps it.
	Dims() (in, out int)
	// Forward sets dst to the output for x, in inference.
	Forward(dst, x []float32)
	// Train sets dst to the output for x, in training. It keeps what Backward
	// needs, other than x.
	Train(dst, x []float32, rng *rand.Rand)
	// Backward follows Train on the same x. Given the gradient dy of the output,
	// it adds to those of the parameters, and sets dx, unless it is nil, to that of x.
	Backward(dx, dy, x []float32)
	// Parameters returns what the layer learns.
	Parameters() []Parameter
}

// A Parameter is a tensor that a layer learns. Its slices are the layer's own,
// for an optimiser to write.
type Parameter struct {
	Name        string
	Value, Grad []float32
	Shape       []int
}

// ZeroGrad clears the gradients, to which each Backward adds.
func ZeroGrad(parameters []Parameter) {
	for _, p := range parameters {
		clear(p.Grad)
	}
}

// An Init fills the weights of a layer with the given widths.
type Init func(weight []float32, in, out int, rng *rand.Rand)

// rowsOf returns the count of rows, and panics unless dst and x hold as many of their widths.
func rowsOf(dst, x []float32, in, out int) int {
	rows := len(x) / in
	if rows*in != len(x) {
		panic(fmt.Sprintf("ogive: %d elements are not whole rows of %d", len(x), in))
	}
	if int64(len(dst)) != int64(rows)*int64(out) {
		panic(fmt.Sprintf("ogive: %d elements do not make %d rows of %d", len(dst), rows, out))
	}
	memory.CheckOutput(memory.ExtentOf(dst), memory.ExtentOf(x))
	return rows
}

func sameRows(dst, x []float32, width int) int { return rowsOf(dst, x, width, width) }

func checkRange(name string, value, least, most float64) {
	if !(least <= value && value <= most) {
		panic(fmt.Sprintf("ogive: %s must be between %g and %g, but is %g", name, least, most, value))
	}
}

package nn

import "math/rand/v2"

// A Layer is a step of a network. An output may be the very slice of an input, except
// in the Train of an [Activation], which has nowhere to keep the x that it would overwrite.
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

// Positional is implemented by a layer whose examples are sequences or images. Its row is
// still a whole example: the features of each token or pixel, one position after another.
// In a [Sequential], the plain layers around it may then work on each position.
type Positional interface {
	// Positions returns the number of tokens or pixels in a row of input and of output.
	Positions() (in, out int)
}

func positionsOf(layer Layer) (in, out int) {
	if l, ok := layer.(Positional); ok {
		return l.Positions()
	}
	return 1, 1
}

// A Parameter is a tensor that a layer learns. Its slices are the layer's own, for an
// optimiser to write. They never go stale: a write takes effect, even after Freeze.
type Parameter struct {
	Name        string
	Value, Grad []float32
	// Shape is that of the same parameter in PyTorch. If it is nil, Value is a vector.
	Shape []int

	// The module that has it, and its name there. Through these, State finds the
	// running statistics inside a container that has nothing but the methods of Layer.
	owner     *Module
	localName string
}

// ZeroGrad clears the gradients, to which each Backward adds.
func ZeroGrad(parameters []Parameter) {
	for _, p := range parameters {
		clear(p.Grad)
	}
}

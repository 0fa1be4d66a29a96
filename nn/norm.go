package nn

import (
	"math"

	"github.com/ogive-go/ogive/internal/engine"
)

// A norm holds what the normalisation layers share: a learned "weight" and "bias" for each
// feature, which start at 1 and 0, and the statistics that the last Train found.
type norm struct {
	Module
	weight, bias Parameter // without a bias, its Value is zeros and its Grad is nil
	epsilon      float64
	stats        []float32
	copiedInput  bool // the last Train kept a copy of x
}

func (n *norm) init(features int) {
	n.weight, n.bias = n.addPerFeature("weight", features, 1), n.addPerFeature("bias", features, 0)
	n.epsilon = 1e-5 // PyTorch's default
	n.AddTemporaries(&n.stats)
}

func (n *norm) width() int { return len(n.weight.Value) }

// Dims returns the number of features as both widths.
func (n *norm) Dims() (in, out int) { return n.width(), n.width() }

// Epsilon returns the number that is added to the variance.
func (n *norm) Epsilon() float64 { return n.epsilon }

func (n *norm) setEpsilon(epsilon float64) {
	checkRange("epsilon", epsilon, engine.MinEpsilon, math.MaxFloat32)
	n.epsilon = epsilon
}

func (n *norm) removeBias() {
	n.remove("bias")
	n.bias = Parameter{Value: make([]float32, n.width())}
}

// beginTrain keeps track of the input that Backward will read. With copyInput it makes
// a copy, so that the caller may overwrite x or give Backward a nil one.
func (n *norm) beginTrain(dst, x []float32, copyInput bool) {
	if n.copiedInput = copyInput; copyInput {
		n.noteTrain(x)
		n.last.copyInput()
	} else {
		n.BeginTrain(dst, x)
	}
}

// beginBackward checks the arguments of Backward, and returns the input of the last Train.
func (n *norm) beginBackward(dx, dy, x []float32) []float32 {
	if n.copiedInput {
		n.checkBackward(dy, x)
		x = n.last.input
	} else {
		x = n.BeginBackward(x)
	}
	checkGradients(dx, dy, x, n.width(), n.width())
	return x
}

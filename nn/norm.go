package nn

import (
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// PyTorch's defaults.
const (
	normEpsilon  = 1e-5
	normMomentum = 0.1
)

// A norm holds what BatchNorm and LayerNorm share: a learned scale and shift of
// each feature, and what the last Train found.
type norm struct {
	Module
	weight, bias Parameter
	standard     []float32 // the input, at mean 0 and variance 1
	inverses     []float32 // of the deviation of each row or column
}

func (n *norm) init(features int) {
	n.weight, n.bias = n.addPerFeature("weight", features, 1), n.addPerFeature("bias", features, 0)
	n.AddTemporaries(&n.standard, &n.inverses)
}

func (n *norm) width() int { return len(n.weight.Value) }

// Dims returns the number of features twice.
func (n *norm) Dims() (in, out int) { return n.width(), n.width() }

// addGradients adds this batch's share to the gradients, and returns that share.
func (n *norm) addGradients(buffer *memory.Scratch, dx, dy []float32) (dweight, dbias []float32) {
	if dx != nil {
		sameRows(dx, dy, n.width())
	}
	dweight, dbias = memory.Take[float32](buffer, n.width()), memory.Take[float32](buffer, n.width())
	engine.ColumnDots(dweight, n.standard, dy)
	engine.ColumnSums(dbias, dy)
	engine.Accumulate(n.weight.Grad, dweight)
	engine.Accumulate(n.bias.Grad, dbias)
	return dweight, dbias
}

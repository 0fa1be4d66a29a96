package nn

import (
	"math/rand/v2"

	"github.com/ogive-go/ogive/internal/engine"
)

// LayerNorm brings each row to mean 0 and variance 1, and then scales and shifts
// each feature. It is accurate for any finite row, however large its mean or its variance.
type LayerNorm struct{ rowNorm }

// NewLayerNorm returns a LayerNorm with PyTorch's epsilon of 1e-5.
func NewLayerNorm(features int) *LayerNorm {
	l := new(LayerNorm)
	l.init(features)
	return l
}

// WithEpsilon sets the number that is added to the variance, which is at least 1e-20, and returns l.
func (l *LayerNorm) WithEpsilon(epsilon float64) *LayerNorm {
	l.setEpsilon(epsilon)
	return l
}

// WithoutBias removes the bias from l, as bias=False does in PyTorch, and returns l.
func (l *LayerNorm) WithoutBias() *LayerNorm {
	l.removeBias()
	return l
}

// Train is Forward, and keeps what Backward needs, x included. Backward's own x then serves
// only to check that it is this input, and may be nil.
func (l *LayerNorm) Train(dst, x []float32, _ *rand.Rand) { l.train(dst, x, true) }

// RMSNorm divides each row by the root of its mean square, and then scales each feature. It has no bias.
type RMSNorm struct{ rowNorm }

// NewRMSNorm returns an RMSNorm with PyTorch's epsilon for float32, which is 2⁻²³.
func NewRMSNorm(features int) *RMSNorm {
	r := &RMSNorm{rowNorm{rms: true}}
	r.init(features)
	r.removeBias()
	return r.WithEpsilon(0x1p-23)
}

// WithEpsilon sets the number that is added to the mean square, which is at least 1e-20, and returns r.
func (r *RMSNorm) WithEpsilon(epsilon float64) *RMSNorm {
	r.setEpsilon(epsilon)
	return r
}

// Train is Forward, and keeps the statistics of each row for Backward.
func (r *RMSNorm) Train(dst, x []float32, _ *rand.Rand) { r.train(dst, x, false) }

// A rowNorm is LayerNorm or RMSNorm.
type rowNorm struct {
	norm
	rms bool
}

func (n *rowNorm) engine() engine.LayerNorm {
	return engine.LayerNorm{Weight: n.weight.Value, Bias: n.bias.Value, Epsilon: n.epsilon, RMS: n.rms}
}

// Forward normalises the rows of x. dst may be x.
func (n *rowNorm) Forward(dst, x []float32) {
	sameRows(dst, x, n.width())
	n.engine().Forward(dst, x, nil)
}

func (n *rowNorm) train(dst, x []float32, copyInput bool) {
	n.stats = resized(n.stats, sameRows(dst, x, n.width())*engine.NormStatsPerLine)
	n.beginTrain(dst, x, copyInput)
	n.engine().Forward(dst, x, n.stats)
}

// Backward adds to the gradients, and sets dx unless it is nil. dx may be dy.
func (n *rowNorm) Backward(dx, dy, x []float32) {
	if x = n.beginBackward(dx, dy, x); len(x) > 0 {
		n.engine().Backward(dx, n.weight.Grad, n.bias.Grad, dy, x, n.stats)
	}
}

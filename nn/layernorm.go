package nn

import (
	"math/rand/v2"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// LayerNorm brings each row to mean 0 and variance 1, and then scales and shifts
// each feature.
type LayerNorm struct{ norm }

// NewLayerNorm returns a LayerNorm with PyTorch's epsilon of 1e-5.
func NewLayerNorm(features int) *LayerNorm {
	l := new(LayerNorm)
	l.init(features)
	return l
}

// Forward normalises the rows of x. dst may be x.
func (l *LayerNorm) Forward(dst, x []float32) {
	sameRows(dst, x, l.width())
	l.engine(nil, nil).Forward(dst, x)
}

// Train is Forward, and keeps what Backward needs.
func (l *LayerNorm) Train(dst, x []float32, _ *rand.Rand) {
	rows := sameRows(dst, x, l.width())
	l.noteTrain(x)
	l.standard, l.inverses = resized(l.standard, len(x)), resized(l.inverses, rows)
	l.engine(l.standard, l.inverses).Forward(dst, x)
}

// Backward sets dx, which may be dy, and adds to the gradients. It does not read x.
func (l *LayerNorm) Backward(dx, dy, x []float32) {
	l.checkBackward(dy, x)
	buffer := memory.Borrow()
	l.addGradients(buffer, dx, dy)
	buffer.Release()
	if dx != nil {
		l.engine(l.standard, l.inverses).Backward(dx, dy)
	}
}

func (l *LayerNorm) engine(normalized, rstd []float32) engine.LayerNorm {
	return engine.LayerNorm{Width: l.width(), Weight: l.weight.Value, Bias: l.bias.Value, Epsilon: normEpsilon, Normalized: normalized, Rstd: rstd}
}

package nn

import (
	"math/rand/v2"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// BatchNorm is torch.nn.BatchNorm1d. It brings each feature to mean 0 and variance 1,
// and then scales and shifts it. Training uses the statistics of the batch, and
// inference their running averages.
type BatchNorm struct {
	norm
	mean, variance []float32
	batches        int64
}

// NewBatchNorm returns a BatchNorm with PyTorch's epsilon of 1e-5 and momentum of 0.1.
func NewBatchNorm(features int) *BatchNorm {
	b := new(BatchNorm)
	b.init(features)
	b.mean, b.variance = b.AddBuffer("running_mean", features), b.AddBuffer("running_var", features)
	copy(b.variance, b.weight.Value)
	b.addCounter("num_batches_tracked", &b.batches)
	return b
}

// Running returns the layer's own running_mean and running_var, to read or to set.
func (b *BatchNorm) Running() (mean, variance []float32) { return b.mean, b.variance }

// Forward normalises x by the running averages. dst may be x.
func (b *BatchNorm) Forward(dst, x []float32) {
	sameRows(dst, x, b.width())
	b.engine().Forward(dst, x)
}

// Train normalises x by its own statistics, and updates the running averages. As in
// PyTorch, a batch of one row is an error, and panics.
func (b *BatchNorm) Train(dst, x []float32, _ *rand.Rand) {
	rows := sameRows(dst, x, b.width())
	if rows == 1 {
		panic("ogive: BatchNorm cannot train on a single row")
	}
	b.noteTrain(x)
	b.batches++
	b.standard, b.inverses = resized(b.standard, len(x)), resized(b.inverses, b.width())
	if rows > 0 {
		b.engine().Train(dst, x)
	}
}

// Backward sets dx, which may be dy, and adds to the gradients. It does not read x.
func (b *BatchNorm) Backward(dx, dy, x []float32) {
	b.checkBackward(dy, x)
	buffer := memory.Borrow()
	defer buffer.Release()
	dweight, dbias := b.addGradients(buffer, dx, dy)
	if len(dx) > 0 {
		b.engine().Backward(dx, dy, dweight, dbias)
	}
}

func (b *BatchNorm) engine() engine.BatchNorm {
	return engine.BatchNorm{
		Weight: b.weight.Value, Bias: b.bias.Value, RunningMean: b.mean, RunningVariance: b.variance,
		Epsilon: normEpsilon, Momentum: normMomentum, Normalized: b.standard, Rstd: b.inverses,
	}
}

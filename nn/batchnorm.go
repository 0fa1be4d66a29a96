package nn

import (
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive/internal/engine"
)

// BatchNorm is torch.nn.BatchNorm1d. It brings each feature to mean 0 and variance 1,
// and then scales and shifts it. Training uses the statistics of the batch, and
// inference their running averages.
type BatchNorm struct{ columnNorm }

// NewBatchNorm returns a BatchNorm with PyTorch's epsilon of 1e-5 and momentum of 0.1.
func NewBatchNorm(features int) *BatchNorm {
	b := new(BatchNorm)
	b.init(features)
	return b
}

// WithEpsilon sets the number that is added to the variance, which is at least 1e-20, and returns b.
func (b *BatchNorm) WithEpsilon(epsilon float64) *BatchNorm {
	b.setEpsilon(epsilon)
	return b
}

// WithMomentum sets the share of each batch in the running averages, and returns b.
func (b *BatchNorm) WithMomentum(momentum float64) *BatchNorm {
	b.setMomentum(momentum)
	return b
}

// Train normalises x by its own statistics, and updates the running averages. As in
// PyTorch, a batch of one row is an error, and panics. It keeps a copy of x, so
// Backward may be given a nil x.
func (b *BatchNorm) Train(dst, x []float32, _ *rand.Rand) { b.train(dst, x, true) }

// BatchNorm2d is torch.nn.BatchNorm2d for images with their channels last. It takes each pixel as
// a row, so the statistics of a channel cover every pixel of the batch. In a [Sequential] it may follow a
// [Positional] layer, such as a convolution, with as many channels.
type BatchNorm2d struct{ columnNorm }

// NewBatchNorm2d returns a BatchNorm2d with PyTorch's epsilon of 1e-5 and momentum of 0.1.
func NewBatchNorm2d(channels int) *BatchNorm2d {
	b := new(BatchNorm2d)
	b.init(channels)
	return b
}

// WithEpsilon sets the number that is added to the variance, which is at least 1e-20, and returns b.
func (b *BatchNorm2d) WithEpsilon(epsilon float64) *BatchNorm2d {
	b.setEpsilon(epsilon)
	return b
}

// WithMomentum sets the share of each batch in the running averages, and returns b.
func (b *BatchNorm2d) WithMomentum(momentum float64) *BatchNorm2d {
	b.setMomentum(momentum)
	return b
}

// Train normalises x by its own statistics, and updates the running averages. A batch of one pixel panics.
func (b *BatchNorm2d) Train(dst, x []float32, _ *rand.Rand) { b.train(dst, x, false) }

// A columnNorm is BatchNorm or BatchNorm2d.
type columnNorm struct {
	norm
	running engine.RunningStats
	batches int64
}

func (b *columnNorm) init(features int) {
	b.norm.init(features)
	b.running.Momentum = 0.1 // PyTorch's default
	b.running.Mean, b.running.Variance = b.AddBuffer("running_mean", features), b.AddBuffer("running_var", features)
	copy(b.running.Variance, slices.Repeat([]float32{1}, features))
	b.addCounter("num_batches_tracked", &b.batches)
}

func (b *columnNorm) setMomentum(momentum float64) {
	checkRange("momentum", momentum, 0, 1)
	b.running.Momentum = momentum
}

// Running returns the layer's own running_mean and running_var, to read or to set.
func (b *columnNorm) Running() (mean, variance []float32) { return b.running.Mean, b.running.Variance }

func (b *columnNorm) engine() engine.BatchNorm {
	return engine.BatchNorm{Weight: b.weight.Value, Bias: b.bias.Value, Epsilon: b.epsilon, Running: &b.running}
}

// Forward normalises x by the running averages. dst may be x.
func (b *columnNorm) Forward(dst, x []float32) {
	sameRows(dst, x, b.width())
	b.engine().Forward(dst, x)
}

func (b *columnNorm) train(dst, x []float32, copyInput bool) {
	sameRows(dst, x, b.width())
	if b.beginBatch(dst, x, copyInput); len(x) > 0 {
		b.engine().Train(dst, x, b.stats)
	}
}

// beginBatch checks and counts a batch of training, and makes room for its statistics.
func (b *columnNorm) beginBatch(dst, x []float32, copyInput bool) {
	if len(x) == b.width() {
		panic("ogive: BatchNorm cannot train on a single row, which has no variance")
	}
	b.beginTrain(dst, x, copyInput)
	b.batches++
	b.stats = resized(b.stats, b.width()*engine.NormStatsPerLine)
}

// Backward adds to the gradients, and sets dx unless it is nil. dx may be dy.
func (b *columnNorm) Backward(dx, dy, x []float32) {
	if x = b.beginBackward(dx, dy, x); len(x) > 0 {
		b.engine().Backward(dx, b.weight.Grad, b.bias.Grad, dy, x, b.stats)
	}
}

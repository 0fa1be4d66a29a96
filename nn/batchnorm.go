package nn

import (
	"math/rand/v2"
	"time"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// BatchNorm is torch.nn.BatchNorm1d. It brings each feature to mean 0 and variance 1,
// and then scales and shifts it. Training uses the statistics of the batch, and
// inference their running averages.
type BatchNorm struct {
	norm
	mean, variance []float32
}

// NewBatchNorm returns a BatchNorm with PyTorch's epsilon of 1e-5 and momentum of 0.1.
func NewBatchNorm(features int) *BatchNorm {
	return &BatchNorm{newNorm(features), make([]float32, features), filled("", features, 1).Value}
}

// Running returns the layer's own running_mean and running_var, to read or to set.
func (b *BatchNorm) Running() (mean, variance []float32) { return b.mean, b.variance }

// Forward normalises x by the running averages. dst may be x.
func (b *BatchNorm) Forward(dst, x []float32) {
	sameRows(dst, x, b.width())
	buffer := memory.Borrow()
	scales := memory.Take[float32](buffer, b.width())
	affine(scales, b.variance, 1, normEpsilon)
	kernel.MapOf[float32](&kernel.OverRoot)(scales, b.weight.Value, scales, 1, 0)
	mapColumns(dst, x, b.mean, scales, b.bias.Value)
	buffer.Release()
}

// Train normalises x by its own statistics, and updates the running averages. As in
// PyTorch, a batch of one row is an error, and panics.
func (b *BatchNorm) Train(dst, x []float32, _ *rand.Rand) {
	rows := sameRows(dst, x, b.width())
	if rows == 1 {
		panic("ogive: BatchNorm cannot train on a single row")
	}
	b.standard, b.inverses = resized(b.standard, len(x)), resized(b.inverses, b.width())
	if rows == 0 {
		return
	}
	buffer := memory.Borrow()
	sum, sums, count := newSummer(buffer), memory.Take[float32](buffer, b.width()), float32(rows)

	sum.columns(sums, &kernel.SumY, x, x)
	for i := range sums {
		sums[i] /= count
	}
	combine(b.mean, b.mean, sums, 1-normMomentum, normMomentum)
	mapColumns(b.standard, x, sums, nil, nil)

	sum.columns(sums, &kernel.Dot, b.standard, b.standard)
	combine(b.variance, b.variance, sums, 1-normMomentum, normMomentum/(count-1))
	for i, squares := range sums {
		b.inverses[i] = inverseDeviation(squares / count)
	}
	mapColumns(b.standard, b.standard, nil, b.inverses, nil)
	mapColumns(dst, b.standard, nil, b.weight.Value, b.bias.Value)
	buffer.Release()
}

// Backward sets dx, which may be dy, and adds to the gradients. It does not read x.
func (b *BatchNorm) Backward(dx, dy, _ []float32) {
	buffer := memory.Borrow()
	defer buffer.Release()
	along, totals := b.addGradients(buffer, dx, dy)
	if len(dx) == 0 {
		return
	}
	scales, size := memory.Take[float32](buffer, b.width()), bandSize(len(dx), b.width())
	multiply(scales, b.weight.Value, b.inverses)
	along, totals, scales = memory.Repeat(buffer, along, size), memory.Repeat(buffer, totals, size), memory.Repeat(buffer, scales, size)
	room := memory.Take[float32](buffer, size)
	for first := 0; first < len(dx); first += size {
		band := dx[first:min(first+size, len(dx))]
		part := room[:len(band)]
		multiply(part, b.standard[first:][:len(band)], along)
		combine(part, part, totals, 1, 1)
		combine(band, dy[first:][:len(band)], part, 1, -1/float32(len(dx)/b.width()))
		multiply(band, band, scales)
	}
}

// bandSize returns how many elements, in whole rows, to give a kernel at a time.
func bandSize(elements, width int) int { return min(max(1024/width, 1)*width, elements) }

// mapColumns sets each row of dst to (x − centre)·scale + shift. Any of those may be nil,
// but scale and centre not both.
func mapColumns(dst, x, centre, scale, shift []float32) {
	if len(x) == 0 {
		return
	}
	buffer, size := memory.Borrow(), bandSize(len(x), max(len(centre), len(scale)))
	j := columnJob{dst, x, memory.Repeat(buffer, centre, size), memory.Repeat(buffer, scale, size), memory.Repeat(buffer, shift, size), size}
	parallel.Do(j, (len(x)+size-1)/size, time.Duration(len(x)/16))
	buffer.Release()
}

type columnJob struct {
	dst, x, centre, scale, shift []float32
	size                         int
}

func (j columnJob) Run(i int) {
	from, to := i*j.size, min((i+1)*j.size, len(j.x))
	dst, x := j.dst[from:to], j.x[from:to]
	if j.centre != nil {
		combine(dst, x, j.centre, 1, -1)
		x = dst
	}
	if j.scale != nil {
		multiply(dst, x, j.scale)
	}
	if j.shift != nil {
		combine(dst, dst, j.shift, 1, 1)
	}
}

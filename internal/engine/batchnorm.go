package engine

import (
	"time"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// A BatchNorm normalises the columns of rows that are as long as Weight.
type BatchNorm struct {
	Weight, Bias                 []float32
	RunningMean, RunningVariance []float32
	Epsilon                      float64
	Momentum                     float32

	// Train fills these for Backward.
	Normalized []float32 // (x − mean)·rstd
	Rstd       []float32 // 1/√(variance + ε) of each column
}

// Forward normalises x by the running averages. dst may be x.
func (b BatchNorm) Forward(dst, x []float32) {
	scratch := memory.Borrow()
	scales := memory.Take[float32](scratch, len(b.Weight))
	Affine(scales, b.RunningVariance, 1, float32(b.Epsilon))
	kernel.DivideByRoot(scales, b.Weight, scales, 1, 0)
	mapColumns(dst, x, b.RunningMean, scales, b.Bias)
	scratch.Release()
}

// Train normalises at least two rows by their own statistics, and updates the running averages.
func (b BatchNorm) Train(dst, x []float32) {
	scratch := memory.Borrow()
	sums, count := memory.Take[float32](scratch, len(b.Weight)), float32(len(x)/len(b.Weight))

	ColumnSums(sums, x)
	for i := range sums {
		sums[i] /= count
	}
	Combine(b.RunningMean, b.RunningMean, sums, 1-b.Momentum, b.Momentum)
	mapColumns(b.Normalized, x, sums, nil, nil)

	ColumnDots(sums, b.Normalized, b.Normalized)
	Combine(b.RunningVariance, b.RunningVariance, sums, 1-b.Momentum, b.Momentum/(count-1))
	for i, squares := range sums {
		b.Rstd[i] = rstd(squares/count, b.Epsilon)
	}
	mapColumns(b.Normalized, b.Normalized, nil, b.Rstd, nil)
	mapColumns(dst, b.Normalized, nil, b.Weight, b.Bias)
	scratch.Release()
}

// Backward sets dx, which may be dy, given this batch's gradients of the weights and biases:
//
//	dx = (dy − (normalized·dweight + dbias)/rows)·weight·rstd
func (b BatchNorm) Backward(dx, dy, dweight, dbias []float32) {
	scratch, width := memory.Borrow(), len(b.Weight)
	scales, size := memory.Take[float32](scratch, width), bandSize(len(dx), width)
	Multiply(scales, b.Weight, b.Rstd)
	dweight, dbias, scales = memory.Repeat(scratch, dweight, size), memory.Repeat(scratch, dbias, size), memory.Repeat(scratch, scales, size)
	buffer := memory.Take[float32](scratch, size)
	for first := 0; first < len(dx); first += size {
		band := dx[first:min(first+size, len(dx))]
		correction := buffer[:len(band)]
		Multiply(correction, b.Normalized[first:], dweight)
		Accumulate(correction, dbias)
		Combine(band, dy[first:], correction, 1, -1/float32(len(dx)/width))
		Multiply(band, band, scales)
	}
	scratch.Release()
}

// bandSize returns how many elements, in whole rows, to give a kernel at a time.
func bandSize(elements, width int) int { return min(max(1024/width, 1)*width, elements) }

// mapColumns sets each row of dst to (x − centre)·scale + shift. Any of those may be nil,
// but scale and centre not both.
func mapColumns(dst, x, centre, scale, shift []float32) {
	if len(x) == 0 {
		return
	}
	scratch, size := memory.Borrow(), bandSize(len(x), max(len(centre), len(scale)))
	j := columnJob{dst, x, memory.Repeat(scratch, centre, size), memory.Repeat(scratch, scale, size), memory.Repeat(scratch, shift, size), size}
	parallel.Do(j, (len(x)+size-1)/size, time.Duration(len(x)/16))
	scratch.Release()
}

type columnJob struct {
	dst, x, centre, scale, shift []float32
	size                         int
}

func (j columnJob) Run(i int) {
	from, to := i*j.size, min((i+1)*j.size, len(j.x))
	dst, x := j.dst[from:to], j.x[from:to]
	if j.centre != nil {
		Combine(dst, x, j.centre, 1, -1)
		x = dst
	}
	if j.scale != nil {
		Multiply(dst, x, j.scale)
	}
	if j.shift != nil {
		Combine(dst, dst, j.shift, 1, 1)
	}
}

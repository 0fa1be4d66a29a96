package engine

import (
	"github.com/ogive-go/ogive/internal/engine/isa"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// This file has the two ways to take a softmax, or its gradient, along the last axis in a single kernel.

// hasTinyRows reports whether rows fit in registers. Tiny rows are summed in an order of their
// own, so this must not depend on their count. Shorter ones are faster transposed.
func hasTinyRows[T Float](d Shape) bool {
	return d.Last && sizeOf[T]() < 8 && longestTransposedRow < d.Length && d.Length <= kernel.TinyRow && kernel.HasTinyRows()
}

type tinyKernel func(dst, x []float32, lines kernel.Lines)

func runTinyRows[T Float](k tinyKernel, dst, x []T, length int) {
	runJob(tinyRowsJob[T]{k, dst, x, length}, pieces(len(x), maxTileLines*length), 2*len(x))
}

// A tinyRowsJob has a task for each tile of rows.
type tinyRowsJob[T Float] struct {
	kernel tinyKernel
	dst, x []T
	length int
}

func (j tinyRowsJob[T]) Run(task int) {
	dst, x := piece(j.dst, task, maxTileLines*j.length), piece(j.x, task, maxTileLines*j.length)
	scratch := memory.Borrow()
	in, out := widened(x, memory.Take[float32](scratch, len(x))), wideOutput(dst, memory.Take[float32](scratch, len(x)))
	if j.length < kernel.TinyRow {
		in = apartFrom(out, in, len(in), scratch) // see operands.arguments
	}
	j.kernel(out, in, kernel.Rows(len(x)/j.length, j.length, j.length, false))
	storeOutput(dst, out)
	scratch.Release()
}

// pipelineLag returns how many rows each of softmax's passes stays behind the one before. Rows that
// a kernel takes side by side must not depend on each other, and a lag of 512 to 1,024 elements
// lets each reduction finish long before its result is needed.
func pipelineLag(length int) int {
	if kernel.Rows(1, length, length, false).Layout == kernel.ShortRows {
		return max(512/length, 8)
	}
	return max(1024/length, 1)
}

// worthPipelining reports whether there are enough rows to fill the pipeline. Their bits are the same either way.
func worthPipelining(d Shape) bool {
	return d.Last && isa.Current() != isa.Portable && d.Outer > 3 &&
		d.Length > kernel.TinyRow && d.Length <= taskSize && d.Outer >= 3*pipelineLag(d.Length)
}

// runPipelined takes the softmax of x or, unless dy is nil, the backward pass from its output x.
func runPipelined[T Float](dst, x, dy []T, length int) {
	// Each task fills and drains the pipeline, so tasks are as long as the threads allow.
	rows, size := len(x)/length, 4*taskSize
	if threads := parallel.Threads(); threads > 1 {
		size = min(max(len(x)/(2*threads), taskSize), size)
	}
	tasks := max(rows/max(size/length, 4*pipelineLag(length)), 1)
	runJob(pipelinedJob[T]{dst, x, dy, length, rows, tasks}, tasks, 2*len(x))
}

// A pipelinedJob shares its rows evenly among its tasks.
type pipelinedJob[T Float] struct {
	dst, x, dy          []T
	length, rows, tasks int
}

func (j pipelinedJob[T]) Run(task int) {
	start := func(task int) int { return int(int64(j.rows)*int64(task)/int64(j.tasks)) * j.length }
	r, large := run{from: start(task), to: start(task + 1)}, kernel.IsLarge(j.dst)
	dst, x, dy := part(j.dst, r), part(j.x, r), part(j.dy, r)
	switch {
	case dy != nil && sizeOf[T]() == 8:
		pipelineBackward[float64](dst, x, dy, j.length, large)
	case dy != nil:
		pipelineBackward[float32](dst, x, dy, j.length, large)
	case sizeOf[T]() == 8:
		pipelineForward[float64](dst, x, j.length, large)
	default:
		pipelineForward[float32](dst, x, j.length, large)
	}
}

// pipelineForward takes the softmax of at least twice pipelineLag rows.
func pipelineForward[R kernel.Real, T Float](out, in []T, length int, large bool) {
	scratch, buffer := memory.Borrow(), []R(nil)
	if sizeOf[T]() == 2 {
		buffer, large = memory.Take[R](scratch, len(in)), false
	}
	dst, x := wideOutput(out, buffer), widened(in, buffer)
	rows, lag := len(x)/length, pipelineLag(length)
	rowMax, sum := memory.Take[R](scratch, rows), memory.Take[R](scratch, rows)
	lines := func(count int) kernel.Lines { return kernel.Rows(count, length, length, large) }

	kernel.Max(x, rowMax, lines(2*lag))
	kernel.SoftmaxExp(dst, x, rowMax, sum, lines(lag))

	kernel.SoftmaxPipelined(dst[lag*length:], dst, x[lag*length:], x[2*lag*length:], rowMax[lag:], sum, sum[lag:], rowMax[2*lag:], lines(rows-2*lag))

	first := rows - lag
	kernel.SoftmaxExp(dst[first*length:], x[first*length:], rowMax[first:], sum[first:], lines(lag))
	first -= lag
	kernel.SoftmaxDivide(dst[first*length:], dst[first*length:], sum[first:], lines(2*lag))
	storeOutput(out, dst)
	scratch.Release()
}

// pipelineBackward takes the backward pass of at least pipelineLag rows.
func pipelineBackward[R kernel.Real, T Float](dx, y, dy []T, length int, large bool) {
	scratch := memory.Borrow()
	rows, lag := len(y)/length, pipelineLag(length)
	dot := memory.Take[R](scratch, rows)
	lines := func(count int) kernel.Lines { return kernel.Rows(count, length, length, large) }

	kernel.Dot(y, dy, dot, lines(lag))
	kernel.SoftmaxBackwardPipelined(dx, y, dy, y[lag*length:], dy[lag*length:], dot, dot[lag:], lines(rows-lag))
	first := rows - lag
	kernel.SoftmaxBackward(dx[first*length:], y[first*length:], dy[first*length:], dot[first:], lines(lag))
	scratch.Release()
}

package engine

import (
	"github.com/ogive-go/ogive/internal/engine/isa"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// Softmax sets dst to exp(x)/Σ exp(x) along the axis of shape.
func Softmax[T Float](dst, x []T, shape Shape) {
	switch tiny := hasTinyRows[T](shape); {
	case tiny && isOneFloat32Row[T](shape):
		kernel.TinySoftmax(view[float32](dst), view[float32](x), kernel.Rows(1, len(x), len(x), false))
	case tiny:
		runTinyRows(kernel.TinySoftmax, dst, x, shape.Length)
	case worthPipelining(shape):
		runPipelined(dst, x, nil, shape.Length)
	default:
		runAlongAxis(softmaxPasses, dst, x, nil, shape)
	}
}

// SoftmaxBackward sets dx to y·(dy − Σ dy·y), where y is the output of Softmax.
func SoftmaxBackward[T Float](dx, dy, y []T, shape Shape) {
	if worthPipelining(shape) {
		runPipelined(dx, y, dy, shape.Length)
	} else {
		runAlongAxis(softmaxBackwardPasses, dx, y, dy, shape)
	}
}

// LogSoftmax sets dst to x − ln Σ exp(x) along the axis of shape.
func LogSoftmax[T Float](dst, x []T, shape Shape) {
	switch tiny := hasTinyRows[T](shape); {
	case tiny && isOneFloat32Row[T](shape):
		kernel.TinyLogSoftmax(view[float32](dst), view[float32](x), kernel.Rows(1, len(x), len(x), false))
	case tiny:
		runTinyRows(kernel.TinyLogSoftmax, dst, x, shape.Length)
	default:
		runAlongAxis(logSoftmaxPasses, dst, x, nil, shape)
	}
}

// LogSoftmaxBackward sets dx to dy − exp(y)·Σ dy, where y is the output of LogSoftmax.
func LogSoftmaxBackward[T Float](dx, dy, y []T, shape Shape) {
	runAlongAxis(logSoftmaxBackwardPasses, dx, y, dy, shape)
}

// runAlongAxis takes any shape through the passes, a tile at a time. y is nil in a forward pass.
func runAlongAxis[T Float](passes []pass, dst, x, y []T, d Shape) {
	if len(x) == 0 {
		return
	}
	switch transposed := fasterTransposed[T](d); {
	case isOneFloat32Row[T](d) && d.Length <= taskSize:
		runOneRow(passes, view[float32](dst), view[float32](x), view[float32](y), transposed)
		return
	case transposed:
		runTransposed(passes, dst, x, y, d)
		return
	}
	j := softmaxJob[T]{passes: passes, operands: operands[T]{dst: dst, x: x, y: y, large: kernel.IsLarge(dst)}}
	if d.Last {
		j.tile, j.matrices = tile{lines: d.Outer, length: d.Length, stride: d.Length}, 1
	} else {
		j.tile, j.matrices = tile{lines: d.Inner, length: d.Length, stride: d.Inner, columns: true}, d.Outer
	}
	j.tileLines = min(j.lines, linesPerTile(j.length, j.columns))
	j.widens = sizeOf[T]() == 2 && (y == nil || isa.Current() == isa.Portable)
	switch {
	case j.columns && j.widens:
		// A tile of columns is converted a row at a time, which is slow unless the rows are long.
		j.tileLines = min(j.lines, columnsIn(1<<18, j.length))
	case j.columns && j.large && j.lines <= maxTileLines:
		// No tile would stay in the cache, and memory is fastest when whole rows are read in order.
		j.tileLines = j.lines
	}
	j.tilesPerMatrix = pieces(j.lines, j.tileLines)
	j.tilesPerTask = pieces(taskSize, j.tileLines*j.length)
	runJob(j, pieces(j.matrices*j.tilesPerMatrix, j.tilesPerTask), 2*len(x))
}

// isOneFloat32Row reports whether a call is a classifier's single row, where cutting it into
// tiles and tasks would take longer than the work.
func isOneFloat32Row[T Float](d Shape) bool { return d.Last && d.Outer == 1 && sizeOf[T]() == 4 }

// runOneRow takes a row through the passes. If rows of its length are transposed when there are
// many, it is summed as a column, to get the same bits.
func runOneRow(passes []pass, dst, x, y []float32, sumAsColumn bool) {
	scratch := memory.Borrow()
	stats := &memory.Take[lineStats[float32]](scratch, 1)[0]
	for _, p := range passes {
		if p == dividePass {
			x = dst
		}
		lines := kernel.Rows(1, len(x), len(x), false)
		if sumAsColumn && p.sums() {
			if p.stores() {
				x = apartFrom(dst, x, len(x), scratch) // see operands.arguments
			}
			lines = kernel.ColumnLines(1, len(x), 1, false)
		}
		callPass(p, dst, x, y, stats, lines)
	}
	scratch.Release()
}

// A softmaxJob cuts its data into tiles of whole lines, and gives each task a few of them. Along the last
// axis the data is one matrix. Along another it is Outer matrices, each [Length][Inner]. The job's own tile
// describes one whole matrix.
type softmaxJob[T Float] struct {
	operands[T]
	passes                       []pass
	matrices, tileLines          int
	tilesPerMatrix, tilesPerTask int
	widens                       bool // tiles are converted to float32 once, since the passes have no 16-bit kernels or slow ones
}

func (j softmaxJob[T]) Run(task int) {
	if sizeOf[T]() == 8 {
		runSoftmax[float64](&j, task)
	} else {
		runSoftmax[float32](&j, task)
	}
}

func runSoftmax[R kernel.Real, T Float](j *softmaxJob[T], task int) {
	scratch := memory.Borrow()
	stats := &memory.Take[lineStats[R]](scratch, 1)[0]
	var buffer []R
	if j.widens {
		buffer = tileBuffer[R](scratch, &j.operands, j.tileLines*j.length)
	}

	o := j.operands
	for i := task * j.tilesPerTask; i < min((task+1)*j.tilesPerTask, j.matrices*j.tilesPerMatrix); i++ {
		matrix, first := i/j.tilesPerMatrix, i%j.tilesPerMatrix*j.tileLines
		o.lines, o.offset = min(j.tileLines, j.lines-first), first*j.stride
		if j.columns {
			o.offset = matrix*j.length*j.stride + first
		}
		if j.widens {
			wide := widenTile(&o, buffer)
			runPasses(j.passes, &wide, stats)
			narrowTile(&o, wide.dst)
		} else {
			o.x = j.x
			runPasses(j.passes, &o, stats)
		}
	}
	scratch.Release()
}

// runPasses takes one tile through the passes.
func runPasses[R kernel.Real, T Float](passes []pass, o *operands[T], stats *lineStats[R]) {
	for _, s := range passes {
		if s == dividePass {
			o.x = o.dst
		}
		if o.length <= softmaxSegmentLength(o.columns) {
			runPass(s, o, stats)
		} else {
			runLongPass(s, o, stats)
		}
	}
}

// softmaxSegmentLength is the most elements of a line that go to a kernel at once. It
// decides the order of long sums, so it must not depend on the call.
func softmaxSegmentLength(columns bool) int {
	if columns {
		return 512
	}
	return 2 * taskSize
}

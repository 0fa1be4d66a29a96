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
	case worthPipelining[T](shape):
		softmaxPipelined(dst, x, shape.Length)
	default:
		runAlongAxis(softmaxSteps, dst, x, nil, shape)
	}
}

// SoftmaxBackward sets dx to y·(dy − Σ dy·y), where y is the output of Softmax.
func SoftmaxBackward[T Float](dx, dy, y []T, shape Shape) {
	runAlongAxis(softmaxBackwardSteps, dx, y, dy, shape)
}

// LogSoftmax sets dst to x − ln Σ exp(x) along the axis of shape.
func LogSoftmax[T Float](dst, x []T, shape Shape) {
	switch tiny := hasTinyRows[T](shape); {
	case tiny && isOneFloat32Row[T](shape):
		kernel.TinyLogSoftmax(view[float32](dst), view[float32](x), kernel.Rows(1, len(x), len(x), false))
	case tiny:
		runTinyRows(kernel.TinyLogSoftmax, dst, x, shape.Length)
	default:
		runAlongAxis(logSoftmaxSteps, dst, x, nil, shape)
	}
}

// LogSoftmaxBackward sets dx to dy − exp(y)·Σ dy, where y is the output of LogSoftmax.
func LogSoftmaxBackward[T Float](dx, dy, y []T, shape Shape) {
	runAlongAxis(logSoftmaxBackwardSteps, dx, y, dy, shape)
}

func runAlongAxis[T Float](steps []pass, dst, x, y []T, d Shape) {
	if len(x) == 0 {
		return
	}
	last := d.Last
	switch {
	case fillsFewLanes[T](d, last):
		runTransposed(steps, dst, x, y, d)
		return
	case isOneFloat32Row[T](d) && d.Length <= taskSize:
		runOneRow(steps, view[float32](dst), view[float32](x), view[float32](y))
		return
	}
	j := softmaxJob[T]{steps: steps, operands: operands[T]{dst: dst, x: x, y: y, large: kernel.IsLarge(dst)}}
	if last {
		j.tile, j.slabs = tile{lines: d.Outer, length: d.Length, stride: d.Length}, 1
	} else {
		j.tile, j.slabs = tile{lines: d.Inner, length: d.Length, stride: d.Inner, columns: true}, d.Outer
	}
	j.tileLines = min(j.lines, linesPerTile(j.length, j.columns))
	j.widens = sizeOf[T]() == 2 && (y == nil || isa.Current() == isa.Portable)
	if j.columns && j.widens {
		// Rows are widened one by one, and short ones leave memory idle.
		j.tileLines = min(j.lines, columnsIn(1<<18, j.length))
	}
	j.slabTiles = pieces(j.lines, j.tileLines)
	j.taskTiles = pieces(taskSize, j.tileLines*j.length)
	runJob(j, pieces(j.slabs*j.slabTiles, j.taskTiles), 2*len(x))
}

// isOneFloat32Row reports whether a call is a classifier's single row, where cutting it into
// tiles and tasks would take longer than the work.
func isOneFloat32Row[T Float](d Shape) bool { return d.Last && d.Outer == 1 && sizeOf[T]() == 4 }

func runOneRow(steps []pass, dst, x, y []float32) {
	scratch := memory.Borrow()
	stats, row := &memory.Take[lineStats[float32]](scratch, 1)[0], kernel.Rows(1, len(x), len(x), false)
	for _, s := range steps {
		if s == dividePass {
			x = dst
		}
		callPass(s, dst, x, y, stats, row)
	}
	scratch.Release()
}

// A softmaxJob sees its data as slabs, one after another, that each look like
// its tile. It cuts them into smaller tiles of whole lines.
type softmaxJob[T Float] struct {
	operands[T]
	steps                []pass
	slabs, tileLines     int
	slabTiles, taskTiles int  // tiles in a slab, and in a task
	widens               bool // tiles are converted to float32 once, since the passes have no 16-bit kernels or slow ones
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
	for i := task * j.taskTiles; i < min((task+1)*j.taskTiles, j.slabs*j.slabTiles); i++ {
		slab, first := i/j.slabTiles, i%j.slabTiles*j.tileLines
		o.lines, o.offset = min(j.tileLines, j.lines-first), first*j.stride
		if j.columns {
			o.offset = slab*j.length*j.stride + first
		}
		if j.widens {
			wide := widenTile(&o, buffer)
			runSteps(j.steps, &wide, stats)
			narrowTile(&o, wide.dst)
		} else {
			o.x = j.x
			runSteps(j.steps, &o, stats)
		}
	}
	scratch.Release()
}

func runSteps[R kernel.Real, T Float](steps []pass, o *operands[T], stats *lineStats[R]) {
	for _, s := range steps {
		if s == dividePass {
			o.x = o.dst
		}
		if o.length <= softmaxSegment(o.columns) {
			runPass(s, o, stats)
		} else {
			runLongPass(s, o, stats)
		}
	}
}

// softmaxSegment is the most elements of a line that go to a kernel at once. It
// decides the order of long sums, so it must not depend on the call.
func softmaxSegment(columns bool) int {
	if columns {
		return 512
	}
	return 2 * taskSize
}

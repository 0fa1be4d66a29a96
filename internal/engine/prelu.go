package engine

import (
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// PReLU sets dst to x where x > 0, and to slope·x elsewhere. There is a slope for each index of d's axis.
func PReLU[T Float](dst, x, slopes []T, d Shape) {
	switch {
	case len(x) == 0:
	case len(slopes) == 1:
		apply(&kernel.LeakyReLU, valueOf(slopes[0]), 0, dst, x, nil, false)
	case d.Inner >= longChannel:
		runJob(channelJob[T]{dst, x, slopes, d.Inner}, pieces(len(x), taskSize), len(x))
	case d.slopesShareRows():
		preluByLine(operands[T]{dst: dst, x: x}, nil, slopes, d)
	default:
		preluByElement(dst, x, slopes, d.Inner)
	}
}

// PReLUBackward sets dx and dslopes to the gradients of PReLU.
func PReLUBackward[T Float](dx, dslopes, dy, x, slopes []T, d Shape) {
	if len(x) == 0 {
		clear(dslopes)
		return
	}
	preluByLine(operands[T]{dst: dx, x: x, y: dy}, dslopes, slopes, d)
}

// slopesShareRows reports whether enough neighbouring elements have the same slope for a kernel to take them as a row.
func (d Shape) slopesShareRows() bool { return d.Inner >= min(d.Outer, 16) && d.Inner > 1 }

// preluByLine runs the forward pass, or with dslopes the backward one, on lines that each have one slope.
// Where few neighbours share a slope, the lines are columns.
func preluByLine[T Float](o operands[T], dslopes, slopes []T, d Shape) {
	repeat := 1
	if d.slopesShareRows() {
		o.tile = tile{lines: d.Outer * d.Length, length: d.Inner, stride: d.Inner}
	} else {
		repeat = d.Inner
		o.tile = tile{lines: d.Length * d.Inner, length: d.Outer, stride: d.Length * d.Inner, columns: true}
	}
	if sizeOf[T]() == 8 {
		runPReLU[float64](o, dslopes, slopes, repeat)
	} else {
		runPReLU[float32](o, dslopes, slopes, repeat)
	}
}

// longChannel is how many neighbouring elements with one slope are worth a kernel call of their own.
const longChannel = 256

// A channelJob is the forward pass as leaky_relu, on one channel of one example at a time.
type channelJob[T Float] struct {
	dst, x, slopes []T
	length         int
}

func (j channelJob[T]) Run(task int) {
	first, end := task*taskSize, min((task+1)*taskSize, len(j.x))
	for channel := first / j.length; first < end; channel++ {
		last := min((channel+1)*j.length, end)
		apply(&kernel.LeakyReLU, valueOf(j.slopes[channel%len(j.slopes)]), 0, j.dst[first:last], j.x[first:last], nil, false)
		first = last
	}
}

// preluByElement is the forward pass where the slope changes every few elements.
// The slopes repeat with a period, so it writes out each element's slope for a few periods, and reuses that.
func preluByElement[T Float](dst, x, slopes []T, repeat int) {
	scratch, period := memory.Borrow(), len(slopes)*repeat
	if repeat > 1 {
		each := memory.Take[T](scratch, period)
		for i, slope := range slopes {
			for j := range repeat {
				each[i*repeat+j] = slope
			}
		}
		slopes = each
	}
	slopes = memory.Repeat(scratch, slopes, min(max(2*blockSize/period, 1)*period, len(x)))
	runJob(periodJob[T]{dst, x, slopes}, pieces(len(x), len(slopes)), len(x))
	scratch.Release()
}

// A periodJob has a task for each piece of x that is as long as slopes.
type periodJob[T Float] struct{ dst, x, slopes []T }

func (j periodJob[T]) Run(i int) {
	dst := piece(j.dst, i, len(j.slopes))
	x := piece(j.x, i, len(j.slopes))
	for task := range pieces(len(dst), taskSize) {
		kernel.PReLUByElement(piece(dst, task, taskSize), piece(x, task, taskSize), piece(j.slopes, task, taskSize))
	}
}

// runPReLU runs a preluJob, and adds up the slopes' gradients in an order that does not depend on the threads.
func runPReLU[R kernel.Real, T Float](o operands[T], dslopes, slopes []T, repeat int) {
	scratch := memory.Borrow()
	segments := pieces(o.length, preluSegmentLength(o.columns))
	j := preluJob[R, T]{operands: o, repeat: repeat, slopes: memory.Take[R](scratch, len(slopes))}
	j.tileLines = min(o.lines, linesPerTile(min(o.length, preluSegmentLength(o.columns)), o.columns))
	Convert(j.slopes, slopes)
	if dslopes != nil {
		j.gradientSums = memory.Take[R](scratch, segments*o.lines)
	}
	runJob(j, segments*pieces(o.lines, j.tileLines), len(o.x))

	if dslopes != nil {
		sums := memory.Take[compensatedSum](scratch, len(slopes))
		clear(sums)
		at := j.slopeOf(0)
		for _, total := range j.gradientSums {
			sums[at.next()].add(float64(total))
		}
		for i := range sums {
			j.slopes[i] = R(sums[i].value())
		}
		Convert(dslopes, j.slopes)
	}
	scratch.Release()
}

// preluSegmentLength is the most elements of a line in one task. A few wide rows stream
// from memory better than many narrow ones.
func preluSegmentLength(columns bool) int {
	if columns {
		return 32
	}
	return taskSize
}

// A preluJob has a task for each segment of each tile of lines.
type preluJob[R kernel.Real, T Float] struct {
	operands[T]
	slopes       []R
	repeat       int // neighbouring lines with one slope
	tileLines    int
	gradientSums []R // of dy·x, by segment and line; nil in a forward pass
}

func (j preluJob[R, T]) Run(task int) {
	tiles := pieces(j.lines, j.tileLines)
	segment, first := task/tiles, task%tiles*j.tileLines
	o := j.operands
	o.tile = j.segment(segment, preluSegmentLength(j.columns))
	o.lines = min(j.tileLines, j.lines-first)
	if j.columns {
		o.offset += first
	} else {
		o.offset += first * j.stride
	}

	scratch := memory.Borrow()
	slopes, at := memory.Take[R](scratch, o.lines), j.slopeOf(first)
	for line := range slopes {
		slopes[line] = j.slopes[at.next()]
	}
	wide := widenTile(&o, tileBuffer[R](scratch, &o, o.lines*o.length))
	dst, x, dy, copies := wide.arguments(true)
	if j.gradientSums == nil {
		kernel.PReLU(dst, x, slopes, wide.kernelLines())
	} else {
		kernel.PReLUBackward(dst, x, dy, slopes, j.gradientSums[segment*j.lines+first:], wide.kernelLines())
	}
	narrowTile(&o, wide.dst)
	if copies != nil {
		copies.Release()
	}
	scratch.Release()
}

func (j *preluJob[R, T]) slopeOf(line int) slopeCursor {
	return slopeCursor{line / j.repeat % len(j.slopes), len(j.slopes), line % j.repeat, j.repeat}
}

// A slopeCursor gives the slopes of successive lines without dividing.
type slopeCursor struct{ index, count, used, repeat int }

func (c *slopeCursor) next() int {
	index := c.index
	if c.used++; c.used == c.repeat {
		c.used = 0
		if c.index++; c.index == c.count {
			c.index = 0
		}
	}
	return index
}

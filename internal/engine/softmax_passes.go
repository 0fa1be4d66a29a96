package engine

import (
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// A pass goes once over the whole lines of a tile.
type pass uint8

const (
	maxPass pass = iota
	expPass
	dividePass // which reads what expPass stored
	logSumPass
	subtractPass
	dotPass
	softmaxBackwardPass
	sumPass
	logSoftmaxBackwardPass
)

var (
	softmaxPasses            = []pass{maxPass, expPass, dividePass}
	softmaxBackwardPasses    = []pass{dotPass, softmaxBackwardPass}
	logSoftmaxPasses         = []pass{maxPass, logSumPass, subtractPass}
	logSoftmaxBackwardPasses = []pass{sumPass, logSoftmaxBackwardPass}
)

// sums reports whether p sets the sum of each line, and stores whether it writes dst.
func (p pass) sums() bool   { return p == expPass || p == logSumPass || p == dotPass || p == sumPass }
func (p pass) stores() bool { return p == expPass || p != maxPass && !p.sums() }

// lineStats holds what the passes find out about each line of a tile.
type lineStats[R kernel.Real] struct{ rowMax, sum, ties [maxTileLines]R }

// callPass calls the kernel of p. In a backward pass, x is the forward output and dy its gradient.
// Only the backward passes take 16-bit data.
func callPass[R kernel.Real, T Float](p pass, dst, x, dy []T, s *lineStats[R], lines kernel.Lines) {
	switch p {
	case maxPass:
		kernel.Max(view[R](x), s.rowMax[:], lines)
	case expPass:
		kernel.SoftmaxExp(view[R](dst), view[R](x), s.rowMax[:], s.sum[:], lines)
	case dividePass:
		kernel.SoftmaxDivide(view[R](dst), view[R](x), s.sum[:], lines)
	case logSumPass:
		kernel.LogSoftmaxSum(view[R](dst), view[R](x), s.rowMax[:], s.sum[:], s.ties[:], lines)
	case subtractPass:
		kernel.LogSoftmaxSubtract(view[R](dst), view[R](x), s.rowMax[:], s.sum[:], s.ties[:], lines)
	case dotPass:
		kernel.Dot(x, dy, s.sum[:], lines)
	case softmaxBackwardPass:
		kernel.SoftmaxBackward(dst, x, dy, s.sum[:], lines)
	case sumPass:
		kernel.Sum(dy, s.sum[:], lines)
	case logSoftmaxBackwardPass:
		kernel.LogSoftmaxBackward(dst, x, dy, s.sum[:], lines)
	}
}

func runPass[R kernel.Real, T Float](p pass, o *operands[T], stats *lineStats[R]) {
	dst, x, dy, copies := o.arguments(p.stores())
	callPass(p, dst, x, dy, stats, o.kernelLines())
	if copies != nil {
		copies.Release()
	}
}

// runLongPass runs p on each segment of the lines, and merges what it finds in them.
func runLongPass[R kernel.Real, T Float](p pass, o *operands[T], stats *lineStats[R]) {
	scratch := memory.Borrow()
	segments := pieces(o.length, softmaxSegmentLength(o.columns))
	take := func() []R { return memory.Take[R](scratch, segments*o.lines) }
	j := segmentJob[R, T]{p, *o, stats, take(), take(), take()}
	runJob(j, segments, o.lines*o.length)

	for line := range o.lines {
		greatest, total, ties := j.rowMax[line], compensatedSum{}, compensatedSum{}
		for i := line; i < len(j.rowMax); i += o.lines {
			greatest = max(greatest, j.rowMax[i])
			total.add(float64(j.sum[i]))
			ties.add(float64(j.ties[i]))
		}
		if p == maxPass {
			stats.rowMax[line] = greatest
		} else if p.sums() {
			stats.sum[line], stats.ties[line] = R(total.value()), R(ties.value())
		}
	}
	scratch.Release()
}

// A segmentJob has a task for each segment of a tile's lines.
type segmentJob[R kernel.Real, T Float] struct {
	pass pass
	operands[T]
	stats             *lineStats[R] // of the whole lines, from the earlier passes
	rowMax, sum, ties []R           // by segment and line
}

func (j segmentJob[R, T]) Run(i int) {
	scratch := memory.Borrow()
	own, n := &memory.Take[lineStats[R]](scratch, 1)[0], j.lines
	copy(own.rowMax[:n], j.stats.rowMax[:])
	copy(own.sum[:n], j.stats.sum[:])
	copy(own.ties[:n], j.stats.ties[:])
	j.tile = j.segment(i, softmaxSegmentLength(j.columns))
	runPass(j.pass, &j.operands, own)
	copy(j.rowMax[i*n:], own.rowMax[:n])
	copy(j.sum[i*n:], own.sum[:n])
	copy(j.ties[i*n:], own.ties[:n])
	scratch.Release()
}

package conv

import (
	"time"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// A Pool takes the maximum or the mean of each channel in each window. Padding never
// wins a maximum, and counts as 0 in a mean. No output of its methods may overlap an input.
type Pool struct {
	Shape
	Max bool
}

// Halving returns p as an engine.Halving, or the zero one if it is some other pooling.
func (p Pool) Halving() engine.Halving {
	if p.Max && p.Size == 2 && p.Stride == 2 && p.Padding == 0 && p.Height%2 == 0 && p.Width%2 == 0 {
		return engine.Halving{Width: p.Width, Channels: p.Channels}
	}
	return engine.Halving{}
}

// Forward sets dst to the pooled images of x. Unless winners is nil, it
// gets a code for the tap that had each maximum, or for the first of several.
func (p Pool) Forward(dst, winners, x []float32) {
	j := poolJob{Pool: p, kind: scaledSum, dst: dst, src: x, winners: winners}
	if winners != nil {
		j.kind = argmax
	} else if p.Max {
		j.kind = maximum
	}
	j.start(len(x), p.OutHeight())
}

// Backward sets dx to the gradient of the input. For a maximum, it needs the winners from Forward.
func (p Pool) Backward(dx, dy, winners []float32) {
	j := poolJob{Pool: p, dst: dx, src: dy, winners: winners}
	if p.Size <= p.Stride {
		if j.kind = spread; p.Max {
			j.kind = spreadToWinners
		}
		j.start(len(dx), p.OutHeight())
		return
	}
	if j.kind, j.byPhases = scaledSum, true; p.Max {
		j.kind = sumOfWinners
	}
	j.start(len(dx), intmath.CeilDiv(p.Height, p.Stride))
}

// A poolJob has a task for each band.
type poolJob struct {
	Pool
	kind              sweepKind
	dst, src, winners []float32
	bands             bands
	// Where windows overlap, each input gathers its gradient from those that reach it. That takes
	// a sweep for each phase of the stride, and a band has its lines in each of them.
	byPhases bool
}

func (j *poolJob) start(inputs, height int) {
	const bandSize = 1 << 14 // elements of the layer's input
	if inputs > 0 {
		j.bands = bandsOf(inputs/j.imageSize(), height, bandSize/(j.Width*j.Channels)/j.Stride, 1)
		overlap := intmath.CeilDiv(j.Size, j.Stride)
		parallel.Do(*j, j.bands.count(), time.Duration(inputs/16)*time.Duration(overlap))
	}
}

func (j poolJob) Run(task int) {
	b, v, h, scratch := j.bands.at(task), j.vertical(), j.horizontal(), memory.Borrow()
	in, out := layoutOf(v.in, h.in, j.Channels), layoutOf(v.out, h.out, j.Channels)
	s := sweep{
		kind: j.kind, dst: j.dst, src: j.src, winners: j.winners, to: out, from: in,
		vertical: v, horizontal: h, channels: j.Channels, side: j.Size, scale: 1 / float32(j.Size*j.Size),
	}
	switch {
	case j.kind.spreads():
		j.clearUnreached(b)
		s.run(scratch, b)
	case j.byPhases:
		s.to, s.from = layout{image: in.image, line: j.Stride * in.line, pixel: j.Stride * in.pixel}, out
		for row := range min(j.Stride, j.Height) {
			for column := range min(j.Stride, j.Width) {
				s.to.origin, s.vertical, s.horizontal = in.at(0, row, column), v.phase(row), h.phase(column)
				s.runInParts(scratch, band{b.images, b.lines.within(s.vertical.out)})
			}
		}
	default:
		s.runInParts(scratch, b)
	}
	scratch.Release()
}

// clearUnreached clears a band's part of the input's gradient, unless its windows, which do not overlap, cover all of that.
func (j *poolJob) clearUnreached(b band) {
	v, h := j.vertical(), j.horizontal()
	if j.Size == j.Stride && v.reads(upTo(v.out)).end() >= v.in && h.reads(upTo(h.out)).end() >= h.in {
		return
	}
	rows := span{v.reads(b.lines).first, b.lines.count * j.Stride}
	if b.lines.end() == v.out {
		rows.count = v.in - rows.first
	}
	own := band{b.images, rows.within(v.in)}.extent(v.in, j.Width*j.Channels)
	clear(j.dst[own.first:own.end()])
}

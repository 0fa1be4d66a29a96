package conv

import (
	"math"
	"time"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/kernel"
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
	j := poolJob{Pool: p, dst: dst, src: x, winners: winners}
	j.start(len(x), p.OutHeight())
}

// Backward sets dx to the gradient of the input. For a maximum, it needs the winners from Forward.
func (p Pool) Backward(dx, dy, winners []float32) {
	j := poolJob{Pool: p, dst: dx, src: dy, winners: winners, backward: true}
	j.start(len(dx), intmath.CeilDiv(p.Height, p.Stride))
}

// A poolJob has a task for each band. Going backward, a band has its lines in each phase of the stride.
type poolJob struct {
	Pool
	dst, src, winners []float32
	backward          bool
	bands             bands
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
	s := sweep{
		job: &j, dst: j.dst, src: j.src, vertical: v, horizontal: h, scale: 1 / float32(j.Size*j.Size),
		to: layoutOf(v.out, h.out, j.Channels), from: layoutOf(v.in, h.in, j.Channels),
		taps: memory.Take[kernel.Tap](scratch, min(j.Size, j.Height+j.Padding)*min(j.Size, j.Width+j.Padding)),
	}
	if !j.backward {
		s.separateOrRun(scratch, b)
	} else {
		s.to, s.from = layout{s.from.image, j.Stride * s.from.line, j.Stride * s.from.pixel}, s.to
		for row := range min(j.Stride, j.Height) {
			for column := range min(j.Stride, j.Width) {
				s.dst, s.vertical, s.horizontal = j.dst[(row*j.Width+column)*j.Channels:], v.phase(row), h.phase(column)
				s.separateOrRun(scratch, band{b.images, b.lines.within(s.vertical.out)})
			}
		}
	}
	scratch.Release()
}

// A layout has the strides of some images.
type layout struct{ image, line, pixel int }

func layoutOf(height, width, channels int) layout {
	return layout{height * width * channels, width * channels, channels}
}

// A sweep combines each window of src into a pixel of dst.
type sweep struct {
	job                  *poolJob
	dst, src             []float32
	to, from             layout
	toOrigin, fromOrigin int // where pixel (0, 0) of image 0 would be, in a buffer that has only a band
	vertical, horizontal axis
	scale                float32
	taps                 []kernel.Tap // room for those of a window
}

// separateOrRun takes windows that overlap much in two sweeps, down the image and then across.
func (s *sweep) separateOrRun(scratch *memory.Scratch, b band) {
	const storeCost = 2 // in taps
	v, h := s.vertical, s.horizontal
	if s.job.winners != nil || v.size*h.stride+storeCost+h.size >= v.size*h.size {
		s.run(scratch, b)
		return
	}
	between := layoutOf(b.lines.count, h.in, s.job.Channels)
	buffer, origin := memory.Take[float32](scratch, b.images.count*between.image), -b.images.first*between.image-b.lines.first*between.line
	down, across := *s, *s
	down.dst, down.to, down.toOrigin, down.horizontal, down.scale = buffer, between, origin, identity(h.in), 1
	across.src, across.from, across.fromOrigin, across.vertical = buffer, between, origin, identity(v.out)
	down.run(scratch, b)
	across.run(scratch, b)
}

// identity returns the axis on which each output reads its own input.
func identity(n int) axis { return axis{in: n, out: n, size: 1, stride: 1} }

// A stretch is some windows that have the same taps, and lie the same distance apart.
type stretch struct{ count, toStride, fromStride int }

// run covers a band, in rectangles of windows that have the same taps.
func (s *sweep) run(scratch *memory.Scratch, b band) {
	v, h := &s.vertical, &s.horizontal
	for lines, rows := range v.runs(b.lines) {
		for pixels, columns := range h.runs(upTo(h.out)) {
			to := s.toOrigin + b.images.first*s.to.image + lines.first*s.to.line + pixels.first*s.to.pixel
			from := s.fromOrigin + b.images.first*s.from.image +
				(v.reads(lines).first+rows.first)*s.from.line + (h.reads(pixels).first+columns.first)*s.from.pixel
			s.rectangle(scratch, to, from, s.listTaps(rows, columns),
				stretch{b.images.count, s.to.image, s.from.image}, stretch{lines.count, s.to.line, v.stride * s.from.line},
				stretch{pixels.count, s.to.pixel, h.stride * s.from.pixel})
		}
	}
}

// listTaps lists some positions of the window from the last to the first, with offsets from the first.
func (s *sweep) listTaps(rows, columns span) []kernel.Tap {
	const leastNormal = 1 << 23 // a tap's number is the float32 that many steps above this one, so that all differ
	taps := s.taps[:0]
	for row := rows.count - 1; row >= 0; row-- {
		for column := columns.count - 1; column >= 0; column-- {
			number := s.vertical.tap(rows.first+row, 0)*s.job.Size + s.horizontal.tap(columns.first+column, 0)
			taps = append(taps, kernel.Tap{Offset: (row*s.from.line + column*s.from.pixel) * floatSize, Number: math.Float32frombits(uint32(leastNormal + number))})
		}
	}
	return taps
}

// rectangle runs the kernel along one of three stretches, for each combination of the other two.
func (s *sweep) rectangle(scratch *memory.Scratch, to, from int, taps []kernel.Tap, images, lines, pixels stretch) {
	const enoughWindows = 8
	channels := s.job.Channels
	switch {
	case pixels.toStride == channels && pixels.fromStride == channels: // they are like the channels of one pixel
		channels, pixels.count = channels*pixels.count, 1
	case pixels.toStride == channels && 2*pixels.fromStride <= limits().lanes && pixels.count >= enoughWindows && !s.job.backward:
		s.everyWindow(scratch, to, from, taps, images, lines, pixels)
		return
	}
	// The kernel takes the last stretch, which reads memory in order, unless that is too short.
	if pixels.count < min(lines.count, enoughWindows) && channels < enoughWindows*limits().lanes {
		lines, pixels = pixels, lines
	}
	if pixels.count < min(images.count, enoughWindows) && channels < enoughWindows*limits().lanes {
		images, pixels = pixels, images
	}
	for i := range images.count {
		for k := range lines.count {
			to, from := to+i*images.toStride+k*lines.toStride, from+i*images.fromStride+k*lines.fromStride
			if len(taps) == 0 {
				from = 0 // which is not read
			}
			winners := s.job.winners
			if winners != nil && s.job.backward {
				winners = winners[from:]
			} else if winners != nil {
				winners = winners[to:]
			}
			s.call(s.dst[to:], winners, s.src[from:], taps, pixels, channels)
		}
	}
}

// everyWindow is rectangle for pixels with so few channels that it is faster to fill
// the vectors with the windows at every position of a line, and then to pick the wanted ones.
func (s *sweep) everyWindow(scratch *memory.Scratch, to, from int, taps []kernel.Tap, images, lines, pixels stretch) {
	channels := s.job.Channels
	length := (pixels.count-1)*pixels.fromStride + channels
	results, winners := memory.Take[float32](scratch, lines.count*length), s.job.winners
	if winners != nil {
		winners = memory.Take[float32](scratch, len(results))
	}
	for i := range images.count {
		s.call(results, winners, s.src[from+i*images.fromStride:], taps, stretch{lines.count, length, lines.fromStride}, length)
		for k := range lines.count {
			at := to + i*images.toStride + k*lines.toStride
			engine.CopyRows(s.dst[at:], results[k*length:], pixels.count, channels, channels, pixels.fromStride)
			if winners != nil {
				engine.CopyRows(s.job.winners[at:], winners[k*length:], pixels.count, channels, channels, pixels.fromStride)
			}
		}
	}
}

func (s *sweep) call(dst, winners, src []float32, taps []kernel.Tap, windows stretch, channels int) {
	switch {
	case !s.job.Max:
		kernel.PoolSum(dst, src, taps, s.scale, windows.count, channels, windows.toStride, windows.fromStride)
	case s.job.backward:
		kernel.PoolMaxBackward(dst, src, winners, taps, 1, windows.count, channels, windows.toStride, windows.fromStride)
	case winners == nil:
		kernel.PoolMax(dst, src, taps, 1, windows.count, channels, windows.toStride, windows.fromStride)
	default:
		kernel.PoolArgmax(dst, winners, src, taps, 1, windows.count, channels, windows.toStride, windows.fromStride)
	}
}

package conv

import (
	"math"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// A sweep combines each window of src into a pixel of dst. It is a pooling, or one phase of its gradient.
// A kind that spreads goes the other way: there dst has the windows and the layout from, and src the layout to.
type sweep struct {
	kind                 sweepKind
	dst, src, winners    []float32 // the winners lie as dst does in an argmax, and otherwise as src does
	to, from             layout
	vertical, horizontal axis
	channels, side       int // side is that of the layer's window
	scale                float32
}

// A sweepKind is one of the pooling kernels.
type sweepKind uint8

const (
	scaledSum sweepKind = iota
	maximum
	argmax
	sumOfWinners
	spread
	spreadToWinners
)

func (k sweepKind) spreads() bool { return k >= spread }

// A layout says where the pixels of some images lie in a slice: the place of the first, and three strides.
type layout struct{ origin, image, line, pixel int }

func layoutOf(height, width, channels int) layout {
	return layout{0, height * width * channels, width * channels, channels}
}

func (l *layout) at(image, line, pixel int) int {
	return l.origin + image*l.image + line*l.line + pixel*l.pixel
}

// runInParts is run that may go down the image first and then across, which takes fewer taps if the windows overlap.
func (s *sweep) runInParts(scratch *memory.Scratch, b band) {
	storeCost := 3 // in taps, of which those of a sum take half the time
	if s.kind == scaledSum {
		storeCost *= 2
	}
	v, h, lanes := s.vertical, s.horizontal, limits().lanes
	vectors := intmath.CeilDiv(s.channels, lanes) // of a pixel, where the sweep down takes whole lines
	apart, together := float64((v.size+storeCost)*h.stride*s.channels)/float64(lanes*vectors)+float64(h.size), float64(v.size*h.size)
	if s.winners != nil || apart >= together {
		s.run(scratch, b)
		return
	}
	between := layoutOf(b.lines.count, h.in, s.channels)
	between.origin = -between.at(b.images.first, b.lines.first, 0)
	buffer, down, across := memory.Take[float32](scratch, b.images.count*between.image), *s, *s
	down.dst, down.to, down.horizontal, down.scale = buffer, between, identity(h.in), 1
	across.src, across.from, across.vertical = buffer, between, identity(v.out)
	down.run(scratch, b)
	across.run(scratch, b)
}

// identity returns the axis on which each output reads its own input.
func identity(n int) axis { return axis{in: n, out: n, size: 1, stride: 1} }

// A stretch is some windows that lie the same distance apart.
type stretch struct{ count, toStride, fromStride int }

// A box is the windows of some images, lines and pixels, which all have the same taps inside the input.
type box struct {
	to, from              int // of the first
	images, lines, pixels stretch
	taps                  []kernel.Tap
}

// run covers a band box by box.
func (s *sweep) run(scratch *memory.Scratch, b band) {
	v, h := &s.vertical, &s.horizontal
	taps := memory.Take[kernel.Tap](scratch, min(v.size, v.in)*min(h.size, h.in))
	for lines, rows := range v.runs(b.lines) {
		for pixels, columns := range h.runs(upTo(h.out)) {
			s.cover(scratch, box{
				to:     s.to.at(b.images.first, lines.first, pixels.first),
				from:   s.from.at(b.images.first, v.reads(lines).first+rows.first, h.reads(pixels).first+columns.first),
				images: stretch{b.images.count, s.to.image, s.from.image},
				lines:  stretch{lines.count, s.to.line, v.stride * s.from.line},
				pixels: stretch{pixels.count, s.to.pixel, h.stride * s.from.pixel},
				taps:   s.listTaps(taps, rows, columns),
			})
		}
	}
}

// listTaps lists some positions of the window, with their offsets from the first.
func (s *sweep) listTaps(taps []kernel.Tap, rows, columns span) []kernel.Tap {
	const leastNormal = 1 << 23 // a tap's number is a float32 some steps above this one, so that no two are equal
	taps = taps[:rows.count*columns.count]
	for row := range rows.count {
		offset, bits := row*s.from.line*floatSize, leastNormal+s.vertical.tap(rows.first+row, 0)*s.side+s.horizontal.tap(columns.first, 0)
		for column := range columns.count {
			taps[row*columns.count+column] = kernel.Tap{Offset: offset, Number: math.Float32frombits(uint32(bits))}
			offset, bits = offset+s.from.pixel*floatSize, bits+s.horizontal.tapStep
		}
	}
	return taps
}

// enoughWindows are worth a call of a kernel.
const enoughWindows = 8

// cover runs the kernel along one of a box's stretches, for each combination of the other two.
func (s *sweep) cover(scratch *memory.Scratch, b box) {
	channels, lanes := s.channels, limits().lanes
	switch dense := b.pixels.toStride == channels; {
	case dense && b.pixels.fromStride == channels: // the pixels are like the channels of one
		channels, b.pixels.count = channels*b.pixels.count, 1
	case dense && 2*b.pixels.fromStride <= lanes && b.pixels.count >= enoughWindows && s.kind <= argmax && len(b.taps) > 0:
		s.coverDensely(scratch, b)
		return
	}
	// The kernel goes along the pixels, which reads memory in order, unless that is too little work.
	outer, middle, inner := b.images, b.lines, b.pixels
	if channels < enoughWindows*lanes && inner.count < min(middle.count, enoughWindows) {
		middle, inner = inner, middle
	}
	if channels < enoughWindows*lanes && inner.count < min(outer.count, enoughWindows) {
		outer, inner = inner, outer
	}
	for i := range outer.count {
		for k := range middle.count {
			to, from := b.to+i*outer.toStride+k*middle.toStride, b.from+i*outer.fromStride+k*middle.fromStride
			switch {
			case len(b.taps) == 0: // no window of the layer reaches these inputs
				for n := range inner.count {
					clear(s.dst[to+n*inner.toStride:][:channels])
				}
			case s.kind == spread:
				kernel.PoolSpread(s.dst[from:], s.src[to:], b.taps, s.scale, inner.count, channels, inner.fromStride, inner.toStride)
			case s.kind == spreadToWinners:
				kernel.PoolSpreadToWinners(s.dst[from:], s.src[to:], s.winners[to:], b.taps, inner.count, channels, inner.fromStride, inner.toStride)
			case s.kind == argmax:
				s.call(s.dst[to:], s.src[from:], s.winners[to:], b.taps, inner, channels)
			case s.kind == sumOfWinners:
				s.call(s.dst[to:], s.src[from:], s.winners[from:], b.taps, inner, channels)
			default:
				s.call(s.dst[to:], s.src[from:], nil, b.taps, inner, channels)
			}
		}
	}
}

// coverDensely is cover for pixels with so few channels that it is faster to fill the
// vectors with the windows at every position of a line, and then to pick the wanted ones.
func (s *sweep) coverDensely(scratch *memory.Scratch, b box) {
	length := (b.pixels.count-1)*b.pixels.fromStride + s.channels
	results, winners := memory.Take[float32](scratch, b.lines.count*length), memory.Take[float32](scratch, b.lines.count*length)
	for i := range b.images.count {
		s.call(results, s.src[b.from+i*b.images.fromStride:], winners, b.taps, stretch{b.lines.count, length, b.lines.fromStride}, length)
		for k := range b.lines.count {
			to := b.to + i*b.images.toStride + k*b.lines.toStride
			engine.CopyRows(s.dst[to:], results[k*length:], b.pixels.count, s.channels, s.channels, b.pixels.fromStride)
			if s.kind == argmax {
				engine.CopyRows(s.winners[to:], winners[k*length:], b.pixels.count, s.channels, s.channels, b.pixels.fromStride)
			}
		}
	}
}

func (s *sweep) call(dst, src, winners []float32, taps []kernel.Tap, windows stretch, channels int) {
	switch s.kind {
	case scaledSum:
		kernel.PoolSum(dst, src, taps, s.scale, windows.count, channels, windows.toStride, windows.fromStride)
	case maximum:
		kernel.PoolMax(dst, src, taps, windows.count, channels, windows.toStride, windows.fromStride)
	case argmax:
		kernel.PoolArgmax(dst, winners, src, taps, windows.count, channels, windows.toStride, windows.fromStride)
	case sumOfWinners:
		kernel.PoolMaxBackward(dst, src, winners, taps, windows.count, channels, windows.toStride, windows.fromStride)
	}
}

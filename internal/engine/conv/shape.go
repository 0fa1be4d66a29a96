package conv

import (
	"iter"

	"github.com/ogive-go/ogive/internal/engine/intmath"
)

// A Shape describes a square window that slides over images.
type Shape struct {
	Height, Width, Channels int // of an input image
	Size, Stride, Padding   int
}

// OutHeight returns the height of an output image.
func (s Shape) OutHeight() int { return s.vertical().out }

// OutWidth returns the width of an output image.
func (s Shape) OutWidth() int { return s.horizontal().out }

func (s Shape) vertical() axis   { return s.axis(s.Height) }
func (s Shape) horizontal() axis { return s.axis(s.Width) }

func (s Shape) axis(in int) axis {
	return axis{in: in, out: (in+2*s.Padding-s.Size)/s.Stride + 1, size: s.Size, stride: s.Stride, origin: -s.Padding, tapStep: 1}
}

func (s Shape) imageSize() int { return s.Height * s.Width * s.Channels }

// An axis describes the windows along one dimension: output i reads size positions of the input from origin + i·stride on.
// Those that are not between 0 and in are padding.
type axis struct {
	in, out, size, stride, origin int

	firstTap, tapStep, tapShift int // see tap
}

// tap returns the tap of the layer's own window that stands at a position of this axis's window.
// Where an output joins several pixels, each of them has other taps.
func (a *axis) tap(position, pixel int) int {
	return a.firstTap + position*a.tapStep + pixel*a.tapShift
}

// reads returns the inputs, padding included, that some outputs read.
func (a *axis) reads(outputs span) span {
	return span{a.origin + outputs.first*a.stride, (outputs.count-1)*a.stride + a.size}
}

// isPadded reports whether some window reaches past the input.
func (a *axis) isPadded() bool {
	all := a.reads(upTo(a.out))
	return all != all.within(a.in)
}

// runs visits runs of outputs whose windows have the same positions inside the input.
func (a *axis) runs(outputs span) iter.Seq2[span, span] {
	return func(yield func(outputs, positions span) bool) {
		for i := outputs.first; i < outputs.end(); {
			start, run := a.origin+i*a.stride, span{i, 1}
			positions := span{start, a.size}.within(a.in)
			if positions.first -= start; positions == upTo(a.size) {
				run.count = min((a.in-start-a.size)/a.stride+1, outputs.end()-i)
			}
			if !yield(run, positions) {
				return
			}
			i = run.end()
		}
	}
}

// phase returns the axis of a gradient, for the inputs of a that lie a stride apart from first on.
// The same taps reach each of them, so their gradient is a convolution over that of the output.
func (a *axis) phase(first int) axis { return a.transposed(span{first, 1}, a.stride) }

// transposed is phase for some neighbouring inputs in each period, which is a multiple of the stride.
func (a *axis) transposed(inputs span, period int) axis {
	firstWindow, lastWindow := inputs.first-a.origin-a.size+1, (inputs.end()-1-a.origin)/a.stride
	if firstWindow > 0 {
		firstWindow = intmath.CeilDiv(firstWindow, a.stride)
	} else {
		firstWindow /= a.stride // which rounds up
	}
	return axis{
		in: a.out, out: intmath.CeilDiv(a.in-inputs.first, period), size: lastWindow - firstWindow + 1, stride: period / a.stride, origin: firstWindow,
		firstTap: inputs.first - a.origin - firstWindow*a.stride, tapStep: -a.stride, tapShift: 1,
	}
}

// A span is a run of indices.
type span struct{ first, count int }

func upTo(n int) span { return span{0, n} }

func (s span) end() int { return s.first + s.count }

// times returns the elements of s, if each of its items has n of them.
func (s span) times(n int) span { return span{s.first * n, s.count * n} }

// within returns the part of s between 0 and n.
func (s span) within(n int) span {
	first := min(max(s.first, 0), n)
	return span{first, max(min(s.end(), n)-first, 0)}
}

// part returns part i of s, cut into the given size.
func (s span) part(i, size int) span { return span{s.first + i*size, min(size, s.count-i*size)} }

// share returns part i of s, cut into n parts whose sizes differ by one at most.
func (s span) share(i, n int) span {
	size, larger := s.count/n, s.count%n
	return span{s.first + i*size + min(i, larger), size + min(max(larger-i, 0), 1)}
}

// pieces visits the fewest shares of s that have at most the given size.
func (s span) pieces(most int) iter.Seq[span] {
	return func(yield func(span) bool) {
		if s.count <= most {
			if s.count > 0 {
				yield(s)
			}
			return
		}
		n := intmath.CeilDiv(s.count, most)
		for i := range n {
			if !yield(s.share(i, n)) {
				return
			}
		}
	}
}

package conv

import "iter"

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
	return axis{in: in, out: (in+2*s.Padding-s.Size)/s.Stride + 1, size: s.Size, stride: s.Stride, origin: -s.Padding}
}

func (s Shape) imageSize() int { return s.Height * s.Width * s.Channels }

// An axis describes the windows along one dimension: output i reads size inputs from origin + i·stride on.
// Those that are not between 0 and in are padding.
type axis struct{ in, out, size, stride, origin int }

// reads returns the inputs, padding included, that some outputs read.
func (a axis) reads(outputs span) span {
	return span{a.origin + outputs.first*a.stride, (outputs.count-1)*a.stride + a.size}
}

// A span is a run of indices.
type span struct{ first, count int }

func upTo(n int) span { return span{0, n} }

func (s span) end() int { return s.first + s.count }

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

// shares visits each of the n parts of share, with a single division.
func (s span) shares(n int) iter.Seq[span] {
	return func(yield func(span) bool) {
		size, larger := s.count/n, s.count%n
		for i := range n {
			if !yield(span{s.first + i*size + min(i, larger), size + min(max(larger-i, 0), 1)}) {
				return
			}
		}
	}
}

package conv

import "github.com/ogive-go/ogive/internal/engine/intmath"

// A Layer is a convolution. No output of its methods may overlap an input.
type Layer struct {
	Shape
	OutChannels int
	Weight      []float32 // [OutChannels][Channels][Size][Size], as in PyTorch
	Bias        []float32 // or nil
}

// terms returns the count of weights for one output channel.
func (l *Layer) terms() int { return l.Channels * l.Size * l.Size }

func (l *Layer) source(x []float32) source {
	return source{x, l.vertical(), l.horizontal(), l.Channels}
}

// Forward sets dst to the convolution of the images in x.
func (l Layer) Forward(dst, x []float32) {
	lineStride := l.OutWidth() * l.OutChannels
	multiply(productJob{
		source: l.source(x), panels: panelsOf(l.OutChannels), bias: l.Bias,
		dst: dst, pixelStride: l.OutChannels, lineStride: lineStride, imageStride: l.OutHeight() * lineStride,
	}, l)
}

// InputGradient sets dx to the gradient of the input, given that of the output.
func (l Layer) InputGradient(dx, dy []float32) {
	if l.Stride > l.Size {
		clear(dx) // some pixels are in no window
	}
	for firstRow := range min(l.Stride, l.Height) {
		for firstColumn := range min(l.Stride, l.Width) {
			vertical, horizontal := phaseOf(l.vertical(), firstRow), phaseOf(l.horizontal(), firstColumn)
			if vertical.size > 0 && horizontal.size > 0 {
				l.phaseGradient(dx[(firstRow*l.Width+firstColumn)*l.Channels:], dy, vertical, horizontal)
			}
		}
	}
}

// A phase is the inputs along one axis that lie a stride apart. The same taps of the window reach each of
// them, so their gradient is a convolution with a stride of 1 over that of the output, which its axis describes.
type phase struct {
	axis
	lastTap int // of the layer's window, which is the first of the mirrored one; the others lie a stride apart
}

func phaseOf(a axis, first int) phase {
	lastWindow, firstTap := (first-a.origin)/a.stride, (first-a.origin)%a.stride
	taps := intmath.CeilDiv(a.size-firstTap, a.stride)
	return phase{
		axis{in: a.out, out: intmath.CeilDiv(a.in-first, a.stride), size: taps, stride: 1, origin: lastWindow - taps + 1},
		firstTap + (taps-1)*a.stride,
	}
}

func (l *Layer) phaseGradient(dx, dy []float32, vertical, horizontal phase) {
	multiply(productJob{
		source: source{dy, vertical.axis, horizontal.axis, l.OutChannels}, panels: panelsOf(l.Channels),
		dst: dx, pixelStride: l.Stride * l.Channels, lineStride: l.Stride * l.Width * l.Channels, imageStride: l.imageSize(),
	}, mirror{*l, vertical, horizontal})
}

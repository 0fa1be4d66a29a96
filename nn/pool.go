package nn

import (
	"fmt"
	"math/rand/v2"

	"github.com/ogive-go/ogive/internal/engine/conv"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// MaxPool2d is torch.nn.MaxPool2d. It keeps the largest value of each channel in each window, or NaN if
// there is one. Where several share the maximum, the first gets the gradient.
type MaxPool2d struct{ pool }

// NewMaxPool2d returns a MaxPool2d. The padding may be at most half the window.
func NewMaxPool2d(in ImageShape, window Window) *MaxPool2d {
	p := new(MaxPool2d)
	p.init(in, window, true)
	return p
}

// AvgPool2d is torch.nn.AvgPool2d. It takes the mean of each channel in each window, in which padding counts as 0.
type AvgPool2d struct{ pool }

// NewAvgPool2d returns an AvgPool2d. The padding may be at most half the window.
func NewAvgPool2d(in ImageShape, window Window) *AvgPool2d {
	p := new(AvgPool2d)
	p.init(in, window, false)
	return p
}

// A pool is MaxPool2d or AvgPool2d.
type pool struct {
	imageLayer
	engine  conv.Pool
	winners []float32 // of each maximum in the last Train
}

func (p *pool) init(in ImageShape, window Window, takesMax bool) {
	shape := window.over(in, window.Size)
	if 2*window.Padding > window.Size {
		panic(fmt.Sprintf("ogive: a padding of %d is more than half a pooling window of %d", window.Padding, window.Size))
	}
	p.in, p.out = in, ImageShape{in.Channels, shape.OutHeight(), shape.OutWidth()}
	p.engine = conv.Pool{Shape: shape, Max: takesMax}
	p.AddTemporaries(&p.winners)
}

// Forward sets dst to the pooled images of x.
func (p *pool) Forward(dst, x []float32) {
	p.checkImages(dst, x)
	scratch := memory.Borrow()
	p.engine.Forward(dst, nil, apartFrom(dst, x, scratch))
	scratch.Release()
}

// Train is Forward. A MaxPool2d keeps where each maximum was.
func (p *pool) Train(dst, x []float32, _ *rand.Rand) {
	p.checkImages(dst, x)
	if p.engine.Max {
		p.winners = resized(p.winners, len(dst))
	}
	p.engine.Forward(dst, p.winners, p.BeginTrain(dst, x))
}

// Backward sets dx, unless it is nil, to the gradient of x. In a MaxPool2d it needs a Train on the same x.
func (p *pool) Backward(dx, dy, x []float32) {
	checkGradients(dx, dy, x, p.in.Len(), p.out.Len())
	if p.engine.Max {
		p.BeginBackward(x)
	}
	if len(dx) > 0 {
		scratch := memory.Borrow()
		p.engine.Backward(dx, apartFrom(dx, dy, scratch), p.winners)
		scratch.Release()
	}
}

// GlobalAvgPool2d is torch.nn.AdaptiveAvgPool2d(1): the mean of each channel over the whole image.
// Its output is one pixel, which a Linear can take with or without a [Flatten].
type GlobalAvgPool2d struct{ imageLayer }

// NewGlobalAvgPool2d returns a GlobalAvgPool2d.
func NewGlobalAvgPool2d(in ImageShape) *GlobalAvgPool2d {
	in.check()
	return &GlobalAvgPool2d{imageLayer{in: in, out: ImageShape{in.Channels, 1, 1}}}
}

// Forward sets dst to the means of each image in x.
func (p *GlobalAvgPool2d) Forward(dst, x []float32) {
	p.checkImages(dst, x)
	conv.MeanOfPixels(dst, x, p.in.Channels, p.in.pixels())
}

// Train is Forward.
func (p *GlobalAvgPool2d) Train(dst, x []float32, _ *rand.Rand) { p.Forward(dst, x) }

// Backward sets dx, unless it is nil, to dy shared evenly among the pixels. x may be nil.
func (p *GlobalAvgPool2d) Backward(dx, dy, x []float32) {
	if p.checkImageGradients(dx, dy, x); dx != nil {
		rowsOf(dx, dy, p.out.Len(), p.in.Len())
		conv.MeanOfPixelsBackward(dx, dy, p.in.Channels, p.in.pixels())
	}
}

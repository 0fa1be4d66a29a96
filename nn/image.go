package nn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/conv"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// An ImageShape is the size of an image. In a layer's input and output, an example is one image with
// its channels last: the element for (y, x, channel) is at (y·Width + x)·Channels + channel.
type ImageShape struct{ Channels, Height, Width int }

// Len returns the number of elements in an image.
func (s ImageShape) Len() int { return s.Channels * s.pixels() }

func (s ImageShape) pixels() int { return s.Height * s.Width }

// String describes the shape in words, such as "28×28 pixels with 3 channels".
func (s ImageShape) String() string {
	if s.Channels == 1 {
		return fmt.Sprintf("%d×%d pixels with 1 channel", s.Height, s.Width)
	}
	return fmt.Sprintf("%d×%d pixels with %d channels", s.Height, s.Width, s.Channels)
}

func (s ImageShape) check() {
	if min(s.Channels, s.Height, s.Width) < 1 || float64(s.Channels)*float64(s.Height)*float64(s.Width) > math.MaxInt32 {
		panic(fmt.Sprintf("ogive: an image cannot have %v", s))
	}
}

// ToChannelsLast converts images from PyTorch's order, [channel][y][x], to that of the layers. dst may be x.
func (s ImageShape) ToChannelsLast(dst, x []float32) {
	s.check()
	transposeEach(dst, x, s.Channels, s.pixels())
}

// ToChannelsFirst is the inverse of [ImageShape.ToChannelsLast].
func (s ImageShape) ToChannelsFirst(dst, x []float32) {
	s.check()
	transposeEach(dst, x, s.pixels(), s.Channels)
}

// transposeEach transposes each of the matrices in x.
func transposeEach(dst, x []float32, rows, columns int) {
	size := rows * columns
	if sameRows(dst, x, size); min(rows, columns) == 1 {
		copy(dst, x)
		return
	}
	parallel.Do(transposeJob{dst, x, rows, columns}, len(x)/size, time.Duration(len(x)/2))
}

// A transposeJob has a task for each matrix.
type transposeJob struct {
	dst, x        []float32
	rows, columns int
}

func (j transposeJob) Run(task int) {
	scratch, size := memory.Borrow(), j.rows*j.columns
	dst, x := j.dst[task*size:][:size], j.x[task*size:][:size]
	engine.Transpose(dst, apartFrom(dst, x, scratch), j.rows, j.columns, j.rows, j.columns)
	scratch.Release()
}

// apartFrom returns x or, if dst is x, a copy in scratch.
func apartFrom(dst, x []float32, scratch *memory.Scratch) []float32 {
	if !sameSlice(dst, x) {
		return x
	}
	copied := memory.Take[float32](scratch, len(x))
	copy(copied, x)
	return copied
}

// A Window is the square that a convolution or a pooling layer slides over an image. Its fields
// are PyTorch's kernel_size, stride and padding. A Stride of 0 stands for PyTorch's default,
// which is 1 in a convolution and Size in a pooling layer.
type Window struct{ Size, Stride, Padding int }

// over checks w, and returns it with the images that it slides over.
func (w Window) over(in ImageShape, defaultStride int) conv.Shape {
	in.check()
	checkRange("the size of a window", float64(w.Size), 1, math.MaxInt16)
	if w.Stride == 0 {
		w.Stride = defaultStride
	}
	checkRange("the stride", float64(w.Stride), 1, math.MaxInt16)
	checkRange("the padding", float64(w.Padding), 0, math.MaxInt16)
	if w.Size-2*w.Padding > min(in.Height, in.Width) {
		panic(fmt.Sprintf("ogive: a window of %d×%[1]d does not fit an image of %d×%d with a padding of %d", w.Size, in.Height, in.Width, w.Padding))
	}
	ImageShape{in.Channels, in.Height + 2*w.Padding, in.Width + 2*w.Padding}.check()
	return conv.Shape{Height: in.Height, Width: in.Width, Channels: in.Channels, Size: w.Size, Stride: w.Stride, Padding: w.Padding}
}

// An imageLayer holds what the layers on images share.
type imageLayer struct {
	Module
	in, out ImageShape
}

// Input returns the shape of an image of input.
func (l *imageLayer) Input() ImageShape { return l.in }

// Output returns the shape of an image of output, which the next layer's constructor takes.
func (l *imageLayer) Output() ImageShape { return l.out }

// Dims returns the number of elements in an image of input and of output.
func (l *imageLayer) Dims() (in, out int) { return l.in.Len(), l.out.Len() }

// Positions returns the number of pixels in an image of input and of output.
func (l *imageLayer) Positions() (in, out int) { return l.in.pixels(), l.out.pixels() }

func (l *imageLayer) checkImages(dst, x []float32) { rowsOf(dst, x, l.in.Len(), l.out.Len()) }

// checkImageGradients is for a Backward that does not read x, which may then be nil.
func (l *imageLayer) checkImageGradients(dx, dy, x []float32) {
	if x != nil {
		checkGradients(dx, dy, x, l.in.Len(), l.out.Len())
	}
}

// checkImageShapes panics if a layer takes images of another shape than it gets, even with as many pixels.
func checkImageShapes(layers []Layer) {
	var given ImageShape
	for i, layer := range layers {
		l, ok := layer.(interface {
			Input() ImageShape
			Output() ImageShape
		})
		if !ok {
			// A plain layer that is not as wide as the image works on each pixel, and keeps their places.
			if width, _ := layer.Dims(); width != 0 && width != given.Channels {
				given = ImageShape{}
			}
			continue
		}
		if in := l.Input(); given.pixels() > 1 && in.pixels() > 1 && (in.Height != given.Height || in.Width != given.Width) {
			panic(fmt.Sprintf("ogive: layer %d takes images of %d×%d pixels, but gets %d×%d", i, in.Height, in.Width, given.Height, given.Width))
		}
		given = l.Output()
	}
}

// Flatten is torch.nn.Flatten. It turns an image into a vector in PyTorch's order, [channel][y][x],
// so that a Linear after it has the same weights as in PyTorch.
type Flatten struct{ imageLayer }

// NewFlatten returns a Flatten, whose output is one pixel with in.Len() channels.
func NewFlatten(in ImageShape) *Flatten {
	in.check()
	return &Flatten{imageLayer{in: in, out: ImageShape{in.Len(), 1, 1}}}
}

// Forward sets dst to x with its channels first.
func (f *Flatten) Forward(dst, x []float32) { f.in.ToChannelsFirst(dst, x) }

// Train is Forward.
func (f *Flatten) Train(dst, x []float32, _ *rand.Rand) { f.Forward(dst, x) }

// Backward sets dx, unless it is nil, to dy with its channels last. x may be nil.
func (f *Flatten) Backward(dx, dy, x []float32) {
	if f.checkImageGradients(dx, dy, x); dx != nil {
		f.in.ToChannelsLast(dx, dy)
	}
}

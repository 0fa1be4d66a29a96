package nn

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/ogive-go/ogive/internal/engine/conv"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// Conv2d is torch.nn.Conv2d, for images of one [ImageShape]. Its "weight" has PyTorch's
// shape and order, [out channels, in channels, size, size], and its padding is zeros.
type Conv2d struct {
	imageLayer
	shape        conv.Shape
	weight, bias Parameter // bias is empty if there is none
}

// NewConv2d returns a Conv2d with this many output channels, weights from init, and a bias of 0. As in
// PyTorch, the widths that init gets are the counts of channels times the area of the window.
func NewConv2d(in ImageShape, channels int, window Window, init Init, rng *rand.Rand) *Conv2d {
	shape := window.over(in, 1)
	out, area := ImageShape{channels, shape.OutHeight(), shape.OutWidth()}, window.Size*window.Size
	out.check()
	if float64(in.Channels)*float64(channels)*float64(area) > math.MaxInt32 {
		panic(fmt.Sprintf("ogive: a Conv2d cannot have %d×%d×%d×%[3]d weights", channels, in.Channels, window.Size))
	}
	c := &Conv2d{imageLayer: imageLayer{in: in, out: out}, shape: shape}
	c.weight, c.bias = c.AddParameter("weight", channels, in.Channels, window.Size, window.Size), c.AddParameter("bias", channels)
	init(c.weight.Value, in.Channels*area, channels*area, rng)
	return c
}

// WithoutBias removes the bias from c, as bias=False does in PyTorch, and returns c.
func (c *Conv2d) WithoutBias() *Conv2d {
	c.remove("bias")
	c.bias = Parameter{}
	return c
}

func (c *Conv2d) engine() conv.Layer {
	return conv.Layer{Shape: c.shape, OutChannels: c.out.Channels, Weight: c.weight.Value, Bias: c.bias.Value}
}

// Forward sets dst to the convolution of each image in x.
func (c *Conv2d) Forward(dst, x []float32) {
	c.checkImages(dst, x)
	scratch := memory.Borrow()
	c.engine().Forward(dst, apartFrom(dst, x, scratch))
	scratch.Release()
}

// Train is Forward.
func (c *Conv2d) Train(dst, x []float32, _ *rand.Rand) {
	c.checkImages(dst, x)
	c.engine().Forward(dst, c.BeginTrain(dst, x))
}

// Backward adds to the gradients of the weights and the bias, and sets dx unless it is nil.
func (c *Conv2d) Backward(dx, dy, x []float32) {
	checkGradients(dx, dy, x, c.in.Len(), c.out.Len())
	c.engine().AddGradients(c.weight.Grad, c.bias.Grad, dy, c.inputForBackward(x))
	if len(dx) > 0 {
		scratch := memory.Borrow()
		c.engine().InputGradient(dx, apartFrom(dx, dy, scratch))
		scratch.Release()
	}
}

package nn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"weak"

	"github.com/ogive-go/ogive/internal/engine/conv"
	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/isa"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// Conv2d is torch.nn.Conv2d, for images of one [ImageShape]. Its "weight" has PyTorch's
// shape and order, [out channels, in channels, size, size], and its padding is zeros.
//
// Like a [Linear], a new Conv2d is frozen, and packs its weights once. Train and Backward
// thaw it. Forward then packs them in each call, with the same bits but more slowly, until Freeze.
type Conv2d struct {
	imageLayer
	shape  conv.Shape
	weight *weightMatrix // with a row for each output channel
	bias   Parameter     // empty if there is none
	packed atomic.Pointer[packedFilter]
}

// A packedFilter holds the weights of a frozen Conv2d as its Forward needs them.
type packedFilter struct {
	conv.Packed
	from weak.Pointer[form]
}

// NewConv2d returns a Conv2d with this many output channels, weights from init, and a bias of 0. As in
// PyTorch, its fan-in and fan-out are the counts of channels times the area of the window.
func NewConv2d(in ImageShape, channels int, window Window, init Init, rng *rand.Rand) *Conv2d {
	shape := window.over(in, 1)
	out, area := ImageShape{channels, shape.OutHeight(), shape.OutWidth()}, window.Size*window.Size
	out.check()
	if float64(in.Channels)*float64(channels)*float64(area) > math.MaxInt32 {
		panic(fmt.Sprintf("ogive: a Conv2d cannot have %d×%d×%d×%[3]d weights", channels, in.Channels, window.Size))
	}
	weight := make([]float32, channels*in.Channels*area)
	init(weight, in.Channels*area, channels*area, rng)
	c := &Conv2d{imageLayer: imageLayer{in: in, out: out}, shape: shape}
	c.weight = newWeightMatrix(gemm.Source[float32]{Data: weight, Rows: in.Channels * area, Columns: channels, Transposed: true})
	c.addWeights("weight", c.weight, channels, in.Channels, window.Size, window.Size)
	c.bias = c.AddParameter("bias", channels)
	return c
}

// WithoutBias removes the bias from c, as bias=False does in PyTorch, and returns c.
func (c *Conv2d) WithoutBias() *Conv2d {
	c.remove("bias")
	c.bias = Parameter{}
	return c
}

func (c *Conv2d) engine(weight []float32) conv.Layer {
	return conv.Layer{Shape: c.shape, OutChannels: c.out.Channels, Weight: weight, Bias: c.bias.Value}
}

// Forward sets dst to the convolution of each image in x.
func (c *Conv2d) Forward(dst, x []float32) {
	c.checkImages(dst, x)
	scratch, weights := memory.Borrow(), c.weight.current()
	if layer := c.engine(weights.plain); weights.plain != nil {
		layer.Forward(dst, apartFrom(dst, x, scratch))
	} else {
		layer.ForwardPacked(dst, apartFrom(dst, x, scratch), c.pack(weights))
	}
	scratch.Release()
}

// pack returns frozen weights in the form for Forward. It makes that anew only if they have changed.
func (c *Conv2d) pack(weights *form) conv.Packed {
	if p := c.packed.Load(); p != nil && p.from.Value() == weights && p.Level == isa.Current() {
		return p.Packed
	}
	layer := c.engine(make([]float32, c.weight.in*c.weight.out))
	weights.readRows(layer.Weight, 0, c.weight.in)
	p := &packedFilter{layer.Pack(), weak.Make(weights)}
	c.packed.Store(p)
	return p.Packed
}

// thaw returns the layer for training, and the gradient of its weights.
func (c *Conv2d) thaw() (layer conv.Layer, dweight []float32) {
	c.packed.Store(nil)
	weight, dweight := c.weight.thaw()
	return c.engine(weight), dweight
}

// Train gives the same output as Forward, and thaws the layer.
func (c *Conv2d) Train(dst, x []float32, _ *rand.Rand) {
	c.checkImages(dst, x)
	layer, _ := c.thaw()
	layer.Forward(dst, c.BeginTrain(dst, x))
}

// Backward adds to the gradients of the weights and the bias, and sets dx unless it is nil.
func (c *Conv2d) Backward(dx, dy, x []float32) {
	checkGradients(dx, dy, x, c.in.Len(), c.out.Len())
	layer, dweight := c.thaw()
	layer.AddGradients(dweight, c.bias.Grad, dy, c.inputForBackward(x))
	if len(dx) > 0 {
		scratch := memory.Borrow()
		layer.InputGradient(dx, apartFrom(dx, dy, scratch))
		scratch.Release()
	}
}

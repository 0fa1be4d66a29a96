package network

import (
	"fmt"

	"github.com/ogive-go/ogive/nn"
)

// convolutional is a small network in the style of VGG: 3×3 convolutions that keep the size of the image,
// max pooling after each run of layers with the same number of channels, and one linear layer at the end.
var convolutional = architecture{
	flags:    []string{"channels"},
	defaults: Shape{Channels: []int{16, 16, 32, 32}, Norm: "batch"},
	norms:    Norms,
	widths:   func(s Shape) []int { return s.Channels },
	size:     convolutionalSize,
	build:    buildConvolutional,
	describe: describeConvolutional,
}

const filterSide, poolSide = 3, 2

// poolsAfter reports whether pooling follows convolution i, whose output has the given height and width.
func (s Shape) poolsAfter(i int, image nn.ImageShape) bool {
	endsRun := i == len(s.Channels)-1 || s.Channels[i] != s.Channels[i+1]
	return endsRun && min(image.Height, image.Width) >= 2*poolSide
}

func convolutionalSize(s Shape, widths []int, projections float64) (z Size) {
	image := s.Image
	for i, width := range widths {
		pixels := float64(image.Height * image.Width)
		z.addLinear(float64(filterSide*filterSide*image.Channels), projections*float64(width), pixels)
		z.addBlock(s, float64(width)*pixels, projections)
		if image.Channels = width; s.poolsAfter(i, image) {
			image.Height, image.Width = image.Height/poolSide, image.Width/poolSide
		}
	}
	z.addLinear(float64(image.Height*image.Width)*float64(image.Channels), float64(s.Outputs), 1)
	return z
}

func buildConvolutional(b *builder, widths []int) (layers []nn.Layer) {
	image, gain := b.Image, 1.0
	for i, width := range widths {
		conv := nn.NewConv2d(image, b.activation.projections()*width, nn.Window{Size: filterSide, Stride: 1, Padding: filterSide / 2}, b.init(nn.Normal(gain)), b.rng)
		if b.Norm == "batch" { // which would subtract a bias again
			conv = conv.WithoutBias()
		}
		layers = append(append(layers, b.watch(conv)), b.block(width, 0)...)
		if image.Channels, gain = width, b.activation.gain; b.poolsAfter(i, image) {
			pool := nn.NewMaxPool2d(image, nn.Window{Size: poolSide})
			layers, image = append(layers, pool), pool.Output()
		}
	}
	layers = append(layers, nn.NewFlatten(image))
	layers = append(layers, Block{Dropout: b.Dropout, AlphaDropout: b.activation.NeedsAlphaDropout()}.dropout()...)
	return append(layers, b.watch(nn.NewLinear(image.Len(), b.Outputs, b.init(nn.LeCun), b.rng)))
}

func describeConvolutional(s Shape) string {
	text, image := "A CNN of 3×3 convolutions, with these channels and 2×2 max pooling: "+fmt.Sprint(s.Image.Channels), s.Image
	for i, width := range s.Channels {
		if text += fmt.Sprintf(" → %d", width); s.poolsAfter(i, image) {
			text += " → pool"
			image.Height, image.Width = image.Height/poolSide, image.Width/poolSide
		}
	}
	return text + fmt.Sprintf(", and a linear layer to %d", s.Outputs) + s.describeBlock(" before the linear layer")
}

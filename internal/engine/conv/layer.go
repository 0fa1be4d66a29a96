package conv

import (
	"github.com/ogive-go/ogive/internal/engine/isa"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// A Layer is a convolution. No output of its methods may overlap an input.
type Layer struct {
	Shape
	OutChannels int
	Weight      []float32 // [OutChannels][Channels][Size][Size], as in PyTorch
	Bias        []float32 // or nil
}

// Packed holds a layer's weights in the form that Forward needs on one instruction set.
type Packed struct {
	Level   isa.Level
	weights []float32
}

// Pack packs the weights for the current instruction set.
func (l *Layer) Pack() Packed {
	p := l.forward(nil)
	weights := memory.MakeHuge[float32](p.packedSize())
	p.pack(weights)
	return Packed{isa.Current(), weights}
}

// Forward sets dst to the convolution of the images in x.
func (l *Layer) Forward(dst, x []float32) { l.ForwardPacked(dst, x, Packed{}) }

// ForwardPacked is Forward with weights from Pack in place of Weight.
func (l *Layer) ForwardPacked(dst, x []float32, packed Packed) {
	lineSize := l.OutWidth() * l.OutChannels
	j := productJob{product: l.forward(x), weights: packed.weights, bias: l.Bias, dst: dst}
	j.rowStride, j.lineStride, j.imageStride = j.panels.columns, lineSize, l.OutHeight()*lineSize
	j.start()
}

// forward returns the product that gives the output for x.
func (l *Layer) forward(x []float32) product {
	p := product{source: source{x, l.vertical(), l.horizontal(), l.Channels}, filter: filter{l.Weight, l.Size, false}, outChannels: l.OutChannels}
	h, terms := p.horizontal, l.Size*l.Channels
	p.lineLength, p.joins = h.out*l.OutChannels, 1
	if p.winograd = p.suitsWinograd(); !p.winograd {
		p.joins = max(1, pixelsToJoin(l.OutChannels, 1, h.lineCost(l.OutChannels, terms), func(pixels int) float64 {
			joined := h.joined(pixels)
			return joined.lineCost(pixels*l.OutChannels, terms)
		}))
	}
	p.horizontal, p.panels = h.joined(p.joins), panelsOf(p.joins*l.OutChannels)
	return p
}

// InputGradient sets dx to the gradient of the input, given that of the output. It runs a product for each phase
// of the stride in both dimensions, unless a row joins pixels of all the phases of a line.
func (l *Layer) InputGradient(dx, dy []float32) {
	if l.Stride > l.Size {
		clear(dx) // some pixels are in no window
	}
	v, h := l.vertical(), l.horizontal()
	p := product{source: source{data: dy, channels: l.OutChannels}, filter: filter{l.Weight, l.Size, true}, outChannels: l.Channels, joins: 1}
	p.vertical, p.horizontal = v.phase(0), h.phase(0)
	phases, period := min(l.Stride, l.Width), l.Stride
	if p.winograd = l.Stride == 1 && p.suitsWinograd(); !p.winograd {
		if pixels := l.inputsToJoin(p.vertical.size * l.OutChannels); pixels > 0 {
			p.joins, phases, period = pixels, 1, pixels
		}
	}
	p.panels = panelsOf(p.joins * l.Channels)
	for row := range min(l.Stride, l.Height) {
		for column := range phases {
			p.vertical, p.horizontal, p.lineLength = v.phase(row), h.transposed(span{column, p.joins}, period), (l.Width-column)*l.Channels
			if p.vertical.size > 0 && p.horizontal.size > 0 && len(dx) > 0 {
				j := productJob{product: p, dst: dx[(row*l.Width+column)*l.Channels:]}
				j.rowStride, j.lineStride, j.imageStride = period*l.Channels, l.Stride*l.Width*l.Channels, l.imageSize()
				j.start()
			}
		}
	}
}

// inputsToJoin is pixelsToJoin for the gradient of the input.
func (l *Layer) inputsToJoin(termsPerPosition int) int {
	h, separate := l.horizontal(), 0.0
	for column := range min(l.Stride, l.Width) {
		phase := h.phase(column)
		separate += phase.lineCost(l.Channels, termsPerPosition)
	}
	return pixelsToJoin(l.Channels, l.Stride, separate, func(pixels int) float64 {
		joined := h.transposed(upTo(pixels), pixels)
		return joined.lineCost(pixels*l.Channels, termsPerPosition)
	})
}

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

// isPointwise reports whether the layer is a plain matrix product of the pixels.
func (l *Layer) isPointwise() bool { return l.Size == 1 && l.Stride == 1 && l.Padding == 0 }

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
	h, pixels := l.horizontal(), 1
	p := product{
		source: source{data: x, vertical: l.vertical(), horizontal: h, channels: l.Channels},
		filter: filter{l.Weight, l.Size, outputSourceTap}, outChannels: l.OutChannels, lineLength: h.out * l.OutChannels,
	}
	if p.winograd = p.suitsWinograd(); !p.winograd {
		pixels = max(l.outputsToJoin(), 1)
	}
	p.horizontal = h.joined(pixels)
	p.join(pixels)
	return p
}

// InputGradient sets dx to the gradient of the input, given that of the output. It runs a product for each phase
// of the stride in both dimensions, unless a row joins pixels of all the phases of a line.
func (l *Layer) InputGradient(dx, dy []float32) {
	if l.Stride > l.Size {
		clear(dx) // some pixels are in no window
	}
	v, h := l.vertical(), l.horizontal()
	p := product{source: source{data: dy, channels: l.OutChannels}, filter: filter{l.Weight, l.Size, sourceOutputTap}, outChannels: l.Channels}
	p.vertical, p.horizontal = v.phase(0), h.phase(0)
	pixels, phases, period := 1, min(l.Stride, l.Width), l.Stride
	if p.winograd = l.Stride == 1 && p.suitsWinograd(); !p.winograd {
		if joined := l.inputsToJoin(p.vertical.size * l.OutChannels); joined > 0 {
			pixels, phases, period = joined, 1, joined
		}
	}
	p.join(pixels)
	scratch := memory.Borrow()
	if l.Stride > 1 && l.Size > 1 {
		p.gatherAll(scratch)
	}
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
	scratch.Release()
}

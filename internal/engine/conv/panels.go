package conv

import (
	"time"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/isa"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

const narrow = kernel.NarrowColumns

// hasLargeTiles reports whether the instruction set has the microkernels for two lines, 32 channels and 12 rows.
func hasLargeTiles() bool { return kernel.WindowTwoLines32[0][isa.Current()] != nil }

// panels cut the output channels into runs of one width, but for the last, which may be narrow.
type panels struct{ channels, width int }

func panelsOf(channels int) panels {
	if hasLargeTiles() {
		return panels{channels, 2 * narrow}
	}
	return panels{channels, narrow}
}

func (p panels) count() int { return intmath.CeilDiv(p.channels, p.width) }

// paddedChannels returns the sum of the panels' widths.
func (p panels) paddedChannels() int { return intmath.RoundUp(p.channels, narrow) }

// at returns the channels of panel i, and its width, which is their count rounded up.
func (p panels) at(i int) (channels span, width int) {
	channels = upTo(p.channels).part(i, p.width)
	return channels, intmath.RoundUp(channels.count, narrow)
}

// packingWork estimates how long it takes to rearrange this many weights.
func packingWork(weights int) time.Duration { return time.Duration(weights / 4) }

// A packer writes one panel of weights, as [window row][window column][input channel][panel].
type packer interface {
	pack(panel []float32, channels span, width int)
}

// A packJob brings weights into the form that a product's method needs, with a task for each panel.
type packJob[P packer] struct {
	product productJob
	packer  P
}

func (job packJob[P]) Run(task int) {
	j := &job.product
	channels, width := j.panels.at(task)
	dst := j.weights[channels.first*j.weightRows():][:j.weightRows()*width]
	if j.method == direct {
		job.packer.pack(dst, channels, width)
		return
	}
	scratch := memory.Borrow()
	panel := memory.Take[float32](scratch, j.terms()*width)
	if job.packer.pack(panel, channels, width); j.method == winograd {
		transformWeights(dst, panel)
	} else {
		j.stackWeights(dst, panel, channels.count)
	}
	scratch.Release()
}

// pack packs the weights for the layer's output.
func (l Layer) pack(panel []float32, channels span, width int) {
	terms, taps := l.terms(), l.Size*l.Size
	scratch := memory.Borrow()
	byChannel := memory.Take[float32](scratch, terms*width) // [input channel][tap][panel]
	if channels.count < width {
		clear(byChannel)
	}
	engine.Transpose(byChannel, l.Weight[channels.first*terms:], channels.count, terms, width, terms)
	swapAxes(panel, byChannel, l.Channels, taps, width)
	scratch.Release()
}

// swapAxes copies src, of shape [outer][inner][width], to dst as [inner][outer][width].
func swapAxes(dst, src []float32, outer, inner, width int) {
	if min(outer, inner) == 1 {
		copy(dst, src[:outer*inner*width])
		return
	}
	for i := range outer {
		engine.CopyRows(dst[i*width:], src[i*inner*width:], inner, width, outer*width, width)
	}
}

// A mirror packs the weights for one phase of the input's gradient, whose panels are of input channels.
type mirror struct {
	Layer
	vertical, horizontal phase
}

func (m mirror) pack(panel []float32, channels span, width int) {
	taps, tapSize := m.Size*m.Size, m.OutChannels*width
	if channels.count < width {
		clear(panel)
	}
	for out := range m.OutChannels {
		weights, at := m.Weight[(out*m.Channels+channels.first)*taps:][:channels.count*taps], out*width
		for row := range m.vertical.size {
			for column := range m.horizontal.size {
				tap := (m.vertical.lastTap-row*m.Stride)*m.Size + m.horizontal.lastTap - column*m.Stride
				packed := panel[at:][:channels.count]
				for c := range packed {
					packed[c] = weights[c*taps+tap]
				}
				at += tapSize
			}
		}
	}
}

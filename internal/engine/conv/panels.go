package conv

import (
	"time"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/isa"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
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

func (p panels) count() int { return pieces(p.channels, p.width) }

// paddedChannels returns the sum of the panels' widths.
func (p panels) paddedChannels() int { return roundUp(p.channels, narrow) }

// at returns the channels of panel i, and its width, which is their count rounded up.
func (p panels) at(i int) (channels span, width int) {
	channels = upTo(p.channels).part(i, p.width)
	return channels, roundUp(channels.count, narrow)
}

// packingWork estimates how long it takes to rearrange this many weights.
func packingWork(weights int) time.Duration { return time.Duration(weights / 4) }

// A packJob packs a layer's weights for its output, with a task for each panel.
type packJob struct {
	Layer
	panels panels
	packed []float32
}

func (l *Layer) pack(scratch *memory.Scratch, p panels) []float32 {
	packed := memory.Take[float32](scratch, l.terms()*p.paddedChannels())
	parallel.Do(packJob{*l, p, packed}, p.count(), packingWork(len(packed)))
	return packed
}

func (j packJob) Run(task int) {
	channels, width := j.panels.at(task)
	terms, taps := j.terms(), j.Size*j.Size
	scratch := memory.Borrow()
	byChannel := memory.Take[float32](scratch, terms*width) // [input channel][tap][panel]
	if channels.count < width {
		clear(byChannel)
	}
	engine.Transpose(byChannel, j.Weight[channels.first*terms:], channels.count, terms, width, terms)
	swapAxes(j.packed[channels.first*terms:], byChannel, j.Channels, taps, width)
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

// A mirrorJob packs the weights that one phase of the input's gradient needs, with a task for each panel of input channels.
type mirrorJob struct {
	Layer
	vertical, horizontal phase
	panels               panels
	packed               []float32
}

func (j mirrorJob) Run(task int) {
	channels, width := j.panels.at(task)
	taps, tapSize := j.Size*j.Size, j.OutChannels*width
	panel := j.packed[channels.first*j.vertical.size*j.horizontal.size*j.OutChannels:]
	if channels.count < width {
		clear(panel)
	}
	for out := range j.OutChannels {
		weights, at := j.Weight[(out*j.Channels+channels.first)*taps:][:channels.count*taps], out*width
		for row := range j.vertical.size {
			for column := range j.horizontal.size {
				tap := (j.vertical.lastTap-row*j.Stride)*j.Size + j.horizontal.lastTap - column*j.Stride
				packed := panel[at:][:channels.count]
				for c := range packed {
					packed[c] = weights[c*taps+tap]
				}
				at += tapSize
			}
		}
	}
}

package conv

import (
	"time"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// A filter is the weights of a layer, as a product finds them.
type filter struct {
	weight []float32
	side   int // of the layer's window
	order  weightOrder
}

// A weightOrder lists the dimensions of a filter. The source's channels are the layer's inputs or, for a gradient, its outputs.
type weightOrder uint8

const (
	outputSourceTap weightOrder = iota
	sourceOutputTap
	sourceTapOutput
)

func (f *filter) taps() int { return f.side * f.side }

// blockChannels returns how many channels of the source are rearranged together, which then stay in the L2 cache.
func (f *filter) blockChannels() int {
	return intmath.RoundUp(intmath.CeilDiv(256, f.taps()), kernel.Square)
}

// packingWork estimates how long it takes to rearrange this many weights.
func packingWork(weights int) time.Duration { return time.Duration(weights / 8) }

// pack fills dst, which has packedSize elements.
func (p *product) pack(dst []float32) {
	parallel.Do(packJob{*p, dst}, p.panels.count, packingWork(len(dst)))
}

// A packJob has a task for each panel.
type packJob struct {
	product
	dst []float32
}

func (j packJob) Run(panel int) {
	columns, _ := j.panels.at(panel)
	j.packPanel(j.dst[columns.first*j.termCount():], panel)
}

// packPanel brings the weights to [source channel][tap][output channel], and then each tap to its places in the panel.
func (p *product) packPanel(packed []float32, panel int) {
	columns, width := p.panels.at(panel)
	outputs, scratch := columns.within(p.outChannels), memory.Borrow()
	most, channelStride := min(p.blockChannels(), p.channels), p.channelStride(width)
	byChannel, packed := memory.Take[float32](scratch, (most*p.taps()+kernel.Square)*width), packed[:p.termCount()*width]
	if p.joins > 1 || columns.count < width {
		clear(packed)
	}
	for i := range intmath.CeilDiv(p.channels, most) {
		block := upTo(p.channels).part(i, most)
		dst := packed[block.first*channelStride:]
		if p.taps() == 1 && p.joins == 1 {
			p.gather(dst, block, outputs, width)
			continue
		}
		gathered, stride := byChannel, width
		if p.order == sourceTapOutput {
			gathered, stride = p.weight[block.first*p.taps()*p.outChannels+outputs.first:], p.outChannels
		} else {
			p.gather(gathered, block, outputs, width)
		}
		p.eachTap(width, func(inPanel, tap int) {
			engine.CopyRows(dst[inPanel:], gathered[tap*stride:], block.count, outputs.count, channelStride, p.taps()*stride)
		})
	}
	if p.pairs {
		interleavePairs(packed)
	}
	scratch.Release()
}

// channelStride returns the distance between the weights of two source channels in a panel.
func (p *product) channelStride(width int) int {
	if p.pairs {
		return width
	}
	return p.horizontal.size * width
}

// interleavePairs mixes each two rows of a panel as a microkernel with pairs wants them. See decl.Window.
func interleavePairs(panel []float32) {
	const width = 16
	for ; len(panel) > 0; panel = panel[2*width:] {
		rows := (*[2 * width]float32)(panel)
		for i := 0; i < width; i += 4 {
			a, b := (*[4]float32)(rows[i:]), (*[4]float32)(rows[width+i:])
			a[1], a[2], a[3], b[0], b[1], b[2] = b[0], a[1], b[1], a[2], b[2], a[3]
		}
	}
}

// gatherAll brings all the weights to the order of gather, for several products to share.
func (p *product) gatherAll(scratch *memory.Scratch) {
	gathered := memory.Take[float32](scratch, p.channels*p.taps()*p.outChannels+kernel.Square*p.outChannels)
	p.gather(gathered, upTo(p.channels), upTo(p.outChannels), p.outChannels)
	p.weight, p.order = gathered, sourceTapOutput
}

// gather sets dst to [source channel][tap][output channel], with rows of the given width.
// Unless there is one tap, it may write to kernel.Square more rows.
func (p *product) gather(dst []float32, sources, outputs span, width int) {
	taps := p.taps()
	switch {
	case p.order == outputSourceTap:
		engine.Transpose(dst, p.weight[(outputs.first*p.channels+sources.first)*taps:], outputs.count, sources.count*taps, width, p.channels*taps)
	case taps == 1:
		engine.CopyRows(dst, p.weight[sources.first*p.outChannels+outputs.first:], sources.count, outputs.count, width, p.outChannels)
	default:
		for i := range sources.count {
			weights, columns := p.weight[((sources.first+i)*p.outChannels+outputs.first)*taps:], taps
			if outputs.count >= kernel.Square && len(weights) >= outputs.count*taps+kernel.Square {
				columns = max(taps, kernel.Square) // whole squares are faster, and the next channel replaces what is too much
			}
			engine.Transpose(dst[i*taps*width:], weights, outputs.count, columns, width, taps)
		}
	}
}

// eachTap visits each tap of each pixel in a row, with the place of its weights for the first source channel in a panel.
func (p *product) eachTap(width int, visit func(inPanel, tap int)) {
	rowStride, columnStride := p.termsPerRow()*width, width
	if p.pairs {
		columnStride *= p.channels
	}
	for row := range p.vertical.size {
		for column := range p.horizontal.size {
			for pixel := range p.joins {
				if tap := p.horizontal.tap(column, pixel); 0 <= tap && tap < p.side {
					visit(row*rowStride+column*columnStride+pixel*p.outChannels, p.vertical.tap(row, 0)*p.side+tap)
				}
			}
		}
	}
}

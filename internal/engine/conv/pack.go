package conv

import (
	"time"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// A filter is the weights of a layer.
type filter struct {
	weight   []float32
	side     int  // of the layer's window
	mirrored bool // the product gives the gradient of the input, so its source has the layer's output channels
}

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
	most, channelSize := min(p.blockChannels(), p.channels), p.horizontal.size*width
	byChannel := memory.Take[float32](scratch, (most*p.taps()+kernel.Square)*width)
	rowStride := p.channels * channelSize

	for i := range intmath.CeilDiv(p.channels, most) {
		block := upTo(p.channels).part(i, most)
		dst := packed[block.first*channelSize:]
		for row := 0; row < p.vertical.size && (p.joins > 1 || columns.count < width); row++ {
			clear(dst[row*rowStride:][:block.count*channelSize])
		}
		if p.taps() == 1 && p.joins == 1 {
			p.gather(dst, block, outputs, width)
			continue
		}
		p.gather(byChannel, block, outputs, width)
		p.eachTap(width, rowStride, func(inPanel, inChannel int) {
			engine.CopyRows(dst[inPanel:], byChannel[inChannel:], block.count, outputs.count, channelSize, p.taps()*width)
		})
	}
	scratch.Release()
}

// gather sets dst to [source channel][tap][output channel], with rows of the given width.
// Unless there is one tap, it may write to kernel.Square more rows.
func (p *product) gather(dst []float32, sources, outputs span, width int) {
	taps := p.taps()
	switch {
	case !p.mirrored:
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

// eachTap visits the weights of the first source channel: where each tap of each pixel
// lies in a panel, and where in the order [tap][output channel]. Both have rows of the given width.
func (p *product) eachTap(width, rowStride int, visit func(inPanel, inChannel int)) {
	for row := range p.vertical.size {
		for column := range p.horizontal.size {
			for pixel := range p.joins {
				if tap := p.horizontal.tap(column, pixel); 0 <= tap && tap < p.side {
					visit(row*rowStride+column*width+pixel*p.outChannels, (p.vertical.tap(row, 0)*p.side+tap)*width)
				}
			}
		}
	}
}

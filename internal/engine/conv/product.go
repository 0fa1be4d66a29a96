package conv

import (
	"time"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/isa"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// A productJob multiplies each window of a source by packed weights. A task covers one band and one set of panels.
type productJob struct {
	source
	panels        panels
	weights, bias []float32

	dst                                  []float32
	pixelStride, lineStride, imageStride int // of dst

	winograd                     bool
	bandHeight, bands, panelSets int
}

// work estimates how long one core takes to multiply each window by this many channels.
func (s *source) work(channels int) time.Duration {
	return gemm.Work(s.images()*s.vertical.out*s.horizontal.out, s.terms()*channels)
}

func (j productJob) start() {
	images, work := j.images(), j.work(j.panels.paddedChannels())
	if images == 0 {
		return
	}
	scratch, unit, mostSets := memory.Borrow(), 2, j.panels.count() // a tile may cover two lines
	if j.winograd = j.usesWinograd(j.panels.channels) && j.pixelStride == j.panels.channels; j.winograd {
		j.weights, unit, mostSets = j.transformWeights(scratch), 2*stripLines, 1
	}
	j.bandHeight, j.panelSets = j.bandLines(unit), 1
	if parallel.Worthwhile(work) {
		const tasksPerCore = 4
		perImage := pieces(tasksPerCore*parallel.Threads(), images)
		j.panelSets = min(pieces(perImage, pieces(j.vertical.out, j.bandHeight)), mostSets)
		j.bandHeight = min(j.bandHeight, roundUp(pieces(j.vertical.out, pieces(perImage, j.panelSets)), unit))
	}
	j.bands = pieces(j.vertical.out, j.bandHeight)
	parallel.Do(j, images*j.bands*j.panelSets, work)
	scratch.Release()
}

func (j productJob) Run(task int) {
	set, unit := upTo(j.panels.count()).share(task%j.panelSets, j.panelSets), task/j.panelSets
	image, lines := unit/j.bands, upTo(j.vertical.out).part(unit%j.bands, j.bandHeight)
	scratch := memory.Borrow()
	if j.winograd {
		j.byStrips(scratch, image, lines)
	} else {
		j.byLines(scratch, set, image, lines)
	}
	scratch.Release()
}

// byLines computes some panels for some lines of an image, straight from the definition.
func (j *productJob) byLines(scratch *memory.Scratch, set span, image int, lines span) {
	b := j.band(scratch, image, lines)
	width, aLineStride := j.horizontal.out, j.vertical.stride*b.lineStride
	b.next.spreadOver(set.count * pieces(lines.count, 2) * pieces(width, kernel.TileRows))
	for i := set.first; i < set.end(); i++ {
		channels, panelWidth := j.panels.at(i)
		p := lineProduct{
			dstStride: j.pixelStride, dstLineStride: j.lineStride, aLineStride: aLineStride, aRunStride: b.lineStride, runs: j.vertical.size,
			panelWidth: panelWidth, weights: j.weights[channels.first*j.terms():], bias: j.bias[channels.first:],
		}
		spills := channels.count < panelWidth // the panel is wider than what is left of a pixel
		if spills {
			p.dst, p.dstStride, p.dstLineStride = memory.Take[float32](scratch, 2*width*panelWidth), panelWidth, width*panelWidth
		}
		for line := 0; line < lines.count; line += 2 {
			dst := j.dst[image*j.imageStride+(lines.first+line)*j.lineStride+channels.first:]
			if p.a, p.lines = b.data[line*aLineStride:], min(lines.count-line, 2); !spills {
				p.dst = dst
			}
			j.multiplyLines(&p, &b.next)
			for k := 0; spills && k < p.lines; k++ {
				engine.CopyRows(dst[k*j.lineStride:], p.dst[k*p.dstLineStride:], width, channels.count, j.pixelStride, panelWidth)
			}
		}
	}
}

// A lineProduct is one panel of one or two lines of output. Its names are those of the microkernels' arguments.
type lineProduct struct {
	dst, a, weights, bias                             []float32
	lines, runs, panelWidth                           int
	dstStride, dstLineStride, aLineStride, aRunStride int
}

func (s *source) multiplyLines(p *lineProduct, next *prefetcher) {
	width, aStride := s.horizontal.out, s.horizontal.stride*s.channels
	microkernels, passes, dstSecond, aSecond := &kernel.WindowLine16, p.lines, p.dstLineStride, p.aLineStride
	if hasLargeTiles() {
		if microkernels, passes = &kernel.WindowTwoLines16, 1; p.panelWidth > narrow {
			microkernels = &kernel.WindowTwoLines32
		}
		if p.lines == 1 { // its halves stand in for two lines, and may share a pixel
			width, dstSecond, aSecond = width-width/2, width/2*p.dstStride, width/2*aStride
		}
	}
	level, depth := isa.Current(), s.runLength()
	for pixels := range upTo(width).shares(pieces(width, kernel.TileRows)) {
		for line := range passes {
			address, count := next.take()
			microkernels[pixels.count-1][level](p.dst[line*dstSecond+pixels.first*p.dstStride:], p.bias, p.a[line*aSecond+pixels.first*aStride:], p.weights,
				p.runs, depth, p.dstStride, aStride, p.aRunStride, dstSecond, aSecond, address, count)
		}
	}
}

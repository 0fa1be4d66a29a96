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
	j.bandHeight, j.panelSets = j.bandLines(), 1
	if parallel.Worthwhile(work) {
		const tasksPerCore = 4
		perImage := pieces(tasksPerCore*parallel.Threads(), images)
		j.panelSets = min(pieces(perImage, pieces(j.vertical.out, j.bandHeight)), j.panels.count())
		j.bandHeight = min(j.bandHeight, roundUp(pieces(j.vertical.out, pieces(perImage, j.panelSets)), 2))
	}
	j.bands = pieces(j.vertical.out, j.bandHeight)
	parallel.Do(j, images*j.bands*j.panelSets, work)
}

func (j productJob) Run(task int) {
	set, unit := upTo(j.panels.count()).share(task%j.panelSets, j.panelSets), task/j.panelSets
	image, lines := unit/j.bands, upTo(j.vertical.out).part(unit%j.bands, j.bandHeight)
	scratch := memory.Borrow()
	b := j.band(scratch, image, lines)
	linesPerTile, width := 1, j.horizontal.out
	if hasLargeTiles() {
		linesPerTile = 2
	}
	b.next.spreadOver(set.count * pieces(lines.count, linesPerTile) * pieces(width, kernel.TileRows))

	for i := set.first; i < set.end(); i++ {
		channels, panelWidth := j.panels.at(i)
		var spill []float32 // for a panel that is wider than what is left of a pixel
		if channels.count < panelWidth {
			spill = memory.Take[float32](scratch, linesPerTile*width*panelWidth)
		}
		for line := 0; line < lines.count; line += linesPerTile {
			some := upTo(lines.count).part(line/linesPerTile, linesPerTile)
			dst := j.dst[image*j.imageStride+(lines.first+line)*j.lineStride+channels.first:]
			if spill == nil {
				j.multiplyLines(dst, j.pixelStride, j.lineStride, &b, some, i)
				continue
			}
			j.multiplyLines(spill, panelWidth, width*panelWidth, &b, some, i)
			for k := range some.count {
				engine.CopyRows(dst[k*j.lineStride:], spill[k*width*panelWidth:], width, channels.count, j.pixelStride, panelWidth)
			}
		}
	}
	scratch.Release()
}

// multiplyLines computes a panel for one or two lines of a band.
func (j *productJob) multiplyLines(dst []float32, pixelStride, lineStride int, b *band, lines span, panel int) {
	channels, panelWidth := j.panels.at(panel)
	microkernels := &kernel.WindowLine16
	switch {
	case lines.count == 2 && panelWidth > narrow:
		microkernels = &kernel.WindowTwoLines32
	case lines.count == 2:
		microkernels = &kernel.WindowTwoLines16
	case panelWidth > narrow:
		microkernels = &kernel.WindowLine32
	}
	aStride, aLineStride := j.horizontal.stride*j.channels, j.vertical.stride*b.lineStride
	a, weights, bias := b.data[lines.first*aLineStride:], j.weights[channels.first*j.terms():], j.bias[channels.first:]
	level, tiles := isa.Current(), pieces(j.horizontal.out, len(microkernels))
	for pixels := range upTo(j.horizontal.out).shares(tiles) {
		next, nextLines := b.next.take()
		microkernels[pixels.count-1][level](dst[pixels.first*pixelStride:], bias, a[pixels.first*aStride:], weights,
			j.vertical.size, j.runLength(), pixelStride, aStride, b.lineStride, lineStride, aLineStride, next, nextLines)
	}
}

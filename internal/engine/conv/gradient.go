package conv

import (
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/isa"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// AddGradients adds to the gradient of the weights and, unless it is nil, to that of the bias.
func (l Layer) AddGradients(dweight, dbias, dy, x []float32) {
	const (
		wantedTasks  = 32
		mostPartials = 1 << 19 // elements, unless one group's sums are more
	)
	j := gradientJob{source: l.source(x), panels: panelsOf(l.OutChannels), dy: dy, withBias: dbias != nil}
	j.bandHeight = j.bandLines()
	j.bands = pieces(j.vertical.out, j.bandHeight)
	if len(x) == 0 {
		return
	}
	// The groups decide the order of the sums, so their count must not depend on the threads.
	j.groups = min(j.images()*j.bands, wantedTasks, max(mostPartials/j.groupSize(), 1))
	j.panelSets = min(j.panels.count(), pieces(parallel.Threads()*4, j.groups))

	scratch := memory.Borrow()
	j.partials = memory.Take[float32](scratch, j.groups*j.groupSize())
	parallel.Do(j, j.groups*j.panelSets, j.work(j.panels.paddedChannels()))
	parallel.Do(totalJob{j, dweight, dbias}, j.panels.count(), packingWork(len(j.partials)))
	scratch.Release()
}

// A gradientJob sums the gradient of the weights over groups of bands. A task covers one group and one set of panels.
type gradientJob struct {
	source
	panels   panels
	dy       []float32
	withBias bool

	bandHeight, bands, groups, panelSets int
	partials                             []float32 // for each group, packed weights in which each panel ends with a row for the bias
}

func (j *gradientJob) groupSize() int { return (j.terms() + 1) * j.panels.paddedChannels() }

// partial returns the sums of a group for one panel.
func (j *gradientJob) partial(group, panel int) []float32 {
	channels, width := j.panels.at(panel)
	return j.partials[group*j.groupSize()+channels.first*(j.terms()+1):][:(j.terms()+1)*width]
}

func (j gradientJob) Run(task int) {
	group, set := task/j.panelSets, upTo(j.panels.count()).share(task%j.panelSets, j.panelSets)
	for panel := set.first; panel < set.end(); panel++ {
		clear(j.partial(group, panel))
	}
	units := upTo(j.images()*j.bands).share(group, j.groups)
	for unit := units.first; unit < units.end(); unit++ {
		j.addBand(group, set, unit/j.bands, upTo(j.vertical.out).part(unit%j.bands, j.bandHeight))
	}
}

// gradientRows returns the most rows in a tile of the gradient.
func gradientRows() int {
	if hasLargeTiles() {
		return len(kernel.WindowGradient16)
	}
	return kernel.TileRows
}

func (j *gradientJob) addBand(group int, set span, image int, lines span) {
	const (
		slicePixels = 192 // every tile reads them, so their part of a panel of dy should stay in the L1 cache
		mostInPlace = 64  // channels; the rows of a panel of a wider dy would crowd into a few sets of that cache
	)
	scratch := memory.Borrow()
	b, width, outChannels := j.band(scratch, image, lines), j.horizontal.out, j.panels.channels
	slices := min(pieces(lines.count*width, slicePixels), lines.count)
	b.next.spreadOver(slices * set.count * j.vertical.size * pieces(j.runLength(), gradientRows()))
	copied := memory.Take[float32](scratch, pieces(lines.count, slices)*width*j.panels.width)

	for i := range slices {
		some := upTo(lines.count).share(i, slices)
		for panel := set.first; panel < set.end(); panel++ {
			channels, panelWidth := j.panels.at(panel)
			dy, stride := j.dy[(image*j.vertical.out+lines.first+some.first)*width*outChannels+channels.first:], outChannels
			if channels.count < panelWidth {
				clear(copied)
			}
			if channels.count < panelWidth || outChannels > mostInPlace {
				engine.CopyRows(copied, dy, some.count*width, channels.count, panelWidth, outChannels)
				dy, stride = copied, panelWidth
			}
			j.addLines(j.partial(group, panel), panelWidth, &b, some, dy, stride)
		}
	}
	scratch.Release()
}

var one = []float32{1}

// addLines adds to a panel's sums the terms of some lines of a band.
func (j *gradientJob) addLines(sums []float32, panelWidth int, b *band, lines span, dy []float32, dyStride int) {
	microkernels, level := &kernel.WindowGradient16, isa.Current()
	if panelWidth > narrow {
		microkernels = &kernel.WindowGradient32
	}
	run, aRunStride := j.runLength(), j.vertical.stride*b.lineStride
	tiles := pieces(run, gradientRows())
	for rows := range upTo(run).shares(tiles) {
		for windowRow := range j.vertical.size {
			next, nextLines := b.next.take()
			microkernels[rows.count-1][level](sums[(windowRow*run+rows.first)*panelWidth:], b.data[lines.first*aRunStride+windowRow*b.lineStride+rows.first:], dy,
				lines.count, j.horizontal.out, panelWidth, j.horizontal.stride*j.channels, aRunStride, dyStride, next, nextLines)
		}
	}
	if j.withBias { // which is the weight of an input that is always 1
		microkernels[0][level](sums[j.terms()*panelWidth:], one, dy, 1, lines.count*j.horizontal.out, 0, 0, 0, dyStride, 0, 0)
	}
}

// A totalJob adds the sums of all the groups to the gradients, with a task for each panel.
type totalJob struct {
	gradientJob
	dweight, dbias []float32
}

func (j totalJob) Run(panel int) {
	total := j.partial(0, panel)
	for group := 1; group < j.groups; group++ {
		kernel.Combine(total, total, j.partial(group, panel), 1, 1, false)
	}
	channels, width := j.panels.at(panel)
	terms := j.terms()
	if j.withBias {
		dbias := j.dbias[channels.first:channels.end()]
		kernel.Combine(dbias, dbias, total[terms*width:], 1, 1, false)
	}
	scratch := memory.Borrow()
	byChannel := memory.Take[float32](scratch, terms*width)
	swapAxes(byChannel, total, terms/j.channels, j.channels, width)
	engine.Transpose(total, byChannel, terms, channels.count, terms, width)
	dweight := j.dweight[channels.first*terms : channels.end()*terms]
	kernel.Combine(dweight, dweight, total, 1, 1, false)
	scratch.Release()
}

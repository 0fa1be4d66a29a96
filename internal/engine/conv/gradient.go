package conv

import (
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/isa"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// AddGradients adds to the gradient of the weights and, unless it is nil, to that of the bias.
func (l Layer) AddGradients(dweight, dbias, dy, x []float32) {
	const (
		wantedTasks  = 16
		mostPartials = 1 << 19 // elements, unless one group's sums are more
	)
	j := gradientJob{source: l.source(x), panels: panelsOf(l.OutChannels), dy: dy, withBias: dbias != nil}
	j.winograd, j.windowRows, j.bandHeight = j.usesWinograd(l.OutChannels), l.Size, j.bandLines(stripLines)
	if j.winograd {
		j.windowRows = planes
	}
	j.bands = intmath.CeilDiv(j.vertical.out, j.bandHeight)
	if len(x) == 0 {
		return
	}
	// The groups decide the order of the sums, so their count must not depend on the threads.
	j.groups = min(j.images()*j.bands, wantedTasks, max(mostPartials/j.groupSize(), 1))
	j.panelSets = min(j.panels.count(), intmath.CeilDiv(parallel.Threads()*4, j.groups))

	scratch := memory.Borrow()
	j.partials = memory.Take[float32](scratch, j.groups*j.groupSize())
	parallel.Do(j, j.groups*j.panelSets, j.work(j.panels.paddedChannels()))
	parallel.Do(totalJob{j, dweight, dbias}, j.panels.count(), packingWork(len(j.partials)))
	scratch.Release()
}

// A gradientJob sums the gradient of the weights over groups of bands. A task covers one group and one set of panels.
type gradientJob struct {
	source
	panels             panels
	dy                 []float32
	withBias, winograd bool
	windowRows         int // or planes

	bandHeight, bands, groups, panelSets int
	partials                             []float32 // for each group, packed weights in which each panel ends with a row for the bias
}

func (j *gradientJob) partialRows() int { return j.windowRows*j.runLength() + 1 }

func (j *gradientJob) groupSize() int { return j.partialRows() * j.panels.paddedChannels() }

// partial returns the sums of a group for one panel.
func (j *gradientJob) partial(group, panel int) []float32 {
	channels, width := j.panels.at(panel)
	return j.partials[group*j.groupSize()+channels.first*j.partialRows():][:j.partialRows()*width]
}

func (j gradientJob) Run(task int) {
	group, set := task/j.panelSets, upTo(j.panels.count()).share(task%j.panelSets, j.panelSets)
	for panel := set.first; panel < set.end(); panel++ {
		clear(j.partial(group, panel))
	}
	units := upTo(j.images()*j.bands).share(group, j.groups)
	for unit := units.first; unit < units.end(); unit++ {
		scratch, image, lines := memory.Borrow(), unit/j.bands, upTo(j.vertical.out).part(unit%j.bands, j.bandHeight)
		if j.winograd {
			j.addStrips(scratch, group, set, image, lines)
		} else {
			j.addBand(scratch, group, set, image, lines)
		}
		scratch.Release()
	}
}

// gradientRows returns the most rows in a tile of the gradient.
func gradientRows() int {
	if hasLargeTiles() {
		return len(kernel.WindowGradient16)
	}
	return kernel.TileRows
}

// addBand adds the terms of some lines of an image to a group's sums for some panels.
func (j *gradientJob) addBand(scratch *memory.Scratch, group int, set span, image int, lines span) {
	const slicePixels = 192 // every tile reads them, so their part of a panel of dy should stay in the L1 cache
	b, width := j.band(scratch, image, lines), j.horizontal.out
	slices, aLineStride := min(intmath.CeilDiv(lines.count*width, slicePixels), lines.count), j.vertical.stride*b.lineStride
	b.next.spreadOver(slices * set.count * j.vertical.size * intmath.CeilDiv(j.runLength(), gradientRows()))
	copied := memory.Take[float32](scratch, intmath.CeilDiv(lines.count, slices)*width*j.panels.width)
	for some := range upTo(lines.count).shares(slices) {
		for panel := set.first; panel < set.end(); panel++ {
			sums := j.partial(group, panel)
			dy := j.panelOf(j.dy[(image*j.vertical.out+lines.first+some.first)*width*j.panels.channels:], panel, some.count, copied)
			for row := range j.vertical.size {
				j.addWindowRow(sums, row, b.data[some.first*aLineStride+row*b.lineStride:], aLineStride, &dy, &b.next)
			}
			j.addBias(sums, &dy)
		}
	}
}

// A gradientPanel is one panel of some lines of the output's gradient.
type gradientPanel struct {
	data                 []float32
	lines, width, stride int
}

// panelOf returns a panel of the first lines of dy. It may be a copy in buffer.
func (j *gradientJob) panelOf(dy []float32, panel, lines int, buffer []float32) gradientPanel {
	const mostInPlace = 64 // channels; the rows of a panel of a wider dy would crowd into a few sets of the L1 cache
	channels, width := j.panels.at(panel)
	if channels.count < width {
		clear(buffer)
	} else if j.panels.channels <= mostInPlace {
		return gradientPanel{dy[channels.first:], lines, width, j.panels.channels}
	}
	engine.CopyRows(buffer, dy[channels.first:], lines*j.horizontal.out, channels.count, width, j.panels.channels)
	return gradientPanel{buffer, lines, width, width}
}

func (p *gradientPanel) microkernels() *gradientKernels {
	if p.width > narrow {
		return &kernel.WindowGradient32
	}
	return &kernel.WindowGradient16
}

type gradientKernels = [2 * kernel.TileRows][isa.Count]func(dst, a, b []float32, runs, depth, dstStride, aStride, aRunStride, bStride int, next uintptr, nextLines int)

// addWindowRow adds to a panel's sums for one row of the window, whose input starts at a.
func (j *gradientJob) addWindowRow(sums []float32, row int, a []float32, aLineStride int, dy *gradientPanel, next *prefetcher) {
	microkernels, level, run := dy.microkernels(), isa.Current(), j.runLength()
	for rows := range upTo(run).shares(intmath.CeilDiv(run, gradientRows())) {
		address, count := next.take()
		microkernels[rows.count-1][level](sums[(row*run+rows.first)*dy.width:], a[rows.first:], dy.data,
			dy.lines, j.horizontal.out, dy.width, j.horizontal.stride*j.channels, aLineStride, dy.stride, address, count)
	}
}

var one = []float32{1}

// addBias adds to a panel's sums for the bias, which is the weight of an input that is always 1.
func (j *gradientJob) addBias(sums []float32, dy *gradientPanel) {
	if j.withBias {
		dy.microkernels()[0][isa.Current()](sums[len(sums)-dy.width:], one, dy.data, 1, dy.lines*j.horizontal.out, 0, 0, 0, dy.stride, 0, 0)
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
		kernel.Combine(dbias, dbias, total[len(total)-width:], 1, 1, false)
	}
	scratch := memory.Borrow()
	byChannel := memory.Take[float32](scratch, terms*width)
	if j.winograd {
		transformWeightsBackward(byChannel, total)
		copy(total, byChannel)
	}
	swapAxes(byChannel, total, terms/j.channels, j.channels, width)
	engine.Transpose(total, byChannel, terms, channels.count, terms, width)
	dweight := j.dweight[channels.first*terms : channels.end()*terms]
	kernel.Combine(dweight, dweight, total, 1, 1, false)
	scratch.Release()
}

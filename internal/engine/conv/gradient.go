package conv

import (
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// AddGradients adds to the gradient of the weights and, unless it is nil, to that of the bias.
func (l *Layer) AddGradients(dweight, dbias, dy, x []float32) {
	if len(x) == 0 {
		return
	}
	if l.isPointwise() {
		gemm.Product{X: gemm.Dense(dy, l.OutChannels).T(), Affine: gemm.Affine{Weights: gemm.Live(gemm.Dense(x, l.Channels))}}.AddTo(dweight)
		if dbias != nil {
			addPixels(dbias, dy)
		}
		return
	}
	scratch := memory.Borrow()
	j := gradientJob{product: l.forward(x), dy: dy, dweight: dweight}
	j.pairs = false         // here the terms are pixels
	const leastPixels = 128 // for Winograd's method to pay for its twice as many sums
	j.winograd = j.winograd && len(dy) >= leastPixels*l.OutChannels
	if j.cutIntoTasks(); j.winograd {
		j.pixels, j.elements = j.stripTables(scratch, j.bands.images*intmath.CeilDiv(j.bands.lines, stripLines))
	} else {
		j.pixels, j.elements = j.tables(scratch, &j.bands)
	}
	j.sumRows = offsets(scratch, dimension{len(j.elements), j.panels.widest})
	if dbias != nil {
		j.biasSums = zeroed(scratch, j.groups*l.OutChannels)
	}
	if j.groups > 1 {
		j.partials = memory.Take[float32](scratch, j.groups*j.panels.count*j.sumsPerPanel())
	}
	if parallel.Do(j, j.groups*j.panelSets, j.work()); j.groups > 1 {
		parallel.Do(totalJob{j}, j.panels.count, packingWork(len(j.partials)))
	}
	if dbias != nil {
		addPixels(dbias, j.biasSums)
	}
	scratch.Release()
}

// A gradientJob sums the gradient of the weights over groups of bands. A task covers one group and one set of panels.
type gradientJob struct {
	product
	dy, dweight []float32

	bands             bands
	groups, panelSets int

	pixels, elements []int // the offsets of the windows of a band, and of the elements of a window
	sumRows          []int // of the sums for those elements

	partials []float32 // the sums of each group and panel, if there are several groups
	biasSums []float32 // of each group, if there is a bias
}

func (j *gradientJob) cutIntoTasks() {
	const (
		mostGroups   = 16
		mostPartials = 1 << 19 // elements
		leastPixels  = 512     // for a group to pay for its own sums
		setSize      = 1 << 16 // sums, which stay in the L2 cache from one band to the next
		tasksPerCore = 4
	)
	lines, unit := j.bandLines()
	j.bands = bandsOf(j.images(), j.vertical.out, lines, unit)
	// The groups decide the order of the sums, so their count must not depend on the threads.
	size, pixels := j.panels.count*j.sumsPerPanel(), j.images()*j.vertical.out*j.horizontal.out
	j.groups = max(min(j.bands.count(), mostGroups, mostPartials/size, pixels/leastPixels), 1)
	if j.panelSets = intmath.CeilDiv(size, setSize); parallel.Worthwhile(j.work()) {
		j.panelSets = max(j.panelSets, intmath.CeilDiv(tasksPerCore*parallel.Threads(), j.groups))
	}
	j.panelSets = min(j.panelSets, j.panels.count)
}

// sumsPerPanel returns the size of a panel's sums. They lie as its packed weights do, but in rows as wide as the widest panel.
func (j *gradientJob) sumsPerPanel() int {
	if j.winograd {
		return planes * j.termsPerRow() * j.panels.widest
	}
	return j.termCount() * j.panels.widest
}

func (j gradientJob) Run(task int) {
	group, set := task/j.panelSets, upTo(j.panels.count).share(task%j.panelSets, j.panelSets)
	scratch, size := memory.Borrow(), j.sumsPerPanel()
	var sums []float32
	if j.groups > 1 {
		sums = j.partials[(group*j.panels.count+set.first)*size:][:set.count*size]
	} else {
		sums = memory.Take[float32](scratch, set.count*size)
	}
	clear(sums)

	bands := upTo(j.bands.count()).share(group, j.groups)
	for i := bands.first; i < bands.end(); i++ {
		b := j.bands.at(i)
		if j.winograd {
			j.addStrips(sums, set, b)
		} else {
			j.addBand(sums, set, b)
		}
		if extent := b.extent(j.vertical.out, j.lineLength); j.biasSums != nil && set.first == 0 {
			addPixels(j.biasSums[group*j.outChannels:][:j.outChannels], j.dy[extent.first:extent.end()])
		}
	}
	for i := 0; i < set.count && j.groups == 1; i++ {
		j.addToGradient(set.first+i, sums[i*size:])
	}
	scratch.Release()
}

// addBand adds the terms of a band to the sums of some panels.
func (j *gradientJob) addBand(sums []float32, set span, b band) {
	scratch, lines, columns := memory.Borrow(), b.images.count*b.lines.count, j.panels.columns
	a, dy := j.read(scratch, b), j.dy[b.extent(j.vertical.out, j.lineLength).first:]
	if wholeRows := j.horizontal.out * columns; wholeRows > j.lineLength {
		padded := zeroed(scratch, lines*wholeRows)
		engine.CopyRows(padded, dy, lines, j.lineLength, wholeRows, j.lineLength)
		dy = padded
	}
	rows := lines * j.horizontal.out
	next := prefetcherOf(j.following(b), j.tilesIn(len(j.elements), rows, set))
	buffer := zeroed(scratch, min(rows, chunkTerms)*j.panels.widest)
	for some := range upTo(rows).pieces(chunkTerms) {
		for i := range set.count {
			own, width := j.panels.at(set.first + i)
			panel := dy[some.first*columns+own.first:]
			if width != columns {
				engine.CopyRows(buffer, panel, some.count, own.count, width, columns)
				panel = buffer
			}
			j.addTerms(sums[i*j.sumsPerPanel():], a, panel, some, width, &next)
		}
	}
	scratch.Release()
}

// addTerms adds the terms of some pixels to the sums of a panel. dy has that panel of those pixels.
func (j *gradientJob) addTerms(sums, a, dy []float32, pixels span, width int, next *prefetcher) {
	p := panelProduct{
		dst: sums, addend: sums, a: a, b: dy, dstRows: j.sumRows, aRows: j.elements, terms: j.pixels[pixels.first:pixels.end()],
		addendStride: j.panels.widest, width: width,
	}
	p.run(next)
}

// A totalJob adds the sums of all the groups to the gradient, with a task for each panel.
type totalJob struct{ gradientJob }

func (j totalJob) Run(panel int) {
	size := j.sumsPerPanel()
	total := j.partials[panel*size:][:size]
	for group := 1; group < j.groups; group++ {
		add(total, j.partials[(group*j.panels.count+panel)*size:])
	}
	j.addToGradient(panel, total)
}

// addToGradient adds a panel's sums to the gradient of the weights. It takes the steps of a packJob backwards.
func (j *gradientJob) addToGradient(panel int, sums []float32) {
	columns, _ := j.panels.at(panel)
	outputs, width, taps, scratch := columns.within(j.outChannels), j.panels.widest, j.taps(), memory.Borrow()
	most, channelSize := min(j.blockChannels(), j.channels), j.channelStride(width)
	byChannel, buffer := memory.Take[float32](scratch, most*taps*width), memory.Take[float32](scratch, most*taps*width)
	rowStride := j.channels * channelSize

	for i := range intmath.CeilDiv(j.channels, most) {
		block := upTo(j.channels).part(i, most)
		rows := sums[block.first*channelSize:]
		if j.winograd {
			foldPlanes(rows, rowStride, block.count*channelSize)
		}
		switch {
		case j.joins > 1: // each tap has a sum for each pixel
			clear(byChannel)
			j.eachTap(width, func(inPanel, tap int) {
				for c := range block.count {
					for k, sum := range rows[inPanel+c*channelSize:][:outputs.count] {
						byChannel[(c*taps+tap)*width+k] += sum
					}
				}
			})
		case taps > 1:
			j.eachTap(width, func(inPanel, tap int) {
				engine.CopyRows(byChannel[tap*width:], rows[inPanel:], block.count, outputs.count, taps*width, channelSize)
			})
		default:
			byChannel = rows
		}
		terms := block.count * taps
		engine.Transpose(buffer, byChannel, terms, outputs.count, terms, width)
		for k := range outputs.count {
			add(j.dweight[((outputs.first+k)*j.channels+block.first)*taps:][:terms], buffer[k*terms:])
		}
	}
	scratch.Release()
}

// add adds x to sum, on the caller's thread.
func add(sum, x []float32) { kernel.Combine(sum, sum, x, 1, 1, false) }

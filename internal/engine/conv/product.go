package conv

import (
	"iter"
	"time"

	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// A product multiplies each window of a source by a filter.
type product struct {
	source
	filter
	outChannels int
	joins       int // the count of pixels in a row
	lineLength  int // of the output, from a line's first row to its end
	panels      panels
	winograd    bool
}

// join sets the count of pixels in a row, and what follows from that.
func (p *product) join(pixels int) {
	p.joins, p.panels = pixels, panelsOf(pixels*p.outChannels)
	p.pairs = limits().hasPairs && p.panels.padded == limits().lanes && p.channels%2 == 0
}

// termCount returns the count of elements in a window.
func (p *product) termCount() int { return p.vertical.size * p.termsPerRow() }

func (p *product) packedSize() int { return p.termCount() * p.panels.padded }

// hasLargeWeights reports whether the weights would push a band out of the L2 cache, or be pushed out by it.
func (p *product) hasLargeWeights() bool { return p.packedSize() > 1<<16 }

// work estimates how long the product takes one core.
func (p *product) work() time.Duration {
	return gemm.Work(p.images()*p.vertical.out*p.horizontal.out, p.packedSize())
}

// bandLines returns how many lines a band should have, and what that must be a multiple of.
func (p *product) bandLines() (lines, unit int) {
	const (
		bandSize  = 1 << 15 // elements of input or output, so that both stay in the L2 cache beside the next band's
		mostRows  = 1024    // each of which has an entry in two tables
		leastRows = 96      // for it to pay to read large weights
	)
	if unit = 1; p.winograd {
		unit = stripLines
	}
	lineSize, stride := p.lineSize(), min(p.vertical.stride, p.vertical.size) // of the input that a line of output adds
	if p.isPadded() {
		lineSize, stride = p.horizontal.reads(upTo(p.horizontal.out)).count*p.channels, p.vertical.stride
	}
	lines = min(bandSize/lineSize/stride, bandSize/p.lineLength, mostRows/p.horizontal.out)
	if p.hasLargeWeights() && stride <= 2*p.vertical.size {
		lines = max(lines, unit*intmath.CeilDiv(leastRows, p.horizontal.out))
	}
	return lines, unit
}

// A productJob stores a product. A task covers one band and one set of panels.
type productJob struct {
	product
	weights, bias []float32 // start packs the weights if they are nil. The bias may be nil
	firstColumn   int       // of the weights
	middlePlanes  []float32 // of small weights, for Winograd's method

	dst                                []float32
	rowStride, lineStride, imageStride int

	bands     bands
	panelSets int

	dstRows, aRows, terms []int // the tables of a band or, by Winograd's method, of a step
	sumRows               []int // of a buffer whose rows are as wide as the widest panel
}

const (
	// blockRows is the most rows that go through the panels together.
	blockRows = 256
	// chunkTerms is the most terms that the tiles of a block go through together, whose right factor then stays in the cache.
	chunkTerms = 256
)

func (j *productJob) start() {
	if len(j.data) == 0 {
		return
	}
	scratch := memory.Borrow()
	work := j.work()
	j.cutIntoTasks(parallel.Worthwhile(work))
	if j.weights == nil && !j.tasksPack() {
		j.weights = memory.Take[float32](scratch, j.packedSize())
		j.pack(j.weights)
	}
	bias := zeroed(scratch, j.panels.padded)
	for pixel := range j.joins {
		copy(bias[pixel*j.outChannels:], j.bias)
	}
	j.bias = bias

	if j.winograd {
		j.prepareStrips(scratch)
	} else {
		j.aRows, j.terms = j.tables(scratch, &j.bands)
		j.dstRows = offsets(scratch, dimension{j.bands.images, j.imageStride}, dimension{j.bands.lines, j.lineStride}, dimension{j.horizontal.out, j.rowStride})
	}
	j.sumRows = offsets(scratch, dimension{min(len(j.aRows), blockRows), j.panels.widest})
	parallel.Do(*j, j.bands.count()*j.panelSets, work)
	scratch.Release()
}

func (j *productJob) cutIntoTasks(forThreads bool) {
	const (
		tasksPerCore = 4
		setSize      = 1 << 17 // weights, which stay in the L2 cache from one band to the next
	)
	lines, unit := j.bandLines()
	j.bands, j.panelSets = bandsOf(j.images(), j.vertical.out, lines, unit), 1
	if !j.winograd || j.tasksPack() { // by Winograd's method, each set transforms the input anew
		j.panelSets = min(intmath.CeilDiv(j.packedSize(), setSize), j.panels.count)
	}
	if tasks := tasksPerCore * parallel.Threads(); forThreads && j.bands.count()*j.panelSets < tasks {
		if j.hasLargeWeights() {
			j.panelSets = min(intmath.CeilDiv(tasks, j.bands.count()), j.panels.count)
		}
		lines = min(lines, intmath.CeilDiv(j.images()*j.vertical.out*j.panelSets, tasks))
		j.bands = bandsOf(j.images(), j.vertical.out, lines, unit)
	}
}

// tasksPack reports whether each task packs its own panels, which only one band reads. They then stay in the cache.
func (j *productJob) tasksPack() bool {
	return j.weights == nil && j.hasLargeWeights() && j.bands.count() == 1
}

// panelWeights returns the packed weights from a panel on.
func (j *productJob) panelWeights(columns span) []float32 {
	return j.weights[(columns.first-j.firstColumn)*j.termCount():]
}

func (j productJob) Run(task int) {
	bands, scratch := j.bands.count(), memory.Borrow()
	set, b := upTo(j.panels.count).share(task/bands, j.panelSets), j.bands.at(task%bands)
	if j.weights == nil {
		j.firstColumn, j.weights = j.panels.columnsOf(set).first, memory.Take[float32](scratch, set.count*j.panels.widest*j.termCount())
		for panel := set.first; panel < set.end(); panel++ {
			columns, _ := j.panels.at(panel)
			j.packPanel(j.panelWeights(columns), panel)
		}
	}
	if j.winograd {
		j.byStrips(scratch, set, b)
	} else {
		j.byDefinition(scratch, set, b)
	}
	scratch.Release()
}

// byDefinition computes some panels of a band.
//
// A microkernel stores whole vectors, so the last panel may spill past the end of its row. That does no
// harm where this task goes on to store the next row there. Other rows go through a buffer.
func (j *productJob) byDefinition(scratch *memory.Scratch, set span, b band) {
	rows, last := b.images.count*b.lines.count*j.horizontal.out, j.panels.count-1
	a, dst := j.read(scratch, b), j.dst[b.images.first*j.imageStride+b.lines.first*j.lineStride:]
	sums, harmless := memory.Take[float32](scratch, len(j.sumRows)*j.panels.widest), j.harmlessRows(rows, set)
	larger := j.following(b) // of the next band's input and output
	if extent := b.extent(j.vertical.out, j.lineStride); extent.count > len(larger) && j.lineStride == j.lineLength {
		larger = extent.after(j.dst)
	}
	next := prefetcherOf(larger, j.tilesIn(rows, len(j.terms), set))
	for _, each := range j.blocks(scratch, b) {
		block, terms := each.rows, each.terms
		for k := range set.count {
			panel := j.panels.inOrder(set, k)
			columns, width := j.panels.at(panel)
			p := panelProduct{addend: j.bias[columns.first:], a: a, b: j.panelWeights(columns)[terms.first*width:], terms: j.terms[terms.first:terms.end()], width: width, pairs: j.pairs}
			inPlace := block
			if panel == last {
				inPlace.count = block.within(harmless).count
			}
			if inPlace.count > 0 {
				p.dst, p.dstRows, p.aRows = dst[columns.first:], j.dstRows[block.first:], j.aRows[block.first:inPlace.end()]
				j.multiply(p, sums, &next)
			}
			if rest := (span{inPlace.end(), block.count - inPlace.count}); rest.count > 0 {
				p.dst, p.dstRows, p.aRows = sums, j.sumRows, j.aRows[rest.first:rest.end()]
				j.multiply(p, sums, &next)
				j.copyRows(dst, sums, rest, columns)
			}
		}
	}
}

// A block is some rows of a band, and the terms that they need.
type block struct{ rows, terms span }

// blocks cuts a band. Where much of the work would be on padding, the lines at the top and the bottom leave that out.
func (j *productJob) blocks(scratch *memory.Scratch, b band) []block {
	const leastRows, leastTerms, leastShare = 6, 64, 0.04
	v, width, perRow, lines := &j.vertical, j.horizontal.out, j.termsPerRow(), b.images.count*b.lines.count
	all := memory.Take[block](scratch, lines*intmath.CeilDiv(width, blockRows))[:0]
	add := func(lines, windowRows span) {
		for rows := range lines.times(width).pieces(blockRows) {
			all = append(all, block{rows, windowRows.times(perRow)})
		}
	}
	above := float64(max(-v.origin, 0)) // lines of padding, of which each lower window has a stride fewer
	if width < leastRows || perRow < leastTerms || above*(above/float64(v.stride)+1) < leastShare*float64(v.out)*float64(v.size) {
		add(upTo(lines), upTo(v.size))
		return all
	}
	for image := range b.images.count {
		for lines, windowRows := range v.runs(b.lines) {
			if lines.first += image*b.lines.count - b.lines.first; windowRows.count == 0 {
				windowRows = upTo(1) // of zeros, so that the bias is stored
			}
			add(lines, windowRows)
		}
	}
	return all
}

// harmlessRows returns how many of a band's first rows can be stored in whole vectors.
func (j *productJob) harmlessRows(rows int, set span) int {
	switch {
	case j.panels.padded == j.panels.columns && (j.horizontal.out-1)*j.rowStride+j.panels.columns <= j.lineLength:
		return rows
	case j.rowStride != j.panels.columns || j.lineStride != j.lineLength || set.count < j.panels.count:
		return 0 // what follows a row is some other task's
	}
	size := rows / j.horizontal.out * j.lineLength
	for rows > 0 && j.dstRows[rows-1]/floatSize+j.panels.padded > size {
		rows--
	}
	return rows - rows%j.panels.rowsInWidestTile
}

// copyRows copies a panel of some rows from sums to their band.
func (j *productJob) copyRows(dst, sums []float32, rows, columns span) {
	inLine := rows.first % j.horizontal.out
	for i, offset := range j.dstRows[rows.first:rows.end()] {
		length := min(columns.count, j.lineLength-inLine*j.rowStride-columns.first)
		copy(dst[offset/floatSize+columns.first:][:length], sums[i*j.panels.widest:])
		if inLine++; inLine == j.horizontal.out {
			inLine = 0
		}
	}
}

// tilesIn estimates how many tiles a product of some panels has.
func (p *product) tilesIn(rows, terms int, set span) int {
	return intmath.CeilDiv(rows, p.panels.rowsInWidestTile) * intmath.CeilDiv(terms, chunkTerms) * set.count
}

// chunks cuts some terms, and no pair of them.
func chunks(terms int) iter.Seq[span] {
	return func(yield func(span) bool) {
		size := intmath.RoundUp(intmath.CeilDiv(terms, intmath.CeilDiv(terms, chunkTerms)), 2)
		for first := 0; first < terms; first += size {
			if !yield(span{first, min(size, terms-first)}) {
				return
			}
		}
	}
}

// multiply runs p on a chunk of its terms at a time.
func (j *productJob) multiply(p panelProduct, sums []float32, next *prefetcher) {
	for terms := range chunks(len(p.terms)) {
		chunk, weights := p, terms.times(p.width)
		chunk.b = p.b[weights.first:]
		if j.hasLargeWeights() {
			*next = prefetcherOf(weights.after(p.b), intmath.CeilDiv(len(p.aRows), j.panels.rowsInWidestTile))
		}
		j.keepTerms(&chunk, terms, sums)
		chunk.run(next)
	}
}

// keepTerms limits p to some of its terms. The sums of earlier terms come from a buffer
// of at most blockRows rows, and go there again unless these terms are the last.
func (j *productJob) keepTerms(p *panelProduct, terms span, sums []float32) {
	if terms.first > 0 {
		p.addend, p.addendStride = sums, j.panels.widest
	}
	if terms.end() < len(p.terms) {
		p.dst, p.dstRows = sums, j.sumRows
	}
	p.terms = p.terms[terms.first:terms.end()]
}

func zeroed(scratch *memory.Scratch, n int) []float32 {
	zeros := memory.Take[float32](scratch, n)
	clear(zeros)
	return zeros
}

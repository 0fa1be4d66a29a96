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
	if p.hasLargeWeights() && stride <= 2*p.vertical.size { // or else a padded copy would be mostly lines that no window reads
		lines = max(lines, unit*intmath.CeilDiv(leastRows, p.horizontal.out))
	}
	return lines, unit
}

// A productJob stores a product in dst. A task covers one band and one set of panels.
type productJob struct {
	product
	weights, bias []float32 // start packs the weights if they are nil. The bias may be nil
	firstColumn   int       // of the weights, if a task has packed only its own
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
		j.dstRows = offsets(scratch,
			dimension{j.bands.images, j.imageStride}, dimension{j.bands.lines, j.lineStride}, dimension{j.horizontal.out, j.rowStride})
	}
	j.sumRows = offsets(scratch, dimension{min(len(j.aRows), blockRows), j.panels.widest})
	parallel.Do(*j, j.bands.count()*j.panelSets, work)
	scratch.Release()
}

// cutIntoTasks sets the bands and the sets of panels. They change no result.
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
		j.directly(scratch, set, b)
	}
	scratch.Release()
}

// tilesIn estimates how many tiles a product of some panels has.
func (p *product) tilesIn(rows, terms int, set span) int {
	return intmath.CeilDiv(rows, p.panels.rowsInWidestTile) * intmath.CeilDiv(terms, chunkTerms) * set.count
}

// chunks cuts some terms into even runs of at most chunkTerms, and keeps pairs together.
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

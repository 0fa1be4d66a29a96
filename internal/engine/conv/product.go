package conv

import (
	"time"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/intmath"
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

	method                       method
	bandHeight, bands, panelSets int
}

// A method is a way to compute a product.
type method uint8

const (
	direct method = iota
	winograd
	stackedRows
)

// weightRows returns the count of rows in a panel of j.weights.
func (j *productJob) weightRows() int {
	return j.runLength() * [...]int{direct: j.vertical.size, winograd: planes, stackedRows: 1}[j.method]
}

// work estimates how long one core takes to multiply each window by this many channels.
func (s *source) work(channels int) time.Duration {
	return gemm.Work(s.images()*s.vertical.out*s.horizontal.out, s.terms()*channels)
}

// multiply runs j with the weights that p packs. j.bias may be nil.
func multiply[P packer](j productJob, p P) {
	if len(j.data) == 0 {
		return
	}
	switch channels := j.panels.channels; {
	case j.usesWinograd(channels) && j.pixelStride == channels:
		j.method = winograd
	case j.stacksRows(channels):
		j.method = stackedRows
	}
	scratch, padded := memory.Borrow(), j.panels.paddedChannels()
	bias := zeroed(scratch, padded)
	copy(bias, j.bias)
	j.bias, j.weights = bias, memory.Take[float32](scratch, j.weightRows()*padded)
	parallel.Do(packJob[P]{j, p}, j.panels.count(), packingWork(len(j.weights)))

	work := j.work(padded)
	j.cutIntoTasks(parallel.Worthwhile(work))
	parallel.Do(j, j.images()*j.bands*j.panelSets, work)
	scratch.Release()
}

func (j *productJob) cutIntoTasks(forThreads bool) {
	const (
		tasksPerCore = 4
		setSize      = 1 << 16 // weights, which stay in the L2 cache from one band to the next
	)
	unit, mostSets := 2, j.panels.count() // a tile may cover two lines
	if j.method == winograd {
		unit, mostSets = 2*stripLines, 1
	}
	j.bandHeight, j.panelSets = j.bandLines(unit), min(intmath.CeilDiv(len(j.weights), setSize), mostSets)
	if forThreads {
		perImage := intmath.CeilDiv(tasksPerCore*parallel.Threads(), j.images())
		j.panelSets = max(j.panelSets, min(intmath.CeilDiv(perImage, intmath.CeilDiv(j.vertical.out, j.bandHeight)), mostSets))
		j.bandHeight = min(j.bandHeight, intmath.RoundUp(intmath.CeilDiv(j.vertical.out, intmath.CeilDiv(perImage, j.panelSets)), unit))
	}
	j.bands = intmath.CeilDiv(j.vertical.out, j.bandHeight)
}

func (j productJob) Run(task int) {
	units := j.images() * j.bands
	set, unit := upTo(j.panels.count()).share(task/units, j.panelSets), task%units
	image, lines := unit/j.bands, upTo(j.vertical.out).part(unit%j.bands, j.bandHeight)
	scratch := memory.Borrow()
	switch j.method {
	case direct:
		j.byLines(scratch, set, image, lines)
	case winograd:
		j.byStrips(scratch, image, lines)
	case stackedRows:
		j.byStackedRows(scratch, image, lines)
	}
	scratch.Release()
}

// byLines computes some panels for some lines of an image, straight from the definition.
func (j *productJob) byLines(scratch *memory.Scratch, set span, image int, lines span) {
	b := j.band(scratch, image, lines)
	width, aLineStride := j.horizontal.out, j.vertical.stride*b.lineStride
	b.next.spreadOver(set.count * intmath.CeilDiv(lines.count, 2) * j.callsPerTwoLines())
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

// callsPerTwoLines returns how often multiplyLines calls a microkernel for two lines.
func (s *source) callsPerTwoLines() int {
	if hasLargeTiles() {
		return intmath.CeilDiv(s.horizontal.out, len(kernel.WindowTwoLines16))
	}
	return 2 * intmath.CeilDiv(s.horizontal.out, len(kernel.WindowLine16))
}

func (s *source) multiplyLines(p *lineProduct, next *prefetcher) {
	width, aStride := s.horizontal.out, s.horizontal.stride*s.channels
	microkernels, passes, dstSecond, aSecond := kernel.WindowLine16[:], p.lines, p.dstLineStride, p.aLineStride
	if hasLargeTiles() {
		if microkernels, passes = kernel.WindowTwoLines16[:], 1; p.panelWidth > narrow {
			microkernels = kernel.WindowTwoLines32[:]
		}
		if p.lines == 1 { // its halves stand in for two lines, and may share a pixel
			width, dstSecond, aSecond = width-width/2, width/2*p.dstStride, width/2*aStride
		}
	}
	level, depth := isa.Current(), s.runLength()
	for pixels := range upTo(width).shares(intmath.CeilDiv(width, len(microkernels))) {
		for line := range passes {
			address, count := next.take()
			microkernels[pixels.count-1][level](p.dst[line*dstSecond+pixels.first*p.dstStride:], p.bias, p.a[line*aSecond+pixels.first*aStride:], p.weights,
				p.runs, depth, p.dstStride, aStride, p.aRunStride, dstSecond, aSecond, address, count)
		}
	}
}

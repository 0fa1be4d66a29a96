package gemm

import (
	"unsafe"

	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

const (
	// widenFromM is the M from which a panel of 16-bit weights is converted to float32 once.
	// With fewer rows, each microkernel converts the weights as it reads them.
	widenFromM = 96
	// prefetchDistance is how many bytes ahead to prefetch X when there is only one panel, or
	// packed weights when M is small. The hardware's prefetcher alone is up to a quarter slower from main memory.
	prefetchDistance = 8192
	// maxNarrowN is the most columns that the narrow microkernel covers faster than the wide one.
	maxNarrowN = 3 * kernel.NarrowColumns

	mediumColumns = 2 * kernel.NarrowColumns // the width of kernel.MediumTile
	cacheLine     = 64
)

var zeroBias [PanelWidth]float32

// multiplyPanels is the general case of Product.multiply. It goes through K in steps of
// kStep, and in each step through the panels that hold the given columns.
func multiplyPanels(dst, x Matrix, f *Affine, columns span, kStep int, accumulate bool) {
	m, k := x.rows, x.columns
	if m <= kernel.FewRows && columns.count > PanelWidth && k > maxKStep {
		// Finishing each panel before the next reads the weights in the order of memory.
		for i := range intmath.CeilDiv(columns.count, PanelWidth) {
			multiplyPanels(dst.slice(upTo(m), upTo(columns.count).part(i, PanelWidth)), x, f, columns.part(i, PanelWidth), kStep, accumulate)
		}
		return
	}
	w, scratch := &f.Weights, memory.Borrow()
	panelBuffer, edgeBuffer := memory.Take[float32](scratch, kStep*PanelWidth), memory.Take[float32](scratch, (m+1)*PanelWidth)
	// A transposed X is copied to row-major order, with padding that keeps its rows out of each other's cache sets.
	var xBuffer []float32
	xStride := kStep + kernel.Square
	if x.transposed {
		xBuffer = memory.Take[float32](scratch, m*xStride)
	}

	for step := range intmath.CeilDiv(k, kStep) {
		ks := upTo(k).part(step, kStep)
		p := panelProduct{
			x: x.slice(upTo(m), ks), accumulate: accumulate || step > 0, edgeBuffer: edgeBuffer,
			streamsX: w.source.columns <= PanelWidth && x.stride == ks.count,
		}
		if x.transposed {
			p.x = p.x.copyTo(xBuffer, xStride)
		}
		for i := range intmath.CeilDiv(columns.count, PanelWidth) {
			panel := columns.part(i, PanelWidth)
			out, bias := dst.slice(upTo(m), upTo(columns.count).part(i, PanelWidth)), f.Bias[min(panel.first, len(f.Bias)):]
			switch {
			case m <= kernel.FewRows: // this very panel, a little ahead of the reads
				p.next = w.prefetchFrom(ks.first, panel.first)
				if !w.IsLive() {
					p.next.address += prefetchDistance
				}
			case panel.end() < columns.end(): // the next panel
				p.next = w.prefetchFrom(ks.first, panel.end())
			case ks.end() < k: // the first panel of the next step
				p.next = w.prefetchFrom(ks.end(), columns.first)
			default: // the first panel of the next block
				p.next = w.prefetchFrom(0, columns.end())
			}

			switch at := w.offset(ks.first, panel.first); {
			case w.pairs != nil && m < widenFromM:
				runMicrokernels(&p, &kernel.PairTile, PanelWidth, out, w.pairs[at:][:intmath.CeilDiv(ks.count, 2)*PanelWidth], bias)
			case w.halves != nil && m < widenFromM:
				runMicrokernels(&p, &kernel.Float16Tile, PanelWidth, out, bitsOf(w.halves[at:][:ks.count*PanelWidth]), bias)
			case kernel.NarrowColumns < out.columns && out.columns <= mediumColumns:
				runMicrokernels(&p, &kernel.MediumTile, mediumColumns, out, w.panel(panelBuffer, ks, panel), bias)
			case out.columns > maxNarrowN || out.columns > kernel.NarrowColumns && m <= kernel.FewRows:
				runMicrokernels(&p, &kernel.Float32Tile, PanelWidth, out, w.panel(panelBuffer, ks, panel), bias)
			default:
				runMicrokernels(&p, &kernel.NarrowTile, intmath.RoundUp(out.columns, kernel.NarrowColumns), out, w.panel(panelBuffer, ks, panel), bias)
			}
		}
	}
	scratch.Release()
}

// A panelProduct is all the rows of a block times one panel, for one step of K.
type panelProduct struct {
	x          Matrix
	accumulate bool      // add to the result, and not to the bias
	streamsX   bool      // there is only one panel, which stays in cache, so X is what to prefetch
	next       prefetch  // the weights that come next
	edgeBuffer []float32 // a padded bias, and then a padded result
}

// operands returns where microkernels of the given width write, and what they add to their
// products. They always write that whole width, so a narrower out is replaced by a padded buffer.
func (p *panelProduct) operands(out Matrix, bias []float32, width int) (dst, addend Matrix) {
	dst, padded := out, out.columns < width
	if padded {
		dst.data, dst.stride = p.edgeBuffer[width:], width
	}
	switch {
	case p.accumulate && padded:
		clear(dst.data[:out.rows*width])
		return dst, out.copyTo(dst.data, width)
	case p.accumulate:
		return dst, out
	case len(bias) == 0:
		bias = zeroBias[:]
	case padded:
		clear(p.edgeBuffer[copy(p.edgeBuffer[:width], bias):width])
		bias = p.edgeBuffer
	}
	return dst, Matrix{data: bias} // its stride of 0 repeats it for every row
}

// runMicrokernels computes p into out, tile by tile.
func runMicrokernels[W any](p *panelProduct, microkernels *kernel.Tile[W], width int, out Matrix, panel []W, bias []float32) {
	dst, addend := p.operands(out, bias, width)
	m, k := p.x.rows, p.x.columns
	tiles, panelRows := intmath.CeilDiv(m, kernel.TileRows), intmath.CeilDiv(len(panel), PanelWidth)

	// A microkernel prefetches once for every NarrowColumns weights that it reads, and moves on by step bytes.
	next, step := p.next.address, uintptr(p.next.elementSize*kernel.NarrowColumns)
	switch {
	case m <= kernel.FewRows:
	case p.streamsX:
		const floatSize = 4
		next = uintptr(unsafe.Pointer(&p.x.data[0])) + prefetchDistance
		step = uintptr(kernel.TileRows * floatSize * kernel.NarrowColumns / width)
	default: // each tile prefetches its share of the next panel
		step = uintptr(min(intmath.CeilDiv(int(step), tiles), cacheLine*kernel.NarrowColumns/PanelWidth))
	}

	// The rows are shared out evenly, so the tiles differ in height by one at most.
	height, taller := m/tiles, m%tiles
	row := 0
	for _, group := range [...]struct{ height, count int }{{height + 1, taller}, {height, tiles - taller}} {
		if group.count == 0 {
			continue
		}
		microkernel := microkernels.For(group.height)
		for range group.count {
			microkernel(dst.data[row*dst.stride:], addend.data[row*addend.stride:], p.x.data[row*p.x.stride:], panel,
				width, k, dst.stride, addend.stride, p.x.stride, PanelWidth, next, step)
			next += step * uintptr(panelRows*width/kernel.NarrowColumns)
			row += group.height
		}
	}
	if out.columns < width {
		dst.copyTo(out.data, out.stride)
	}
}

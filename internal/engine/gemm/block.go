package gemm

import (
	"unsafe"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// widenFrom is the count of rows from which 16-bit weights are widened once, not in every tile.
const widenFrom = 96

// streamAhead is how many bytes ahead to prefetch x for a lone panel, or Float16 weights for a
// few rows. Other weights are read so fast that the hardware's prefetcher does better alone.
const streamAhead = 8192

// narrowUpTo is the most columns that narrow tiles cover sooner than a whole one.
const narrowUpTo = 3 * kernel.NarrowColumns

const cacheLine = 64

var noBias [panelWidth]float32

// multiplyBlock is Product.multiply, a panel of weights at a time. It adds up depth terms at once.
func multiplyBlock(dst, x Matrix, f *Affine, columns span, depth int, accumulate bool) {
	if x.rows <= kernel.FewRows && columns.count > panelWidth && x.columns > maxDepth {
		// Whole panels, one after another, are a single stream.
		for i := range pieces(columns.count, panelWidth) {
			multiplyBlock(dst.slice(span{0, dst.rows}, span{0, columns.count}.part(i, panelWidth)), x, f, columns.part(i, panelWidth), depth, accumulate)
		}
		return
	}
	w, buffer := &f.Weights, memory.Borrow()
	panelRoom, edgeRoom := memory.Take[float32](buffer, depth*panelWidth), memory.Take[float32](buffer, (x.rows+1)*panelWidth)
	// The odd stride keeps the rows of a copy out of each other's cache sets.
	var xRoom []float32
	xStride := depth + kernel.Square
	if x.transposed {
		xRoom = memory.Take[float32](buffer, x.rows*xStride)
	}

	for k := range pieces(x.columns, depth) {
		terms := span{0, x.columns}.part(k, depth)
		s := strip{x: x.slice(span{0, x.rows}, terms), room: edgeRoom, onlyPanel: w.source.columns <= panelWidth && x.stride == terms.count}
		if x.transposed {
			s.x = s.x.copyTo(xRoom, xStride)
		}
		for i := range pieces(columns.count, panelWidth) {
			panel, own := columns.part(i, panelWidth), span{0, columns.count}.part(i, panelWidth)
			out, bias := dst.slice(span{0, dst.rows}, own), f.Bias[min(panel.first, len(f.Bias)):]
			s.accumulate = accumulate || k > 0
			switch {
			case x.rows <= kernel.FewRows:
				s.next = w.upcoming(terms.first, panel.first)
				if w.halves != nil {
					s.next.address += streamAhead
				}
			case panel.end() < columns.end():
				s.next = w.upcoming(terms.first, panel.end())
			case terms.end() < x.columns:
				s.next = w.upcoming(terms.end(), columns.first)
			default:
				s.next = w.upcoming(0, columns.end())
			}

			switch at := w.offset(terms.first, panel.first); {
			case w.pairs != nil && x.rows < widenFrom:
				multiplyStrip(&s, &kernel.PairTile, panelWidth, out, w.pairs[at:][:pieces(terms.count, 2)*panelWidth], bias)
			case w.halves != nil && x.rows < widenFrom:
				multiplyStrip(&s, &kernel.Float16Tile, panelWidth, out, bitsOf(w.halves[at:][:terms.count*panelWidth]), bias)
			case out.columns > narrowUpTo || out.columns > kernel.NarrowColumns && x.rows <= kernel.FewRows:
				multiplyStrip(&s, &kernel.Float32Tile, panelWidth, out, w.panel(panelRoom, terms, panel), bias)
			default:
				multiplyStrip(&s, &kernel.NarrowTile, roundUp(out.columns, kernel.NarrowColumns), out, w.panel(panelRoom, terms, panel), bias)
			}
		}
	}
	buffer.Release()
}

// A strip is what the tiles that share a panel need.
type strip struct {
	x          Matrix
	accumulate bool
	onlyPanel  bool
	next       prefetch
	room       []float32 // for a row more than x has, as wide as a panel
}

// operands returns where tiles of the given width write, and what they add. Tiles
// are always whole, so a narrower out is stood in for by room.
func (s *strip) operands(out Matrix, bias []float32, width int) (dst, addend Matrix) {
	dst, ragged := out, out.columns < width
	if ragged {
		dst.data, dst.stride = s.room[width:], width
	}
	switch {
	case s.accumulate && ragged:
		clear(dst.data[:out.rows*width])
		return dst, out.copyTo(dst.data, width)
	case s.accumulate:
		return dst, out
	case len(bias) == 0:
		bias = noBias[:]
	case ragged:
		clear(s.room[copy(s.room[:width], bias):width])
		bias = s.room
	}
	return dst, Matrix{data: bias}
}

func multiplyStrip[W any](s *strip, tile *kernel.Tile[W], width int, out Matrix, panel []W, bias []float32) {
	dst, addend := s.operands(out, bias, width)
	tiles, depth := pieces(s.x.rows, kernel.TileRows), s.x.columns
	storedRows := pieces(len(panel), panelWidth)
	next, step := s.next.address, uintptr(s.next.size*kernel.NarrowColumns)
	switch {
	case s.x.rows <= kernel.FewRows:
	case s.onlyPanel:
		// The weights stay in cache, and it is x that streams.
		const floatSize = 4
		next = uintptr(unsafe.Pointer(&s.x.data[0])) + streamAhead
		step = uintptr(kernel.TileRows * floatSize * kernel.NarrowColumns / width)
	default:
		// Each tile prefetches its share of the next panel.
		step = uintptr(min(pieces(int(step), tiles), cacheLine*kernel.NarrowColumns/panelWidth))
	}
	// The tiles differ in height by a row at most.
	height, taller := s.x.rows/tiles, s.x.rows%tiles
	row := 0
	for _, group := range [...]struct{ height, count int }{{height + 1, taller}, {height, tiles - taller}} {
		if group.count == 0 {
			continue
		}
		multiply := tile.For(group.height)
		for range group.count {
			multiply(dst.data[row*dst.stride:], addend.data[row*addend.stride:], s.x.data[row*s.x.stride:], panel,
				width, depth, dst.stride, addend.stride, s.x.stride, panelWidth, next, step)
			next += step * uintptr(storedRows*width/kernel.NarrowColumns)
			row += group.height
		}
	}
	if out.columns < width {
		dst.copyTo(out.data, out.stride)
	}
}

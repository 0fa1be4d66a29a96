package gemm

import (
	"unsafe"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// PanelWidth is how many columns lie together in packed weights. The last panel is padded.
const PanelWidth = kernel.TileColumns

// Weights are the K×N right factor of a product. They are packed, or else live: a Matrix that
// may change, and that each product therefore packs anew.
type Weights struct {
	source Matrix // of packed weights, only the size

	// At most one of these is set. Each holds the panels one after another, row-major.
	floats []float32
	pairs  []float32 // two rows of BFloat16 in each, the even one in the low bits, so that a shift or a mask converts one
	halves []engine.Float16
}

// Live returns weights that follow later changes to m.
func Live(m Matrix) Weights { return Weights{source: m} }

// IsLive reports whether w is a plain matrix, and not packed.
func (w *Weights) IsLive() bool { return w.source.data != nil }

func (w *Weights) isRowMajor() bool { return w.IsLive() && !w.source.transposed }

// rowMajor returns some columns of w as a row-major matrix. It copies them to scratch unless w is row-major.
func (w *Weights) rowMajor(scratch *memory.Scratch, columns span) Matrix {
	rows := upTo(w.source.rows)
	if w.isRowMajor() {
		return w.source.slice(rows, columns)
	}
	m := Dense(memory.Take[float32](scratch, rows.count*columns.count), columns.count)
	buffer := memory.Take[float32](scratch, rows.count*PanelWidth)
	for i := range intmath.CeilDiv(columns.count, PanelWidth) {
		w.panelMatrix(buffer, columns.part(i, PanelWidth)).copyTo(m.data[i*PanelWidth:], m.stride)
	}
	return m
}

// panelMatrix returns a whole panel as a float32 matrix, without its padding.
func (w *Weights) panelMatrix(buffer []float32, columns span) Matrix {
	rows := w.source.rows
	return Matrix{data: w.panel(buffer, upTo(rows), columns), rows: rows, columns: columns.count, stride: PanelWidth}
}

// panel returns some rows of a panel as packed float32, in buffer if they are not stored so.
func (w *Weights) panel(buffer []float32, rows, columns span) []float32 {
	at, size := w.offset(rows.first, columns.first), rows.count*PanelWidth
	switch {
	case w.floats != nil:
		return w.floats[at:][:size]
	case w.pairs != nil:
		halves := [2]func(dst, x []float32, stream bool){kernel.LowOfPair, kernel.HighOfPair}
		for i := range rows.count {
			halves[i%2](buffer[i*PanelWidth:][:PanelWidth], w.pairs[at+i/2*PanelWidth:][:PanelWidth], false)
		}
	case w.halves != nil:
		kernel.FromFloat16(buffer[:size], bitsOf(w.halves[at:][:size]), false)
	default:
		packPanel(buffer, w.source.slice(rows, columns))
	}
	return buffer[:size]
}

// offset returns where an element is stored. Among pairs, row must be even.
func (w *Weights) offset(row, column int) int {
	if w.pairs != nil {
		return column*intmath.CeilDiv(w.source.rows, 2) + row/2*PanelWidth
	}
	return column*w.source.rows + row*PanelWidth
}

// prefetchFrom returns the address of an element, which may lie past the end. Live weights
// have none worth prefetching, and give one that is in cache.
func (w *Weights) prefetchFrom(row, column int) prefetch {
	start, size := unsafe.Pointer(unsafe.SliceData(w.floats)), 4
	switch {
	case w.pairs != nil:
		start = unsafe.Pointer(&w.pairs[0])
	case w.halves != nil:
		start, size = unsafe.Pointer(&w.halves[0]), 2
	case w.floats == nil:
		return prefetch{address: uintptr(unsafe.Pointer(w))}
	}
	return prefetch{uintptr(start) + uintptr(w.offset(row, column)*size), size}
}

// A prefetch is a run of memory that a later microkernel will read.
type prefetch struct {
	address     uintptr
	elementSize int // in bytes
}

func bitsOf(s []engine.Float16) []uint16 {
	return unsafe.Slice((*uint16)(unsafe.Pointer(unsafe.SliceData(s))), len(s))
}

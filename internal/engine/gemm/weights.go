package gemm

import (
	"unsafe"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// panelWidth is how many columns lie together in packed weights. The last panel is padded.
const panelWidth = kernel.TileColumns

// Weights are the right factor of a product: packed, or else a Matrix that each product packs anew.
type Weights struct {
	source Matrix // its size holds for packed weights too

	// At most one of these is set. Each holds the panels one after another, row-major.
	floats []float32
	pairs  []float32 // of BFloat16 weights, the even row's in the low half: they widen with one operation each
	halves []engine.Float16
}

// Live returns weights that follow later changes to m.
func Live(m Matrix) Weights { return Weights{source: m} }

// IsLive reports whether w is not in panels.
func (w *Weights) IsLive() bool { return w.source.data != nil }

func (w *Weights) isRowMajor() bool { return w.IsLive() && !w.source.transposed }

// rowMajor returns some columns of w, in memory from buffer unless they lie so already.
func (w *Weights) rowMajor(buffer *memory.Scratch, columns span) Matrix {
	rows := span{0, w.source.rows}
	if w.isRowMajor() {
		return w.source.slice(rows, columns)
	}
	m := Dense(memory.Take[float32](buffer, rows.count*columns.count), columns.count)
	room := memory.Take[float32](buffer, rows.count*panelWidth)
	for i := range pieces(columns.count, panelWidth) {
		w.panelMatrix(room, columns.part(i, panelWidth)).copyTo(m.data[i*panelWidth:], m.stride)
	}
	return m
}

// panelMatrix is panel for all rows, without the padding.
func (w *Weights) panelMatrix(room []float32, columns span) Matrix {
	rows := w.source.rows
	return Matrix{data: w.panel(room, span{0, rows}, columns), rows: rows, columns: columns.count, stride: panelWidth}
}

// panel returns some rows of a panel as packed float32, in room if they are not stored so.
func (w *Weights) panel(room []float32, rows, columns span) []float32 {
	at, size := w.offset(rows.first, columns.first), rows.count*panelWidth
	switch {
	case w.floats != nil:
		return w.floats[at:][:size]
	case w.pairs != nil:
		halves := [2]func(dst, x []float32, stream bool){kernel.LowOfPair, kernel.HighOfPair}
		for i := range rows.count {
			halves[i%2](room[i*panelWidth:][:panelWidth], w.pairs[at+i/2*panelWidth:][:panelWidth], false)
		}
	case w.halves != nil:
		kernel.FromFloat16(room[:size], bitsOf(w.halves[at:][:size]), false)
	default:
		packPanel(room, w.source.slice(rows, columns))
	}
	return room[:size]
}

// offset returns where an element is stored. Among pairs, row must be even.
func (w *Weights) offset(row, column int) int {
	if w.pairs != nil {
		return column*pieces(w.source.rows, 2) + row/2*panelWidth
	}
	return column*w.source.rows + row*panelWidth
}

// upcoming returns what to prefetch for a panel from the given element on. It may lie past the end.
func (w *Weights) upcoming(row, column int) prefetch {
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
	address uintptr
	size    int // of a stored element
}

func bitsOf(s []engine.Float16) []uint16 {
	return unsafe.Slice((*uint16)(unsafe.Pointer(unsafe.SliceData(s))), len(s))
}

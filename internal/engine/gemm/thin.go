package gemm

import (
	"unsafe"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// A thin product does so little with each weight, or with each result, that memory is
// its bound. It runs along the rows of both, where panels would cut across them.
const (
	thinRows         = 12
	thinDepth        = 16
	thinBlockColumns = 8192
)

// isThin reports whether x·w has short sums, or else few rows and weights that need no packing.
// Only gradients are of the second kind, which takes its sums in shorter parts.
func isThin(x Matrix, w *Weights) bool {
	if x.rows <= thinRows {
		return w.source.columns >= panelWidth && w.isRowMajor()
	}
	return w.source.columns >= panelWidth && x.columns <= thinDepth
}

// thinBlockDepth returns how many rows of weights to read side by side: few, or what the L1 cache holds.
func thinBlockDepth(depth, columns int) int {
	const weightsInCache = 8192
	return evenSize(depth, max(weightsInCache/columns, thinDepth), kernel.Square)
}

// multiplyThin is multiplyBlock along the rows of the weights, of which it needs a panel's width.
func multiplyThin(dst, x Matrix, f *Affine, columns span, depth int, accumulate bool) {
	buffer := memory.Borrow()
	w := f.Weights.rowMajor(buffer, columns)
	xRoom, edge := memory.Take[float32](buffer, x.rows*depth), memory.Take[float32](buffer, kernel.TileRows*panelWidth)

	addend := Matrix{data: f.Bias[min(columns.first, len(f.Bias)):]}
	switch {
	case accumulate:
		addend = dst
	case f.Bias == nil:
		addend.data = memory.Take[float32](buffer, columns.count)
		clear(addend.data)
	}
	for k := range pieces(x.columns, depth) {
		terms := span{0, x.columns}.part(k, depth)
		a, b := x.slice(span{0, x.rows}, terms), w.slice(terms, span{0, w.columns})
		if a.transposed {
			a = a.copyTo(xRoom, depth)
		}
		for i := range pieces(x.rows, kernel.TileRows) {
			multiplyRows(&dst, &addend, &a, &b, span{0, x.rows}.part(i, kernel.TileRows), edge)
		}
		addend = dst
	}
	buffer.Release()
}

// multiplyRows sets some rows of dst to a·b + addend. The last, narrow tiles overlap the one before.
func multiplyRows(dst, addend, a, b *Matrix, rows span, edge []float32) {
	nothingNext := uintptr(unsafe.Pointer(&b.data[0]))
	multiply := func(tile *kernel.Tile[float32], out []float32, stride, first, count int) {
		tile.For(rows.count)(out, addend.data[rows.first*addend.stride+first:], a.data[rows.first*a.stride:], b.data[first:],
			count, b.rows, stride, addend.stride, a.stride, b.stride, nothingNext, 0)
	}
	out, whole := dst.data[rows.first*dst.stride:], b.columns/panelWidth*panelWidth
	multiply(&kernel.Float32Tile, out, dst.stride, 0, whole)

	rest := roundUp(b.columns-whole, kernel.NarrowColumns)
	switch first := b.columns - rest; {
	case rest == 0:
	case addend.stride == 0 || first == whole:
		multiply(&kernel.NarrowTile, out[first:], dst.stride, first, rest)
	default: // where they overlap, the products would be added twice
		multiply(&kernel.NarrowTile, edge, panelWidth, first, rest)
		Matrix{data: edge[whole-first:], rows: rows.count, columns: b.columns - whole, stride: panelWidth}.copyTo(out[whole:], dst.stride)
	}
}

package gemm

import (
	"unsafe"

	"github.com/ogive-go/ogive/internal/kernel"
	"github.com/ogive-go/ogive/internal/scratch"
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
	buffer := scratch.Get()
	w := f.Weights.rowMajor(buffer, columns)
	xRoom, edge := scratch.Take[float32](buffer, x.rows*depth), scratch.Take[float32](buffer, kernel.TileRows*panelWidth)

	addend := Matrix{data: f.Bias[min(columns.first, len(f.Bias)):]}
	switch {
	case accumulate:
		addend = dst
	case f.Bias == nil:
		addend.data = scratch.Take[float32](buffer, columns.count)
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

// multiplyRows sets some rows of dst to a·b + addend. A last tile overlaps the one before.
func multiplyRows(dst, addend, a, b *Matrix, rows span, edge []float32) {
	tile, nothingNext := kernel.Float32Tile.For(rows.count), uintptr(unsafe.Pointer(&b.data[0]))
	multiply := func(out []float32, stride, first, count int) {
		tile(out, addend.data[rows.first*addend.stride+first:], a.data[rows.first*a.stride:], b.data[first:],
			count, b.rows, stride, addend.stride, a.stride, b.stride, nothingNext, 0)
	}
	out, whole, last := dst.data[rows.first*dst.stride:], b.columns/panelWidth*panelWidth, b.columns-panelWidth
	multiply(out, dst.stride, 0, whole)
	switch {
	case whole == b.columns:
	case addend.stride == 0:
		multiply(out[last:], dst.stride, last, panelWidth)
	default: // where they overlap, the products would be added twice
		multiply(edge, panelWidth, last, panelWidth)
		Matrix{data: edge[whole-last:], rows: rows.count, columns: b.columns - whole, stride: panelWidth}.copyTo(out[whole:], dst.stride)
	}
}

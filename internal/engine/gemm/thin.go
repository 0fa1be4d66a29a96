package gemm

import (
	"unsafe"

	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// A thin product has a small M or a small K. It does so little arithmetic with each weight, or
// for each result, that memory limits its speed. So it does not go panel by panel, but along
// whole rows of the weights and of the result, in the order of memory.
const (
	thinM      = 12
	thinK      = 16
	thinBlockN = 8192
)

// isThin reports whether x·w has a small K, or else a small M and weights that are row-major
// already. The second kind adds up in shorter steps of K, which changes the bits, but only
// gradients are of that kind.
func isThin(x Matrix, w *Weights) bool {
	if x.rows <= thinM {
		return w.source.columns >= PanelWidth && w.isRowMajor()
	}
	return w.source.columns >= PanelWidth && x.columns <= thinK
}

// thinKStep returns how many rows of the weights to read side by side: thinK, or as many as the L1 cache holds.
func thinKStep(k, n int) int {
	const weightsInCache = 8192
	return evenSize(k, max(weightsInCache/n, thinK), kernel.Square)
}

// multiplyThin is Product.multiply for a thin product, on at least PanelWidth columns.
func multiplyThin(dst, x Matrix, f *Affine, columns span, kStep int, accumulate bool) {
	scratch, m, k := memory.Borrow(), x.rows, x.columns
	w := f.Weights.rowMajor(scratch, columns)
	xBuffer, edgeBuffer := memory.Take[float32](scratch, m*kStep), memory.Take[float32](scratch, kernel.TileRows*PanelWidth)

	addend := Matrix{data: f.Bias[min(columns.first, len(f.Bias)):]}
	switch {
	case accumulate:
		addend = dst
	case f.Bias == nil:
		addend.data = memory.Take[float32](scratch, columns.count)
		clear(addend.data)
	}
	for step := range intmath.CeilDiv(k, kStep) {
		ks := upTo(k).part(step, kStep)
		a, b := x.slice(upTo(m), ks), w.slice(ks, upTo(w.columns))
		if a.transposed {
			a = a.copyTo(xBuffer, kStep)
		}
		for i := range intmath.CeilDiv(m, kernel.TileRows) {
			multiplyRows(&dst, &addend, &a, &b, upTo(m).part(i, kernel.TileRows), edgeBuffer)
		}
		addend = dst
	}
	scratch.Release()
}

// multiplyRows sets up to six rows of dst to a·b + addend. b has no padding, so the columns
// after the last wide tile go to narrow tiles, which are moved left until they end with the row.
func multiplyRows(dst, addend, a, b *Matrix, rows span, edgeBuffer []float32) {
	noPrefetch := uintptr(unsafe.Pointer(&b.data[0])) // it is in cache already
	multiply := func(microkernels *kernel.Tile[float32], out []float32, stride, first, count int) {
		microkernels.For(rows.count)(out, addend.data[rows.first*addend.stride+first:], a.data[rows.first*a.stride:], b.data[first:],
			count, b.rows, stride, addend.stride, a.stride, b.stride, noPrefetch, 0)
	}
	out, wide := dst.data[rows.first*dst.stride:], b.columns/PanelWidth*PanelWidth
	multiply(&kernel.Float32Tile, out, dst.stride, 0, wide)

	narrow := intmath.RoundUp(b.columns-wide, kernel.NarrowColumns)
	switch first := b.columns - narrow; {
	case narrow == 0:
	case addend.stride == 0 || first == wide:
		multiply(&kernel.NarrowTile, out[first:], dst.stride, first, narrow)
	default: // the addend is dst, so the columns that both kinds of tile cover would get their products twice
		multiply(&kernel.NarrowTile, edgeBuffer, PanelWidth, first, narrow)
		Matrix{data: edgeBuffer[wide-first:], rows: rows.count, columns: b.columns - wide, stride: PanelWidth}.copyTo(out[wide:], dst.stride)
	}
}

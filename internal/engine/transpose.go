package engine

import (
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// Transpose writes the columns of src as the rows of dst. Both are row-major, and must not overlap.
func Transpose[R kernel.Real](dst, src []R, rows, columns, dstStride, srcStride int) {
	_, _ = dst[(columns-1)*dstStride+rows-1], src[(rows-1)*srcStride+columns-1]
	switch short, long := min(rows, columns), max(rows, columns); {
	case sizeOf[R]() == 4 && short >= kernel.Square:
		transposeBySquares(view[float32](dst), view[float32](src), rows, columns, dstStride, srcStride)
	case sizeOf[R]() == 4 && short >= 4 && long >= 4*kernel.Square:
		transposePadded(view[float32](dst), view[float32](src), rows, columns, dstStride, srcStride)
	default:
		for i := range rows {
			for j, v := range src[i*srcStride:][:columns] {
				dst[j*dstStride+i] = v
			}
		}
	}
}

// transposePadded takes a matrix that is narrower than a square, a strip at a time, through buffers of whole squares.
func transposePadded(dst, src []float32, rows, columns, dstStride, srcStride int) {
	const stripLength = 8 * kernel.Square
	scratch := memory.Borrow()
	in, out := memory.Take[float32](scratch, stripLength*kernel.Square), memory.Take[float32](scratch, stripLength*kernel.Square)
	for top := 0; top < rows; top += stripLength {
		for left := 0; left < columns; left += stripLength {
			height, width := min(rows-top, stripLength), min(columns-left, stripLength)
			paddedHeight, paddedWidth := intmath.RoundUp(height, kernel.Square), intmath.RoundUp(width, kernel.Square)
			CopyRows(in, src[top*srcStride+left:], height, width, paddedWidth, srcStride)
			kernel.Transpose(out, in, paddedHeight, paddedWidth, paddedHeight, paddedWidth)
			CopyRows(dst[left*dstStride+top:], out, width, height, dstStride, paddedHeight)
		}
	}
	scratch.Release()
}

func transposeBySquares(dst, src []float32, rows, columns, dstStride, srcStride int) {
	for _, r := range squares(rows) {
		for _, c := range squares(columns) {
			if r.count > 0 && c.count > 0 {
				kernel.Transpose(dst[c.first*dstStride+r.first:], src[r.first*srcStride+c.first:], r.count, c.count, dstStride, srcStride)
			}
		}
	}
}

type span struct{ first, count int }

// squares covers n with whole squares, of which the last may overlap the one before.
func squares(n int) [2]span {
	if n%kernel.Square == 0 {
		return [2]span{{0, n}}
	}
	return [2]span{{0, n - n%kernel.Square}, {n - kernel.Square, kernel.Square}}
}

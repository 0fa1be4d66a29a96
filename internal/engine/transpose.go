package engine

import "github.com/ogive-go/ogive/internal/engine/kernel"

// Transpose writes the columns of src as the rows of dst. Both are row-major, and must not overlap.
func Transpose[R kernel.Real](dst, src []R, rows, columns, dstStride, srcStride int) {
	_, _ = dst[(columns-1)*dstStride+rows-1], src[(rows-1)*srcStride+columns-1]
	if floats, ok := any(dst).([]float32); ok && min(rows, columns) >= kernel.Square {
		transposeBySquares(floats, any(src).([]float32), rows, columns, dstStride, srcStride)
		return
	}
	for i := range rows {
		for j, v := range src[i*srcStride:][:columns] {
			dst[j*dstStride+i] = v
		}
	}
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

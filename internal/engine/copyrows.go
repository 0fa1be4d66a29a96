package engine

import "unsafe"

// CopyRows copies some rows of the given length between two strided matrices, which must not overlap.
func CopyRows(dst, src []float32, rows, length, dstStride, srcStride int) {
	const longRow = 32 // from here on, a call of copy for each row pays
	if rows == 0 || length == 0 {
		return
	}
	_, _ = dst[(rows-1)*dstStride+length-1], src[(rows-1)*srcStride+length-1]
	switch {
	case length >= longRow:
		for i := range rows {
			copy(dst[i*dstStride:][:length], src[i*srcStride:])
		}
	case length >= 4:
		copyRowsInPieces[[4]float32](&dst[0], &src[0], rows, length, dstStride, srcStride)
	case length >= 2:
		copyRowsInPieces[[2]float32](&dst[0], &src[0], rows, length, dstStride, srcStride)
	default:
		copyRowsInPieces[[1]float32](&dst[0], &src[0], rows, length, dstStride, srcStride)
	}
}

// copyRowsInPieces moves a Piece at a time. The last of a row may overlap the one before.
func copyRowsInPieces[Piece any](dst, src *float32, rows, length, dstStride, srcStride int) {
	size := sizeOf[Piece]()
	last := 4*length - size
	for i := range rows {
		to, from := unsafe.Add(unsafe.Pointer(dst), 4*i*dstStride), unsafe.Add(unsafe.Pointer(src), 4*i*srcStride)
		for at := 0; at < last; at += size {
			*(*Piece)(unsafe.Add(to, at)) = *(*Piece)(unsafe.Add(from, at))
		}
		*(*Piece)(unsafe.Add(to, last)) = *(*Piece)(unsafe.Add(from, last))
	}
}

package engine

import (
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// A tile is some neighbouring lines of a row-major matrix. A line is the elements along
// the axis of an operation: a row or, if the axis is not the last, a column.
type tile struct {
	offset        int // of its first element
	lines, length int
	stride        int  // from one row of the matrix to the next
	columns       bool // the lines are columns
}

// segment returns part i of t's lines, when they are cut to the given length.
func (t tile) segment(i, length int) tile {
	t.length = min(length, t.length-i*length)
	if t.columns {
		length *= t.stride
	}
	t.offset += i * length
	return t
}

// size returns the height and width of t as it lies in memory.
func (t *tile) size() (height, width int) {
	if t.columns {
		return t.length, t.lines
	}
	return t.lines, t.length
}

// linesPerTile returns how many lines of the given length make a tile. It stays in the L1 cache from
// pass to pass, unless its columns are too long for that at a width that uses whole cache lines.
func linesPerTile(length int, columns bool) int {
	if columns {
		return columnsIn(4096, length)
	}
	return rowsPerTile(length)
}

// maxTileLines is the most lines in a tile.
const maxTileLines = 256

// rowsPerTile returns how many rows of the given length stay in the L1 cache from pass to pass.
func rowsPerTile(length int) int { return min(max(2048/length, 1), maxTileLines) }

// columnsIn returns how many columns of the given length make a tile of about this many elements: a multiple of 64.
func columnsIn(elements, length int) int { return min(max(elements/length&^63, 64), maxTileLines) }

// An operands holds the matrices of a pass, and the tile of them to work on. y may be nil.
type operands[T any] struct {
	tile
	dst, x, y []T
	large     bool // they do not fit the caches, so every pass prefetches
}

// kernelLines describes o's tile to a kernel.
func (o *operands[T]) kernelLines() kernel.Lines {
	if o.columns {
		return kernel.ColumnLines(o.lines, o.length, o.stride, o.large)
	}
	return kernel.Rows(o.lines, o.length, o.stride, o.large)
}

// arguments returns the matrices from the start of the tile, for a pass that may store to dst.
// If it copies an input it also returns the scratch memory of the copy, which the caller releases.
func (o *operands[T]) arguments(stores bool) (dst, x, y []T, scratch *memory.Scratch) {
	// A load that overlaps a recent masked store stalls, even if it reads only lanes that were masked out.
	// In place, that happens in every row that is short and ends in a partial vector, so those read a copy.
	const lanes = 16
	height, width := o.size()
	dst, x, y = o.dst[o.offset:], o.x[o.offset:], o.y[min(o.offset, len(o.y)):]
	stallingStride := min(width+lanes, 8*lanes)
	if o.columns && y == nil { // such passes go down the columns, not along the rows
		stallingStride = lanes
	}
	if stores && height > 4 && width%lanes != 0 && o.stride < stallingStride {
		scratch = memory.Borrow()
		span := (height-1)*o.stride + width
		x, y = apartFrom(dst, x, span, scratch), apartFrom(dst, y, span, scratch)
	}
	return dst, x, y, scratch
}

// apartFrom returns in, or a copy of its first n elements if it starts where dst does.
func apartFrom[R any](dst, in []R, n int, scratch *memory.Scratch) []R {
	if in == nil || &in[0] != &dst[0] {
		return in
	}
	return append(memory.Take[R](scratch, n)[:0], in[:n]...)
}

// tileBuffer returns the buffer that widenTile needs for tiles of up to size elements.
func tileBuffer[R kernel.Real, T Float](scratch *memory.Scratch, o *operands[T], size int) []R {
	switch {
	case sizeOf[T]() != 2:
		return nil
	case o.y != nil:
		size *= 2
	}
	return memory.Take[R](scratch, size)
}

// widenTile returns o in the type that it is computed in. 16-bit data is copied
// to buffer, and narrowTile brings the output back.
func widenTile[R kernel.Real, T Float](o *operands[T], buffer []R) operands[R] {
	if sizeOf[T]() != 2 {
		return operands[R]{o.tile, view[R](o.dst), view[R](o.x), view[R](o.y), o.large}
	}
	height, width := o.size()
	wide := operands[R]{tile: tile{0, o.lines, o.length, width, o.columns}, x: buffer[:height*width]}
	wide.dst = wide.x
	convertRows(wide.x, width, o.x[o.offset:], o.stride, height, width)
	if o.y != nil {
		wide.y = buffer[height*width:]
		convertRows(wide.y, width, o.y[o.offset:], o.stride, height, width)
	}
	return wide
}

// narrowTile rounds the output of a widened tile back into o.dst.
func narrowTile[R kernel.Real, T Float](o *operands[T], wide []R) {
	if sizeOf[T]() == 2 {
		height, width := o.size()
		convertRows(o.dst[o.offset:], o.stride, wide, width, height, width)
	}
}

// convertRows converts a block of a matrix between float32 and a 16-bit type.
func convertRows[D, S Float](dst []D, dstStride int, src []S, srcStride, height, width int) {
	switch {
	case dstStride == srcStride:
		Convert(dst[:height*width], src[:height*width])
	case sizeOf[D]() == 4:
		eachRow(widener[S](), view[float32](dst), dstStride, view[uint16](src), srcStride, height, width)
	default:
		eachRow(narrower[D](), view[uint16](dst), dstStride, view[float32](src), srcStride, height, width)
	}
}

func eachRow[D, S any](k func(dst []D, x []S, stream bool), dst []D, dstStride int, src []S, srcStride, height, width int) {
	for row := range height {
		k(dst[row*dstStride:][:width], src[row*srcStride:][:width], false)
	}
}

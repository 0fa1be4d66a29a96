package conv

import (
	"unsafe"

	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// A source is a batch of images, and the windows that read them.
type source struct {
	data                 []float32
	vertical, horizontal axis
	channels             int
}

func (s *source) lineSize() int  { return s.horizontal.in * s.channels }
func (s *source) imageSize() int { return s.vertical.in * s.lineSize() }
func (s *source) images() int    { return len(s.data) / s.imageSize() }

// runLength returns the count of elements in one row of a window.
func (s *source) runLength() int { return s.horizontal.size * s.channels }

// terms returns the count of elements in a window.
func (s *source) terms() int { return s.vertical.size * s.runLength() }

// bandLines returns the height of a band whose input stays in the L2 cache, beside a panel and the next band.
// It is a multiple of unit.
func (s *source) bandLines(unit int) int {
	const bandSize = 1 << 15
	most := max(bandSize/(s.lineSize()*s.vertical.stride), unit)
	return intmath.RoundUp(intmath.CeilDiv(s.vertical.out, intmath.CeilDiv(s.vertical.out, most)), unit)
}

// following returns a prefetcher of as much input as some lines of output take up, from the end of theirs.
func (s *source) following(image int, lines span) prefetcher {
	end := image*s.imageSize() + s.vertical.reads(lines).within(s.vertical.in).end()*s.lineSize()
	return prefetcherOf(s.data[end:min(end+(lines.count*s.vertical.stride+s.vertical.size/2)*s.lineSize(), len(s.data))])
}

// A band holds the input of some lines of output, from the corner of their first window.
type band struct {
	data       []float32
	lineStride int
	next       prefetcher // of the input that follows
}

// band returns the input of some lines of an image's output. It is a copy if it needs padding.
func (s *source) band(scratch *memory.Scratch, image int, lines span) band {
	rows, columns := s.vertical.reads(lines), s.horizontal.reads(upTo(s.horizontal.out))
	realRows, realColumns := rows.within(s.vertical.in), columns.within(s.horizontal.in)
	lineSize, start := s.lineSize(), image*s.imageSize()
	next := s.following(image, lines)
	if rows == realRows && columns == realColumns {
		return band{s.data[start+rows.first*lineSize+columns.first*s.channels:], lineSize, next}
	}

	stride := columns.count * s.channels
	padded := memory.Take[float32](scratch, rows.count*stride)
	filled := 0
	if length := realColumns.count * s.channels; length > 0 {
		for row := realRows.first; row < realRows.end(); row++ {
			at := (row-rows.first)*stride + (realColumns.first-columns.first)*s.channels
			clear(padded[filled:at])
			filled = at + copy(padded[at:][:length], s.data[start+row*lineSize+realColumns.first*s.channels:])
		}
	}
	clear(padded[filled:])
	return band{padded, stride, next}
}

const cacheLine = 64

// A prefetcher deals out the cache lines of a slice to the calls of a microkernel.
type prefetcher struct {
	address       uintptr
	left, perCall int
}

func prefetcherOf(s []float32) prefetcher {
	return prefetcher{address: uintptr(unsafe.Pointer(unsafe.SliceData(s))), left: 4 * len(s) / cacheLine}
}

func (p *prefetcher) spreadOver(calls int) {
	const mostPerCall = 64 // more would stall the kernel
	p.perCall = min(intmath.CeilDiv(p.left, calls), mostPerCall)
}

// take returns the lines for one call.
func (p *prefetcher) take() (address uintptr, lines int) {
	address, lines = p.address, min(p.perCall, p.left)
	p.address, p.left = p.address+uintptr(lines*cacheLine), p.left-lines
	return address, lines
}

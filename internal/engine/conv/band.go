package conv

import (
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// A band is the same lines of output in some images. If there are several images, it is all their lines.
type band struct{ images, lines span }

// bands cut a batch.
type bands struct {
	batch, height int // the counts of images, and of lines in each
	images, lines int // the most in a band
}

// bandsOf returns even bands of about the given count of lines. A part of an image has a multiple of unit.
func bandsOf(batch, height, lines, unit int) bands {
	even := func(n, most int) int { return intmath.CeilDiv(n, intmath.CeilDiv(n, max(most, 1))) }
	return bands{batch, height, even(batch, lines/height), min(intmath.RoundUp(even(height, lines), unit), height)}
}

func (b *bands) perImage() int { return intmath.CeilDiv(b.height, b.lines) }
func (b *bands) count() int    { return intmath.CeilDiv(b.batch, b.images) * b.perImage() }

func (b *bands) at(i int) band {
	perImage := b.perImage()
	return band{upTo(b.batch).part(i/perImage, b.images), upTo(b.height).part(i%perImage, b.lines)}
}

// extent returns where the band lies in a batch whose lines have the given size.
func (b band) extent(height, lineSize int) span {
	return span{(b.images.first*height + b.lines.first) * lineSize, b.images.count * b.lines.count * lineSize}
}

// after returns as much of data as s covers, from the end of s on.
func (s span) after(data []float32) []float32 {
	next := span{s.end(), s.count}.within(len(data))
	return data[next.first:next.end()]
}

// A source is a batch of images, and the windows that read them.
type source struct {
	data                 []float32
	vertical, horizontal axis
	channels             int
	pairs                bool // the microkernel takes the terms in pairs, so the channels must be last in their order
}

func (s *source) lineSize() int  { return s.horizontal.in * s.channels }
func (s *source) imageSize() int { return s.vertical.in * s.lineSize() }
func (s *source) images() int    { return len(s.data) / s.imageSize() }

// termsPerRow returns the count of elements in one row of a window.
func (s *source) termsPerRow() int { return s.horizontal.size * s.channels }

// following returns as much input as b reads, from the end of that on. It is empty if windows skip some of it.
func (s *source) following(b band) []float32 {
	if s.vertical.stride > s.vertical.size {
		return nil
	}
	rows := s.vertical.reads(b.lines).within(s.vertical.in)
	return band{b.images, rows}.extent(s.vertical.in, s.lineSize()).after(s.data)
}

func (s *source) isPadded() bool { return s.vertical.isPadded() || s.horizontal.isPadded() }

// tables returns the offsets of each window of a band, and of each term of a window, in what read returns.
func (s *source) tables(scratch *memory.Scratch, b *bands) (windows, terms []int) {
	v, h := &s.vertical, &s.horizontal
	lineStride, imageStride := s.lineSize(), s.imageSize()
	if s.isPadded() {
		lineStride = h.reads(upTo(h.out)).count * s.channels
		imageStride = v.reads(upTo(b.lines)).count * lineStride
	}
	return offsets(scratch, dimension{b.images, imageStride}, dimension{b.lines, v.stride * lineStride}, dimension{h.out, h.stride * s.channels}),
		s.termTable(scratch, dimension{v.size, lineStride})
}

// termTable returns the offset of each term in some rows of a window.
func (s *source) termTable(scratch *memory.Scratch, rows dimension) []int {
	channels, columns := dimension{s.channels, 1}, dimension{s.horizontal.size, s.channels}
	if s.pairs {
		return offsets(scratch, rows, columns, channels)
	}
	return offsets(scratch, rows, channels, columns)
}

// read returns the input of a band, from the corner of its first window. It is a copy if the source needs padding.
func (s *source) read(scratch *memory.Scratch, b band) []float32 {
	rows, columns := s.vertical.reads(b.lines), s.horizontal.reads(upTo(s.horizontal.out))
	lineSize, images := s.lineSize(), s.data[b.images.first*s.imageSize():]
	if !s.isPadded() {
		return images[rows.first*lineSize+columns.first*s.channels:]
	}

	realRows, realColumns := rows.within(s.vertical.in), columns.within(s.horizontal.in)
	stride, length := columns.count*s.channels, realColumns.count*s.channels
	padded, filled := memory.Take[float32](scratch, b.images.count*rows.count*stride), 0
	for image := 0; image < b.images.count && length > 0; image++ {
		for row := realRows.first; row < realRows.end(); row++ {
			at := (image*rows.count+row-rows.first)*stride + (realColumns.first-columns.first)*s.channels
			clear(padded[filled:at])
			filled = at + copy(padded[at:][:length], images[(image*s.vertical.in+row)*lineSize+realColumns.first*s.channels:])
		}
	}
	clear(padded[filled:])
	return padded
}

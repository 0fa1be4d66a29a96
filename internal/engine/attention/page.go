package attention

import (
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/intmath"
)

// panels hold a page of vectors transposed, panelWidth vectors to a panel, so that each has a lane of its own.
type panels []float32

// put stores count rows of src, each of the given size, from a place in the page on.
func (p panels) put(src gemm.View, at, count, size int) {
	for row := 0; row < count; {
		lane := (at + row) % panelWidth
		n := min(panelWidth-lane, count-row)
		engine.Transpose(p[(at+row-lane)*size+lane:], src.Data[row*src.Stride:], n, size, panelWidth, src.Stride)
		row += n
	}
}

// fill is put for a whole page in scratch memory. It zeroes the padding, where subnormal leftovers could slow the products.
func (p panels) fill(src gemm.View, count, size int) {
	if count%keyUnit != 0 {
		last := p[count/panelWidth*panelWidth*size+count%panelWidth/keyUnit*keyUnit:]
		for i := range size {
			*(*[keyUnit]float32)(last[i*panelWidth:]) = [keyUnit]float32{}
		}
	}
	p.put(src, 0, count, size)
}

// multiply sets a block of scores to the dot products of the rows of a with the vectors of b's keys.
func (p panels) multiply(scores []float32, a gemm.View, b *block, size int, streams bool) {
	product := gemm.Direct{M: b.rows, K: size, Streams: streams}
	first, width := b.keys.first%PageKeys, intmath.RoundUp(b.keys.count(), keyUnit)
	for column := 0; column < width; column += product.N {
		lane := (first + column) % panelWidth
		product.N = min(panelWidth-lane, width-column)
		product.Multiply(gemm.View{Data: scores[column:], Stride: scoreStride}, a, gemm.View{Data: p[(first+column-lane)*size+lane:], Stride: panelWidth})
	}
}

// strips hold a page of vectors as rows. Packed, they are cut into strips of panelWidth columns, each of
// which a microkernel reads in the order of memory. Otherwise they are a view of the caller's matrix.
type strips struct {
	gemm.View
	packed bool
}

// strip returns the strip that starts at a column, of vectors of the given size.
func (s strips) strip(column, size int) gemm.View {
	if s.packed {
		return gemm.View{Data: s.Data[column*PageKeys:], Stride: min(panelWidth, size-column)}
	}
	return s.From(0, column)
}

// put stores count rows of src in packed strips, from a place in the page on.
func (s strips) put(src gemm.View, at, count, size int) {
	for column := 0; column < size; column += panelWidth {
		strip := s.strip(column, size)
		for row := range count {
			copy(strip.Data[(at+row)*strip.Stride:][:strip.Stride], src.Data[row*src.Stride+column:])
		}
	}
}

// stripsOf returns count rows of src, which it packs in buffer if enough rows of queries will read them.
func stripsOf(buffer []float32, src gemm.View, count, size, readers int) strips {
	const leastReaders = 128
	if readers < leastReaders {
		return strips{View: src}
	}
	s := packedStrips(buffer)
	s.put(src, 0, count, size)
	return s
}

func packedStrips(data []float32) strips { return strips{gemm.View{Data: data}, true} }

// stripsSize returns the room that packed strips take. A microkernel may read a little past the last row.
func stripsSize(size int) int { return PageKeys*size + panelWidth/2 }

// combine sets each row of dst to the sum of b's vectors times a row of weights. After b's first page it adds to dst.
func (s strips) combine(dst gemm.View, weights []float32, b *block, size int, streams bool) {
	product := gemm.Direct{M: b.rows, K: b.keys.count(), Accumulate: !b.first, Streams: streams}
	for column := 0; column < size; column += panelWidth {
		product.N = min(panelWidth, size-column)
		product.Multiply(dst.From(0, column), gemm.View{Data: weights, Stride: scoreStride}, s.strip(column, size).From(b.keys.first%PageKeys, 0))
	}
}

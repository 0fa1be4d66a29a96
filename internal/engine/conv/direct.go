package conv

import (
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// This file computes a product as it is defined, without Winograd's method.

// directly computes some panels of a band.
//
// A microkernel stores whole vectors, so the last panel may spill past the end of its row. That does no
// harm where this task goes on to store the next row there. Other rows go through a buffer.
func (j *productJob) directly(scratch *memory.Scratch, set span, b band) {
	rows := b.images.count * b.lines.count * j.horizontal.out
	a, dst := j.read(scratch, b), j.dst[b.images.first*j.imageStride+b.lines.first*j.lineStride:]
	sums, harmless := memory.Take[float32](scratch, len(j.sumRows)*j.panels.widest), j.harmlessRows(rows, set)
	next := prefetcherOf(j.toPrefetch(b, rows), j.tilesIn(rows, len(j.terms), set))
	for _, block := range j.blocks(scratch, b) {
		for k := range set.count {
			panel := j.panels.inOrder(set, k)
			columns, width := j.panels.at(panel)
			p := panelProduct{
				addend: j.bias[columns.first:], a: a, b: j.panelWeights(columns)[block.terms.first*width:],
				terms: j.terms[block.terms.first:block.terms.end()], width: width, pairs: j.pairs,
			}
			inPlace := block.rows
			if panel == j.panels.count-1 {
				inPlace.count = inPlace.within(harmless).count
			}
			if inPlace.count > 0 {
				p.dst, p.dstRows, p.aRows = dst[columns.first:], j.dstRows[inPlace.first:], j.aRows[inPlace.first:inPlace.end()]
				j.multiply(p, sums, &next)
			}
			if rest := (span{inPlace.end(), block.rows.count - inPlace.count}); rest.count > 0 {
				p.dst, p.dstRows, p.aRows = sums, j.sumRows, j.aRows[rest.first:rest.end()]
				j.multiply(p, sums, &next)
				j.copyRows(dst, sums, rest, columns)
			}
		}
	}
}

// toPrefetch returns the larger of the input and the output of the band that follows b. It returns nothing
// if a band has so little work that memory is the bound, where the processor's own prefetching is faster.
func (j *productJob) toPrefetch(b band, rows int) []float32 {
	const leastProducts = 20 // of vectors, for each cache line
	larger, output := j.following(b), b.extent(j.vertical.out, j.lineStride)
	if output.count > len(larger) && j.lineStride == j.lineLength {
		larger = output.after(j.dst)
	}
	if j.packedSize()/limits().lanes < len(larger)/rows*leastProducts*floatSize/cacheLine {
		return nil
	}
	return larger
}

// A block is some rows of a band, and the terms that they need.
type block struct{ rows, terms span }

// blocks cuts a band. Where much of the work would be on padding, the lines at the top and the bottom leave that out.
func (j *productJob) blocks(scratch *memory.Scratch, b band) []block {
	const leastRows, leastTerms, leastShare = 6, 64, 0.04
	v, width, perRow, lines := &j.vertical, j.horizontal.out, j.termsPerRow(), b.images.count*b.lines.count
	all := memory.Take[block](scratch, lines*intmath.CeilDiv(width, blockRows))[:0]
	add := func(lines, windowRows span) {
		for rows := range lines.times(width).pieces(blockRows) {
			all = append(all, block{rows, windowRows.times(perRow)})
		}
	}
	above := float64(max(-v.origin, 0)) // the first window's rows of padding, of which each lower one has a stride fewer
	paddingShare := above * (above/float64(v.stride) + 1) / (float64(v.out) * float64(v.size))
	if width < leastRows || perRow < leastTerms || paddingShare < leastShare {
		add(upTo(lines), upTo(v.size))
		return all
	}
	for image := range b.images.count {
		for lines, windowRows := range v.runs(b.lines) {
			if lines.first += image*b.lines.count - b.lines.first; windowRows.count == 0 {
				windowRows = upTo(1) // of zeros, so that the bias is stored
			}
			add(lines, windowRows)
		}
	}
	return all
}

// harmlessRows returns how many of a band's first rows can be stored in whole vectors.
func (j *productJob) harmlessRows(rows int, set span) int {
	switch {
	case j.panels.padded == j.panels.columns && (j.horizontal.out-1)*j.rowStride+j.panels.columns <= j.lineLength:
		return rows
	case j.rowStride != j.panels.columns || j.lineStride != j.lineLength || set.count < j.panels.count:
		return 0 // what follows a row is some other task's
	}
	size := rows / j.horizontal.out * j.lineLength
	for rows > 0 && j.dstRows[rows-1]/floatSize+j.panels.padded > size {
		rows--
	}
	return rows - rows%j.panels.rowsInWidestTile
}

// copyRows copies a panel of some rows from sums to their band.
func (j *productJob) copyRows(dst, sums []float32, rows, columns span) {
	inLine := rows.first % j.horizontal.out
	for i, offset := range j.dstRows[rows.first:rows.end()] {
		length := min(columns.count, j.lineLength-inLine*j.rowStride-columns.first)
		copy(dst[offset/floatSize+columns.first:][:length], sums[i*j.panels.widest:])
		if inLine++; inLine == j.horizontal.out {
			inLine = 0
		}
	}
}

// multiply runs p on a chunk of its terms at a time.
func (j *productJob) multiply(p panelProduct, sums []float32, next *prefetcher) {
	for terms := range chunks(len(p.terms)) {
		chunk, weights := p, terms.times(p.width)
		chunk.b = p.b[weights.first:]
		if j.hasLargeWeights() {
			*next = prefetcherOf(weights.after(p.b), intmath.CeilDiv(len(p.aRows), j.panels.rowsInWidestTile))
		}
		j.keepTerms(&chunk, terms, sums)
		chunk.run(next)
	}
}

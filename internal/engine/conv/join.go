package conv

import "github.com/ogive-go/ogive/internal/engine/intmath"

// A few channels of output would leave most lanes of a vector idle. So a row of the product may join some neighbouring pixels,
// whose channels follow each other in memory. Its window covers those of all its pixels, and each
// pixel has weights of 0 for the positions that are not its own. The last row of a line may have fewer pixels than the others.

// joined returns the axis of rows that join this many outputs of a.
func (a *axis) joined(pixels int) axis {
	j := *a
	j.out, j.size, j.stride, j.tapShift = intmath.CeilDiv(a.out, pixels), a.size+(pixels-1)*a.stride, pixels*a.stride, -a.stride
	return j
}

// lineCost estimates the time of a line of output, given how many terms each position of the window has.
func (a *axis) lineCost(columns, termsPerPosition int) float64 {
	const loadsPerRow = 4 // from the tables, and the like
	l := limits()
	vectors := intmath.CeilDiv(columns, l.lanes)
	terms, rows := float64(a.size)*float64(termsPerPosition), float64(l.mostRows[min(vectors, l.mostVectors)])
	// A core does as many loads in a cycle as multiplications. For each term a tile loads its offset, its weights and an element for each row.
	loads := terms * (1 + float64(vectors) + rows) / rows
	if vectors == 1 && l.hasPairs && termsPerPosition%2 == 0 {
		loads /= 2
	}
	return float64(a.out) * (max(terms*float64(vectors), loads+loadsPerRow) + float64(vectors))
}

// pixelsToJoin returns the multiple of unit for which the cost is clearly less than separate, or else 0. A joined row is one panel.
func pixelsToJoin(channels, unit int, separate float64, cost func(pixels int) float64) (best int) {
	const clearly = 0.94
	least := clearly * separate
	for pixels := max(unit, 2); pixels*channels <= limits().mostVectors*limits().lanes; pixels += unit {
		if c := cost(pixels); c < least {
			best, least = pixels, c
		}
	}
	return best
}

// outputsToJoin is pixelsToJoin for the output.
func (l *Layer) outputsToJoin() int {
	h, termsPerPosition := l.horizontal(), l.Size*l.Channels
	return pixelsToJoin(l.OutChannels, 1, h.lineCost(l.OutChannels, termsPerPosition), func(pixels int) float64 {
		joined := h.joined(pixels)
		return joined.lineCost(pixels*l.OutChannels, termsPerPosition)
	})
}

// inputsToJoin is pixelsToJoin for the gradient of the input. Such a row has pixels of every phase of the stride.
func (l *Layer) inputsToJoin(termsPerPosition int) int {
	h, separate := l.horizontal(), 0.0
	for column := range min(l.Stride, l.Width) {
		phase := h.phase(column)
		separate += phase.lineCost(l.Channels, termsPerPosition)
	}
	return pixelsToJoin(l.Channels, l.Stride, separate, func(pixels int) float64 {
		joined := h.transposed(upTo(pixels), pixels)
		return joined.lineCost(pixels*l.Channels, termsPerPosition)
	})
}

package inspect

import "math"

// A distribution counts float32 values by their first 16 bits, so it needs no range in advance, and each
// of its cells is under 1% wide. Within a cell the values are taken to be spread evenly.
type distribution struct {
	counts [1 << 16]int64 // by rank
	total  int64
}

// sign is the sign bit of a cell, and the rank of the one that starts at 0.
const sign = 1 << 15

// rank numbers the cells from the most negative to the most positive.
func rank(x float32) int {
	const minusZero, minusInfinity = 0x80000000, 0xff800000
	bits := math.Float32bits(x)
	// All ones if x < 0. A branch on the sign would be mispredicted half the time.
	negative := (int64(bits-(minusZero+1)) - (minusInfinity - minusZero)) >> 63
	return int(uint16(bits>>16|sign) ^ uint16(negative))
}

// edge returns the lower end of the cell of a rank.
func edge(rank int) float64 {
	if rank >= sign {
		return float64(math.Float32frombits(uint32(rank-sign) << 16))
	}
	return -float64(math.Float32frombits(uint32(sign-rank) << 16))
}

// farthest bounds the range of a histogram, in case some values are infinite.
const farthest = 1e30

func (d *distribution) add(values []float32) {
	for _, x := range values {
		d.counts[rank(x)]++
	}
	d.total += int64(len(values))
}

func (d *distribution) shareBelow(x float64) float64 { return d.sharesBelow([]float64{x})[0] }

// sharesBelow is shareBelow for each of some rising values.
func (d *distribution) sharesBelow(values []float64) (shares []float64) {
	cell, below := 0, int64(0)
	for _, x := range values {
		for end := rank(float32(x)); cell < end; cell++ {
			below += d.counts[cell]
		}
		within := min(max((x-edge(cell))/(edge(cell+1)-edge(cell)), 0), 1)
		shares = append(shares, (float64(below)+within*float64(d.counts[cell]))/float64(d.total))
	}
	return shares
}

// bulk returns a range that holds all but at most 0.1% of the values at each end, and at least −1 to 1.
func (d *distribution) bulk() (from, to float64) {
	first, last := rank(-farthest), rank(farthest)
	for skipped := d.counts[first]; first < rank(-1) && skipped <= d.total/1000; skipped += d.counts[first] {
		first++
	}
	for skipped := d.counts[last]; last > rank(1) && skipped <= d.total/1000; skipped += d.counts[last] {
		last--
	}
	return edge(first), edge(last + 1)
}

func (d *distribution) histogram(from, to float64, bins int) Histogram {
	edges := make([]float64, bins+1)
	for i := range edges {
		edges[i] = from + (to-from)*float64(i)/float64(bins)
	}
	h, below := Histogram{from, to, make([]float64, bins)}, d.sharesBelow(edges)
	for i := range h.Shares {
		h.Shares[i] = below[i+1] - below[i]
	}
	return h
}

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
	cell := int(math.Float32bits(x) >> 16)
	if x < 0 {
		return 2*sign - 1 - cell
	}
	return cell | sign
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

func (d *distribution) shareBelow(x float64) float64 {
	cell, below := rank(float32(x)), int64(0)
	for _, count := range d.counts[:cell] {
		below += count
	}
	within := min(max((x-edge(cell))/(edge(cell+1)-edge(cell)), 0), 1)
	return (float64(below) + within*float64(d.counts[cell])) / float64(d.total)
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
	h, below := Histogram{from, to, make([]float64, bins)}, d.shareBelow(from)
	for i := range h.Shares {
		next := d.shareBelow(from + (to-from)*float64(i+1)/float64(bins))
		h.Shares[i], below = next-below, next
	}
	return h
}

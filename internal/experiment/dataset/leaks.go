package dataset

import (
	"cmp"
	"slices"
)

// A Leak is a column that predicts the target almost perfectly by itself.
type Leak struct {
	Column string  `json:"column"`
	Score  float64 `json:"score"` // accuracy from that column alone, or R² of the target's ranks; estimated on a sample of the rows
}

// findLeaks sets Leaks. It sorts a sample of the rows by each column, and sees how well a row's
// neighbour predicts its target. That finds any relation, monotonic or not, and one that lies in
// which cells are missing. Copies would predict each other, so only the rows that first names take part.
func (d *Data) findLeaks(first []int32) {
	d.Leaks = nil
	if len(d.Features) < 2 {
		return // the one feature is meant to predict the target
	}
	const cellsToSort = 1 << 19
	rows := sampleOf(d.Rows(), min(max(cellsToSort/len(d.Features), 256), 1<<16))
	if first != nil {
		for i, row := range rows {
			rows[i] = first[row]
		}
		slices.Sort(rows)
		rows = slices.Compact(rows)
	}
	// Rows with equal values keep this order, so it must not be the file's, which may follow the target.
	slices.SortFunc(rows, func(a, b int32) int { return cmp.Compare(mix(uint64(a)), mix(uint64(b))) })
	targets := make([]float32, len(rows))
	for i, row := range rows {
		targets[i] = d.Y[row]
	}
	if d.Task == Regression {
		// By rank, so that a few large targets do not decide.
		sorted := slices.Sorted(slices.Values(targets))
		for i, y := range targets {
			rank, _ := slices.BinarySearch(sorted, y)
			targets[i] = float32(rank)
		}
	}
	usual := d.meanDistance(targets)
	const leastErrors = 5 // of a guess; with fewer, some column would separate the classes by luck
	if usual == 0 || d.Task == Classification && len(rows)-slices.Max(d.classCounts(targets)) < leastErrors {
		return
	}
	keys, series := make([]rowKey, len(rows)), d.Time != nil && d.Time.Series
	for column, c := range d.Features {
		if series && (c.Dates || c.Name == d.Time.Column) {
			continue // neighbours in time are alike, which the split takes care of
		}
		for i, row := range rows {
			keys[i] = newRowKey(uint64(sortKey(d.row(row)[column])), i)
		}
		slices.Sort(keys)
		distance := d.distanceToNeighbour(keys, targets, c.Categories != nil)
		if series && distance > usual*(1-d.Time.Correlation)/2 {
			continue // it does little better than the date, so it may only be rising with time
		}
		// Two neighbours differ when either is mispredicted, so the error rate is half of the distance.
		if accuracy := 1 - distance/2; d.Task == Classification && accuracy >= 0.975 && distance <= usual/10 {
			d.Leaks = append(d.Leaks, Leak{c.Name, accuracy})
		} else if r2 := 1 - distance/usual; d.Task == Regression && r2 >= 0.99 {
			d.Leaks = append(d.Leaks, Leak{c.Name, r2})
		}
	}
}

// distanceToNeighbour returns the mean distance between the targets of rows that are adjacent in a column's order.
func (d *Data) distanceToNeighbour(sorted []rowKey, targets []float32, categorical bool) float64 {
	var tied, untied, ties float64 // the sums over neighbours with equal values and with different ones
	for i := 1; i < len(sorted); i++ {
		distance := d.distance(targets[sorted[i].row()], targets[sorted[i-1].row()])
		if sorted[i].hash() == sorted[i-1].hash() {
			tied, ties = tied+distance, ties+1
		} else {
			untied += distance
		}
	}
	pairs := float64(len(sorted) - 1)
	switch {
	case ties >= 0.8*pairs, categorical && ties >= 0.5*pairs:
		return tied / ties // the column has few values, and their order is of no account
	case d.Task == Classification:
		// Even a perfect predictor has a boundary between one class and the next.
		untied = max(untied-min(float64(len(d.Target.Categories)-1), pairs/10), 0)
	}
	return (tied + untied) / pairs
}

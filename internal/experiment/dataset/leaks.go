package dataset

import (
	"cmp"
	"slices"
	"time"

	"github.com/ogive-go/ogive/internal/engine/parallel"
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
	scores := make([]float64, len(d.Features))
	const timeToSortCell = 50 * time.Nanosecond
	parallel.For(len(scores), time.Duration(len(rows)*len(scores))*timeToSortCell, func(column int) {
		scores[column] = d.leakScore(column, rows, targets, usual)
	})
	for column, score := range scores {
		if score > 0 {
			d.Leaks = append(d.Leaks, Leak{d.Features[column].Name, score})
		}
	}
}

// leakScore returns [Leak.Score] for a column that gives the targets of some rows away, and 0 for any other.
// usual is the distance between two targets that are drawn at random.
func (d *Data) leakScore(column int, rows []int32, targets []float32, usual float64) float64 {
	c, series := d.Features[column], d.Time != nil && d.Time.Series
	if series && (c.Dates || c.Name == d.Time.Column) {
		return 0 // neighbours in time are alike, which the split takes care of
	}
	keys := make([]rowKey, len(rows))
	for i, row := range rows {
		keys[i] = newRowKey(sortKey(d.X[int(row)*len(d.Features)+column]), i)
	}
	slices.Sort(keys)
	distance := d.distanceToNeighbour(keys, targets, c.Categories != nil)
	// Two neighbours differ when either is mispredicted, so the error rate is half of the distance.
	switch accuracy, r2 := 1-distance/2, 1-distance/usual; {
	case series && distance > usual*(1-d.Time.Correlation)/2: // it does little better than the date, so it may only be rising with time
	case d.Task == Classification && accuracy >= 0.975 && distance <= usual/10:
		return accuracy
	case d.Task == Regression && r2 >= 0.99:
		return r2
	}
	return 0
}

// distanceToNeighbour returns the mean distance between the targets of rows that are adjacent in a column's order.
func (d *Data) distanceToNeighbour(sorted []rowKey, targets []float32, categorical bool) float64 {
	var tied, untied, ties float64 // the sums over neighbours with equal values and with different ones
	for i := 1; i < len(sorted); i++ {
		distance := d.distance(targets[sorted[i].row()], targets[sorted[i-1].row()])
		if sorted[i].value() == sorted[i-1].value() {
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

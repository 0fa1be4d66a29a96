package dataset

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Time is the order of the rows in time.
type Time struct {
	Column      string
	Order       []int32 // every row, earliest first
	Correlation float64 // between the targets of neighbours in time; Cohen's kappa for classes
	Series      bool    // neighbours are so alike that a split must hold out whole blocks of Order
}

// Under these names, plain numbers count as dates if they order the rows.
var (
	timeName = regexp.MustCompile(`(?i)(^|[^\pL])(year|yr|date|time|timestamp|datetime|period|month|week|day|hour)$`)
	// These may go round in a cycle, so they count only if they never turn back.
	cycleName = regexp.MustCompile(`(?i)(period|month|week|day|hour)$`)
)

// findTime sets Time. Of several columns it takes the one that makes a series with the most
// alike neighbours, and it turns to plain numbers only if no column of dates makes a series.
func (d *Data) findTime() {
	const mostColumns = 8 // each takes a sort
	for _, dates := range []bool{true, false} {
		tried := 0
		for i, c := range d.Features {
			if tried == mostColumns || c.Dates != dates || !dates && (c.Categories != nil || !timeName.MatchString(c.Name)) {
				continue
			}
			tried++
			if t := d.timeOf(i); t != nil && (d.Time == nil || t.Series && (!d.Time.Series || t.Correlation > d.Time.Correlation)) {
				d.Time = t
			}
			d.collectIfLarge()
		}
		if d.Time != nil && d.Time.Series {
			return
		}
	}
}

// timeOf returns the order that a column gives, or nil if it holds plain numbers in no order.
func (d *Data) timeOf(column int) *Time {
	n := d.Rows()
	keys := make([]rowKey, n)
	rises, falls := 0, 0
	last := uint32(0)
	for row := range keys {
		// A row without a date stays beside the row above it.
		if x := d.row(int32(row))[column]; !isNaN(x) {
			if last != 0 && sortKey(x) > last {
				rises++
			} else if sortKey(x) < last {
				falls++
			}
			last = sortKey(x)
		}
		keys[row] = newRowKey(last, row)
	}
	// The dates may start again, as they do for each shop or each stock.
	inOrder := 5*min(rises, falls) < max(rises, falls)
	if c := d.Features[column]; !c.Dates && (!inOrder || min(rises, falls) > 0 && cycleName.MatchString(c.Name)) {
		return nil
	}
	slices.Sort(keys)
	t := &Time{Column: d.Features[column].Name, Order: make([]int32, n)}
	dates := 0
	for i, key := range keys {
		if t.Order[i] = key.row(); i == 0 || key.value() != keys[i-1].value() {
			dates++
		}
	}
	const leastDates = 10
	inFile := func(i int) int32 { return int32(i) }
	if dates < leastDates || d.sortedByClass(inFile) || d.sortedByClass(func(i int) int32 { return t.Order[i] }) {
		return t
	}

	// Rows of one date are taken in random order, since the file may have sorted them by their target.
	shuffled, usual := shuffleTies(keys), d.meanDistance(d.Y)
	inTime := func(i int) int32 { return shuffled[i].row() }
	t.Correlation = d.targetCorrelation(inTime, 1, usual)
	if inOrder && !d.sortedByTarget() {
		// Several series in one file lie one after another, or else take turns within each date.
		changes, adjacent := max(rises, falls), d.targetCorrelation(inFile, 1, usual)
		if 2*changes > n {
			t.Correlation = max(t.Correlation, adjacent)
		} else if turns := d.targetCorrelation(inFile, (n+changes)/(changes+1), usual); turns > 2*adjacent { // else each date's rows are sorted
			t.Correlation = max(t.Correlation, turns)
		}
	}
	if !d.Features[column].Dates && d.Task == Regression {
		// A plain number such as the year may simply be the cause of a steady trend, so that part does not count.
		t.Correlation = max(1-(1-t.Correlation)/max(1-d.squaredCorrelation(column), 1e-9), 0)
	}
	if inOrder {
		t.Series = t.Correlation >= max(0.2, 3/math.Sqrt(float64(n))) // three standard errors
	} else {
		// In a shuffled file the date may be an ordinary predictor, such as a date of birth.
		t.Series = t.Correlation >= 0.5 && d.anotherFeatureDrifts(inTime)
	}
	return t
}

// squaredCorrelation returns the share of the target's variance that a straight line in one column explains.
func (d *Data) squaredCorrelation(column int) float64 {
	var xs, ys []float64
	for _, row := range sampleOf(d.Rows(), 4096) {
		if x := d.row(row)[column]; !isNaN(x) {
			xs, ys = append(xs, float64(x)), append(ys, float64(d.Y[row]))
		}
	}
	if r := stat.Correlation(xs, ys, nil); !math.IsNaN(r) {
		return r * r
	}
	return 0
}

// shuffleTies reorders each run of sorted keys with the same value, always in the same way.
func shuffleTies(keys []rowKey) []rowKey {
	start := 0
	for i, key := range keys {
		if key.value() != keys[start].value() {
			start = i
		}
		j := start + int(mix(uint64(i))%uint64(i-start+1))
		keys[i], keys[j] = keys[j], keys[i]
	}
	return keys
}

// sortedByClass reports whether each class is one unbroken run, in an order of the rows.
func (d *Data) sortedByClass(rowAt func(int) int32) bool {
	runs := 1
	for i := 1; i < d.Rows() && runs <= len(d.Target.Categories); i++ {
		if d.Y[rowAt(i)] != d.Y[rowAt(i-1)] {
			runs++
		}
	}
	return runs <= len(d.Target.Categories)
}

func (d *Data) sortedByTarget() bool {
	return slices.IsSorted(d.Y) || slices.IsSortedFunc(d.Y, func(a, b float32) int { return cmp.Compare(b, a) })
}

// targetCorrelation says how alike the targets of rows are that lie lag apart in an order: 0 if no more
// than those of any two rows, whose distance is usual, and 1 if they are equal. Copies of a row do not count as its neighbours.
func (d *Data) targetCorrelation(rowAt func(int) int32, lag int, usual float64) float64 {
	sum, pairs := 0.0, 0.0
	for _, i := range sampleOf(max(d.Rows()-lag, 0), 1<<16) {
		if a, b := rowAt(int(i)+lag), rowAt(int(i)); !sameFeatures(d.row(a), d.row(b)) {
			sum, pairs = sum+d.distance(d.Y[a], d.Y[b]), pairs+1
		}
	}
	if pairs > 0 && usual > 0 {
		return 1 - sum/pairs/usual
	}
	return 0
}

// distance is the squared difference of two targets, or 1 for two different classes.
func (d *Data) distance(a, b float32) float64 {
	difference := float64(a) - float64(b)
	if d.Task == Classification && difference != 0 {
		return 1
	}
	return difference * difference
}

// meanDistance returns the expected distance between two targets that are drawn at random.
func (d *Data) meanDistance(targets []float32) float64 {
	if d.Task == Regression {
		var m moments
		for _, y := range targets {
			m.add(y)
		}
		return 2 * m.variance()
	}
	distance := 1.0
	for _, count := range d.classCounts(targets) {
		distance -= math.Pow(float64(count)/float64(len(targets)), 2)
	}
	return distance
}

func (d *Data) classCounts(targets []float32) []int {
	counts := make([]int, len(d.Target.Categories))
	for _, y := range targets {
		counts[int(y)]++
	}
	return counts
}

// anotherFeatureDrifts reports whether some number other than a date changes slowly, in an order of the rows.
func (d *Data) anotherFeatureDrifts(rowAt func(int) int32) bool {
	sample := sampleOf(d.Rows()-1, 1024)
	for column, c := range d.Features {
		if c.Categories != nil || c.Dates || timeName.MatchString(c.Name) {
			continue
		}
		var values, steps moments
		for _, i := range sample {
			x := d.row(rowAt(int(i)))[column]
			values.add(x)
			steps.add(d.row(rowAt(int(i) + 1))[column] - x)
		}
		if steps.variance() < values.variance() { // a correlation above 0.5
			return true
		}
	}
	return false
}

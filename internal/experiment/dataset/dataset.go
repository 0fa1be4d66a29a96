// Package dataset holds the data of an experiment, and what the experiment must know of it.
//
// Some files apply to any rows of numbers with targets: this one, copies.go, timeorder.go, leaks.go,
// encoder.go and notes.go. Images are read by images.go, folder.go and picture.go, and text by text.go.
// The other files read tables: load.go starts the two passes over a sheet or an archive, tally.go is what the
// first learns, plan.go decides how to read each column, matrix.go is what the second fills, and finish.go cleans that.
package dataset

import (
	"math"
	"runtime"
)

// A Task is what a network learns to do with the target.
type Task string

// The tasks. The zero Task is inferred from the target.
const (
	Classification Task = "classification"
	Regression     Task = "regression"
)

// Data is a data set in memory.
type Data struct {
	Name     string
	Credit   string
	Task     Task
	Reason   string      // why that is the task
	Target   Column      // its categories are the classes
	Features []Column    // in the order of X; nil for images
	Image    *ImageShape // nil unless each row is an image
	Table
	Test *Table // nil without test rows of its own

	// What the reader set aside.
	LeftOut  []LeftOut
	Outliers []Outlier
	remarks  []Note

	// What the checks on the rows find.
	Groups     *Groups // nil if the rows may be split freely
	Copies     int     // rows whose features repeat those of an earlier row
	TestCopies int     // rows of Test whose features are those of a training row
	Time       *Time   // nil without a column of dates
	Leaks      []Leak
	copyRule   copyRule
}

// A Column describes the values of a feature, or of the target.
type Column struct {
	Name       string
	Categories []string // nil for numbers; "" stands for a missing cell
	Missing    int
	Pooled     int  // rare values that share the last category
	Dates      bool // the numbers are days
	Clock      bool // the numbers are hours since midnight
}

// LeftOut names a column that is not a feature, and says why.
type LeftOut struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// A Table holds rows of features, and their targets.
//
// A missing number is NaN. A category is its index, or NaN if only the test file has it.
// Dates, and numbers that are too close together for float32, are shifted by a constant.
type Table struct {
	X        []float32
	Y        []float32
	NoTarget int // rows that were left out for lack of a target
	Missing  int // cells of X that are missing
}

// Rows returns the number of rows.
func (t *Table) Rows() int { return len(t.Y) }

// row returns the features of one row.
func (t *Table) row(i int32) []float32 {
	width := len(t.X) / len(t.Y)
	return t.X[int(i)*width:][:width]
}

// examineRows finds the copies and the leaks, and merges the copies with any Groups that the data has.
func (d *Data) examineRows() {
	first := d.findCopies()
	d.collectIfLarge()
	if d.findLeaks(first); first == nil {
		return
	}
	if merged := mergeGroups(first, d.Groups); merged.Count >= MinGroups {
		d.Groups = merged
	} else {
		d.copyRule = tooFewDiffer
	}
}

// LargeTable is the number of rows above which a second list of them all would strain the bound on memory.
const LargeTable = 1_000_000

// collectIfLarge lets the next step reuse the working memory of the last one, which in a narrow table is as much as the table's.
func (d *Data) collectIfLarge() {
	if d.Rows() > LargeTable {
		runtime.GC()
	}
}

var nan = float32(math.NaN())

func isNaN(x float32) bool { return x != x }

// mix scrambles the bits of x, as the last step of SplitMix64 does.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// sampleOf returns up to most of the numbers below n, in order: one from each of as many equal
// ranges. Its place in the range varies, so that a periodic table is sampled fairly.
func sampleOf(n, most int) []int32 {
	sample := make([]int32, min(n, most))
	for i := range sample {
		start, end := int64(i)*int64(n)/int64(len(sample)), int64(i+1)*int64(n)/int64(len(sample))
		sample[i] = int32(start + int64(mix(uint64(i))%uint64(end-start)))
	}
	return sample
}

// A rowKey holds a value's [sortKey] in its high half and a row in its low half, so sorting such keys orders the rows.
type rowKey uint64

func newRowKey(value uint32, row int) rowKey { return rowKey(value)<<32 | rowKey(row) }
func (k rowKey) value() uint32               { return uint32(k >> 32) }
func (k rowKey) row() int32                  { return int32(k) }

// sortKey maps x to an integer that sorts as x does. Both zeros have one key, and every NaN has the last.
func sortKey(x float32) uint32 {
	if isNaN(x) {
		return math.MaxUint32
	}
	bits := math.Float32bits(x + 0)                 // adding 0 turns −0 into 0
	return bits ^ (uint32(int32(bits)>>31) | 1<<31) // a branch on the sign would often be mispredicted
}

package dataset

import (
	"math"
	"slices"
)

// MinGroups is the fewest groups that can be split into training, validation and test rows.
const MinGroups = 5

// Groups assigns rows to groups. A split keeps each group on one side.
type Groups struct {
	Of     []int32 // each row's group, from 0 to Count-1
	Count  int
	Column string // the column that the user grouped by; empty if the groups are only copies
}

// A copyRule says what a split does with rows that have the same features, and why.
type copyRule int

const (
	noCopies copyRule = iota
	keptTogether
	tooFewDiffer  // to hold any out, so they are split freely
	chanceRepeats // which are split freely
)

// A rowKey holds a hash in its high bits and a row in its low bits. Sorting such keys
// brings equal hashes together, in less memory than a map would take.
type rowKey uint64

const rowBits = 24 // enough for MaxRows

func newRowKey(hash uint64, row int) rowKey { return rowKey(hash<<rowBits | uint64(row)) }
func (k rowKey) hash() uint64               { return uint64(k >> rowBits) }
func (k rowKey) row() int32                 { return int32(k & (1<<rowBits - 1)) }

func hashOf(features []float32) (hash uint64) {
	for _, x := range features {
		hash = (hash + uint64(sortKey(x))) * 0x9e3779b97f4a7c15
		hash ^= hash >> 32
	}
	return mix(hash)
}

func sameFeatures(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return sortKey(x) == sortKey(y) })
}

// firstOfEach sorts the keys, and returns for each row the first row that has the same hash and is the same.
func firstOfEach(keys []rowKey, same func(a, b int32) bool) []int32 {
	slices.Sort(keys)
	first := make([]int32, len(keys))
	var distinct []int32 // the rows that differ, of those with the current hash
	for i, key := range keys {
		if i > 0 && key.hash() != keys[i-1].hash() {
			distinct = distinct[:0]
		}
		at := slices.IndexFunc(distinct, func(row int32) bool { return same(row, key.row()) })
		if at < 0 {
			at, distinct = len(distinct), append(distinct, key.row())
		}
		first[key.row()] = distinct[at]
	}
	return first
}

// findCopies sets Copies and TestCopies. If copies must stay together, it
// returns the first row with each row's features.
func (d *Data) findCopies() (first []int32) {
	keys := make([]rowKey, d.Rows())
	for row := range keys {
		keys[row] = newRowKey(hashOf(d.row(int32(row))), row)
	}
	first = firstOfEach(keys, func(a, b int32) bool { return sameFeatures(d.row(a), d.row(b)) })
	d.Copies, d.TestCopies = 0, 0
	for row, original := range first {
		if int(original) != row {
			d.Copies++
		}
	}
	for row := 0; d.Test != nil && row < d.Test.Rows(); row++ {
		if d.holdsRow(keys, d.Test.row(int32(row))) {
			d.TestCopies++
		}
	}
	switch {
	case d.Copies == 0:
		d.copyRule = noCopies
	case d.Rows()-d.Copies < MinRows:
		d.copyRule = tooFewDiffer
	case d.Image == nil && 2*d.Copies > d.Rows() && d.repeatsByChance(keys): // with fewer, keeping them together costs nothing
		d.copyRule = chanceRepeats
	default:
		d.copyRule = keptTogether
		return first
	}
	return nil
}

// holdsRow reports whether a training row has these features, given the sorted keys of all.
func (d *Data) holdsRow(keys []rowKey, features []float32) bool {
	key := newRowKey(hashOf(features), 0)
	for i, _ := slices.BinarySearch(keys, key); i < len(keys) && keys[i].hash() == key.hash(); i++ {
		if sameFeatures(d.row(keys[i].row()), features) {
			return true
		}
	}
	return false
}

// repeatsByChance reports whether rows repeat hardly more often than independent draws from each
// column would. New data would then repeat these rows too, so it is fair to test on a repeat.
func (d *Data) repeatsByChance(sorted []rowKey) bool {
	observed := shareOfEqualPairs(sorted, rowKey.hash)
	rows := sampleOf(d.Rows(), 1<<16)
	values, expected := make([]uint32, len(rows)), 1.0
	const margin = 1.5
	for column := 0; column < len(d.Features) && observed <= margin*expected; column++ {
		for i, row := range rows {
			values[i] = sortKey(d.row(row)[column])
		}
		slices.Sort(values)
		expected *= shareOfEqualPairs(values, func(v uint32) uint64 { return uint64(v) })
	}
	// With one column the two shares are always equal, but chance would not repeat every row equally often.
	return observed <= margin*expected && (len(d.Features) > 1 || !repeatedEvenly(sorted))
}

// repeatedEvenly reports whether every hash occurs equally often, as when a table is pasted below itself.
func repeatedEvenly(sorted []rowKey) bool {
	least, most, run := math.MaxInt, 0, 0
	for i, key := range sorted {
		if run++; i == len(sorted)-1 || sorted[i+1].hash() != key.hash() {
			least, most, run = min(least, run), max(most, run), 0
		}
	}
	return least == most
}

// shareOfEqualPairs returns the chance that two of the items have the same key.
func shareOfEqualPairs[T any](sorted []T, key func(T) uint64) float64 {
	pairs, earlier := 0.0, 0.0 // earlier counts the items before this one with its key
	for i := 1; i < len(sorted); i++ {
		if earlier++; key(sorted[i]) != key(sorted[i-1]) {
			earlier = 0
		}
		pairs += earlier
	}
	return 2 * pairs / (float64(len(sorted)) * float64(len(sorted)-1))
}

// mergeGroups returns the smallest groups that keep each row with first[row], and each of the given groups whole.
// They take over the memory of first.
func mergeGroups(first []int32, given *Groups) *Groups {
	// A union-find forest, in which a row's parent never comes after it.
	parent := first
	merged := &Groups{Of: parent}
	if given != nil {
		root := func(row int32) int32 {
			for parent[row] != row {
				parent[row] = parent[parent[row]]
				row = parent[row]
			}
			return row
		}
		member := slices.Repeat([]int32{-1}, given.Count)
		for row, group := range given.Of {
			if member[group] < 0 {
				member[group] = int32(row)
			}
			a, b := root(member[group]), root(int32(row))
			parent[max(a, b)] = min(a, b)
		}
		merged.Column = given.Column
	}
	// The groups' numbers overwrite the parents, which have been numbered before their children.
	for row, p := range parent {
		if int(p) == row {
			merged.Of[row] = int32(merged.Count)
			merged.Count++
		} else {
			merged.Of[row] = merged.Of[p]
		}
	}
	return merged
}

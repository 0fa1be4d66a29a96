package dataset

import (
	"iter"
	"maps"
	"slices"

	"github.com/ogive-go/ogive/internal/engine/memory"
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

func hashOf(features []float32) (hash uint64) {
	for _, x := range features {
		hash = (hash + uint64(sortKey(x))) * 0x9e3779b97f4a7c15
		hash ^= hash >> 32
	}
	return mix(hash)
}

func sameFeatures(a, b []float32) bool {
	for i := range a {
		if a[i] != b[i] && sortKey(a[i]) != sortKey(b[i]) { // one NaN is the same as another
			return false
		}
	}
	return true
}

// A rowSet is a hash table of rows, in five bytes a row where a map would take over twenty.
// A slot holds some bits of a hash above 1 + the row, or 0 if it is free.
type rowSet []uint32

const rowBits = 24 // enough for MaxRows

// home returns the slot at which the search for a hash starts.
func (s rowSet) home(hash uint64) int { return int(hash >> 32 * uint64(len(s)) >> 32) }

// find returns the row with that hash for which same holds or, if there is none, the free slot where it belongs.
func (s rowSet) find(hash uint64, same func(row int32) bool) (row int32, free *uint32) {
	for at := s.home(hash); ; at++ {
		if at == len(s) {
			at = 0
		}
		switch row := int32(s[at]&(1<<rowBits-1)) - 1; {
		case s[at] == 0:
			return 0, &s[at]
		case s[at]>>rowBits == uint32(hash)>>rowBits && same(row):
			return row, nil
		}
	}
}

// firstOfEach returns, for each of n rows, the first row that is the same. It also returns the set of those.
func firstOfEach(n int, hashOfRow func(row int32) uint64, same func(a, b int32) bool) (first []int32, set rowSet) {
	first, set = make([]int32, n), memory.MakeHuge[uint32](n+n/4+1)
	var hashes [256]uint64
	for from := 0; from < n; from += len(hashes) {
		hashes := hashes[:min(len(hashes), n-from)]
		for i := range hashes {
			hashes[i] = hashOfRow(int32(from + i))
		}
		for i, hash := range hashes { // touching each slot first lets the cache misses overlap
			first[from+i] = int32(set[set.home(hash)])
		}
		for i, hash := range hashes {
			row := int32(from + i)
			var free *uint32
			if first[row], free = set.find(hash, func(other int32) bool { return same(row, other) }); free != nil {
				first[row], *free = row, uint32(hash)>>rowBits<<rowBits|uint32(row+1)
			}
		}
	}
	return first, set
}

// findCopies sets Copies and TestCopies. If copies must stay together, it
// returns the first row with each row's features.
func (d *Data) findCopies() []int32 {
	first, set := firstOfEach(d.Rows(), func(row int32) uint64 { return hashOf(d.row(row)) },
		func(a, b int32) bool { return sameFeatures(d.row(a), d.row(b)) })
	d.Copies, d.TestCopies = 0, 0
	for row, original := range first {
		if int(original) != row {
			d.Copies++
		}
	}
	for row := 0; d.Test != nil && row < d.Test.Rows(); row++ {
		features := d.Test.row(int32(row))
		if _, free := set.find(hashOf(features), func(row int32) bool { return sameFeatures(d.row(row), features) }); free == nil {
			d.TestCopies++
		}
	}
	switch {
	case d.Copies == 0:
		d.copyRule = noCopies
	case d.Rows()-d.Copies < MinRows:
		d.copyRule = tooFewDiffer
	case d.Image == nil && 2*d.Copies > d.Rows() && d.repeatsByChance(countEach(first, set)): // with fewer, keeping them together costs nothing
		d.copyRule = chanceRepeats
	default:
		d.copyRule = keptTogether
		return first
	}
	return nil
}

// countEach returns how often each of the different rows occurs. It overwrites the set.
func countEach(first []int32, set rowSet) []uint32 {
	clear(set)
	for _, row := range first {
		set[row]++
	}
	return slices.DeleteFunc(set, func(count uint32) bool { return count == 0 })
}

// repeatsByChance reports whether rows repeat hardly more often than independent draws from each
// column would. New data would then repeat these rows too, so it is fair to test on a repeat.
func (d *Data) repeatsByChance(counts []uint32) bool {
	observed := shareOfEqualPairs(slices.Values(counts))
	rows, expected := sampleOf(d.Rows(), 1<<16), 1.0
	const margin = 1.5
	for column := 0; column < len(d.Features) && observed <= margin*expected; column++ {
		valueCounts := map[uint32]uint32{}
		for _, row := range rows {
			valueCounts[sortKey(d.row(row)[column])]++
		}
		expected *= shareOfEqualPairs(maps.Values(valueCounts))
	}
	// With one column the two shares are always equal, but chance would not repeat
	// every row equally often, as pasting a table below itself does.
	return observed <= margin*expected && (len(d.Features) > 1 || slices.Min(counts) < slices.Max(counts))
}

// shareOfEqualPairs returns the chance that two items are equal, given how often each different one occurs.
func shareOfEqualPairs(counts iter.Seq[uint32]) float64 {
	var items, pairs float64
	for count := range counts {
		items, pairs = items+float64(count), pairs+float64(count)*float64(count-1)
	}
	return pairs / (items * (items - 1))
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

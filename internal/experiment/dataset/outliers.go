package dataset

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/ogive-go/ogive/internal/render/console"
)

// An Outlier is a value so far from the rest of its column that it was read as missing.
// If the column is the target, its rows were left out.
type Outlier struct {
	Column string `json:"column"`
	Value  string `json:"value"`
	Place  string `json:"place"` // of its first cell, such as "line 9"
	Cells  int    `json:"cells"`
}

func (o Outlier) String() string {
	text := fmt.Sprintf("%s in %.40q, on %s", o.Value, o.Column, o.Place)
	if o.Cells > 1 {
		text += " and " + console.Count(o.Cells-1) + " more"
	}
	return text
}

// An extreme is one of the values that lie farthest from a column's centre.
type extreme struct {
	value, distance float32
	firstRow, cells int
}

// extremes collects the farthest of a column's different values.
type extremes struct {
	centre   float32
	sparse   bool      // one value fills half of the column
	farthest []extreme // the farthest first
	reach    float32   // a nearer value is not among them
}

const (
	mostExtremes = 32
	// An outlier is this many times as far from the centre as the other values. In a sparse column those are few, and say little.
	usualGap, sparseGap, sentinelGap = 5, 50, 3
)

func (e *extremes) distance(x float32) float32 { return float32(math.Abs(float64(x - e.centre))) }

func (e *extremes) add(x float32, row int) {
	at, distance := 0, e.distance(x)
	for ; at < len(e.farthest) && e.farthest[at].distance >= distance; at++ {
		if e.farthest[at].value == x {
			e.farthest[at].cells++
			return
		}
	}
	if e.farthest = slices.Insert(e.farthest, at, extreme{x, distance, row, 1}); len(e.farthest) > mostExtremes {
		e.farthest = e.farthest[:mostExtremes]
		e.reach = e.farthest[mostExtremes-1].distance
	}
}

// findExtremes returns the extremes of each column of a matrix that may have outliers, and none for the others.
func findExtremes(matrix []float32, columns []*column) []extremes {
	width := len(columns)
	all, sample := make([]extremes, width), sampleOf(len(matrix)/width, 256)
	var values []float32
	var searched []int
	for i, c := range columns {
		if c.categorySet != nil || c.numeric {
			continue
		}
		if values = sortedValues(values, matrix, width, i, sample); len(values) == 0 {
			continue
		}
		e := &all[i]
		for j, half := 0, len(values)/2; j+half < len(values); j++ {
			e.sparse = e.sparse || values[j] == values[j+half]
		}
		// The median of the different values, since a sentinel may fill most of the cells.
		different := slices.Compact(values)
		e.centre = different[(len(different)-1)/2]
		knowsRange := !c.shifted && c.mark == '.' // the first pass read the numbers as they are now
		if !knowsRange || c.wild != nil || e.hasGap(append(different, float32(c.low), float32(c.high))) {
			searched = append(searched, i)
		}
	}
	for row := range len(matrix) / width {
		for _, i := range searched {
			if x := matrix[row*width+i]; all[i].distance(x) >= all[i].reach {
				all[i].add(x, row)
			}
		}
	}
	return all
}

// hasGap reports whether the farthest of some values have a gap between them that could set outliers apart. If they include
// the column's lowest and highest, and have none, then the other cells can only narrow their gaps. It overwrites the values.
func (e *extremes) hasGap(values []float32) bool {
	for i, x := range values {
		values[i] = e.distance(x)
	}
	slices.Sort(values)
	for i := max(len(values)-mostExtremes-2, 1); i < len(values); i++ {
		if values[i] > sentinelGap*values[i-1] {
			return true
		}
	}
	return false
}

// sentinel matches the numbers that often stand for "missing", such as 99, -999, 9999.9 and 9999-12-31.
var sentinel = regexp.MustCompile(`^-?99+(\.9+|-12-31)?$`)

// outliers returns the extremes that a wide gap parts from the other values. A heavy tail
// has no such gap, so it is left to the encoder's clip.
func (e *extremes) outliers(c *column, rows int) []extreme {
	const leastOthers = 5 // different values, to show how far the column usually reaches
	gap := float32(usualGap)
	if e.sparse {
		gap = sparseGap
	}
	all, count, cells := e.farthest, 0, 0
	for i := 0; i+1 < len(all); i++ {
		cells += all[i].cells
		others := all[i+1:]
		// One value may fill any share of a feature, since the flag for missing cells then tells as much.
		// A target's rows would be lost, so a common value there, such as 0, stays unless it is negative.
		few := cells <= max(2, rows/50) || i == 0 && (c.role != targetRole || cells <= rows/20 || all[i].value < 0)
		isApart := len(others) >= leastOthers && all[i].distance > gap*others[0].distance && others[0].distance <= 4*others[2].distance
		isSentinel := count == i && len(others) >= 2 && all[i].distance > sentinelGap*others[0].distance && sentinel.MatchString(c.spell(all[i].value))
		if few && isApart || isSentinel {
			count = i + 1
		}
	}
	return all[:count]
}

// removeOutliers sets the outliers among the features and the targets to NaN, and returns them.
// The text where is added to the place of each.
func (p *plan) removeOutliers(data *Data, m *matrix, where string) []Outlier {
	var found []Outlier
	if p.target.categorySet == nil {
		found = m.blankOutliers(m.Y, []*column{p.target}, where)
	}
	rows := 0
	for _, o := range found {
		rows += o.Cells
	}
	if rows > 0 {
		data.remark("Outliers", "Left out %s%s for an outlying target", console.Plural(rows, "row"), where)
	}
	return append(found, m.blankOutliers(m.X, p.features, where)...)
}

func (m *matrix) blankOutliers(matrix []float32, columns []*column, where string) (found []Outlier) {
	for i, e := range findExtremes(matrix, columns) {
		c := columns[i]
		var wild []extreme
		if m.Rows() >= MinRows {
			wild = e.outliers(c, m.Rows())
		}
		// A test file has the training file's sentinels, even where it is too small to show them.
		for _, x := range e.farthest[len(wild):] {
			if slices.Contains(c.wild, x.value) {
				wild = append(slices.Clip(wild), x)
			}
		}
		slices.SortFunc(wild, func(a, b extreme) int { return cmp.Compare(a.firstRow, b.firstRow) })
		for _, x := range wild {
			c.wild = append(c.wild, x.value)
			if c.role != ignored {
				found = append(found, Outlier{c.name, c.spell(x.value), c.place(m.line(x.firstRow)) + where, x.cells})
			}
		}
		for at := i; len(wild) > 0 && at < len(matrix); at += len(columns) {
			if slices.Contains(c.wild, matrix[at]) {
				matrix[at] = nan
			}
		}
	}
	return found
}

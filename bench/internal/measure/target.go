package measure

import (
	"fmt"
	"math"
	"slices"
)

// A Ratio is a column: the time of the fastest rival over that of the subject.
type Ratio struct {
	Title   string
	Rivals  []Contender
	Subject Contender
	Targets []Target
}

// NewRatio returns the column for the time of the fastest of rivals over that of subject.
func NewRatio(title string, rivals []Contender, subject Contender, targets ...Target) Ratio {
	return Ratio{title, rivals, subject, targets}
}

// Of returns the ratio in one row.
func (q Ratio) Of(r Row) float64 {
	return r.Results[q.FastestRival(r)].Cost / r.Results[q.Subject.Name()].Cost
}

// FastestRival names the fastest rival that ran the case, or "copy" if none did.
func (q Ratio) FastestRival(r Row) string {
	name, best := Copy.Name(), math.Inf(1)
	for _, rival := range q.Rivals {
		if result, ok := r.Results[rival.Name()]; ok && result.Cost < best {
			name, best = rival.Name(), result.Cost
		}
	}
	return name
}

// Over returns the ratio in the rows that a target covers, or in all if covers is nil.
func (q Ratio) Over(rows []Row, covers func(Case) bool) []float64 {
	var values []float64
	for _, r := range rows {
		if covers == nil || covers(r.Case) {
			values = append(values, q.Of(r))
		}
	}
	return values
}

// A Target is a bound on a statistic of a ratio.
type Target struct {
	Title     string
	Statistic func([]float64) float64
	bound     float64
	isUpper   bool            // the statistic must be under the bound, not at or above it
	Covers    func(Case) bool // nil for every case
}

// MeanAtLeast is a lower bound on the geometric mean over the cases.
func MeanAtLeast(bound float64) Target {
	return Target{Title: "geometric mean", Statistic: GeometricMean, bound: bound}
}

// EachAtLeast is a lower bound on every case.
func EachAtLeast(bound float64) Target {
	return Target{Title: "lowest", Statistic: slices.Min[[]float64], bound: bound}
}

// EachUnder is an upper bound on every case.
func EachUnder(bound float64) Target {
	return Target{Title: "highest", Statistic: slices.Max[[]float64], bound: bound, isUpper: true}
}

// Only limits a target to some cases.
func (t Target) Only(which string, covers func(Case) bool) Target {
	t.Title += ", " + which
	t.Covers = covers
	return t
}

// MetBy reports whether a value of the statistic is within the bound.
func (t Target) MetBy(value float64) bool {
	if t.isUpper {
		return value < t.bound
	}
	return value >= t.bound
}

func (t Target) String() string {
	if t.isUpper {
		return fmt.Sprintf("< %g×", t.bound)
	}
	return fmt.Sprintf("≥ %g×", t.bound)
}

// GeometricMean is the average that suits ratios.
func GeometricMean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += math.Log(v)
	}
	return math.Exp(sum / float64(len(values)))
}

package oracle

import (
	"fmt"
	"math"
	"slices"
)

// A Row is the truth about the softmax of one row.
type Row struct {
	format  Format
	shifted []extended // x − max; nil if the result is all NaN
	exps    []extended
	rest    extended // the sum of exps, without the 1 that the first maximum adds
}

// NewRow works out the softmax of x, which is not empty.
func NewRow(format Format, x []float64) *Row {
	rowMax := slices.Max(x)
	if !isFinite(rowMax) {
		return &Row{format: format}
	}
	r := &Row{format: format, shifted: make([]extended, len(x)), exps: make([]extended, len(x))}
	first := slices.Index(x, rowMax)
	for i, v := range x {
		r.shifted[i] = plus(-rowMax, extend(v))
		if repeats(i, x) {
			r.exps[i] = r.exps[i-1]
		} else {
			r.exps[i] = format.exp(r.shifted[i])
		}
		if i != first {
			r.rest = r.rest.add(r.exps[i])
		}
	}
	return r
}

// exp returns e^x with the digits that results in the format need.
func (f Format) exp(x extended) extended {
	if f == Float32 {
		return extend(math.Exp(x.float64()))
	}
	return x.exp()
}

// JudgeSoftmax returns an error unless each entry is within 8 + ln n + |x − max|
// ULP, at most 1, and either 0 or a positive normal number.
func (r *Row) JudgeSoftmax(got []float64) error {
	sum, base := plus(1, r.rest), rowBound(len(got))
	return r.judge(got, func(i int) (extended, bool) {
		truth := r.exps[i].div(sum)
		inRange := got[i] == 0 || r.format.MinNormal() <= got[i] && got[i] <= 1
		// However far below the maximum an entry lies, its error must stay below its own size.
		bound := min(base-r.shifted[i].float64(), 0.5/r.format.Epsilon())
		return truth, inRange && r.format.ulps(got[i], truth) <= bound
	})
}

// JudgeLogSoftmax returns an error unless each entry is at most 0, keeps five
// digits, and is as near as the logarithm of a right softmax entry would be:
// within 8 + ln n ULP of itself or of 1, whichever is more.
func (r *Row) JudgeLogSoftmax(got []float64) error {
	logSum, base := r.rest.log1p(), rowBound(len(got))
	return r.judge(got, func(i int) (extended, bool) {
		truth := sub(r.shifted[i], logSum)
		size := math.Abs(truth.float64())
		allowed := min(1e-5*max(min(size, r.format.Max()), r.format.MinNormal()), base*r.format.ULP(max(size, 1)))
		return truth, got[i] <= 0 && r.format.distance(got[i], truth).float64() <= allowed
	})
}

func rowBound(n int) float64 { return 8 + math.Log(float64(n)) }

func (r *Row) judge(got []float64, entry func(i int) (truth extended, ok bool)) error {
	for i, v := range got {
		if undefined := r.shifted == nil; undefined != math.IsNaN(v) {
			return fmt.Errorf("entry %d of %d is %v: the result must be all NaN if the input has NaN, +Inf or only -Inf, and have no NaN otherwise", i, len(got), v)
		} else if undefined || repeats(i, got) && repeats(i, r.shifted) {
			continue
		}
		if truth, ok := entry(i); !ok {
			return fmt.Errorf("entry %d of %d is %s, want %s (%.4g ULP)",
				i, len(got), r.format.Text(v), r.format.Text(truth.float64()), r.format.ulps(v, truth))
		}
	}
	return nil
}

// repeats reports whether s[i] equals s[i-1]. The hardest rows for a
// sum are long and nearly constant, so this saves most of the work on them.
func repeats[T comparable](i int, s []T) bool { return i > 0 && s[i] == s[i-1] }

package trial

import (
	"math"

	"github.com/ogive-go/ogive/internal/experiment/metric"
	"github.com/ogive-go/ogive/internal/experiment/stats"
)

// A contrast is the difference between an arm and the best of one or more baselines.
type contrast struct {
	metric      *metric.Metric
	differences []stats.Estimate // from each baseline; the first is from the one that scored best
	family      int              // how many arms have intervals that must hold together
}

// interval bounds the difference from whichever baseline is truly the best. It is nil if there was only one split.
//
// That difference is the least favourable of them all. The least favourable of their worse ends is a bound on it at
// the same level, since it is wrong only if the end that belongs to the best baseline is. The least favourable of their
// better ends is wrong if any of them is, so those are widened to hold together.
func (c contrast) interval() *stats.Interval {
	worst, best := math.Inf(1), math.Inf(1)
	for _, d := range c.differences {
		alone, together := d.Interval(c.family), d.Interval(c.family*len(c.differences))
		if alone == nil {
			return nil
		}
		worseEnd, _ := MeritRange(c.metric, *alone)
		_, betterEnd := MeritRange(c.metric, *together)
		worst, best = min(worst, worseEnd), min(best, betterEnd)
	}
	low, high := MeritRange(c.metric, stats.Interval{Low: worst, High: best}) // which turns merits back into scores
	return &stats.Interval{Low: low, High: high}
}

// excessWidth predicts by what factor the interval from that many splits would be too wide to exclude 0 or to lie within the margin.
func (c contrast) excessWidth(splits int, margin float64) float64 {
	predicted := contrast{metric: c.metric, family: c.family}
	for _, d := range c.differences {
		predicted.differences = append(predicted.differences, d.WithSplits(splits))
	}
	mean, i := c.differences[0].Mean, predicted.interval()
	towardsZero, awayFromZero, size := mean-i.Low, i.High-mean, math.Abs(mean)
	if mean < 0 {
		towardsZero, awayFromZero = awayFromZero, towardsZero
	}
	if size >= margin {
		return towardsZero / size
	}
	return min(towardsZero/size, max(awayFromZero/(margin-size), towardsZero/(margin+size)))
}

// needs finds what would narrow the interval until it excludes 0 or lies within the margin.
func (c contrast) needs(splits int, margin float64) *Needs {
	const usualSplits = 10
	if c.interval() == nil {
		return &Needs{Seeds: usualSplits}
	}
	for _, seeds := range []int{usualSplits, 20, 30, 50, MaxSeeds} {
		if seeds > splits && c.excessWidth(seeds, margin) < 1 {
			return &Needs{Seeds: seeds}
		}
	}
	// The width goes as one over the root of the amount of data. Round up to one digit.
	factor := max(math.Pow(c.excessWidth(max(splits, usualSplits), margin), 2), 2)
	if !isFinite(factor) {
		return nil
	}
	unit := math.Pow10(int(math.Log10(factor)))
	return &Needs{DataFactor: math.Ceil(factor/unit) * unit}
}

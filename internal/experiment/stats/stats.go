// Package stats puts confidence intervals on the mean scores of repeated trainings.
package stats

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Level is the confidence of an interval, and of a family of them together.
const Level = 0.95

// An Estimate is a mean with its uncertainty.
type Estimate struct {
	Mean     float64
	variance float64 // of the mean
	freedom  float64 // 0 if the variance is unknown
}

// An Interval is a range that holds the truth with confidence [Level].
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Resampled estimates the mean of scores, or of paired differences, from random splits
// of one table that each keep testRatio test rows for every other row.
//
// Such splits overlap, so their scores vary less than those of new tables would. The
// correction is Nadeau and Bengio's ("Inference for the Generalization Error", 2003).
// step is the least change in a score, which bounds the deviation from below: a few
// equal scores do not prove that scores never vary.
func Resampled(scores []float64, testRatio, step float64) Estimate {
	n := float64(len(scores))
	mean, variance := stat.MeanVariance(scores, nil)
	return Estimate{mean, (1/n + testRatio) * max(variance, step*step), n - 1}
}

// FixedTest estimates the mean of scores, or of paired differences, from trainings that
// share one test set. groups holds the mean over those trainings in each of several
// random, equal parts of the test set; step is as for [Resampled].
//
// More trainings cannot average out the luck of the test rows, so the two variances
// add, with Satterthwaite's degrees of freedom.
func FixedTest(scores, groups []float64, step float64) Estimate {
	n, g := float64(len(scores)), float64(len(groups))
	mean, variance := stat.MeanVariance(scores, nil)
	if n < 2 || g < 2 {
		return Estimate{Mean: mean}
	}
	training, testing := variance/n, max(stat.Variance(groups, nil)/g, step*step)
	total := training + testing
	if total == 0 {
		return Estimate{mean, 0, n - 1}
	}
	training, testing = training/total, testing/total
	return Estimate{mean, total, 1 / (training*training/(n-1) + testing*testing/(g-1))}
}

// Interval returns Student's interval, widened by Bonferroni's rule so that a family of
// this many all hold together. It returns nil if there was only one score.
func (e Estimate) Interval(family int) *Interval {
	if e.freedom <= 0 {
		return nil
	}
	t := distuv.StudentsT{Sigma: 1, Nu: e.freedom}.Quantile(1 - (1-Level)/float64(2*family))
	margin := t * math.Sqrt(e.variance)
	return &Interval{e.Mean - margin, e.Mean + margin}
}

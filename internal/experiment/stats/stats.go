// Package stats puts confidence intervals on the mean scores of repeated trainings.
package stats

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Level is the confidence of an interval, and of a family of them together.
const Level = 0.95

// An Estimate is a mean over splits, with its uncertainty. The variance of the mean is
// perSplit/splits + shared. More splits shrink the first term, and only more data the second.
type Estimate struct {
	Mean             float64
	splits           int
	perSplit, shared float64
	// sharedFreedom is the degrees of freedom of shared, or 0 if it was estimated from the same scores as perSplit.
	sharedFreedom float64
	maxFreedom    float64 // a limit on the degrees of freedom, if it is above 0
}

// An Interval is a range that holds the truth with confidence [Level].
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Resampled estimates the mean of scores, or of paired differences, from splits
// of one data set that each keep testRatio test rows for every other row.
//
// Such splits overlap, so their scores vary less than those of new data would. The
// correction is Nadeau and Bengio's ("Inference for the Generalization Error", 2003).
// step is the smallest possible change in a score, and is a floor on the standard
// deviation: a few equal scores do not prove that scores never vary.
func Resampled(scores []float64, testRatio, step float64) Estimate {
	mean, variance := stat.MeanVariance(scores, nil)
	variance = max(variance, step*step)
	return Estimate{Mean: mean, splits: len(scores), perSplit: variance, shared: testRatio * variance}
}

// FixedTest estimates the mean of scores, or of paired differences, from trainings that
// share one test set. parts holds the mean over those trainings in each of several
// independent parts of the test set; step is as for [Resampled].
//
// More trainings cannot average out the luck of the test rows, so the two variances
// add, with Satterthwaite's degrees of freedom.
func FixedTest(scores, parts []float64, step float64) Estimate {
	mean, variance := stat.MeanVariance(scores, nil)
	if len(parts) < 2 {
		return Estimate{Mean: mean}
	}
	return Estimate{Mean: mean, splits: len(scores), perSplit: variance, shared: varianceOfMean(parts, step), sharedFreedom: float64(len(parts) - 1)}
}

// WithinSplits estimates the mean score of the very networks that were trained, from the
// scores in independent parts of each one's test set. It needs only one split.
//
// However the splits are correlated, the variance of their mean is at most the mean of their
// variances, which is what it uses. It leaves out the luck of training, so it cannot rank two methods.
func WithinSplits(partsBySplit [][]float64, step float64) Estimate {
	e, n := Estimate{splits: math.MaxInt32, sharedFreedom: math.Inf(1)}, float64(len(partsBySplit))
	for _, parts := range partsBySplit {
		e.Mean += stat.Mean(parts, nil) / n
		e.shared += varianceOfMean(parts, step) / n
		if e.sharedFreedom = min(e.sharedFreedom, float64(len(parts)-1)); len(parts) < 2 {
			e.splits = 0
		}
	}
	return e
}

func varianceOfMean(values []float64, step float64) float64 {
	return max(stat.Variance(values, nil)/float64(len(values)), step*step)
}

// Among returns the estimate for data that has only this many independent pieces,
// which limits its degrees of freedom however many splits there are.
func (e Estimate) Among(pieces int) Estimate {
	e.maxFreedom = float64(pieces - 1)
	return e
}

// WithSplits predicts the estimate from another number of splits, if their scores varied as much.
func (e Estimate) WithSplits(splits int) Estimate {
	e.splits = splits
	return e
}

// Interval returns Student's interval, widened by Bonferroni's rule so that a family of
// this many all hold together. It returns nil if there was only one score.
func (e Estimate) Interval(family int) *Interval {
	if e.splits < 2 {
		return nil
	}
	training, freedom := e.perSplit/float64(e.splits), float64(e.splits-1)
	variance := training + e.shared
	if variance == 0 {
		return &Interval{e.Mean, e.Mean}
	}
	if e.sharedFreedom > 0 {
		a, b := training/variance, e.shared/variance
		freedom = 1 / (a*a/freedom + b*b/e.sharedFreedom)
	}
	if e.maxFreedom > 0 {
		freedom = min(freedom, e.maxFreedom)
	}
	t := distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(1 - (1-Level)/float64(2*family))
	halfWidth := t * math.Sqrt(variance)
	return &Interval{e.Mean - halfWidth, e.Mean + halfWidth}
}

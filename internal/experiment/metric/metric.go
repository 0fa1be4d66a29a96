// Package metric scores a network's outputs against their targets.
package metric

import (
	"math"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/render/console"
)

// A Metric is a way to score predictions.
type Metric struct {
	Key           string // in flags and JSON
	Name          string // in a sentence
	ForClasses    bool   // it scores classification, not regression
	LowerIsBetter bool
	Percent       bool    // it is shown as a percentage, and its differences as points
	Min, Max      float64 // the scores that are possible
	Guess         string  // the best that can be done without looking at the inputs
}

// The metrics.
var (
	Accuracy = &Metric{
		Key: "accuracy", Name: "accuracy", ForClasses: true, Percent: true, Max: 1, Guess: "the commonest class",
	}
	// BalancedAccuracy is the mean of the classes' recalls. The predicted class is the one that is
	// likeliest once the training rows' class frequencies are divided out, which is the best rule for it.
	BalancedAccuracy = &Metric{
		Key: "balanced_accuracy", Name: "balanced accuracy", ForClasses: true, Percent: true, Max: 1, Guess: "one class",
	}
	// AUC is the area under the ROC curve. With more than two classes, it is the mean of each class's against the rest.
	AUC = &Metric{Key: "auc", Name: "AUC", ForClasses: true, Max: 1, Guess: "the class frequencies"}
	// LogLoss is the cross-entropy, in nats.
	LogLoss = &Metric{
		Key: "log_loss", Name: "log loss", ForClasses: true, LowerIsBetter: true, Max: math.Inf(1), Guess: "the class frequencies",
	}
	// R2 is 1 − mean squared error / [Targets.Variance].
	R2 = &Metric{Key: "r2", Name: "R²", Min: math.Inf(-1), Max: 1, Guess: "the mean"}
	// MAE is the mean absolute error, in the target's own units.
	MAE = &Metric{Key: "mae", Name: "MAE", LowerIsBetter: true, Max: math.Inf(1), Guess: "the median"}
)

var all = []*Metric{Accuracy, BalancedAccuracy, AUC, LogLoss, R2, MAE}

// Keys lists the key of every metric.
func Keys() []string {
	keys := make([]string, len(all))
	for i, m := range all {
		keys[i] = m.Key
	}
	return keys
}

// Named returns the metric with this key or name, or nil. Case, spaces, hyphens and underscores do not matter.
func Named(name string) *Metric {
	separators := strings.NewReplacer(" ", "", "-", "", "_", "")
	matches := func(spelling string) bool {
		return strings.EqualFold(separators.Replace(spelling), separators.Replace(name))
	}
	if i := slices.IndexFunc(all, func(m *Metric) bool { return matches(m.Key) || matches(m.Name) }); i >= 0 {
		return all[i]
	}
	return nil
}

// Merit negates a score, or a difference of scores, if lower is better, so that more is always better.
func (m *Metric) Merit(score float64) float64 {
	if m.LowerIsBetter {
		return -score
	}
	return score
}

// Shortfall returns how far a score is from a perfect one.
func (m *Metric) Shortfall(score float64) float64 {
	if m.LowerIsBetter {
		return score - m.Min
	}
	return m.Max - score
}

// Margin returns the difference that is too small to matter by default: 0.01 for a score
// whose best is 1, and for a loss 1% of what guessing scores, to two digits.
func (m *Metric) Margin(guess float64) float64 {
	if !m.LowerIsBetter {
		return 0.01
	}
	return console.Round(guess/100, 2)
}

// Discrete reports whether the score counts right answers, and so moves in steps of about one over their number.
func (m *Metric) Discrete() bool { return m.ForClasses && m != LogLoss }

// Targets holds what scoring needs to know about the targets, besides the ones being scored.
// Numbers are as the network sees them, which is standardised.
type Targets struct {
	// LogShares is the logarithm of each class's share of the training targets. It is nil for regression.
	LogShares []float32

	Mean, Median float32 // of the training targets
	Variance     float64 // of all the targets that may be tested
	Scale        float64 // the target's own units in one standardised unit
}

// ClassTargets describes training targets that have the given count of each class.
func ClassTargets(counts []int) Targets {
	const pseudocount = 0.5 // keeps the loss finite for a class that no training row has
	total := pseudocount * float64(len(counts))
	for _, count := range counts {
		total += float64(count)
	}
	t := Targets{LogShares: make([]float32, len(counts))}
	for class, count := range counts {
		t.LogShares[class] = float32(math.Log((float64(count) + pseudocount) / total))
	}
	return t
}

// Outputs returns how many outputs a network gives for each target.
func (t Targets) Outputs() int { return max(len(t.LogShares), 1) }

// GuessOutput returns the constant output that scores best on the training targets.
func (m *Metric) GuessOutput(t Targets) []float32 {
	switch m {
	case R2:
		return []float32{t.Mean}
	case MAE:
		return []float32{t.Median}
	}
	return t.LogShares
}

package trial

import (
	"slices"

	"github.com/ogive-go/ogive/internal/experiment/metric"
	"github.com/ogive-go/ogive/internal/experiment/stats"
)

// compare chooses the baseline, and sets every difference and finding. tests holds the outcomes of r.Arms.
func (e *experiment) compare(r *Result, tests [][]metric.Outcome) {
	baselines := e.baselines(r.Arms)
	baseline := r.Arms[baselines[0]]
	r.Baseline = baseline.Activation
	for arm := range r.Arms {
		switch s := &r.Arms[arm]; {
		case s.Diverged > 0: // its other splits would flatter it
		case slices.Contains(baselines, arm):
			s.Finding = IsBaseline
		default:
			c := contrast{metric: e.problem.Metric, family: len(e.Arms) - max(e.contenders, 1)}
			for _, other := range baselines {
				differences := make([]metric.Outcome, r.Splits)
				for split := range differences {
					differences[split] = tests[arm][split].Minus(tests[other][split])
				}
				c.differences = append(c.differences, e.estimate(differences))
			}
			s.Difference = &Estimate{c.differences[0].Mean, c.interval()}
			s.Finding = judge(e.problem.Metric, *s, baseline, r.Margin)
			if s.Finding == Inconclusive && (s.BeatsGuess || baseline.BeatsGuess) {
				s.Needs = c.needs(r.Splits, r.Margin)
			}
		}
	}
	for _, finding := range []Finding{Worse, Equivalent, Inconclusive, Better} { // each overrides those before it
		if slices.ContainsFunc(r.Arms, func(s Standing) bool { return s.Finding == finding }) {
			r.Finding = finding
		}
	}
}

// baselines returns the indices of the arms that the others are compared with, best first.
// If all that were meant for it diverged, the first arm that did not stands in.
func (e *experiment) baselines(arms []Standing) (indices []int) {
	for i, s := range arms {
		if s.Diverged == 0 && (i < e.contenders || s.Activation == e.Baseline) {
			indices = append(indices, i)
		}
	}
	if indices == nil {
		return []int{max(slices.IndexFunc(arms, func(s Standing) bool { return s.Diverged == 0 }), 0)}
	}
	slices.SortStableFunc(indices, func(i, j int) int { return e.bestFirst(arms[i], arms[j]) })
	return indices
}

func judge(m *metric.Metric, s, baseline Standing, margin float64) Finding {
	i := s.Difference.Interval
	if i == nil {
		return Inconclusive
	}
	switch worst, best := MeritRange(m, *i); {
	case worst > 0 && s.BeatsGuess:
		return Better
	case best < 0 && baseline.BeatsGuess:
		return Worse
	case worst >= -margin && best <= margin && (s.BeatsGuess || baseline.BeatsGuess):
		return Equivalent
	}
	return Inconclusive
}

// MeritRange returns the ends of an interval of differences, with signs such that more is better.
func MeritRange(m *metric.Metric, i stats.Interval) (worst, best float64) {
	a, b := m.Merit(i.Low), m.Merit(i.High)
	return min(a, b), max(a, b)
}

// beatsGuess reports whether an arm's test outcomes are better than those of guessing by more than luck.
//
// Each gain is taken as a share of the guess's error on that split, so that a split with a few extreme targets
// does not drown the rest. The spread between splits says little when there are few, so the spread within
// each split's test examples may show the gain too.
func (e *experiment) beatsGuess(tests, guesses []metric.Outcome) bool {
	m, total := e.problem.Metric, 0.0
	shares, parts := make([]metric.Outcome, len(tests)), make([][]float64, len(tests))
	for split, test := range tests {
		gain := test.Minus(guesses[split])
		total, parts[split] = total+m.Merit(gain.Score), gain.Parts
		shares[split] = gain.Over(max(m.Shortfall(guesses[split].Score), negligible))
	}
	if total <= 0 {
		return false
	}
	estimates := []stats.Estimate{e.estimate(shares)}
	if !e.problem.Design.DependentParts {
		estimates = append(estimates, stats.WithinSplits(parts, e.scoreStep()))
	}
	return slices.ContainsFunc(estimates, func(gain stats.Estimate) bool {
		i := gain.Interval(len(e.Arms))
		if i == nil {
			return false
		}
		worst, _ := MeritRange(m, *i)
		return worst > negligible
	})
}

// negligible is a gain that rounding could explain.
const negligible = 1e-9

// scoreStep returns the smallest change in a test score.
func (e *experiment) scoreStep() float64 {
	if e.problem.Metric.Discrete() {
		return 1 / float64(e.problem.Design.TestSize)
	}
	return 0
}

// estimate returns the mean of outcomes, one from each split, with the uncertainty that suits the design.
func (e *experiment) estimate(outcomes []metric.Outcome) stats.Estimate {
	scores := make([]float64, len(outcomes))
	for i, o := range outcomes {
		scores[i] = o.Score
	}
	design := e.problem.Design
	if design.SharedTest {
		return stats.FixedTest(scores, meanVector(outcomes, func(o metric.Outcome) []float64 { return o.Parts }), e.scoreStep())
	}
	return stats.Resampled(scores, design.TestRatio, e.scoreStep()).Among(design.Pieces)
}

// scoreEstimate is estimate for scores, whose interval is cut to the values that a score can take.
func (e *experiment) scoreEstimate(outcomes []metric.Outcome) Estimate {
	score := e.estimate(outcomes)
	interval := score.Interval(1)
	if interval != nil {
		interval.Low, interval.High = max(interval.Low, e.problem.Metric.Min), min(interval.High, e.problem.Metric.Max)
	}
	return Estimate{score.Mean, interval}
}

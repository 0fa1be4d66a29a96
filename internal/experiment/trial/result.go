package trial

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/stats"
)

// A Result is what an experiment found.
type Result struct {
	Baseline    string     `json:"baseline"`
	Splits      int        `json:"splits"` // that count: all of them, unless it was interrupted
	Interrupted bool       `json:"interrupted"`
	Arms        []Standing `json:"results"` // best first, and then those that diverged
	Guess       Estimate   `json:"guess"`   // always the commonest class, or the mean
	Seconds     float64    `json:"seconds"`
}

// An Estimate is a mean, with an interval if there were two or more splits.
type Estimate struct {
	Mean     float64         `json:"mean"`
	Interval *stats.Interval `json:"interval"`
}

// A Finding is how an arm stands against the baseline.
type Finding string

// The findings.
const (
	IsBaseline   Finding = "baseline"
	Better       Finding = "better"
	Worse        Finding = "worse"
	NoDifference Finding = "no detectable difference"
	Diverged     Finding = "diverged"
	NotCompared  Finding = "not compared"
)

// A Standing sums up an arm, over the splits on which it did not diverge.
type Standing struct {
	Activation string          `json:"activation"`
	Score      *float64        `json:"score"` // nil if it diverged on all
	Interval   *stats.Interval `json:"interval"`
	Difference *Estimate       `json:"difference"` // from the baseline; the intervals of all arms hold together
	Finding    Finding         `json:"finding"`
	BeatsGuess bool            `json:"beats_guess"`
	Diverged   int             `json:"diverged"` // on how many splits
	Gain       float64         `json:"init_gain"`
	Seconds    float64         `json:"seconds_per_training"`
	Runs       []RunSummary    `json:"runs"` // by split
	Layers     []Layer         `json:"layers"`
	Curves     Curves          `json:"curves"`
}

// A RunSummary is an arm's result on one split.
type RunSummary struct {
	Score *float64 `json:"score"` // nil if it diverged
	Rate  float64  `json:"lr"`
	Epoch int      `json:"best_epoch"`
}

// A Layer holds the diagnostics of a linear layer and of the units that follow it, of which the last has none.
type Layer struct {
	Dead         float64 `json:"dead"`
	Saturated    float64 `json:"saturated"`
	GradientNorm float64 `json:"gradient_norm"` // of the weights, on the first batch of each epoch
}

// Curves are means over the splits, by epoch.
type Curves struct {
	TrainLoss       []float64 `json:"train_loss"`
	ValidationLoss  []float64 `json:"validation_loss"`
	ValidationScore []float64 `json:"validation_score"`
}

// UsualRate returns the median of the learning rates.
func (s Standing) UsualRate() float64 {
	rates := make([]float64, len(s.Runs))
	for i, r := range s.Runs {
		rates[i] = r.Rate
	}
	slices.Sort(rates)
	return rates[(len(rates)-1)/2]
}

func (e *experiment) summarise() *Result {
	whole := 0
	for whole < e.Seeds && !slices.ContainsFunc(e.runs, func(runs []*run) bool { return runs[whole] == nil }) {
		whole++
	}
	// Only splits that every arm finished can rank them. Failing that, show who finished the first.
	r := &Result{Splits: max(whole, 1), Interrupted: whole < e.Seeds}
	for i := range e.runs {
		e.runs[i] = e.runs[i][:r.Splits]
	}
	baseline := e.baseline()
	r.Baseline = e.Arms[baseline].Name
	for i, runs := range e.runs {
		if runs[0] != nil {
			r.Arms = append(r.Arms, e.standing(i, baseline))
		}
	}
	if len(r.Arms) == 0 {
		return r
	}
	r.Guess = e.bounded(e.estimate(e.guesses[:r.Splits]))
	slices.SortStableFunc(r.Arms, func(a, b Standing) int {
		if a.Diverged != b.Diverged || a.Score == nil {
			return cmp.Compare(a.Diverged, b.Diverged)
		}
		return cmp.Compare(*b.Score, *a.Score)
	})
	return r
}

// baseline returns the index of relu, or else of the first arm, among those that never failed.
func (e *experiment) baseline() int {
	sound := func(runs []*run) bool {
		return !slices.ContainsFunc(runs, func(r *run) bool { return r == nil || r.diverged })
	}
	if relu := slices.IndexFunc(e.Arms, func(a Arm) bool { return a.Name == "relu" }); relu >= 0 && sound(e.runs[relu]) {
		return relu
	}
	return max(slices.IndexFunc(e.runs, sound), 0)
}

func (e *experiment) standing(arm, baseline int) Standing {
	s := Standing{Activation: e.Arms[arm].Name, Gain: e.Arms[arm].activation.Gain(), Finding: Diverged}
	var sound []*run
	var tests, overGuess []outcome
	for split, r := range e.runs[arm] {
		s.Runs = append(s.Runs, RunSummary{Rate: r.rate, Epoch: r.epoch})
		if s.Seconds += r.seconds / float64(len(e.runs[arm])); r.diverged {
			s.Diverged++
			continue
		}
		s.Runs[split].Score = &r.test.score
		sound, tests, overGuess = append(sound, r), append(tests, r.test), append(overGuess, r.test.minus(e.guesses[split]))
	}
	if len(sound) == 0 {
		return s
	}
	score := e.bounded(e.estimate(tests))
	s.Score, s.Interval = &score.Mean, score.Interval
	s.Layers, s.Curves = diagnose(sound)
	s.BeatsGuess = judge(e.estimate(overGuess).Interval(len(e.Arms))) == Better
	switch {
	case s.Diverged > 0: // its other splits would flatter it
	case arm == baseline:
		s.Finding = IsBaseline
	default:
		for split, base := range e.runs[baseline] {
			tests[split] = tests[split].minus(base.test)
		}
		difference := e.estimate(tests)
		s.Difference = &Estimate{difference.Mean, difference.Interval(len(e.Arms) - 1)}
		s.Finding = judge(s.Difference.Interval)
	}
	return s
}

func judge(difference *stats.Interval) Finding {
	switch {
	case difference == nil:
		return NotCompared
	case difference.Low > 0:
		return Better
	case difference.High < 0:
		return Worse
	}
	return NoDifference
}

func (o outcome) minus(other outcome) outcome {
	return outcome{score: o.score - other.score, groups: floats.SubTo(make([]float64, len(o.groups)), o.groups, other.groups)}
}

func (e *experiment) estimate(outcomes []outcome) stats.Estimate {
	scores := make([]float64, len(outcomes))
	for i, o := range outcomes {
		scores[i] = o.score
	}
	sizes, step := Sizes(e.data), 0.0
	if e.data.Task == dataset.Classification {
		step = 1 / float64(sizes.Test)
	}
	if e.data.Test != nil {
		return stats.FixedTest(scores, average(outcomes, func(o outcome) []float64 { return o.groups }), step)
	}
	return stats.Resampled(scores, float64(sizes.Test)/float64(sizes.Train+sizes.Validation), step)
}

// bounded cuts the interval of a score to the values that a score can take.
func (e *experiment) bounded(score stats.Estimate) Estimate {
	interval := score.Interval(1)
	if interval != nil {
		if interval.High = min(interval.High, 1); e.data.Task == dataset.Classification {
			interval.Low = max(interval.Low, 0)
		}
	}
	return Estimate{score.Mean, interval}
}

func diagnose(runs []*run) ([]Layer, Curves) {
	dead := append(average(runs, func(r *run) []float64 { return r.dead }), 0)
	saturated := append(average(runs, func(r *run) []float64 { return r.saturated }), 0)
	var layers []Layer
	for i, norm := range average(runs, func(r *run) []float64 { return r.gradients }) {
		layers = append(layers, Layer{dead[i], saturated[i], norm})
	}
	return layers, Curves{
		average(runs, func(r *run) []float64 { return r.trainLoss }),
		average(runs, func(r *run) []float64 { return r.validationLoss }),
		average(runs, func(r *run) []float64 { return r.validationScore }),
	}
}

// average returns the mean of the items' vectors.
func average[T any](items []T, vector func(T) []float64) []float64 {
	mean := make([]float64, len(vector(items[0])))
	for _, item := range items {
		floats.AddScaled(mean, 1/float64(len(items)), vector(item))
	}
	return mean
}

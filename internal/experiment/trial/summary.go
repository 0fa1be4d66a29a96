package trial

import (
	"cmp"
	"slices"

	"github.com/ogive-go/ogive/internal/experiment/metric"
)

func (e *experiment) summarise() *Result {
	whole := 0
	for whole < e.Seeds && !slices.ContainsFunc(e.runs, func(runs []*run) bool { return runs[whole] == nil }) {
		whole++
	}
	// Only splits that every arm finished can rank them. Failing that, show the arms that finished the first.
	r := &Result{Finding: Inconclusive, Splits: max(whole, 1), Interrupted: whole < e.Seeds}
	var tests [][]metric.Outcome // of r.Arms, by split
	for arm, runs := range e.runs {
		if runs[0] != nil {
			standing, outcomes := e.standing(e.Arms[arm], runs[:r.Splits])
			r.Arms, tests = append(r.Arms, standing), append(tests, outcomes)
		}
	}
	if len(r.Arms) == 0 {
		return r
	}
	r.Guess = e.scoreEstimate(e.guesses[:r.Splits])
	r.Margin = cmp.Or(e.Margin, e.problem.Metric.Margin(r.Guess.Mean))
	e.compare(r, tests)
	// One contender stays in the ranking: the baseline or, if they all diverged, the first.
	kept := max(slices.IndexFunc(r.Arms[:e.contenders], func(s Standing) bool { return s.Activation == r.Baseline }), 0)
	for i := e.contenders - 1; i >= 0; i-- {
		if s := r.Arms[i]; i != kept {
			r.Arms, r.RunnersUp = slices.Delete(r.Arms, i, i+1), append(r.RunnersUp, s)
		}
	}
	slices.SortStableFunc(r.Arms, e.bestFirst)
	slices.SortStableFunc(r.RunnersUp, e.bestFirst)
	return r
}

// bestFirst orders arms by their scores, after which come those that diverged.
func (e *experiment) bestFirst(a, b Standing) int {
	if a.Diverged != b.Diverged || a.Score == nil {
		return cmp.Compare(a.Diverged, b.Diverged)
	}
	return cmp.Compare(e.problem.Metric.Merit(*b.Score), e.problem.Metric.Merit(*a.Score))
}

// standing sums up an arm by itself, and returns its test outcomes on the splits where it did not diverge.
func (e *experiment) standing(arm Arm, runs []*run) (s Standing, tests []metric.Outcome) {
	s = Standing{Activation: arm.Name, Gain: arm.activation.Gain(), Finding: Diverged}
	if e.problem.Weights != nil {
		s.Weights = e.problem.Weights(arm.activation)
	}
	var sound []*run
	var guesses []metric.Outcome
	for split, r := range runs {
		s.Runs = append(s.Runs, RunSummary{Rate: r.rate, BestEpoch: r.bestEpoch, Epochs: r.epochs, BestStep: r.bestStep, Steps: r.steps})
		if s.Seconds += r.seconds / float64(len(runs)); r.diverged {
			s.Diverged++
			continue
		}
		if r.cutShort {
			s.CutShort++
		}
		s.Runs[split].Score = &r.test.Score
		sound, tests, guesses = append(sound, r), append(tests, r.test), append(guesses, e.guesses[split])
	}
	if len(sound) > 0 {
		score := e.scoreEstimate(tests)
		s.Score, s.Interval, s.BeatsGuess = &score.Mean, score.Interval, e.beatsGuess(tests, guesses)
		s.Layers, s.Learned, s.Curves = meanLayers(sound), learnedValues(arm, sound), meanCurves(sound)
	}
	return s, tests
}

func meanLayers(runs []*run) []Layer {
	layers, n := make([]Layer, len(runs[0].gradients)), float64(len(runs))
	for _, r := range runs {
		for i, norm := range r.gradients {
			layers[i].GradientNorm += norm / n
		}
		for i, units := range r.units {
			layers[i].Dead += units.Dead / n
			layers[i].Saturated += units.Saturated / n
		}
	}
	return layers
}

func learnedValues(arm Arm, runs []*run) (all []Learned) {
	for i, parameter := range arm.activation.Learned() {
		learned := Learned{Name: parameter.Name, Initial: parameter.Value, Runs: make([][]float64, len(runs))}
		for split, r := range runs {
			for _, units := range r.units {
				learned.Runs[split] = append(learned.Runs[split], units.Learned[i])
			}
		}
		for layer := range runs[0].units {
			learned.Layers = append(learned.Layers, median(learned.Runs, func(values []float64) float64 { return values[layer] }))
		}
		all = append(all, learned)
	}
	return all
}

func meanCurves(runs []*run) Curves {
	longest := slices.MaxFunc(runs, func(a, b *run) int { return cmp.Compare(len(a.curves.Steps), len(b.curves.Steps)) })
	return Curves{
		longest.curves.Steps,
		meanVector(runs, func(r *run) []float64 { return r.curves.TrainLoss }),
		meanVector(runs, func(r *run) []float64 { return r.curves.ValidationLoss }),
		meanVector(runs, func(r *run) []float64 { return r.curves.ValidationScore }),
	}
}

// meanVector returns the mean of the items' vectors. A shorter vector is extended with its last value.
func meanVector[T any](items []T, vector func(T) []float64) []float64 {
	longest := 0
	for _, item := range items {
		longest = max(longest, len(vector(item)))
	}
	mean := make([]float64, longest)
	for _, item := range items {
		values := vector(item)
		for i := range mean {
			mean[i] += values[min(i, len(values)-1)] / float64(len(items))
		}
	}
	return mean
}

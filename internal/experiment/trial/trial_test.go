package trial

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/experiment/metric"
	"github.com/ogive-go/ogive/internal/experiment/stats"
)

// Whole experiments are tested in package setup, which supplies a Problem.

func TestSetArms(t *testing.T) {
	for _, test := range []struct{ specs, baseline, wantArms, wantBaseline string }{
		{"PReLU torch:PReLU jax:gelu prelu", "", "prelu,prelu #2,gelu_tanh,prelu #3", "prelu"},
		{"gelu relu", "", "gelu,relu", "relu"},
		{"relu silu", "torch:SiLU", "relu,silu", "silu"},
		{"relu silu", "gelu", "gelu,relu,silu", "gelu"},
	} {
		var c Config
		var names []string
		err := c.SetArms(strings.Fields(test.specs), test.baseline)
		for _, a := range c.Arms {
			names = append(names, a.Name)
		}
		if err != nil || strings.Join(names, ",") != test.wantArms || c.Baseline != test.wantBaseline {
			t.Errorf("%+v: got %q against %q, %v", test, names, c.Baseline, err)
		}
	}
}

func TestJudge(t *testing.T) {
	for _, test := range []struct {
		metric                    *metric.Metric
		low, high                 float64
		armLearns, baselineLearns bool
		want                      Finding
	}{
		{metric.R2, 0.001, 0.005, true, true, Better},
		{metric.R2, -0.5, -0.1, false, true, Worse},
		{metric.R2, -0.009, 0.009, true, true, Equivalent},
		{metric.R2, -0.011, 0.001, true, true, Inconclusive},
		{metric.MAE, -3, -2, true, true, Better},
		{metric.MAE, 2, 3, true, true, Worse},
		{metric.R2, 0.1, 0.5, false, false, Inconclusive},
		{metric.R2, -0.5, -0.1, false, false, Inconclusive},
		{metric.R2, 0, 0, false, false, Inconclusive},
	} {
		s := Standing{BeatsGuess: test.armLearns, Difference: &Estimate{Interval: &stats.Interval{Low: test.low, High: test.high}}}
		if got := judge(test.metric, s, Standing{BeatsGuess: test.baselineLearns}, 0.01); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestNeeds(t *testing.T) {
	// The differences have a standard deviation of 1, so ten splits give ±1.34, twenty ±1.15, and a hundred ±1.01.
	for _, test := range []struct {
		mean, margin float64
		want         Needs
	}{{1.5, 0.1, Needs{Seeds: 10}}, {1.2, 0.1, Needs{Seeds: 20}}, {0.1, 1.3, Needs{Seeds: 20}}, {0.5, 0.1, Needs{DataFactor: 8}}} {
		difference := stats.Resampled([]float64{test.mean - 1, test.mean, test.mean + 1}, 0.25, 0)
		if got := (contrast{metric.R2, []stats.Estimate{difference}, 1}).needs(3, test.margin); *got != test.want {
			t.Errorf("%+v: got %+v", test, *got)
		}
	}
}

// Three baselines are equally good, or one of them is best and is often unlucky. Whichever scores best in an
// experiment, the interval must hold the true difference from the best one.
func TestAContrastHoldsForTheBestBaseline(t *testing.T) {
	const experiments, seeds, truth = 600, 5, 1.0
	for _, m := range []*metric.Metric{metric.R2, metric.MAE} {
		for _, baselines := range [][][2]float64{{{0, 1}, {0, 1}, {0, 1}}, {{0, 3}, {-1, 0.3}, {-9, 1}}} { // merits and deviations
			rng, tooHigh, tooLow := rand.New(rand.NewPCG(1, 2)), 0, 0
			for range experiments {
				c := contrast{metric: m, family: 1}
				for _, b := range baselines {
					var differences []float64
					for range seeds {
						differences = append(differences, m.Merit(truth-b[0]-b[1]*rng.NormFloat64()))
					}
					c.differences = append(c.differences, stats.Resampled(differences, 0, 0))
				}
				if worst, best := MeritRange(m, *c.interval()); worst > truth {
					tooHigh++
				} else if best < truth {
					tooLow++
				}
			}
			if allowed := experiments * 4 / 100; tooHigh > allowed || tooLow > allowed { // 2.5% on each side, and luck
				t.Errorf("%s against %v: of %d intervals, %d were too high and %d too low", m.Name, baselines, experiments, tooHigh, tooLow)
			}
		}
	}
}

func TestScheduleEnds(t *testing.T) {
	const limit, stepsPerEpoch, guessLoss = 400, 30, 1
	fallsUntil := func(last int) func(int, float64) float64 {
		return func(epoch int, _ float64) float64 { return 0.5 * math.Pow(0.99, float64(min(epoch, last))) }
	}
	for name, test := range map[string]struct {
		schedule  string
		loss      func(epoch int, rate float64) float64
		end       int
		converged bool
	}{
		"after one cut that does not help": {Plateau, fallsUntil(10), 20, true},
		"later for a slow learner":         {Plateau, fallsUntil(100), 154, true},
		"later while it only guesses":      {Plateau, func(int, float64) float64 { return guessLoss }, 69, true},
		"later if a cut helps":             {Plateau, func(_ int, rate float64) float64 { return max(rate, 0.3) / 2 }, 17, true},
		"at the limit":                     {Plateau, fallsUntil(limit), limit, false},
		"only at the limit if constant":    {Constant, fallsUntil(10), limit, true},
	} {
		s, epoch := newSchedule(Config{Schedule: test.schedule, Epochs: limit}, stepsPerEpoch, guessLoss), 0
		for goOn := true; goOn; epoch++ {
			loss := test.loss(epoch+1, s.factor(float64(epoch)))
			goOn = s.record(epoch+1, loss, validation{loss: loss})
		}
		if last := s.factor(float64(epoch)); epoch != test.end || s.converged != test.converged || (last == 1) != (test.schedule == Constant) {
			t.Errorf("%s: ended after %d epochs at %g of the rate, converged: %t", name, epoch, last, s.converged)
		}
	}
}

func TestSearchRates(t *testing.T) {
	type results = map[float64]validation // by rate; any other diverges
	for name, test := range map[string]struct {
		results   results
		want      float64
		trainings int
	}{
		"the first is best":       {results{0.001: {0, 0.3}, 0.003: {0, 0.2}, 0.01: {0, 0.3}}, 0.003, 3},
		"up while it helps":       {results{0.003: {0, 0.5}, 0.01: {0, 0.3}, 0.03: {0, 0.2}, 0.1: {0, 0.4}}, 0.03, 4},
		"no further for a little": {results{0.003: {0, 0.3}, 0.01: {0, 0.299}, 0.03: {0, 0.1}}, 0.01, 2},
		"down past divergence":    {results{3e-4: {0, 0.3}, 1e-4: {0, 0.4}}, 3e-4, 4},
		"not to a fluke":          {results{0.001: {0.9, 0.1}, 0.003: {0.97, 0.1}, 0.01: {0.98, 5}}, 0.003, 3},
	} {
		trainings := 0
		got := searchRates(0.003, func(rate float64) *training {
			trainings++
			v, ok := test.results[rate]
			return &training{run: run{rate: rate, best: v, diverged: !ok}}
		})
		if got.rate != test.want || trainings != test.trainings {
			t.Errorf("%s: chose %g after %d trainings", name, got.rate, trainings)
		}
	}
}

func TestPermutations(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{1, 2, 13, 64, 65, 1000} {
		p, order, distance := new(permutation), make([]int, n), 0.0
		p.shuffle(n, rng)
		for i := range order {
			order[i] = p.at(i)
			distance += math.Abs(float64(p.at(i)-p.at(max(i-1, 0)))) / float64(n*n)
		}
		slices.Sort(order)
		isPermutation := order[0] == 0 && order[n-1] == n-1 && len(slices.Compact(order)) == n
		// Neighbours in a random order are a third of its length apart.
		if !isPermutation || n == 1000 && math.Abs(distance-1.0/3) > 0.03 {
			t.Errorf("the order of %d is not a random permutation: neighbours are %g of it apart", n, distance)
		}
	}
}

func TestABudgetFollowsNanoGPTsSchedule(t *testing.T) {
	b := newBudget(Config{Steps: 2000, Batch: 12, Schedule: Cosine}, 1700)
	var factors []float64
	for round, goOn := 1, true; goOn; round++ {
		for step := range b.steps(round) {
			factors = append(factors, b.rateFactor(round, step))
		}
		goOn = b.record(round, 0, validation{})
	}
	if len(factors) != 2000 || b.rounds != 7 {
		t.Fatalf("%d steps in %d rounds", len(factors), b.rounds)
	}
	for step, want := range map[int]float64{0: 1.0 / 101, 100: 1, 1050: 0.55, 1999: 0.1} {
		if math.Abs(factors[step]-want) > 1e-5 {
			t.Errorf("step %d has %g of the rate, want %g", step, factors[step], want)
		}
	}
}

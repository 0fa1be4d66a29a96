package trial

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/stats"
)

// table draws two features, and a target of their noisy product, which no linear model learns.
func table(seed uint64, rows int, task dataset.Task) *dataset.Data {
	rng := rand.New(rand.NewPCG(seed, 0))
	d := &dataset.Data{Task: task, Features: make([]dataset.Column, 2)}
	for range rows {
		a, b := rng.NormFloat64(), rng.NormFloat64()
		y := a*b + 0.2*rng.NormFloat64()
		if task == dataset.Classification {
			d.Target.Categories, y = []string{"no", "yes"}, max(math.Copysign(1, y), 0)
		}
		d.X, d.Y = append(d.X, float32(a), float32(b)), append(d.Y, float32(y))
	}
	return d
}

func small(t *testing.T, specs string) Config {
	t.Helper()
	c := Default()
	var err error
	if c.Arms, err = ParseArms(strings.Fields(specs)); err != nil {
		t.Fatal(err)
	}
	c.Hidden, c.Epochs, c.Seeds, c.Rate = []int{8}, 4, 3, 0.05
	return c
}

func mustRun(ctx context.Context, t *testing.T, data *dataset.Data, c Config) *Result {
	t.Helper()
	c, err := c.For(data)
	if err != nil {
		t.Fatal(err)
	}
	r := Run(ctx, data, c, new(Progress))
	r.Seconds = 0
	for i := range r.Arms {
		r.Arms[i].Seconds = 0
	}
	return r
}

func (r *Result) of(name string) Standing {
	return r.Arms[slices.IndexFunc(r.Arms, func(s Standing) bool { return s.Activation == name })]
}

func TestArmsThatDifferOnlyInTheirWeightsAreRarelyCalledDifferent(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes hundreds of experiments")
	}
	const experiments = 200
	c := small(t, "relu relu relu")
	c.Seeds, c.Epochs = 5, 3
	for _, design := range []struct {
		task     dataset.Task
		testFile bool
	}{{dataset.Classification, false}, {dataset.Regression, false}, {dataset.Classification, true}} {
		called, unequal := 0, 0
		for c.Seed = range uint64(experiments) {
			data := table(c.Seed, 100, design.task)
			if design.testFile {
				data.Test = &table(c.Seed+experiments, 40, design.task).Table
			}
			arms := mustRun(t.Context(), t, data, c).Arms
			if slices.ContainsFunc(arms, func(s Standing) bool { return s.Finding != IsBaseline && s.Finding != NoDifference }) {
				called++
			}
			if *arms[0].Score != *arms[2].Score {
				unequal++
			}
		}
		t.Logf("%+v: %d of %d experiments called a difference", design, called, experiments)
		if float64(called) > (1-stats.Level)*experiments || unequal < experiments*9/10 {
			t.Errorf("%+v: %d called a difference, and %d had unequal scores", design, called, unequal)
		}
	}
}

func TestARealDifferenceIsFound(t *testing.T) {
	c := small(t, "identity relu")
	c.Seeds, c.Epochs, c.Hidden = 5, 8, []int{16}
	for task, guess := range map[dataset.Task]float64{dataset.Classification: 0.5, dataset.Regression: 0} {
		r := mustRun(t.Context(), t, table(1, 400, task), c)
		relu, identity := r.Arms[0], r.Arms[1]
		if r.Baseline != "relu" || *relu.Score < 0.75 || !relu.BeatsGuess || identity.Finding != Worse || identity.BeatsGuess {
			t.Errorf("%s: relu scored %g, and identity %g (%s)", task, *relu.Score, *identity.Score, identity.Finding)
		}
		if math.Abs(r.Guess.Mean-guess) > 0.06 {
			t.Errorf("%s: guessing scored %g", task, r.Guess.Mean)
		}
	}
}

func TestArmsArePaired(t *testing.T) {
	c := small(t, "leaky_relu(0) relu")
	c.Dropout = 0.2
	if r := mustRun(t.Context(), t, table(1, 100, dataset.Regression), c); !reflect.DeepEqual(r.Arms[0].Runs, r.Arms[1].Runs) {
		t.Errorf("one function under two names scored %g and %g", *r.Arms[0].Score, *r.Arms[1].Score)
	}
}

func TestCoresDoNotChangeTheResult(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	c, data := small(t, "selu prelu"), table(1, 101, dataset.Regression)
	c.Rate, c.Dropout, c.Norm, c.Batch = 0, 0.1, "batch", 8 // 65 training rows leave a batch of one
	one := mustRun(t.Context(), t, data, c)
	runtime.GOMAXPROCS(5)
	if five := mustRun(t.Context(), t, data, c); !reflect.DeepEqual(one, five) {
		t.Errorf("one core gave\n%+v\nand five\n%+v", one, five)
	}
	if c.Seed++; reflect.DeepEqual(one, mustRun(t.Context(), t, data, c)) {
		t.Error("the seed changed nothing")
	}
}

func TestTestRowsDecideNothing(t *testing.T) {
	c, data := small(t, "gelu"), table(1, 100, dataset.Classification)
	c.Rate, c.Seeds = 0, 1
	before := mustRun(t.Context(), t, data, c).Arms[0]
	for _, row := range newSplitter(data, c.Seed).draw(0).test {
		data.X[2*row] *= -50
	}
	after := mustRun(t.Context(), t, data, c).Arms[0]
	if *before.Score == *after.Score {
		t.Error("the test rows did not change the score")
	}
	before.Runs[0].Score, after.Runs[0].Score = nil, nil
	if before.Runs[0] != after.Runs[0] || !reflect.DeepEqual(before.Curves, after.Curves) || !slices.Equal(before.Layers, after.Layers) {
		t.Errorf("the test rows changed the training:\n%+v\n%+v", before, after)
	}
}

func TestEachArmFindsItsOwnRate(t *testing.T) {
	c := small(t, "relu") // with so few steps that the first rates are far too low
	c.Rate = 0
	if slow := mustRun(t.Context(), t, table(1, 200, dataset.Regression), c).Arms[0]; slow.UsualRate() < 0.03 || *slow.Score < 0.6 {
		t.Errorf("the search ended at %g, with a score of %g", slow.UsualRate(), *slow.Score)
	}
	// This one diverges at the first rates, so the search must go down.
	c.Arms, c.Hidden, c.Optimizer = small(t, "relu2").Arms, []int{16, 16, 16}, "sgd"
	if steep := mustRun(t.Context(), t, table(1, 200, dataset.Regression), c).Arms[0]; steep.UsualRate() >= firstRates["sgd"] {
		t.Errorf("relu2 ended at %g", steep.UsualRate())
	}
}

func TestDivergenceStopsNoOtherArm(t *testing.T) {
	c := small(t, "relu2 tanh")
	c.Optimizer, c.Hidden = "sgd", []int{8, 8, 8, 8}
	r := mustRun(t.Context(), t, table(1, 200, dataset.Regression), c)
	if first, last := r.Arms[0], r.Arms[1]; first.Activation != "tanh" || first.Finding != IsBaseline || first.Interval == nil || last.Finding != Diverged || last.Score != nil {
		t.Errorf("got %+v", r.Arms)
	}
}

// A countdown is a context that ends once so many runs have finished.
type countdown struct {
	context.Context
	progress *Progress
	runs     int64
}

func (c countdown) Err() error {
	if c.progress.Runs.Load() >= c.runs {
		return context.Canceled
	}
	return nil
}

func TestAnInterruptionKeepsWhatHasFinished(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	data := table(1, 100, dataset.Classification)
	c, err := small(t, "tanh relu").For(data)
	if err != nil {
		t.Fatal(err)
	}
	whole := mustRun(t.Context(), t, data, c)
	for runs, want := range map[int64][2]int{0: {0, 1}, 1: {1, 1}, 5: {2, 2}} {
		var progress Progress
		r := Run(countdown{t.Context(), &progress, runs}, data, c, &progress)
		if !r.Interrupted || len(r.Arms) != want[0] || r.Splits != want[1] {
			t.Errorf("after %d runs: %d arms on %d splits, want %v", runs, len(r.Arms), r.Splits, want)
		}
		for _, s := range r.Arms {
			if !reflect.DeepEqual(s.Runs, whole.of(s.Activation).Runs[:r.Splits]) {
				t.Errorf("after %d runs: %s differs from the whole experiment", runs, s.Activation)
			}
		}
	}
}

func TestSplitsAreStratifiedPartitions(t *testing.T) {
	data := table(1, 500, dataset.Classification)
	for i := range data.Y {
		data.Y[i] = float32(min(i%10, 1))
	}
	splitter := newSplitter(data, 1)
	s := splitter.draw(0)
	for _, part := range [][]int32{s.train, s.validation, s.test} {
		rare := len(slices.DeleteFunc(slices.Clone(part), func(row int32) bool { return data.Y[row] != 0 }))
		if rare*10 != len(part) {
			t.Errorf("%d of %d rows are of the class that has a tenth", rare, len(part))
		}
	}
	if all := slices.Sorted(slices.Values(slices.Concat(s.train, s.validation, s.test))); !slices.Equal(all, count(500)) {
		t.Error("the parts overlap or miss a row")
	}
	if got := (Rows{len(s.train), len(s.validation), len(s.test)}); got != (Rows{320, 80, 100}) || slices.Equal(s.test, splitter.draw(1).test) {
		t.Errorf("the sizes are %v, or two splits are the same", got)
	}
}

func TestSplitsOfNumbersAreStratified(t *testing.T) {
	data := table(1, 200, dataset.Regression)
	median := slices.Sorted(slices.Values(data.Y))[100]
	test := newSplitter(data, 1).draw(0).test
	if low := len(slices.DeleteFunc(test, func(row int32) bool { return data.Y[row] >= median })); low != 20 {
		t.Errorf("%d of 40 test rows are below the median", low)
	}
}

func TestPermutations(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{1, 2, 13, 64, 65, 1000} {
		p, order, drift := newPermutation(n, rng), make([]int32, n), 0.0
		for i := range order {
			order[i] = int32(p.at(i))
			drift += math.Abs(float64(p.at(i)-p.at(max(i-1, 0)))) / float64(n*n)
		}
		// Neighbours in a random order are a third of its length apart.
		if slices.Sort(order); !slices.Equal(order, count(n)) || n == 1000 && math.Abs(drift-1.0/3) > 0.03 {
			t.Errorf("the order of %d is no random permutation: drift %g", n, drift)
		}
	}
}

func TestParseArms(t *testing.T) {
	arms, err := ParseArms([]string{"PReLU", "torch:PReLU", "jax:gelu", " prelu"})
	var names []string
	for _, a := range arms {
		names = append(names, a.Name)
	}
	if want := []string{"prelu", "prelu #2", "gelu_tanh", "prelu #3"}; err != nil || !slices.Equal(names, want) {
		t.Errorf("got %q, %v; want %q", names, err, want)
	}
}

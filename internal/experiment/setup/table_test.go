package setup

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/experiment/report"
	"github.com/ogive-go/ogive/internal/experiment/trial"
)

func writeTable(t *testing.T, csv string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "table.csv")
	if err := os.WriteFile(path, []byte(csv), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, csv string, options dataset.Options) *dataset.Data {
	t.Helper()
	options.Target = "y"
	data, err := dataset.Parse(t.Context(), "table", []byte(csv), options)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// csvOf returns a table with that header, and rows that are given their number and two normal numbers.
func csvOf(header string, rows int, row func(i int, a, b float64) string) string {
	lines, rng := []string{header}, rand.New(rand.NewPCG(1, 0))
	for i := range rows {
		lines = append(lines, row(i, rng.NormFloat64(), rng.NormFloat64()))
	}
	return strings.Join(lines, "\n")
}

// products returns a table whose target is about a·b, which no linear model learns, or the sign of that.
func products(t *testing.T, rows int, task dataset.Task) *dataset.Data {
	t.Helper()
	return load(t, csvOf("a,b,y", rows, func(i int, a, b float64) string {
		y := a*b + 0.2*math.Sin(float64(i))
		if task == dataset.Classification {
			return fmt.Sprint(a, ",", b, ",", class(y > 0))
		}
		return fmt.Sprint(a, ",", b, ",", y)
	}), dataset.Options{})
}

func settings(t *testing.T, specs string) Config {
	t.Helper()
	c := Default()
	if err := c.SetArms(strings.Fields(specs), ""); err != nil {
		t.Fatal(err)
	}
	return c
}

// small returns settings for a very quick experiment.
func small(t *testing.T, specs string) Config {
	t.Helper()
	c := settings(t, specs)
	c.Hidden, c.Epochs, c.Seeds, c.Rate = []int{8}, 4, 3, 0.05
	return c
}

func setUp(t *testing.T, data *dataset.Data, c Config) *Experiment {
	t.Helper()
	e, err := New(data, c)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// run returns a report whose times are 0, so that two can be compared.
func run(t *testing.T, data *dataset.Data, c Config) *report.Report {
	t.Helper()
	return runExperiment(t, setUp(t, data, c))
}

func runExperiment(t *testing.T, e *Experiment) *report.Report {
	t.Helper()
	r := e.Report()
	r.Result = trial.Run(t.Context(), e.Problem, r.Config, new(trial.Progress))
	r.Result.Seconds = 0
	for i := range r.Result.Arms {
		r.Result.Arms[i].Seconds = 0
	}
	return r
}

func arm(r *trial.Result, name string) trial.Standing {
	return r.Arms[slices.IndexFunc(r.Arms, func(s trial.Standing) bool { return s.Activation == name })]
}

func TestEveryMetricFindsARealDifference(t *testing.T) {
	c := small(t, "identity relu")
	c.Seeds, c.Epochs, c.Hidden = 5, 10, []int{16}
	classes, numbers := products(t, 400, dataset.Classification), products(t, 400, dataset.Regression)
	for _, want := range []struct {
		metric string
		data   *dataset.Data
		guess  float64
	}{
		{"accuracy", classes, 0.5}, {"balanced_accuracy", classes, 0.5}, {"auc", classes, 0.5}, {"log_loss", classes, math.Ln2},
		{"r2", numbers, 0}, {"mae", numbers, 2 / math.Pi},
	} {
		c.Metric = want.metric
		r := run(t, want.data, c).Result
		if relu, identity := r.Arms[0], r.Arms[1]; relu.Finding != trial.IsBaseline || !relu.BeatsGuess || identity.Finding != trial.Worse {
			t.Errorf("%s: %s scored %g, and %s %g (%s)", c.Metric, relu.Activation, *relu.Score, identity.Activation, *identity.Score, identity.Finding)
		}
		if math.Abs(r.Guess.Mean-want.guess) > 0.07 {
			t.Errorf("%s: guessing scored %g, want about %g", c.Metric, r.Guess.Mean, want.guess)
		}
	}
}

func TestMeanAbsoluteErrorIsInTheTargetsUnits(t *testing.T) {
	c := small(t, "relu")
	c.Metric = "mae"
	data := load(t, csvOf("a,y", 500, func(_ int, a, b float64) string { return fmt.Sprint(a, ",", 5e4+1000*b) }), dataset.Options{})
	if r := run(t, data, c).Result; math.Abs(r.Guess.Mean-798) > 60 || math.Abs(r.Margin-8) > 0.6 {
		t.Errorf("guessing scored %g, with a margin of %g", r.Guess.Mean, r.Margin)
	}
}

func TestTheDefaultMetricSuitsTheClasses(t *testing.T) {
	for _, want := range []struct {
		counts []int
		metric string
	}{
		{[]int{60, 40}, "accuracy"}, {[]int{50, 48, 2}, "accuracy"}, {[]int{90, 10}, "auc"},
		{[]int{97, 3}, "log_loss"}, {[]int{60, 60, 12}, "log_loss"},
	} {
		var y []string
		for class, count := range want.counts {
			y = append(y, slices.Repeat([]string{fmt.Sprint("c", class)}, count)...)
		}
		data := load(t, csvOf("a,y", len(y), func(i int, a, _ float64) string { return fmt.Sprint(a, ",", y[i]) }), dataset.Options{})
		if got := setUp(t, data, settings(t, "relu")).Config; got.Metric != want.metric || got.Split != Random {
			t.Errorf("classes of %v rows got %s and a %s split, want %s", want.counts, got.Metric, got.Split, want.metric)
		}
	}
}

func TestArmsArePaired(t *testing.T) {
	c := small(t, "leaky_relu(0) relu")
	c.Dropout, c.Epochs = 0.2, 30
	r := run(t, products(t, 200, dataset.Regression), c).Result
	if !reflect.DeepEqual(r.Arms[0].Runs, r.Arms[1].Runs) || r.Finding != trial.Equivalent {
		t.Errorf("one function under two names scored %g and %g: %s", *r.Arms[0].Score, *r.Arms[1].Score, r.Finding)
	}
}

func TestCoresDoNotChangeTheResult(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	c, data := small(t, "selu prelu"), products(t, 101, dataset.Regression)
	c.Rate, c.Dropout, c.Norm, c.Batch = 0, 0.1, "batch", 8 // 65 training rows leave a batch of one
	one := run(t, data, c).Result
	runtime.GOMAXPROCS(5)
	if five := run(t, data, c).Result; !reflect.DeepEqual(one, five) {
		t.Errorf("one core gave\n%+v\nand five\n%+v", one, five)
	}
	if c.Seed++; reflect.DeepEqual(one, run(t, data, c).Result) {
		t.Error("the seed changed nothing")
	}
}

func TestTestRowsDecideNothing(t *testing.T) {
	c, data := small(t, "gelu"), products(t, 100, dataset.Classification)
	c.Rate, c.Seeds, c.Epochs = 0, 1, 0
	before := run(t, data, c).Result.Arms[0]
	for _, row := range setUp(t, data, c).Problem.Split(0).Test.IDs {
		data.X[2*row] *= -50
	}
	after := run(t, data, c).Result.Arms[0]
	if *before.Score == *after.Score {
		t.Error("the test rows did not change the score")
	}
	before.Runs[0].Score, after.Runs[0].Score = nil, nil
	if before.Runs[0] != after.Runs[0] || !reflect.DeepEqual(before.Curves, after.Curves) || !slices.Equal(before.Layers, after.Layers) {
		t.Errorf("the test rows changed the training:\n%+v\n%+v", before, after)
	}
}

func TestEachArmFindsItsOwnRate(t *testing.T) {
	c, data := small(t, "relu"), products(t, 200, dataset.Regression)
	c.Rate, c.Epochs = 0, 8 // so few steps that the first rates are far too low
	if slow := run(t, data, c).Result.Arms[0]; slow.MedianRate() < 0.03 || *slow.Score < 0.6 {
		t.Errorf("the search ended at %g, with a score of %g", slow.MedianRate(), *slow.Score)
	}
	// This one diverges at the first rates, so the search must go down.
	c.Arms, c.Hidden, c.Optimizer = small(t, "relu2").Arms, []int{16, 16, 16}, "sgd"
	if steep := run(t, data, c).Result.Arms[0]; steep.MedianRate() >= 0.01 {
		t.Errorf("relu2 ended at %g", steep.MedianRate())
	}
}

func TestASlowLearnerGetsTheTimeItNeeds(t *testing.T) {
	c, data := settings(t, "relu sigmoid"), products(t, 300, dataset.Regression)
	c.Hidden, c.Seeds, c.Rate = []int{16}, 2, 0.01
	whole := run(t, data, c)
	c.Epochs = 15
	short := run(t, data, c)
	if s := arm(whole.Result, "sigmoid"); *s.Score < 0.9 || s.CutShort > 0 || s.MedianEpochs() <= arm(whole.Result, "relu").MedianEpochs() {
		t.Errorf("sigmoid scored %g after %d epochs: %s", *s.Score, s.MedianEpochs(), whole.Verdict())
	}
	if s := arm(short.Result, "sigmoid"); *s.Score > 0.5 || !strings.Contains(short.Verdict(), "The limit of 15 epochs cut short 4 of 4") {
		t.Errorf("in 15 epochs sigmoid scored %g: %s", *s.Score, short.Verdict())
	}
}

func TestAFormulaLearnsItsParameters(t *testing.T) {
	// One unit that learns a·x + b·x² can fit a parabola only by raising b from 0.
	c := small(t, "relu")
	if err := c.SetArms([]string{"a*x + b*x^2; learn a=1; learn b=0", "a*x + b*x^2; a=1; b=0"}, ""); err != nil {
		t.Fatal(err)
	}
	c.Hidden, c.Epochs = []int{1}, 60
	data := load(t, csvOf("a,y", 200, func(_ int, a, _ float64) string { return fmt.Sprint(a/4, ",", math.Pow(math.Tanh(a/4), 2)) }), dataset.Options{})
	arms := run(t, data, c).Result.Arms
	learning, fixed := arms[0], arms[1]
	if *learning.Score < 0.9 || *fixed.Score > 0.3 || len(learning.Learned) != 2 || fixed.Learned != nil {
		t.Fatalf("%s scored %g and learned %v; %s scored %g", learning.Activation, *learning.Score, learning.Learned, fixed.Activation, *fixed.Score)
	}
	if b := learning.Learned[1]; b.Name != "b" || b.Initial != 0 || len(b.Runs) != c.Seeds || math.Abs(b.Layers[0]) < 0.1 {
		t.Errorf("learned %+v", b)
	}
}

func TestWeightDecayAndClippingTakeEffect(t *testing.T) {
	data := products(t, 200, dataset.Regression)
	score := func(change func(*Config)) float64 {
		c := small(t, "relu")
		c.Epochs = 20
		change(&c)
		return *run(t, data, c).Result.Arms[0].Score
	}
	for _, optimizer := range trial.Optimizers {
		plain := score(func(c *Config) { c.Optimizer = optimizer })
		decayed := score(func(c *Config) { c.Optimizer, c.WeightDecay = optimizer, 10 })
		clipped := score(func(c *Config) { c.Optimizer, c.Clip = optimizer, 1e-12 })
		if plain < 0.7 || decayed > 0.2 || clipped > 0.2 {
			t.Errorf("%s scored %g, %g with a crushing decay, and %g with crushing clipping", optimizer, plain, decayed, clipped)
		}
	}
}

func TestDivergenceStopsNoOtherArm(t *testing.T) {
	c := small(t, "relu2 tanh")
	c.Optimizer, c.Hidden = "sgd", []int{8, 8, 8, 8}
	r := run(t, products(t, 200, dataset.Regression), c)
	first, last := r.Result.Arms[0], r.Result.Arms[1]
	if first.Finding != trial.IsBaseline || last.Finding != trial.Diverged || last.Score != nil || !strings.Contains(r.Verdict(), "tanh stands in as the baseline") {
		t.Errorf("got %+v: %s", r.Result.Arms, r.Verdict())
	}
}

func TestTwoSeedsCanShowThatANetworkBeatsGuessing(t *testing.T) {
	c := small(t, "relu gelu elu tanh silu selu")
	c.Seeds, c.Epochs = 2, 10
	if r := run(t, products(t, 400, dataset.Classification), c); !arm(r.Result, "relu").BeatsGuess || strings.Contains(r.Verdict(), "guessing") {
		t.Error(r.Verdict())
	}
}

func TestAnInterruptionKeepsWhatHasFinishedAndDoesNotWait(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	c, data := small(t, "tanh relu"), products(t, 100, dataset.Classification)
	whole := run(t, data, c).Result
	for runs, want := range map[int64]struct{ arms, splits int }{0: {0, 1}, 1: {1, 1}, 5: {2, 2}} {
		e, progress, returned := setUp(t, data, c), new(trial.Progress), make(chan struct{})
		ctx, cancel := context.WithCancel(t.Context())
		newModel := e.Problem.NewModel
		e.Problem.LargeSplits = runs == 5 // which must change no result
		e.Problem.NewModel = func(a network.Activation, rng *rand.Rand) trial.Model {
			if progress.Runs.Load() == runs {
				cancel()
				<-returned // like a step that takes very long
			}
			return newModel(a, rng)
		}
		r := trial.Run(ctx, e.Problem, e.Config.Config, progress)
		close(returned)
		if !r.Interrupted || len(r.Arms) != want.arms || r.Splits != want.splits {
			t.Errorf("after %d runs: %d arms on %d splits, want %v", runs, len(r.Arms), r.Splits, want)
		}
		for _, s := range r.Arms {
			if !reflect.DeepEqual(s.Runs, arm(whole, s.Activation).Runs[:r.Splits]) {
				t.Errorf("after %d runs: %s differs from the whole experiment", runs, s.Activation)
			}
		}
	}
}

// Each of these tables has a target that can be memorised but not learned.
func TestMemorisingIsNotMistakenForLearning(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	var patients []string
	for patient := range 40 {
		patients = append(patients, fmt.Sprintf("p%d,%.3f,%.3f,%.3f,%.3f,%s",
			patient, rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64(), class(patient%2 == 0)))
	}
	walks := make([]float64, 3)
	series := csvOf("date,a,b,y", 400, func(day int, _, _ float64) string {
		for i := range walks {
			walks[i] += rng.NormFloat64()
		}
		return fmt.Sprint(time.Date(2020, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), ",", walks[0], ",", walks[1], ",", walks[2])
	})
	copies := csvOf("id,a,b,c,d,y", 240, func(i int, _, _ float64) string {
		_, cells, _ := strings.Cut(patients[i%40], ",")
		return fmt.Sprint(i+1, ",", cells)
	})
	visits := csvOf("noise,patient,a,b,c,d,y", 240, func(i int, noise, _ float64) string { return fmt.Sprint(noise, ",", patients[i%40]) })
	for name, test := range map[string]struct {
		data   *dataset.Data
		split  string
		fooled bool
	}{
		"copies":                      {load(t, copies, dataset.Options{}), "", false},
		"visits, grouped":             {load(t, visits, dataset.Options{Group: "patient"}), "", false},
		"visits, not grouped":         {load(t, visits, dataset.Options{Ignore: []string{"patient"}}), "", true},
		"random walks":                {load(t, series, dataset.Options{}), "", false},
		"random walks, split at will": {load(t, series, dataset.Options{}), Random, true},
	} {
		c := small(t, "relu")
		c.Hidden, c.Epochs, c.Seeds, c.Split = []int{32}, 40, 5, test.split
		if r := run(t, test.data, c); r.Result.Arms[0].BeatsGuess != test.fooled || strings.Contains(r.Verdict(), "nothing beats guessing") == test.fooled {
			t.Errorf("%s: %s", name, r.Verdict())
		}
	}
}

func TestAFewDistinctRowsCanStillBeLearned(t *testing.T) {
	c := small(t, "relu")
	c.Hidden, c.Epochs = []int{16}, 30
	xor := csvOf("a,b,y", 120, func(i int, _, _ float64) string { return fmt.Sprint(i%2, ",", i/2%2, ",", class(i%2 != i/2%2)) })
	if score := *run(t, load(t, xor, dataset.Options{}), c).Result.Arms[0].Score; score != 1 {
		t.Errorf("exclusive or scored %g", score)
	}
}

func TestTheVerdictWarnsOfTheData(t *testing.T) {
	leaky := csvOf("a,said,y", 60, func(_ int, a, b float64) string { return fmt.Sprint(a, ",", class(b > 0), ",", b > 0) })
	firstRows := strings.Join(strings.Split(leaky, "\n")[:11], "\n")
	verdict := run(t, load(t, leaky, dataset.Options{Test: writeTable(t, firstRows)}), small(t, "relu gelu")).Verdict()
	for _, want := range []string{`"said" gives the target away`, "also holds 10 of the 10 test rows"} {
		if !strings.Contains(verdict, want) {
			t.Errorf("no %q in: %s", want, verdict)
		}
	}
}

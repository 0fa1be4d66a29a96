package search

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/experiment/report"
	"github.com/ogive-go/ogive/internal/experiment/search/folder"
	"github.com/ogive-go/ogive/internal/experiment/setup"
	"github.com/ogive-go/ogive/internal/experiment/trial"
)

// table returns rows of standard normal features, with a target for each.
func table(rows, columns int, rng *rand.Rand, target func(x []float64) float64) *dataset.Data {
	data := &dataset.Data{Name: "table", Task: dataset.Regression, Features: make([]dataset.Column, columns)}
	x := make([]float64, columns)
	for range rows {
		for i := range x {
			x[i] = rng.NormFloat64()
			data.X = append(data.X, float32(x[i]))
		}
		data.Y = append(data.Y, float32(target(x)))
	}
	return data
}

// heldOut sets up a search's experiment. change may alter the default settings.
func heldOut(t testing.TB, data *dataset.Data, change func(*setup.Config)) *setup.Experiment {
	t.Helper()
	c := setup.Default()
	c.Arms, _ = trial.ParseArms([]string{"relu"})
	change(&c)
	e, err := setup.New(data, c)
	if err != nil {
		t.Fatal(err)
	}
	e.HoldOut()
	return e
}

func tinyExperiment(t testing.TB) *setup.Experiment {
	data := table(120, 2, rand.New(rand.NewPCG(1, 1)), func(x []float64) float64 { return x[0] * x[1] })
	return heldOut(t, data, func(c *setup.Config) { c.Hidden, c.Epochs, c.Seeds = []int{8}, 8, 3 })
}

var tinySettings = Settings{Candidates: 48, Finalists: 2}

func runSearch(ctx context.Context, t testing.TB, e *setup.Experiment, settings Settings, dir string) (*Search, *Result, error) {
	t.Helper()
	s, err := New(e.Problem, e.Config.Config, settings)
	if err != nil {
		t.Fatal(err)
	}
	f, err := folder.Open(dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	r, err := s.Run(ctx, f)
	return s, r, errors.Join(err, f.Close())
}

func finish(t testing.TB, e *setup.Experiment, settings Settings, dir string) (*Search, *Result) {
	t.Helper()
	s, r, err := runSearch(t.Context(), t, e, settings, dir)
	if err != nil {
		t.Fatal(err)
	}
	return s, r
}

var timings = regexp.MustCompile(`"\w*(seconds|ns_per)\w*":[^,]*`)

// outcome returns all of a result but its timings.
func outcome(t *testing.T, r *Result) string {
	t.Helper()
	encoded, err := json.Marshal([]any{r, r.Test})
	if err != nil {
		t.Fatal(err)
	}
	return timings.ReplaceAllString(string(encoded), "")
}

func TestEveryWayOfRunningGivesOneResult(t *testing.T) {
	e := tinyExperiment(t)
	whole, r := finish(t, e, tinySettings, "")
	want, trainings := outcome(t, r), whole.Progress.Trained.Load()
	if r.Searched != tinySettings.Candidates || r.Course.Generations < 2 || len(r.Finalists) != 2 || len(r.Test.Arms) != 3 {
		t.Fatalf("the search gave %s", want)
	}
	// check finishes a search in a folder that holds some trainings. No training may be made twice.
	check := func(t *testing.T, dir string, trained int64) {
		t.Helper()
		s, r := finish(t, e, tinySettings, dir)
		if got := outcome(t, r); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if total := trained + s.Progress.Trained.Load(); total != trainings {
			t.Errorf("it made %d trainings in all, want %d", total, trainings)
		}
	}
	t.Run("cores", func(t *testing.T) {
		for _, cores := range []int{1, 5} {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
			check(t, "", 0)
		}
	})
	t.Run("interruptions", func(t *testing.T) {
		dir, trained := t.TempDir(), int64(0)
		for trained == 0 || trained < trainings-12 && !testing.Short() {
			ctx, cancel := context.WithCancel(t.Context())
			var models atomic.Int32
			problem, interrupted := *e.Problem, *e
			problem.NewModel = func(a network.Activation, rng *rand.Rand) trial.Model {
				if models.Add(1) == 12 {
					cancel()
				}
				return e.Problem.NewModel(a, rng)
			}
			problem.MaxWorkers, interrupted.Problem = 1, &problem
			s, _, err := runSearch(ctx, t, &interrupted, tinySettings, dir)
			if cancel(); !errors.Is(err, context.Canceled) {
				t.Fatalf("after %d trainings, an interrupted search gave %v", trained, err)
			}
			trained += s.Progress.Trained.Load()
		}
		check(t, dir, trained)
	})
	for name, passes := range map[string][]int{"a missing shard": {0, 2}, "shards that do it all": slices.Repeat([]int{1, 2, 3}, 13)} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && len(passes) > 2 {
				t.Skip("it runs the search many times")
			}
			dir, trained, settings := t.TempDir(), int64(0), tinySettings
			for _, index := range passes {
				settings.Shard = Shard{index, 3}
				s, _, err := runSearch(t.Context(), t, e, settings, dir)
				if !errors.Is(err, ErrShardDone) {
					t.Fatalf("a shard gave %v", err)
				}
				trained += s.Progress.Trained.Load()
			}
			if (trained == trainings) != (len(passes) > 2) {
				t.Errorf("the shards made %d of %d trainings", trained, trainings)
			}
			check(t, dir, trained)
		})
	}
}

func TestOnlyTheFinalTestSeesTheTestRows(t *testing.T) {
	e := tinyExperiment(t)
	split, problem := *e.Problem.Split(0), *e.Problem
	var seen atomic.Int64
	encode := split.Test.Encode
	split.Test.Encode = func(b *trial.Batch, ids []int32) {
		seen.Add(int64(len(ids)))
		encode(b, ids)
	}
	problem.Split = func(int) *trial.Split { return &split }
	s, err := New(&problem, e.Config.Config, tinySettings)
	if err != nil {
		t.Fatal(err)
	}
	s.OnStage = func(stage Stage) {
		if seen.Load() > 0 {
			t.Errorf("test rows were read before the end of %s", stage.Name)
		}
	}
	f, _ := folder.Open("", nil)
	if _, err := s.Run(t.Context(), f); err != nil {
		t.Fatal(err)
	}
	const trainings = (contenders + 2) * 3 // arms and seeds; guessing is scored too
	if want := int64((trainings + 1) * len(split.Test.IDs)); seen.Load() != want {
		t.Errorf("%d test rows were read, want %d", seen.Load(), want)
	}
}

func withSeeds(e *setup.Experiment, seeds int) *setup.Experiment {
	other := *e
	other.Config.Seeds = seeds
	return &other
}

func TestASpentBudgetLeavesTheEssentials(t *testing.T) {
	e, dir := withSeeds(tinyExperiment(t), 5), t.TempDir()
	settings := Settings{Candidates: 1000, Budget: time.Nanosecond, Finalists: 2, Operators: []string{"sin", "square", "scale"}}
	_, first := finish(t, e, settings, dir)
	if first.Searched != 2 || first.Test.Splits != 3 {
		t.Errorf("it searched %d formulas, and tested with %d seeds", first.Searched, first.Test.Splits)
	}
	if _, second := finish(t, e, Settings{Candidates: 2, Budget: time.Nanosecond, Finalists: 2, EverySeed: true}, ""); second.Test.Splits != 5 {
		t.Errorf("five seeds were asked for by name, and it tested with %d", second.Test.Splits)
	}
	// The folder says where the clock stopped each round, whatever the clock says now.
	settings.Budget = time.Hour
	s, second := finish(t, e, settings, dir)
	if second.Course.BudgetSeconds = first.Course.BudgetSeconds; outcome(t, first) != outcome(t, second) || s.Progress.Trained.Load() != 0 {
		t.Errorf("resuming made %d trainings, and searched %d formulas", s.Progress.Trained.Load(), second.Searched)
	}
}

func TestOperatorsAndStarts(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes several searches")
	}
	dir := t.TempDir()
	settings := Settings{Candidates: 500, Finalists: 1, Operators: []string{"sin", "mul"}}
	s, r := finish(t, tinyExperiment(t), settings, dir)
	for _, e := range s.formulas {
		if strings.Trim(strings.ReplaceAll(e.Spec, "sin", ""), "x*()") != "" {
			t.Errorf("%s is outside the space", e.Spec)
		}
	}
	if r.Searched < 10 || r.Searched > 100 {
		t.Errorf("a space that runs out gave %d formulas", r.Searched)
	}

	settings.From = []string{"snake", "x*sigmoid(x)", "log(x)", "leaky_relu(0.3)"}
	settings.Candidates, settings.Finalists = 2, 2
	s, r = finish(t, tinyExperiment(t), settings, "")
	if got, want := strings.Join(s.leftOut, " "), `"x*sigmoid(x)" is already among them. "log(x)" is left out, because it is not finite.`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if given := slices.DeleteFunc(r.Course.Starts, func(p Place) bool { return p.Origin != Given }); len(given) != 2 {
		t.Errorf("the given formulas are %v", given)
	}
	if paths, _ := filepath.Glob(filepath.Join(dir, "*")); len(paths) != 1 {
		t.Errorf("the folder holds %v", paths)
	} else if content, _ := os.ReadFile(paths[0]); !strings.Contains(string(content), `"key":"test 2 `) {
		t.Error("the folder lacks the final test")
	}
}

func TestOneLuckyTrainingDoesNotChooseTheBaseline(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes several searches")
	}
	e := tinyExperiment(t)
	s, r := finish(t, e, tinySettings, "")
	winner := r.Test.Baseline
	lucky := ranked(s.catalogue, repeated)[2]
	f, _ := folder.Open("", nil)
	if err := f.Put(key(full, 0, lucky), trial.Validated{Loss: 0.9 * ranked(s.catalogue, full)[0].results[full].Loss, Rate: 1e-6}); err != nil {
		t.Fatal(err)
	}
	s, err := New(e.Problem, e.Config.Config, tinySettings)
	if err == nil {
		r, err = s.Run(t.Context(), f)
	}
	if err != nil {
		t.Fatal(err)
	}
	if leader := ranked(s.catalogue, full)[0].Spec; leader != lucky.Spec || r.Test.Baseline != winner {
		t.Errorf("%s led the full trainings and %s is the baseline; want %s and %s", leader, r.Test.Baseline, lucky.Spec, winner)
	}
}

// The leader of the catalogue is made to test badly, as one does that was lucky until then.
func TestALuckyLeaderDoesNotFlatterTheFinalists(t *testing.T) {
	e, dir := tinyExperiment(t), t.TempDir()
	s, before := finish(t, e, tinySettings, dir)
	lucky := ranked(s.catalogue, repeated)[0].Spec
	scores := regexp.MustCompile(`("key":"test \d ` + regexp.QuoteMeta(lucky) + `".*?"score":)[^,]*`)
	rewrite(t, dir, func(content []byte) []byte { return scores.ReplaceAll(content, []byte("${1}-5")) })
	_, r := finish(t, e, tinySettings, dir)
	if others := r.Test.RunnersUp; len(others) != 2 || others[1].Activation != lucky || len(r.Test.Arms) != 3 {
		t.Fatalf("%s is the baseline, and %s should be the last of the runners-up: %+v", r.Test.Baseline, lucky, others)
	}
	for _, finalist := range r.Test.Arms {
		if finalist.Difference != nil && (finalist.Difference.Mean > 1 || finalist.Finding == trial.Better && before.Test.Finding != trial.Better) {
			t.Errorf("%s is %s, by %g", finalist.Activation, finalist.Finding, finalist.Difference.Mean)
		}
	}
}

func TestTheForecastCountsWhatIsLeft(t *testing.T) {
	e, dir := tinyExperiment(t), t.TempDir()
	forecast := func(settings Settings) (*report.Forecast, error) {
		s, err := New(e.Problem, e.Config.Config, settings)
		f, openErr := folder.Open(dir, nil)
		if err := errors.Join(err, openErr); err != nil {
			t.Fatal(err)
		}
		return s.Forecast(func([]trial.Arm, int) trial.Costs { return trial.Costs{Step: 1, Training: 100, Rates: 1, Workers: 2} }, f)
	}
	whole, _ := forecast(tinySettings)
	if budgeted, _ := forecast(Settings{Budget: time.Hour, Finalists: 2}); budgeted.Seconds > 3600 || budgeted.Seconds < 2000 {
		t.Errorf("a budget of an hour is forecast to take %g s", budgeted.Seconds)
	}
	s, _ := finish(t, e, tinySettings, dir)
	if left, _ := forecast(tinySettings); math.Abs(float64(whole.Trainings)/float64(s.Progress.Trained.Load())-1) > 0.1 || left.Trainings != 0 || left.Seconds != 0 {
		t.Errorf("it forecast %d trainings and made %d, after which %+v were left", whole.Trainings, s.Progress.Trained.Load(), left)
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(200e6))
	if _, err := forecast(Settings{Candidates: MaxCandidates, Finalists: 2}); err == nil || !strings.Contains(err.Error(), "fewer --candidates") {
		t.Errorf("a million formulas in 200 MB gave %v", err)
	}
}

func TestARescaledCatalogueFunctionIsNamed(t *testing.T) {
	for spec, want := range map[string]string{
		"x + abs(x)": "2*relu(x)", "tanh(x) - 1": "tanh(x) - 1", "3*min(x, 0)": "-3*relu(-x)", "sin(x)": "", "x*tanh(x)": "", "a*relu(x); learn a=2": "",
	} {
		if got := rescales(ogive.MustParse(spec)); got != want {
			t.Errorf("%s is called %q, want %q", spec, got, want)
		}
	}
}

func TestSimplerFormulasWinTies(t *testing.T) {
	newEntry := func(spec string, complexity int, loss float64) *entry {
		e := new(entry)
		e.Spec, e.Complexity = spec, complexity
		e.record(short, trial.Validated{Loss: loss, Diverged: math.IsNaN(loss)}, 10)
		return e
	}
	entries := []*entry{newEntry("diverged", 1, math.NaN()), newEntry("long", 9, 1), newEntry("short", 2, 1.02), newEntry("best", 12, 0.9)}
	var order []string
	for _, e := range ranked(entries, short) {
		order = append(order, e.Spec)
	}
	if got := strings.Join(order, " "); got != "best short long diverged" {
		t.Errorf("the order is %s", got)
	}
}

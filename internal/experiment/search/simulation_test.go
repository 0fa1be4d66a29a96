package search

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ogive-go/ogive/internal/engine/parallel"
	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/experiment/search/folder"
	"github.com/ogive-go/ogive/internal/experiment/setup"
	"github.com/ogive-go/ogive/internal/experiment/trial"
)

var (
	searches = flag.Int("searches", 0, "how many seeded searches a simulation makes; 0 for a quick version")
	predict  = flag.String("predict", "", "ARCH,FILE,TARGET,FORMULAS: measure how well short trainings predict full ones")
)

func TestRandomLabels(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes thousands of steps")
	}
	count, better, led := max(*searches, 2), 0, 0
	for seed := range uint64(count) {
		rng := rand.New(rand.NewPCG(seed, 7))
		data := table(300, 4, rng, func([]float64) float64 { return float64(rng.IntN(2)) })
		if seed%2 == 0 { // half are read as classes, and half as numbers
			data.Task, data.Target.Categories = dataset.Classification, []string{"no", "yes"}
		}
		e := heldOut(t, data, func(c *setup.Config) { c.Hidden, c.Epochs, c.Seeds, c.Seed = []int{16}, 20, 5, seed })
		_, r := finish(t, e, Settings{Candidates: 100, Finalists: DefaultFinalists}, "")
		if r.Test.Finding == trial.Better {
			better++
		}
		if r.Test.Arms[0].Activation != r.Test.Baseline {
			led++
		}
	}
	t.Logf("a formula was called better in %d of %d searches, and led the final test in %d", better, count, led)
	if float64(better) > 0.05*float64(count) {
		t.Error("that is over 5%")
	}
}

// waves returns a table whose target is a sum of sines of random projections, with a little noise.
func waves(rows, columns, sines int, seed uint64) *dataset.Data {
	rng := rand.New(rand.NewPCG(seed, 11))
	directions := make([][]float64, sines)
	for i := range directions {
		for range columns {
			directions[i] = append(directions[i], rng.NormFloat64())
		}
	}
	return table(rows, columns, rng, func(x []float64) float64 {
		y := 0.1 * rng.NormFloat64()
		for _, direction := range directions {
			y += math.Sin(floats.Dot(direction, x))
		}
		return y
	})
}

func TestWaves(t *testing.T) {
	if testing.Short() {
		t.Skip("it trains for a few seconds")
	}
	for seed := range uint64(max(*searches, 1)) {
		settings := Settings{Finalists: DefaultFinalists}
		data, change := waves(2000, 6, 4, seed), func(*setup.Config) {}
		if *searches == 0 {
			settings.Candidates, settings.ShortSteps = 100, 100
			data, change = waves(600, 4, 3, seed), func(c *setup.Config) { c.Hidden, c.Steps, c.Seeds = []int{16}, 600, 5 }
		}
		_, r := finish(t, heldOut(t, data, change), settings, "")
		winner := r.Test.Arms[0]
		baseline := r.Test.Arms[slices.IndexFunc(r.Test.Arms, func(s trial.Standing) bool { return s.Finding == trial.IsBaseline })]
		ratio := (1 - *winner.Score) / (1 - *baseline.Score)
		t.Logf("%s has %.2f of the test error of %s (R² %.4f and %.4f): %s", winner.Activation, ratio, baseline.Activation, *winner.Score, *baseline.Score, winner.Finding)
		if ratio > 2.0/3 || winner.Finding != trial.Better {
			t.Error("it should be better, with a third less error")
		}
	}
}

// ranks returns the place of each value among them all, from 0.
func ranks(values []float64) []float64 {
	order, places := make([]int, len(values)), make([]float64, len(values))
	floats.ArgsortStable(slices.Clone(values), order)
	for place, i := range order {
		places[i] = float64(place)
	}
	return places
}

// TestShortTrainingsPredictFullOnes prints the measurements that the schedule rests on, for an even sample of the small space.
func TestShortTrainingsPredictFullOnes(t *testing.T) {
	var arch, path, target string
	var count int
	if *predict == "" {
		t.Skip("it needs -predict")
	} else if fields := strings.Split(*predict, ","); len(fields) == 4 {
		arch, path, target = fields[0], fields[1], fields[2]
		_, _ = fmt.Sscan(fields[3], &count)
	}
	c := setup.Default()
	c.Arms, _ = trial.ParseArms([]string{"relu"})
	c.Arch, c.WeightDecay, c.Clip = arch, setup.RecipeFor(arch).WeightDecay, setup.RecipeFor(arch).Clip
	switch arch { // small, so that many formulas can be trained in full
	case network.CNN:
		c.Channels = []int{16, 32}
	case network.Decoder:
		c.Width, c.Heads, c.Context = 32, 2, 32
	}
	e, err := setup.Open(t.Context(), path, dataset.Options{Target: target}, c)
	if err != nil || count < 8 {
		t.Fatalf("-predict needs data and at least 8 formulas: %v", err)
	}
	e.HoldOut()
	s, err := New(e.Problem, e.Config.Config, Settings{KeepSign: arch == network.CNN, Finalists: 1})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range s.space.Small() {
		s.add(f, Enumerated)
	}
	t.Logf("the small space has %d formulas, and drops %v", len(s.formulas), s.sieve.Dropped)
	var arms []trial.Arm
	for i := range count {
		arms = append(arms, s.formulas[i*len(s.formulas)/count].arm())
	}
	losses := func(train func(context.Context, trial.Arm) trial.Validated) []float64 {
		all := make([]float64, count)
		parallel.For(count, time.Hour, func(i int) { all[i] = lossOf(train(t.Context(), arms[i])) })
		return all
	}
	s.folder, _ = folder.Open("", nil)
	if err := s.chooseRate(t.Context()); err != nil {
		t.Fatal(err)
	}
	brief := func(steps int, l level) []float64 {
		return losses(func(ctx context.Context, arm trial.Arm) trial.Validated {
			return s.holdout.Brief(ctx, arm, l.seed(), steps, s.rate)
		})
	}
	// A costly network is trained in full at the one rate.
	var truth []float64
	if e.Config.Steps > 0 {
		truth = brief(e.Config.Steps, full)
	} else {
		truth = losses(func(ctx context.Context, arm trial.Arm) trial.Validated { return s.holdout.Full(ctx, arm, full.seed()) })
	}
	t.Logf("rate %g; losses of full trainings: %.4g", s.rate, truth)
	for _, steps := range []int{s.ShortSteps / 4, s.ShortSteps / 2, s.ShortSteps, longerFactor * s.ShortSteps} {
		if steps >= s.holdout.Steps() {
			continue
		}
		got, want := ranks(brief(steps, short)), ranks(truth)
		best := make([]float64, 3)
		for i := range best {
			best[i] = got[slices.Index(want, float64(i))] + 1
		}
		t.Logf("%4d steps: Spearman's ρ %.2f; the best three in full came %v of %d", steps, stat.Correlation(got, want, nil), best, count)
	}
}

package setup

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

// stripes returns noisy images of 6×6 pixels, whose class is the direction of their stripes.
// The stripes start anywhere, so no linear function of the pixels tells the classes apart.
func stripes(rng *rand.Rand, count int) (images dataset.Table) {
	for range count {
		class, phase := rng.IntN(2), 2*math.Pi*rng.Float64()
		for i := range 36 {
			position := []int{i / 6, i % 6}[class]
			images.X = append(images.X, float32(math.Sin(1.5*float64(position)+phase)+rng.NormFloat64()))
		}
		images.Y = append(images.Y, float32(class))
	}
	return images
}

func onStripes(t *testing.T, rng *rand.Rand, c Config, testFile bool) *Experiment {
	t.Helper()
	data := &dataset.Data{
		Task: dataset.Classification, Target: dataset.Column{Categories: []string{"across", "down"}},
		Image: &dataset.ImageShape{Height: 6, Width: 6, Channels: 1}, Table: stripes(rng, 300),
	}
	if testFile {
		data.Test = new(stripes(rng, 200))
	}
	c.Steps, c.Batch = 40, 16
	return setUp(t, data, c)
}

// Each design sets up an experiment on new data.
var budgetDesigns = map[string]func(t *testing.T, rng *rand.Rand, specs string, seeds int) *Experiment{
	"cnn": func(t *testing.T, rng *rand.Rand, specs string, seeds int) *Experiment {
		c := settings(t, specs)
		c.Arch, c.Channels, c.Seeds = network.CNN, []int{16}, seeds
		return onStripes(t, rng, c, false)
	},
	"encoder with a test file": func(t *testing.T, rng *rand.Rand, specs string, seeds int) *Experiment {
		c := settings(t, specs)
		c.Arch, c.Layers, c.Width, c.Heads, c.Patch, c.Seeds = network.Encoder, 1, 16, 1, 3, seeds
		return onStripes(t, rng, c, true)
	},
	"decoder": func(t *testing.T, rng *rand.Rand, specs string, seeds int) *Experiment {
		c := smallDecoder(t, specs)
		c.Steps, c.Batch, c.Seeds = 40, 8, seeds
		return mustOnText(t, prose(rng, 4000), c)
	},
}

// The full run chooses learning rates, and the quick one fixes them.
func TestSimulatedLuckWithinABudgetIsRarelyCalledADifference(t *testing.T) {
	testkit.SkipUnlessThorough(t, "it trains hundreds of networks")
	count, rate := *experiments, 0.0
	if count == 0 {
		count, rate = 4, 0.02
	}
	for name, design := range budgetDesigns {
		times, learned := 0, 0
		for seed := range uint64(count) {
			e := design(t, rand.New(rand.NewPCG(seed, 9)), "relu relu", []int{3, 5}[seed%2])
			e.Config.Seed, e.Config.Rate = seed, rate
			r := runExperiment(t, e).Result
			if isCalledDifferent(r) {
				times++
			}
			if r.Arms[0].BeatsGuess && *r.Arms[0].Score != *r.Arms[1].Score {
				learned++
			}
		}
		t.Logf("%s: %d of %d were called different; in %d the leader beat guessing, and so could have been", name, times, count, learned)
		// The intervals are at 95%, so allow for two standard errors of the count above 5%.
		if expected := 0.05 * float64(count); float64(times) > expected+2*math.Sqrt(0.95*expected) || 2*learned < count {
			t.Errorf("%s: %d of %d were called different, and %d could have been", name, times, count, learned)
		}
	}
}

func TestARealDifferenceWithinABudgetIsFound(t *testing.T) {
	if testing.Short() {
		t.Skip("it trains dozens of networks")
	}
	// An activation of 0 passes nothing on, which leaves a Transformer only its attention.
	for name, design := range budgetDesigns {
		e := design(t, rand.New(rand.NewPCG(1, 9)), "relu2 0*x", 5)
		e.Config.Rate, e.Config.Steps = 0.01, 150
		if r := runExperiment(t, e); r.Result.Finding != trial.Worse {
			t.Errorf("%s: %s", name, r.Verdict())
		}
	}
}

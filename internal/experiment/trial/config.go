package trial

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/render/console"
)

// The limits on an experiment.
const (
	MaxEpochs = 10_000
	MaxSteps  = 10_000_000
	MaxSeeds  = 100
	MaxBatch  = 65_536
)

// A Config says how to train and compare, whatever the data and the network.
type Config struct {
	Arms        []Arm   `json:"-"`
	Baseline    string  `json:"baseline"`       // the name of an arm
	Epochs      int     `json:"epochs"`         // the most that a training may take
	Steps       int     `json:"steps,omitzero"` // if it is not 0, every training takes exactly this many, and Epochs is 0
	Batch       int     `json:"batch"`
	Seeds       int     `json:"seeds"`       // splits, each with its own weights and batch order
	Rate        float64 `json:"lr,omitzero"` // 0 to choose one for each arm and split
	Schedule    string  `json:"schedule"`
	Optimizer   string  `json:"optimizer"`
	Beta2       float64 `json:"beta2,omitzero"` // Adam's; 0 for its default
	WeightDecay float64 `json:"weight_decay"`
	Clip        float64 `json:"clip,omitzero"`
	Margin      float64 `json:"margin,omitzero"` // of equivalence; 0 for the metric's default
	Seed        uint64  `json:"seed"`

	checkpoints int // the most validations in a budget of steps, if not the usual number
}

// Default returns the default settings. [Config.For] chooses those that depend on the data.
func Default() Config { return Config{Schedule: Plateau, Optimizer: "adam", Seed: 1} }

// Check reports a setting that is out of range, whatever the data.
func (c Config) Check() error {
	const huge = 1e30
	// Zero stands for a setting that is left to the default, or switched off.
	positive := func(flag string, value, limit float64) error {
		if value >= 0 && value <= limit {
			return nil
		}
		return fmt.Errorf("--%s must be above 0 and at most %.12g, not %.12g", flag, limit, value)
	}
	switch {
	case len(c.Arms) == 0:
		return errors.New("--activations is empty: name at least one")
	case c.Steps != 0 && c.Epochs != 0:
		return errors.New("give the length of a training as --steps or as --epochs, not both")
	case c.Steps != 0 && c.Schedule == Plateau:
		return errors.New("--schedule plateau trains until the score stops improving, so it takes --epochs, not --steps")
	}
	return cmp.Or(
		positive("epochs", float64(c.Epochs), MaxEpochs), positive("steps", float64(c.Steps), MaxSteps), positive("batch", float64(c.Batch), MaxBatch),
		positive("seeds", float64(c.Seeds), MaxSeeds), positive("lr", c.Rate, huge), positive("clip", c.Clip, huge),
		positive("weight-decay", c.WeightDecay, huge), positive("margin", c.Margin, huge),
		console.CheckChoice("optimizer", c.Optimizer, Optimizers), console.CheckChoice("schedule", c.Schedule, Schedules),
	)
}

// For chooses Seeds, Batch and Epochs, where they are 0, to suit the number of training examples.
// With the cosine schedule, it turns Epochs into Steps.
func (c Config) For(examples int) Config {
	seeds, batch := 10, 64
	switch {
	case examples < 500:
		batch = 32
	case examples >= 10_000:
		seeds, batch = 5, 128
	}
	c.Seeds, c.Batch = cmp.Or(c.Seeds, seeds), min(cmp.Or(c.Batch, batch), examples)
	epochsFor := func(steps, fewest, most int) int {
		return min(max(intmath.CeilDiv(steps, intmath.CeilDiv(examples, c.Batch)), fewest), most)
	}
	switch {
	case c.Steps > 0:
	case c.Schedule == Cosine:
		c.Steps, c.Epochs = c.StepsOfEpochs(examples), 0
	case c.Schedule == Constant:
		c.Epochs = cmp.Or(c.Epochs, epochsFor(360, 15, 200))
	default: // a limit that training rarely reaches
		c.Epochs = cmp.Or(c.Epochs, epochsFor(30_000, 200, 5000))
	}
	return c
}

// StepsOfEpochs returns the number of full batches in c.Epochs passes over the examples.
func (c Config) StepsOfEpochs(examples int) int {
	return int(min(int64(c.Epochs)*int64(max(examples/c.Batch, 1)), math.MaxInt32))
}

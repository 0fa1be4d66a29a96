package setup

import (
	"cmp"
	"errors"

	"github.com/ogive-go/ogive/internal/experiment/metric"
	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/render/console"
)

// The ways to split rows.
const (
	Random = "random"
	Time   = "time"
)

// Splits are the choices of [Config.Split].
var Splits = []string{Random, Time}

// A Config describes an experiment. What is left zero is chosen to suit the architecture and the data.
type Config struct {
	trial.Config
	network.Shape
	Metric string `json:"metric"`
	Split  string `json:"split,omitzero"`
}

// Default returns the settings that do not depend on the architecture or the data.
func Default() Config {
	c := Config{Config: trial.Default(), Shape: network.Shape{Arch: network.MLP, Init: "auto"}}
	c.Schedule = ""
	return c
}

// A Recipe holds the defaults for training one architecture.
type Recipe struct {
	Activations       []string
	Steps             int // with the cosine schedule
	Batch, Seeds      int // 0 to choose by the number of examples
	WeightDecay, Clip float64
	Beta2             float64
}

// The Transformers' optimiser is nanoGPT's. The steps and the short lists of activations
// keep a whole experiment within five minutes on two cores.
var recipes = map[string]Recipe{
	network.MLP: {Activations: trial.DefaultActivations, Steps: 2000},
	network.CNN: {Activations: []string{"relu", "gelu", "silu"}, Steps: 600, Batch: 32, Seeds: 5},
	network.Encoder: {
		Activations: []string{"relu", "gelu", "relu2", "swiglu"}, Steps: 800, Batch: 32, Seeds: 5, WeightDecay: 0.1, Clip: 1, Beta2: 0.99,
	},
	network.Decoder: {
		Activations: []string{"relu", "gelu", "relu2", "swiglu"}, Steps: 800, Batch: 12, Seeds: 5, WeightDecay: 0.1, Clip: 1, Beta2: 0.99,
	},
}

// RecipeFor returns an architecture's defaults. [Config.Complete] applies all but the activations,
// and the weight decay and clipping, for which 0 is a choice.
func RecipeFor(arch string) Recipe { return recipes[cmp.Or(arch, network.MLP)] }

// Complete fills in the settings that depend on the architecture, and reports one that is out of range, whatever the data.
func (c Config) Complete() (_ Config, err error) {
	if c.Shape, err = c.Shape.Complete(); err != nil {
		return c, err
	}
	recipe, isText := RecipeFor(c.Arch), c.Arch == network.Decoder
	if c.Arch == network.MLP && c.Steps == 0 {
		c.Schedule = cmp.Or(c.Schedule, trial.Plateau)
	}
	c.Schedule = cmp.Or(c.Schedule, trial.Cosine)
	if (c.Schedule == trial.Cosine || isText) && c.Epochs == 0 {
		c.Steps = cmp.Or(c.Steps, recipe.Steps)
	}
	c.Batch, c.Seeds, c.Beta2 = cmp.Or(c.Batch, recipe.Batch), cmp.Or(c.Seeds, recipe.Seeds), cmp.Or(c.Beta2, recipe.Beta2)
	switch {
	case c.Norm == "batch" && c.Batch == 1:
		return c, errors.New("--norm batch needs a --batch of at least 2")
	case c.Metric != "" && metric.Named(c.Metric) == nil:
		return c, console.CheckChoice("metric", c.Metric, metric.Keys())
	case isText && c.Schedule == trial.Plateau:
		return c, errors.New("text is trained for a count of --steps, so --schedule must be cosine or constant")
	case isText && c.Split != "":
		return c, errors.New("--split does not apply to text, whose last tenth is held out")
	}
	return c, cmp.Or(c.Check(), console.CheckChoice("split", cmp.Or(c.Split, Random), Splits))
}

package trial

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/spec"
)

// The limits on an experiment.
const (
	MaxLayers  = 100
	MaxWidth   = 8192
	MaxWeights = 50_000_000
	MaxEpochs  = 10_000
	MaxSeeds   = 100
	MaxBatch   = 65_536
	// maxBatchValues limits the rows of a batch times the units of all layers.
	maxBatchValues = 100_000_000
)

// DefaultActivations are the ones that most networks choose between.
var DefaultActivations = []string{"relu", "leaky_relu", "prelu", "elu", "selu", "gelu", "silu", "tanh", "sigmoid"}

// An Arm is an activation in an experiment.
type Arm struct {
	Name       string
	activation network.Activation
	repeat     int // how many earlier arms have the same activation
}

// ParseArms reads specs, among which may be prelu. An activation that is named again
// starts from other random weights, which shows how far apart luck alone puts two arms.
func ParseArms(specs []string) ([]Arm, error) {
	arms, seen := make([]Arm, len(specs)), map[string]int{}
	for i, text := range specs {
		arm := &arms[i]
		if meaning, err := spec.Resolve(text, nil); err == nil && meaning.Name == spec.PReLU {
			arm.Name, arm.activation = spec.PReLU, network.PReLU()
		} else if f, err := ogive.Parse(text); err == nil {
			arm.Name, arm.activation = f.String(), network.Fixed(f)
		} else {
			return nil, err
		}
		arm.repeat = seen[arm.Name]
		if seen[arm.Name]++; arm.repeat > 0 {
			arm.Name += fmt.Sprintf(" #%d", arm.repeat+1)
		}
	}
	return arms, nil
}

// A Config describes an experiment. [Config.For] chooses Epochs, Batch and Seeds if they are 0.
type Config struct {
	Arms      []Arm   `json:"-"`
	Hidden    []int   `json:"hidden"`
	Epochs    int     `json:"epochs"`
	Batch     int     `json:"batch"`
	Seeds     int     `json:"seeds"`       // splits, each with its own weights and batch order
	Rate      float64 `json:"lr,omitzero"` // 0 to choose one for each arm and split
	Optimizer string  `json:"optimizer"`
	Norm      string  `json:"norm"`
	Dropout   float64 `json:"dropout"`
	Clip      float64 `json:"clip,omitzero"`
	Seed      uint64  `json:"seed"`
}

// Default is the experiment that flags change.
func Default() Config {
	return Config{Hidden: []int{128, 128}, Optimizer: "adam", Norm: "none", Seed: 1}
}

// Check reports a setting that is out of range, whatever the data.
func (c Config) Check() error {
	within := func(flag string, value, most float64) error {
		if value >= 0 && value <= most {
			return nil
		}
		return fmt.Errorf("--%s must be above 0 and at most %g, not %g", flag, most, value)
	}
	among := func(flag, value string, choices []string) error {
		if slices.Contains(choices, value) {
			return nil
		}
		return fmt.Errorf("--%s must be one of %s, not %.40q", flag, strings.Join(choices, ", "), value)
	}
	switch {
	case len(c.Arms) == 0:
		return errors.New("--activations names none")
	case len(c.Hidden) == 0 || len(c.Hidden) > MaxLayers || slices.Min(c.Hidden) < 1 || slices.Max(c.Hidden) > MaxWidth:
		return fmt.Errorf("--hidden takes 1 to %d widths, each from 1 to %d", MaxLayers, MaxWidth)
	case c.Dropout < 0 || c.Dropout >= 1 || math.IsNaN(c.Dropout):
		return fmt.Errorf("--dropout must be at least 0 and below 1, not %g", c.Dropout)
	case c.Norm == "batch" && c.Batch == 1:
		return errors.New("--norm batch needs a --batch of at least 2")
	}
	return cmp.Or(
		within("epochs", float64(c.Epochs), MaxEpochs), within("batch", float64(c.Batch), MaxBatch),
		within("seeds", float64(c.Seeds), MaxSeeds), within("lr", c.Rate, 1e30), within("clip", c.Clip, 1e30),
		among("optimizer", c.Optimizer, network.Optimizers), among("norm", c.Norm, network.Norms),
	)
}

// For completes the settings for a table, and checks that they fit it.
func (c Config) For(data *dataset.Data) (Config, error) {
	if err := c.Check(); err != nil {
		return c, err
	}
	rows, seeds, batch := Sizes(data).Train, 10, 64
	switch {
	case rows < 500:
		batch = 32
	case rows >= 10_000:
		seeds, batch = 5, 128
	}
	c.Seeds, c.Batch = cmp.Or(c.Seeds, seeds), min(cmp.Or(c.Batch, batch), rows)
	const leastSteps = 360
	c.Epochs = cmp.Or(c.Epochs, min(max(ceilDiv(leastSteps, ceilDiv(rows, c.Batch)), 15), 200))

	shape := c.shape(data)
	units := int64(shape.Inputs + shape.Outputs)
	for _, width := range c.Hidden {
		units += int64(width)
	}
	switch {
	case shape.Weights() > MaxWeights:
		return c, fmt.Errorf("the network would have %d weights; the limit is %d", shape.Weights(), MaxWeights)
	case units*int64(c.Batch) > maxBatchValues:
		return c, fmt.Errorf("--batch must be at most %d for a network of %d units", maxBatchValues/units, units)
	}
	return c, nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func (c Config) shape(data *dataset.Data) network.Shape {
	return network.Shape{Inputs: data.Inputs(), Hidden: c.Hidden, Outputs: max(len(data.Target.Categories), 1), Norm: c.Norm, Dropout: c.Dropout}
}

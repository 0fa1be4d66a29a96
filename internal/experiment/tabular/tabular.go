// Package tabular sets up the experiment of a multilayer perceptron on a table.
package tabular

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/metric"
	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/experiment/split"
	"github.com/ogive-go/ogive/internal/experiment/trial"
)

// The limits on a network.
const (
	MaxLayers  = 100
	MaxWidth   = 8192
	MaxWeights = 50_000_000
	// maxBatchValues limits the rows of a batch times the units of all layers.
	maxBatchValues = 100_000_000
)

// The ways to split a table.
const (
	Random = "random"
	Time   = "time"
)

// Splits are the choices of [Config.Split].
var Splits = []string{Random, Time}

// A Config describes an experiment on a table. [New] chooses Metric and Split if they are empty.
type Config struct {
	trial.Config
	Hidden  []int   `json:"hidden"`
	Norm    string  `json:"norm"`
	Dropout float64 `json:"dropout"`
	Init    string  `json:"init"`
	Metric  string  `json:"metric"`
	Split   string  `json:"split"`
}

// Default returns the default settings.
func Default() Config {
	return Config{Config: trial.Default(), Hidden: []int{128, 128}, Norm: "none", Init: "auto"}
}

// Check reports a setting that is out of range, whatever the data.
func (c Config) Check() error {
	switch {
	case len(c.Hidden) == 0 || len(c.Hidden) > MaxLayers || slices.Min(c.Hidden) < 1 || slices.Max(c.Hidden) > MaxWidth:
		return fmt.Errorf("--hidden takes 1 to %d widths, each from 1 to %d", MaxLayers, MaxWidth)
	case c.Dropout < 0 || c.Dropout >= 1 || math.IsNaN(c.Dropout):
		return fmt.Errorf("--dropout must be at least 0 and below 1, not %g", c.Dropout)
	case c.Norm == "batch" && c.Batch == 1:
		return errors.New("--norm batch needs a --batch of at least 2")
	case c.Metric != "" && metric.Named(c.Metric) == nil:
		return trial.CheckChoice("metric", c.Metric, metric.Keys())
	}
	return cmp.Or(
		c.Config.Check(), trial.CheckChoice("norm", c.Norm, network.Norms), trial.CheckChoice("init", c.Init, network.Inits),
		trial.CheckChoice("split", cmp.Or(c.Split, Random), Splits),
	)
}

// An Experiment is a table with settings that have been completed for it.
type Experiment struct {
	Config  Config
	Problem *trial.Problem

	data     *dataset.Data
	shape    network.Shape
	splitter *split.Splitter
	sizes    Sizes
	// metricReason says why the metric is not the usual one, if the user did not choose it.
	metricReason string
}

// Sizes counts the rows in each part of the first split. Those of other splits are about the same.
type Sizes struct {
	Train      int `json:"train"`
	Validation int `json:"validation"`
	Test       int `json:"test"`
}

// New completes the settings for a table, and checks that they fit it.
// It takes over the time order of a large table, which can therefore be set up only once.
func New(data *dataset.Data, c Config) (*Experiment, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	e := &Experiment{Config: c, data: data}
	design := e.planSplits()
	e.Config.Config = c.For(e.sizes.Train)
	m, err := e.chooseMetric()
	if err != nil {
		return nil, err
	}
	e.Config.Metric = m.Key
	e.shape = network.Shape{
		Inputs: data.Inputs(), Hidden: c.Hidden, Outputs: max(len(data.Target.Categories), 1),
		Loss: lossFor(m), Norm: c.Norm, Dropout: c.Dropout, Init: c.Init,
	}
	if err := e.checkSize(); err != nil {
		return nil, err
	}
	const maxDiagnosticRows, maxDiagnosticValues = 1024, 1 << 21
	e.Problem = &trial.Problem{
		Metric: m, Design: design, Split: e.drawSplit,
		NewModel:           func(a network.Activation, rng *rand.Rand) trial.Model { return network.NewPerceptron(e.shape, a, rng) },
		MaxWorkers:         int(MaxWeights / e.shape.Weights()),
		LargeSplits:        data.Rows() > LargeTable,
		DiagnosticExamples: min(maxDiagnosticRows, maxDiagnosticValues/max(e.shape.Inputs, slices.Max(c.Hidden))),
	}
	return e, nil
}

func lossFor(m *metric.Metric) network.Loss {
	switch m {
	case metric.R2:
		return network.SquaredError
	case metric.MAE:
		return network.AbsoluteError
	}
	return network.CrossEntropy
}

func (e *Experiment) checkSize() error {
	units := int64(e.shape.Inputs + e.shape.Outputs)
	for _, width := range e.shape.Hidden {
		units += int64(width)
	}
	switch {
	case e.shape.Weights() > MaxWeights:
		return fmt.Errorf("the network would have %d weights; the limit is %d", e.shape.Weights(), MaxWeights)
	case units*int64(e.Config.Batch) > maxBatchValues:
		return fmt.Errorf("--batch must be at most %d for a network of %d units", maxBatchValues/units, units)
	}
	return nil
}

package setup

import (
	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/metric"
	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/experiment/split"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/nn"
)

// A rowExperiment is an experiment on examples that each have one target: the rows of a table, or images.
type rowExperiment struct {
	*Experiment
	data     *dataset.Data
	splitter *split.Splitter
	// metricReason says why the metric is not the usual one, if the user did not choose it.
	metricReason string
}

// New completes the settings for a table or for images, and checks that they fit.
// It takes over the time order of a large table, which can therefore be set up only once.
func New(data *dataset.Data, c Config) (*Experiment, error) {
	c, err := c.Complete()
	if err != nil {
		return nil, err
	}
	e := &rowExperiment{Experiment: &Experiment{Config: c}, data: data}
	design := e.planSplits()
	e.Config.Config = c.For(e.sizes.Train)
	m, err := e.chooseMetric()
	if err != nil {
		return nil, err
	}
	e.Config.Metric, e.Config.Loss = m.Key, lossFor(m)
	e.Config.Inputs, e.Config.Outputs = data.Inputs(), max(len(data.Target.Categories), 1)
	if s := data.Image; s != nil {
		e.Config.Image = nn.ImageShape{Channels: s.Channels, Height: s.Height, Width: s.Width}
	}
	e.Problem = &trial.Problem{Metric: m, Design: design, Split: e.drawSplit, LargeSplits: data.Rows() > dataset.LargeTable}
	const splitBytesPerRow = 12 // its place in a split, and in the order in which that is drawn and trained on
	e.describe, e.dataBytes, e.splitBytes = e.describeRows, 4*float64(len(data.X)+len(data.Y)), splitBytesPerRow*float64(data.Rows())
	e.content = func() []any { return []any{data.X, data.Y, e.testTable().X, e.testTable().Y} }
	if data.Test != nil {
		e.dataBytes += 4 * float64(len(data.Test.X))
	}
	return e.Experiment, e.addNetwork()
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

// Package setup turns a file and a user's settings into an experiment: it reads the table, images or text,
// divides them, sizes the network to fit, and describes all that for the report.
package setup

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/experiment/report"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/render/console"
)

// An Experiment is some data with settings that have been completed for it.
type Experiment struct {
	Config  Config
	Problem *trial.Problem

	sizes Sizes
	// describe fills in what a report says of the data and its splits.
	describe func(*report.Report)
	// content returns the slices that hold the data.
	content func() []any
	heldOut bool // see [Experiment.HoldOut]
	// These estimate the memory of the data, of the splits that are yet to be drawn, and of each training that is under way.
	dataBytes, splitBytes, trainingBytes float64
}

// Sizes counts the examples in each part of the first split. Those of other splits are about the same.
// Those of a text are windows that do not overlap.
type Sizes struct {
	Train      int `json:"train"`
	Validation int `json:"validation"`
	Test       int `json:"test"`
}

// Open reads the file or folder at path, as the architecture needs it, and sets up its experiment.
// An empty path stands for the built-in digits.
func Open(ctx context.Context, path string, opt dataset.Options, c Config) (*Experiment, error) {
	c, err := c.Complete()
	if err != nil {
		return nil, err
	}
	var data *dataset.Data
	switch {
	case c.Arch == network.Decoder:
		return openText(path, opt, c)
	case path == "" && c.TakesImages():
		data, err = dataset.DigitImages(ctx, opt)
	case path == "":
		data, err = dataset.Digits(ctx, opt)
	case c.TakesImages() || dataset.IsFolder(path):
		data, err = dataset.LoadImages(ctx, path, opt)
	default:
		data, err = dataset.Load(ctx, path, opt)
	}
	if err != nil {
		return nil, err
	}
	if data.Rows() > dataset.LargeTable {
		debug.FreeOSMemory() // what reading has freed lies in pieces of other sizes than the splits need
	}
	return New(data, c)
}

func openText(path string, opt dataset.Options, c Config) (*Experiment, error) {
	if path == "" {
		return nil, errors.New("--arch transformer-decoder learns to predict text, so give it a FILE: any text file will do, " +
			"and a megabyte is plenty, as in: ogive compare book.txt --arch transformer-decoder")
	}
	text, err := dataset.LoadText(path, opt)
	if err != nil {
		return nil, err
	}
	return NewOnText(text, c)
}

// addNetwork completes e.Problem with the network, once e.Config knows the shape of the data. It refuses one that cannot fit.
func (e *Experiment) addNetwork() error {
	if err := e.Config.Fit(); err != nil {
		return err
	}
	if e.Config.Steps > trial.MaxSteps {
		return fmt.Errorf("that many --epochs would take %d steps, and the limit is %d", e.Config.Steps, trial.MaxSteps)
	}
	shape, p := e.Config.Shape, e.Problem
	p.NewModel = func(a network.Activation, rng *rand.Rand) trial.Model { return network.New(shape, a, rng) }
	p.Weights = func(a network.Activation) int { return int(shape.Size(a.Gated()).Weights) }
	p.Flops = 6 * shape.Size(false).MultiplyAdds // two for each, once forward and twice backward
	examplesWithin := func(values float64, most int) int { return min(max(int(values/shape.Size(false).Values), 1), most) }
	p.ScoringExamples, p.DiagnosticExamples = examplesWithin(scoringValues, 128), examplesWithin(diagnosticValues, 1024)
	return e.fitInMemory()
}

// scoringValues and diagnosticValues limit the values in all layers, for the examples that are scored or inspected at once.
const scoringValues, diagnosticValues = 1 << 22, 1 << 23

// Report returns the report of the experiment, as yet without its result.
func (e *Experiment) Report() *report.Report {
	r := &report.Report{Metric: e.Problem.Metric, Config: e.Config.Config, Design: e.Problem.Design, Settings: e.Config}
	e.describe(r)
	r.Facts = append(r.Facts, report.Fact{Label: "Network", Text: e.describeNetwork()})
	return r
}

func (e *Experiment) hasGatedArm() bool {
	return slices.ContainsFunc(e.Config.Arms, func(a trial.Arm) bool { return a.Activation().Gated() })
}

func (e *Experiment) describeNetwork() string {
	c := e.Config
	text := fmt.Sprintf("%s It has %s weights.", c.Describe(), console.Count(int(c.Size(false).Weights)))
	if !e.hasGatedArm() {
		return text
	}
	var widths []string
	for _, width := range c.Widths(true) {
		widths = append(widths, fmt.Sprint(width))
	}
	return text + fmt.Sprintf(" A gated unit takes two projections, so its layers are narrowed to %s units, for %s weights.",
		console.List(console.Abridge(widths)), console.Count(int(c.Size(true).Weights)))
}

// partOfData returns a sentence if the budget of steps is too small to use all that there is to train on, and otherwise nothing.
// noun names the data's unit, of which an example has perExample.
func (e *Experiment) partOfData(noun string, perExample int) []string {
	drawn := float64(e.Config.Steps) * float64(e.Config.Batch)
	if e.Config.Steps == 0 || e.Config.Steps >= e.sizes.Train/e.Config.Batch {
		return nil
	}
	return []string{fmt.Sprintf("A training uses only part of the data: it draws %s of about %s training %s (%s). --epochs 1 draws as many as there are.",
		console.Count(int(drawn)*perExample), console.Count(e.sizes.Train*perExample), noun, console.Percent(drawn/float64(e.sizes.Train)))}
}

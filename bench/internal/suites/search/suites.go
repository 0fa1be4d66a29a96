// Package search has the suite of the short trainings that "ogive search" makes, beside a PyTorch loop.
package search

import (
	"context"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/peer"
	"github.com/ogive-go/ogive/bench/internal/tensor"
	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/experiment/setup"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/explain/code"
)

// The table, and a short training on it.
const rows, columns, steps, rate = 2000, 6, 200, 0.003

// specs are formulas of one core unit, from the cheapest to the costliest. Each trains steadily enough to be checked against the peer.
var specs = []string{
	"sin(x)", "x*abs(x)", "max(x, sigmoid(x))", "x*sigmoid(a*x); learn a=1", "relu(x) + atan(x)", "sigmoid(sinh(x))*x",
	"max(sigmoid(x), sinc(x))", "cosh(x)/(cosh(x) + 0.01)", "sigmoid(exp(x))*erf(x)", "a*atan(x) + (1 - a)*erf(x); learn a=0.5",
	"exp(-a*abs(sigmoid(x) - x^2)); learn a=1", "exp(-a*(softplus(x) - atan(x))^2); learn a=1",
}

// Suites returns the suite "search".
func Suites() []measure.Suite {
	var cases []measure.Case
	for _, spec := range specs {
		cases = append(cases, measure.Case{
			Function: "search", Label: spec, Shape: []int{steps}, KeepOverhead: true, Units: 1,
			Build: func([]int) *measure.Workload { return workload(spec) },
		})
	}
	s := measure.Versus("search", "A search's short training: "+strconv.Itoa(steps)+" steps on a table of 2,000 rows", cases,
		measure.OneThread, measure.Against(peer.PyTorch.WithScript("peer_search.py")), measure.MeanAtLeast(5))
	s.Unit, s.HalfRounds = "training", true
	return []measure.Suite{s}
}

// experiment returns the default experiment on a table whose target is a sum of sines.
func experiment(spec string) *setup.Experiment {
	rng := rand.New(rand.NewPCG(1, 1))
	data := &dataset.Data{Task: dataset.Regression, Features: make([]dataset.Column, columns)}
	for range rows {
		y := 0.0
		for range columns {
			x := rng.NormFloat64()
			data.X, y = append(data.X, float32(x)), y+math.Sin(2*x)
		}
		data.Y = append(data.Y, float32(y))
	}
	c := setup.Default()
	if err := c.SetArms([]string{spec}, ""); err != nil {
		log.Fatal(err)
	}
	e, err := setup.New(data, c)
	if err != nil {
		log.Fatal(err)
	}
	return e
}

// A recorder keeps the batches that a model learns from.
type recorder struct {
	trial.Model
	x, y *[]float32
}

func (r recorder) Learn(x, y []float32, rng *rand.Rand) float64 {
	*r.x, *r.y = append(*r.x, x...), append(*r.y, y...)
	return r.Model.Learn(x, y, rng)
}

// workload gives the peer the formula's PyTorch code, with the batches, the validation rows and the initial weights
// of ogive's own training. Its output is the lowest validation loss.
func workload(spec string) *measure.Workload {
	e, w := experiment(spec), new(measure.Workload)
	for _, snippet := range code.Formula(ogive.MustParse(spec)) {
		if snippet.Target == "PyTorch" {
			w.Op = snippet.Text
		}
	}
	var seen, validation trial.Batch
	var weights [][]float32
	recorded := *e.Problem
	recorded.NewModel = func(a network.Activation, rng *rand.Rand) trial.Model {
		model := e.Problem.NewModel(a, rng)
		for _, p := range model.Parameters() {
			if strings.HasSuffix(p.Name, "weight") || strings.HasSuffix(p.Name, "bias") { // the formula's code has its own
				weights = append(weights, slices.Clone(p.Value))
			}
		}
		return recorder{model, &seen.X, &seen.Y}
	}
	train := func(h *trial.Holdout) float32 {
		return float32(h.Brief(context.Background(), e.Config.Arms[0], 0, steps, rate).Loss)
	}
	train(trial.NewHoldout(&recorded, e.Config.Config))
	examples := e.Problem.Split(0).Validation
	examples.Encode(&validation, examples.IDs)

	input := func(values []float32, shape ...int) {
		t, data := tensor.New[float32](shape)
		w.Inputs = append(w.Inputs, t)
		copy(data, values)
	}
	input(seen.X, steps, e.Config.Batch, columns)
	input(seen.Y, steps, e.Config.Batch, 1)
	input(validation.X, len(validation.Y), columns)
	input(validation.Y, len(validation.Y), 1)
	input([]float32{rate}, 1)
	for _, values := range weights {
		input(values, len(values))
	}
	var loss []float32
	w.Output, loss = tensor.New[float32]([]int{1})
	// Rounding errors grow over so many steps, most of all at a function's corners.
	w.Output.Check = func(want []byte) error { return tensor.Compare(loss, tensor.View[float32](want), 0.02) }
	holdout := trial.NewHoldout(e.Problem, e.Config.Config)
	w.Run = func() { loss[0] = train(holdout) }
	return w
}

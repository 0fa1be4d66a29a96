package setup

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/ogive-go/ogive/internal/engine/headroom"
	"github.com/ogive-go/ogive/internal/engine/parallel"
	"github.com/ogive-go/ogive/internal/experiment/metric"
	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/experiment/report"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/optim"
)

const (
	// garbage is the factor by which the heap may grow beyond what is in use.
	garbage = 1.3
	// margin allows for a network that is built before the last one has been collected, and for the holes that it leaves.
	margin = 1.3
)

// sharedBytes estimates the memory of the program and the data.
func (e *Experiment) sharedBytes() float64 {
	const programBytes = 20e6
	return programBytes + garbage*(e.dataBytes+e.splitBytes)
}

// fitInMemory sets how many networks may train at once, and refuses an experiment in which not even one can.
func (e *Experiment) fitInMemory() error {
	// A weight has a gradient, two moments, a packed copy and a saved one. A value has a gradient only while its layer
	// needs it. The search for a learning rate keeps the best network so far beside the one that is training.
	bytesPerWeight, bytesPerValue := 24.0, 6.0
	if e.Config.Rate == 0 {
		bytesPerWeight, bytesPerValue = 36, 10
	}
	c, size, p := e.Config, e.Config.Size(e.hasGatedArm()), e.Problem
	outputs := float64(c.Outputs) * float64(max(c.Context, 1)) // of an example; their gradient is kept too
	inspected := float64(min(p.DiagnosticExamples, e.sizes.Train))
	bytes := bytesPerWeight*size.Weights + bytesPerValue*(size.Values+outputs/2)*float64(c.Batch) + 2*size.Values*inspected
	if p.Metric == metric.AUC {
		const bytesPerPrediction = 12 // in slices that grow
		bytes += bytesPerPrediction * float64(e.sizes.Test) * float64(c.Outputs-1)
	}
	e.trainingBytes = garbage * bytes
	if err := headroom.Check("one training", e.splitBytes+margin*e.trainingBytes); err != nil {
		return fmt.Errorf("%w: lower --batch, or make the network or the data smaller", err)
	}
	p.MaxWorkers = max(int(min((headroom.Free()-e.splitBytes)/(margin*e.trainingBytes), network.MaxWeights/size.Weights)), 1)
	return nil
}

// Forecast estimates the time and the memory of the whole comparison.
func (e *Experiment) Forecast() *report.Forecast {
	runs := len(e.Config.Arms) * e.Config.Seeds
	c := e.Costs(e.Config.Arms, runs)
	return &report.Forecast{
		Trainings: int(math.Round(c.Rates * float64(runs))), Workers: c.Workers, Bytes: c.Bytes,
		Seconds: (c.Rates*c.Training + c.Test) * math.Ceil(float64(runs)/float64(c.Workers)),
	}
}

// Costs times a few steps of the network with some of the arms, and estimates what trainings cost while at most runs of them go on at once.
func (e *Experiment) Costs(arms []trial.Arm, runs int) trial.Costs {
	c, workers := e.Config, min(parallel.Threads(), runs, e.Problem.MaxWorkers)
	seconds := make([]float64, workers)
	measure := func(i int) { seconds[i] = e.stepSeconds(arms[i%len(arms)].Activation()) }
	if workers == 1 {
		measure(0)
	} else {
		parallel.For(workers, time.Hour, measure) // side by side, as the trainings will be
	}

	// A training that runs to a plateau commonly takes about this long, and a search for a rate this many trainings.
	const usualEpochs, usualSteps, usualRates = 25, 1000, 2.7
	steps, validations := float64(c.Steps), float64(c.Validations(e.sizes.Validation))
	if perEpoch := math.Ceil(float64(e.sizes.Train) / float64(c.Batch)); c.Steps == 0 {
		if validations = float64(c.Epochs); c.Schedule == trial.Plateau {
			validations = min(validations, max(usualEpochs, usualSteps/perEpoch))
		}
		steps = validations * perEpoch
	}
	// Scoring an example takes about a third as long as learning from it.
	scoringSteps := func(examples int) float64 { return float64(examples) / float64(3*c.Batch) }
	rates := 1.0
	if c.Rate == 0 {
		rates = usualRates
	}
	step := stat.Mean(seconds, nil)
	return trial.Costs{
		Step: step, Training: step * (steps + validations*scoringSteps(e.sizes.Validation)), Test: step * scoringSteps(e.sizes.Test+e.Problem.DiagnosticExamples),
		Rates: rates, Workers: workers, Bytes: math.Round(e.sharedBytes() + float64(workers)*e.trainingBytes),
	}
}

// stepSeconds returns the time of one step of training. It takes a second or two at most, whatever the network.
func (e *Experiment) stepSeconds(a network.Activation) float64 {
	// A step takes three times the multiply-adds of a forward pass. One that is too long to try is taken to run at a usual speed.
	const probeWork, maxWork, usualWorkPerSecond = 3e9, 2e10, 3e10
	c := e.Config
	work := 3 * c.Size(a.Gated()).MultiplyAdds
	examples := min(max(int(probeWork/work), 2), c.Batch)
	if float64(examples)*work > maxWork {
		return float64(c.Batch) * work / usualWorkPerSecond
	}
	rng := rand.New(rand.NewPCG(0, 0))
	model := network.New(c.Shape, a, rng)
	optimizer := optim.NewAdamW(model.Parameters(), 0, 0)
	x, y := make([]float32, examples*cmp.Or(c.Context, c.Inputs)), make([]float32, examples*max(c.Context, 1))
	for i := range x {
		x[i] = float32(rng.IntN(2)) // which will do for a token too
	}
	step := func() float64 {
		start := time.Now()
		model.Learn(x, y, rng)
		learned := time.Now()
		optimizer.Step()
		return learned.Sub(start).Seconds()*float64(c.Batch)/float64(examples) + time.Since(learned).Seconds()
	}
	step() // the first one allocates
	const mostSteps, enough = 20, 200 * time.Millisecond
	var times []float64
	for start := time.Now(); len(times) == 0 || len(times) < mostSteps && time.Since(start) < enough; {
		times = append(times, step())
	}
	slices.Sort(times)
	return times[len(times)/2] // since the system may pause one step for longer than all the others take
}

package trial

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/experiment/metric"
	"github.com/ogive-go/ogive/internal/experiment/network"
)

// A run is what one arm achieved on one split.
type run struct {
	diverged bool
	cutShort bool // the limit on epochs came before a plateau
	rate     float64
	best     validation
	seconds  float64
	// The length of the training, and the point whose network was kept. An epoch that has been begun counts.
	steps, bestStep, epochs, bestEpoch int

	curves    Curves
	gradients []float64 // by layer of weights
	units     []network.Units
	test      metric.Outcome
}

// A training is a network being trained on a split.
type training struct {
	run
	*experiment
	split *Split
	model Model
	batch Batch

	gradientNorms [][]float64 // by round and layer
}

// runArm trains an arm on a split, and only then looks at the test examples.
func (e *experiment) runArm(ctx context.Context, arm Arm, s *drawnSplit) (*run, error) {
	best := e.tune(ctx, arm, s)
	best.finish(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result := best.run // a copy, so that the network can be freed
	return &result, nil
}

// tune returns the training at the learning rate that was asked for, or else at the best one.
func (e *experiment) tune(ctx context.Context, arm Arm, s *drawnSplit) *training {
	train := func(rate float64) *training { return e.train(ctx, arm, s, rate) }
	if e.Rate != 0 {
		return train(e.Rate)
	}
	return searchRates(firstRates[e.Optimizer], train)
}

// train keeps the network of the round that did best on the validation examples.
// If ctx ends, the training counts as diverged.
func (e *experiment) train(ctx context.Context, arm Arm, s *drawnSplit, rate float64) *training {
	t := &training{run: run{rate: rate}, experiment: e, split: s.Split}
	if t.diverged = ctx.Err() != nil; t.diverged {
		return t
	}
	start := time.Now()
	rng := random(e.Seed, s.index, forWeights+purpose(arm.repeat))
	t.model = e.problem.NewModel(arm.activation, rng)
	optimizer := newOptimizer(t.model.Parameters(), e.Config)
	source := e.newBatches(s)
	var pace pace = newSchedule(e.Config, source.perEpoch, s.guessLoss)
	if e.Steps > 0 {
		pace = newBudget(e.Config, len(s.Validation.IDs))
	}
	loss := 0.0
	for round, goOn := 1, true; goOn && !t.diverged; round++ {
		loss = t.trainRound(ctx, source, pace.steps(round), rng, func(step int) {
			optimizer.SetRate(rate * pace.rateFactor(round, step))
			optimizer.Step()
		})
		t.steps += pace.steps(round)
		t.epochs = intmath.CeilDiv(t.steps, source.perEpoch)
		o := e.score(ctx, s.Split, s.Validation, nil, &t.batch, t.model.Predict)
		t.curves.add(t.steps, loss, o)
		t.diverged = !isFinite(loss + o.Loss)
		v := validation{loss: o.Loss}
		if e.problem.Metric.Discrete() {
			v.score = o.Score
		}
		if round == 1 || v.beats(t.best) {
			t.best, t.bestStep, t.bestEpoch = v, t.steps, t.epochs
			t.model.Save()
		}
		if goOn = pace.record(round, loss, v); e.Steps == 0 {
			e.progress.Epochs.Add(1)
		}
	}
	// Guessing has a loss of at most ln(classes), or about 1 for a standardised number.
	const blownUp = 100
	t.diverged = t.diverged || loss > blownUp*max(math.Log(float64(s.Targets.Outputs())), 1)
	t.cutShort, t.seconds = pace.wasCutShort() && !t.diverged, time.Since(start).Seconds()
	return t
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// trainRound returns the mean loss of some steps, or NaN as soon as a loss is not finite or ctx ends.
// It calls update after each batch.
func (t *training) trainRound(ctx context.Context, source *batches, steps int, rng *rand.Rand, update func(step int)) float64 {
	targets, total := 0.0, 0.0
	for step := range steps {
		batch := source.next(&t.batch)
		targets += float64(len(batch.Y))
		if total += float64(len(batch.Y)) * t.model.Learn(batch.X, batch.Y, rng); !isFinite(total) || ctx.Err() != nil {
			return math.NaN()
		}
		if step == 0 {
			t.gradientNorms = append(t.gradientNorms, t.model.GradientNorms())
		}
		if update(step); t.Steps > 0 {
			t.progress.Steps.Add(1)
		}
	}
	return total / targets
}

// finish scores the best round's network on the test examples, and inspects its units on training examples.
func (t *training) finish(ctx context.Context) {
	if t.diverged {
		return
	}
	t.model.Restore()
	t.test = t.score(ctx, t.split, t.split.Test, t.split.TestParts, &t.batch, t.model.Predict)
	t.gradients = meanVector(t.gradientNorms, func(norms []float64) []float64 { return norms })
	if t.diverged = !isFinite(t.test.Score + t.test.Loss + floats.Sum(t.gradients)); t.diverged {
		return
	}
	t.split.Train.Encode(&t.batch, evenSample(t.split.Train.IDs, t.problem.DiagnosticExamples))
	t.units = t.model.Inspect(t.batch.X)
}

// evenSample returns up to n of the IDs, evenly spaced.
func evenSample(ids []int32, n int) []int32 {
	sample := make([]int32, min(n, len(ids)))
	for i := range sample {
		sample[i] = ids[int64(i)*int64(len(ids))/int64(len(sample))]
	}
	return sample
}

// score scores what predict says of the examples, in the given parts or, if that is nil, in one.
// The loss is NaN if ctx ends.
func (e *experiment) score(ctx context.Context, s *Split, examples Examples, parts []uint8, b *Batch, predict func(x []float32) []float32) metric.Outcome {
	batchSize := cmp.Or(e.problem.ScoringExamples, 128)
	count, outputs := 1, s.Targets.Outputs()
	if parts != nil {
		count += int(slices.Max(parts))
	}
	scorer := e.problem.Metric.NewScorer(s.Targets, count)
	for from := 0; from < len(examples.IDs); from += batchSize {
		if ctx.Err() != nil {
			return metric.Outcome{Loss: math.NaN()}
		}
		ids := examples.IDs[from:min(from+batchSize, len(examples.IDs))]
		examples.Encode(b, ids)
		predictions, targetsEach, part := predict(b.X), len(b.Y)/len(ids), 0
		for i, y := range b.Y {
			if parts != nil {
				part = int(parts[from+i/targetsEach])
			}
			scorer.Add(predictions[i*outputs:][:outputs], y, part)
		}
	}
	return scorer.Outcome()
}

// guess scores the best constant prediction on some examples of a split.
func (e *experiment) guess(ctx context.Context, s *Split, examples Examples, parts []uint8) metric.Outcome {
	var b Batch
	output := e.problem.Metric.GuessOutput(s.Targets)
	return e.score(ctx, s, examples, parts, &b, func([]float32) []float32 { return slices.Repeat(output, len(b.Y)) })
}

package trial

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/network"
)

// A run is what one arm achieved on one split.
type run struct {
	diverged bool
	rate     float64
	best     mark // on the validation rows
	epoch    int  // of that mark, from 1
	seconds  float64

	trainLoss, validationLoss, validationScore []float64 // by epoch
	gradients, dead, saturated                 []float64 // by layer
	test                                       outcome
}

// A mark is a result on validation rows.
type mark struct{ score, loss float64 }

func (m mark) beats(other mark) bool {
	return m.score > other.score || m.score == other.score && m.loss < other.loss
}

// A training is a network on its way through a split.
type training struct {
	run
	*experiment
	split   *split
	network *network.Network
	rows    []int32
	x, y    []float32
}

// rateLadder holds the learning rates that a search may try.
var rateLadder = []float64{1e-6, 3e-6, 1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1, 3}

// firstRates are where a search starts, by optimizer.
var firstRates = map[string]float64{"adam": 1e-3, "sgd": 0.01}

// runArm trains an arm on a split, and only then looks at the test rows.
func (e *experiment) runArm(ctx context.Context, arm Arm, s *split) (*run, error) {
	var best *training
	// try trains at a rate, and reports whether that is the best so far.
	try := func(rate float64) bool {
		t := e.train(ctx, arm, s, rate)
		better := best == nil || !t.diverged && (best.diverged || t.best.beats(best.best))
		if better {
			best = t
		}
		return better
	}
	if e.Rate != 0 {
		try(e.Rate)
	} else {
		// Climb the ladder while that helps. If the first step up does not, go down.
		first := slices.Index(rateLadder, firstRates[e.Optimizer])
		try(rateLadder[first])
		up := first + 1
		for up < len(rateLadder) && !best.diverged && try(rateLadder[up]) {
			up++
		}
		for down := first - 1; up == first+1 && down >= 0 && (try(rateLadder[down]) || best.diverged); down-- {
			if ctx.Err() != nil {
				break
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	best.finish()
	result := best.run // without the network
	return &result, nil
}

// train keeps the network of the epoch that did best on the validation rows.
// If ctx ends, the training counts as diverged.
func (e *experiment) train(ctx context.Context, arm Arm, s *split, rate float64) *training {
	start := time.Now()
	rng, order := random(e.Seed, s.index, forWeights+purpose(arm.repeat)), random(e.Seed, s.index, forBatches)
	t := &training{experiment: e, split: s, network: network.New(e.shape, arm.activation, rng)}
	t.rate, t.gradients = rate, make([]float64, len(e.Hidden)+1)
	optimizer, validation := network.NewOptimizer(t.network, e.Optimizer, rate, e.Clip), e.scorer(s, &e.data.Table, s.validation)
	for epoch := 1; epoch <= e.Epochs && !t.diverged; epoch++ {
		loss := t.trainEpoch(ctx, optimizer, newPermutation(len(s.train), order), rng)
		o := validation.judge(t.predict)
		t.trainLoss, t.validationLoss, t.validationScore = append(t.trainLoss, loss), append(t.validationLoss, o.loss), append(t.validationScore, o.score)
		t.diverged = !isFinite(loss + o.loss)
		if m := (mark{o.score, o.loss}); epoch == 1 || m.beats(t.best) {
			t.best, t.epoch = m, epoch
			t.network.Save()
		}
		e.progress.Epochs.Add(1)
	}
	// An even guess has a loss of ln(classes), and the mean of a standardised target one of 1.
	const blownUp = 100
	t.diverged = t.diverged || t.trainLoss[len(t.trainLoss)-1] > blownUp*max(math.Log(float64(e.shape.Outputs)), 1)
	t.seconds = time.Since(start).Seconds()
	return t
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// trainEpoch returns the mean loss of an epoch, or NaN as soon as it is clear that there is none.
func (t *training) trainEpoch(ctx context.Context, optimizer *network.Optimizer, order permutation, rng *rand.Rand) float64 {
	n, total := len(t.split.train), 0.0
	if n%t.Batch == 1 {
		n-- // batch normalisation cannot take one row, and a step on it is mostly noise
	}
	for from := 0; from < n; from += t.Batch {
		t.rows = t.rows[:0]
		for i := from; i < min(from+t.Batch, n); i++ {
			t.rows = append(t.rows, t.split.train[order.at(i)])
		}
		t.encode(&t.data.Table, t.rows)
		if total += float64(len(t.rows)) * t.network.Learn(t.x, t.y, rng); !isFinite(total) || ctx.Err() != nil {
			return math.NaN()
		}
		if from == 0 {
			for layer, norm := range t.network.GradientNorms() {
				t.gradients[layer] += norm / float64(t.Epochs)
			}
		}
		optimizer.Step()
	}
	return total / float64(n)
}

func (t *training) encode(table *dataset.Table, rows []int32) {
	size := len(rows) * t.shape.Inputs
	t.x, t.y = slices.Grow(t.x[:0], size)[:size], slices.Grow(t.y[:0], len(rows))[:len(rows)]
	t.split.encoder.Encode(t.x, t.y, table, rows)
}

func (t *training) predict(errors []float64, table *dataset.Table, rows []int32) (loss float64) {
	t.encode(table, rows)
	return t.network.Judge(errors, t.x, t.y)
}

// finish scores the best epoch's network on the test rows, and examines its units on training rows.
func (t *training) finish() {
	if t.diverged {
		return
	}
	t.network.Restore()
	t.test = t.scorer(t.split, t.split.testTable, t.split.test).judge(t.predict)
	t.diverged = !isFinite(t.test.score)

	const mostRows, mostValues = 1024, 1 << 21
	train := t.split.train
	n := min(len(train), mostRows, mostValues/max(t.shape.Inputs, slices.Max(t.Hidden)))
	t.rows = t.rows[:0]
	for i := range n {
		t.rows = append(t.rows, train[int64(i)*int64(len(train))/int64(n)])
	}
	t.encode(&t.data.Table, t.rows)
	t.dead, t.saturated = t.network.Units(t.x)
}

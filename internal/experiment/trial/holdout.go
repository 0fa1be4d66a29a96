package trial

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/ogive-go/ogive/internal/experiment/metric"
	"github.com/ogive-go/ogive/internal/experiment/network"
)

// A Holdout makes single trainings on the first split of a problem, for a caller that chooses among many activations.
// Only [Holdout.Test] looks at the test examples. Its methods may be called from several goroutines at once.
//
// A seed chooses the initial weights and the order of the batches. If ctx ends, a training counts as diverged.
type Holdout struct {
	problem   *Problem
	config    Config
	split     *Split
	guessLoss float64               // on the validation examples
	guess     func() metric.Outcome // on the test examples
	layers    func() int            // of weights, in the diagnostics

	mu    sync.Mutex
	brief briefSplit // of the latest brief training
}

// A briefSplit is what all the brief trainings with one seed and length share.
type briefSplit struct {
	*drawnSplit
	steps int
}

// NewHoldout takes a problem whose design has a shared test set, and settings that [Config.For] has completed.
func NewHoldout(p *Problem, c Config) *Holdout {
	h := &Holdout{problem: p, config: c, split: p.Split(0)}
	e, s := h.experiment(), h.split
	h.guessLoss = e.guess(context.Background(), s, s.Validation, nil).Loss
	h.guess = sync.OnceValue(func() metric.Outcome { return e.guess(context.Background(), s, s.Test, s.TestParts) })
	h.layers = sync.OnceValue(func() int {
		return len(p.NewModel(c.Arms[0].activation, random(0, 0, forWeights)).GradientNorms())
	})
	return h
}

func (h *Holdout) experiment() *experiment {
	return &experiment{Config: h.config, problem: h.problem, progress: new(Progress)}
}

func (h *Holdout) seeded(seed int) *drawnSplit {
	return &drawnSplit{Split: h.split, index: seed, guessLoss: h.guessLoss}
}

// Steps returns the most steps that a full training may take.
func (h *Holdout) Steps() int {
	if h.config.Steps > 0 {
		return h.config.Steps
	}
	return h.config.StepsOfEpochs(len(h.split.Train.IDs))
}

// GuessLoss returns the validation loss of the best constant prediction.
func (h *Holdout) GuessLoss() float64 { return h.guessLoss }

// BriefRates returns the learning rates that may suit [Holdout.Brief], lowest first.
func (h *Holdout) BriefRates() []float64 {
	if h.config.Rate != 0 {
		return []float64{h.config.Rate}
	}
	first := slices.Index(rateLadder, firstRates[h.config.Optimizer])
	return slices.Clone(rateLadder[first-1 : first+3])
}

// A Validated is how a training did on the validation examples, at the checkpoint with the lowest loss.
type Validated struct {
	Diverged bool    `json:"diverged,omitzero"`
	Loss     float64 `json:"loss"`
	Score    float64 `json:"score"`
	Rate     float64 `json:"lr"`
}

// IsValid reports whether a training could have given v, which may have been read from a damaged file.
func (v Validated) IsValid() bool {
	return v.Rate > 0 && v.Loss >= 0 && areModest(v.Rate, v.Loss, v.Score)
}

// areModest reports whether values are small enough for their sums and variances to stay finite.
func areModest(values ...float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return !(math.Abs(x) < 1e100) })
}

func (t *training) validated() Validated {
	if t.diverged {
		return Validated{Diverged: true, Rate: t.rate}
	}
	losses := t.curves.ValidationLoss
	best := slices.Index(losses, slices.Min(losses))
	return Validated{Loss: losses[best], Score: t.curves.ValidationScore[best], Rate: t.rate}
}

// Brief trains for a number of steps, with the cosine schedule.
func (h *Holdout) Brief(ctx context.Context, arm Arm, seed, steps int, rate float64) Validated {
	const checkpoints = 4
	e := h.experiment()
	e.Steps, e.Epochs, e.Schedule, e.checkpoints = steps, 0, Cosine, checkpoints
	return e.train(ctx, arm, h.briefSplit(e, seed), rate).validated()
}

// briefSplit returns the split of a brief experiment, whose batches are encoded once for all the trainings that follow.
// It validates on an even sample, if all the validation examples would take long beside so few steps.
func (h *Holdout) briefSplit(e *experiment, seed int) *drawnSplit {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.brief.steps != e.Steps || h.brief.index != seed {
		const fewestExamples = 64
		s, sampled := h.seeded(seed), *h.split
		sampled.Validation.IDs = evenSample(sampled.Validation.IDs, int(max(min(int64(e.Steps)*int64(e.Batch)/4, 1<<30), fewestExamples)))
		s.Split, s.recorded = &sampled, e.newBatches(s).record(e.Steps)
		h.brief = briefSplit{s, e.Steps}
	}
	return h.brief.drawnSplit
}

// Full trains as an experiment does, which includes choosing a learning rate.
func (h *Holdout) Full(ctx context.Context, arm Arm, seed int) Validated {
	return h.experiment().tune(ctx, arm, h.seeded(seed)).validated()
}

// Again trains in full at a rate that [Holdout.Full] chose. If that diverges with this seed, it chooses again.
func (h *Holdout) Again(ctx context.Context, arm Arm, seed int, rate float64) Validated {
	return h.again(ctx, arm, seed, rate).validated()
}

func (h *Holdout) again(ctx context.Context, arm Arm, seed int, rate float64) *training {
	e, s := h.experiment(), h.seeded(seed)
	if t := e.train(ctx, arm, s, rate); !t.diverged || e.Rate != 0 {
		return t
	}
	return e.tune(ctx, arm, s)
}

// A Tested is a training with its outcome on the test examples, in a form that can be stored.
type Tested struct {
	Diverged  bool    `json:"diverged,omitzero"`
	CutShort  bool    `json:"cut_short,omitzero"`
	Rate      float64 `json:"lr"`
	Seconds   float64 `json:"seconds"`
	Steps     int     `json:"steps"`
	BestStep  int     `json:"best_step"`
	Epochs    int     `json:"epochs"`
	BestEpoch int     `json:"best_epoch"`

	// The rest is empty if it diverged.
	Score     float64       `json:"score"`
	Loss      float64       `json:"loss"`
	Parts     []float64     `json:"parts"`
	Curves    Curves        `json:"curves"`
	Gradients []float64     `json:"gradient_norms"`
	Layers    []TestedLayer `json:"layers"`
}

// A TestedLayer is a [network.Units] as it is stored.
type TestedLayer struct {
	Dead      float64   `json:"dead"`
	Saturated float64   `json:"saturated"`
	Learned   []float64 `json:"learned,omitzero"`
}

// Test trains as [Holdout.Again] does, and scores the network on the test examples.
func (h *Holdout) Test(ctx context.Context, arm Arm, seed int, rate float64) Tested {
	t := h.again(ctx, arm, seed, rate)
	t.finish(ctx)
	tested := Tested{
		Diverged: t.diverged, CutShort: t.cutShort, Rate: t.rate, Seconds: t.seconds,
		Steps: t.steps, BestStep: t.bestStep, Epochs: t.epochs, BestEpoch: t.bestEpoch,
	}
	if !t.diverged {
		tested.Score, tested.Loss, tested.Parts, tested.Curves, tested.Gradients = t.test.Score, t.test.Loss, t.test.Parts, t.curves, t.gradients
		for _, units := range t.units {
			tested.Layers = append(tested.Layers, TestedLayer(units))
		}
	}
	return tested
}

// IsValid reports whether testing an arm could have given t, which may have been read from a damaged file.
func (h *Holdout) IsValid(arm Arm, t Tested) bool {
	if !(Validated{Loss: t.Loss, Score: t.Score, Rate: t.Rate}).IsValid() || !areModest(t.Seconds) {
		return false
	}
	if t.Diverged {
		return true
	}
	isList := func(values []float64, length int) bool { return len(values) == length && areModest(values...) }
	isDamaged := func(l TestedLayer) bool {
		return !isList(l.Learned, len(arm.activation.Learned())) || !areModest(l.Dead, l.Saturated)
	}
	c, points := t.Curves, len(t.Curves.Steps)
	return points > 0 && c.Steps[0] > 0 && slices.IsSorted(c.Steps) &&
		isList(c.TrainLoss, points) && isList(c.ValidationLoss, points) && isList(c.ValidationScore, points) &&
		isList(t.Parts, len(h.guess().Parts)) && isList(t.Gradients, h.layers()) &&
		len(t.Layers) == h.layers()-1 && !slices.ContainsFunc(t.Layers, isDamaged)
}

func (t Tested) run() *run {
	r := &run{
		diverged: t.Diverged, cutShort: t.CutShort, rate: t.Rate, seconds: t.Seconds,
		steps: t.Steps, bestStep: t.BestStep, epochs: t.Epochs, bestEpoch: t.BestEpoch,
		test: metric.Outcome{Score: t.Score, Loss: t.Loss, Parts: t.Parts}, curves: t.Curves, gradients: t.Gradients,
	}
	for _, layer := range t.Layers {
		r.units = append(r.units, network.Units(layer))
	}
	return r
}

// Result compares the other arms with the best of the first few, the contenders. tests holds, for each seed in turn, a training of every arm.
func (h *Holdout) Result(arms []Arm, contenders int, tests []Tested) *Result {
	e := h.experiment()
	e.Arms, e.Baseline, e.contenders, e.Seeds = arms, arms[0].Name, contenders, len(tests)/len(arms)
	e.runs, e.guesses = make([][]*run, len(arms)), slices.Repeat([]metric.Outcome{h.guess()}, e.Seeds)
	for i, tested := range tests[:e.Seeds*len(arms)] {
		e.runs[i%len(arms)] = append(e.runs[i%len(arms)], tested.run())
	}
	return e.summarise()
}

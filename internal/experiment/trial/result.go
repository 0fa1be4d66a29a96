package trial

import (
	"slices"

	"github.com/ogive-go/ogive/internal/experiment/metric"
	"github.com/ogive-go/ogive/internal/experiment/stats"
)

// A Result is what an experiment found.
type Result struct {
	// Finding sums up the arms. It is Better if any is better than the baseline, and otherwise
	// Inconclusive if any is, Equivalent if any is, and Worse if all the rest are worse or diverged.
	Finding     Finding    `json:"finding"`
	Baseline    string     `json:"baseline"` // the one that was asked for, unless it diverged
	Margin      float64    `json:"margin"`   // the difference that is too small to matter
	Splits      int        `json:"splits"`   // that count: all of them, unless it was interrupted
	Interrupted bool       `json:"interrupted"`
	Arms        []Standing `json:"results"` // best first, and then those that diverged
	Guess       Estimate   `json:"guess"`   // the score of the best constant prediction
	Seconds     float64    `json:"seconds"`
	// RunnersUp are the other arms that might have been the baseline, if the test chose it. They are not among Arms.
	RunnersUp []Standing `json:"runners_up,omitzero"`
}

// An Estimate is a mean, with an interval if there were two or more splits.
type Estimate struct {
	Mean     float64         `json:"mean"`
	Interval *stats.Interval `json:"interval"`
}

// A Finding is how an arm stands against the baseline.
type Finding string

// The findings.
const (
	IsBaseline Finding = "baseline"
	// Better and Worse mean that the interval of the difference excludes 0, and that the winner beats guessing.
	Better Finding = "better"
	Worse  Finding = "worse"
	// Equivalent means that the interval includes 0 and lies within the margin, and that one of the two beats guessing.
	Equivalent   Finding = "equivalent"
	Inconclusive Finding = "inconclusive"
	Diverged     Finding = "diverged"
)

// A Standing sums up an arm, over the splits on which it did not diverge.
type Standing struct {
	Activation string          `json:"activation"`
	Score      *float64        `json:"score"` // nil if it diverged on all
	Interval   *stats.Interval `json:"interval"`
	Difference *Estimate       `json:"difference"` // its score minus the baseline's; the intervals of all arms hold together
	Finding    Finding         `json:"finding"`
	Needs      *Needs          `json:"needs,omitzero"` // if the finding is inconclusive
	BeatsGuess bool            `json:"beats_guess"`
	Diverged   int             `json:"diverged"`  // on how many splits
	CutShort   int             `json:"cut_short"` // on how many splits the limit on epochs came before a plateau
	Gain       float64         `json:"init_gain"`
	Weights    int             `json:"weights,omitzero"`
	Seconds    float64         `json:"seconds_per_training"`
	Learned    []Learned       `json:"learned,omitzero"`
	Runs       []RunSummary    `json:"runs"` // by split
	Layers     []Layer         `json:"layers"`
	Curves     Curves          `json:"curves"`
}

// Needs forecasts what would settle an inconclusive finding, if the difference and its spread stayed as they are.
type Needs struct {
	Seeds int `json:"seeds,omitzero"` // this many splits would do
	// DataFactor is how many times as much data it would take, if more splits would not do.
	// With a shared test set, it is that set which must grow.
	DataFactor float64 `json:"data_factor,omitzero"`
}

// A RunSummary is an arm's result on one split.
type RunSummary struct {
	Score     *float64 `json:"score"` // nil if it diverged
	Rate      float64  `json:"lr"`
	BestEpoch int      `json:"best_epoch"`
	Epochs    int      `json:"epochs"`
	BestStep  int      `json:"best_step"`
	Steps     int      `json:"steps"`
}

// A Learned is a parameter of the activation that training learns, separately in each layer.
type Learned struct {
	Name    string      `json:"name"`
	Initial float64     `json:"initial"`
	Layers  []float64   `json:"layers"` // the median over splits of the value reached
	Runs    [][]float64 `json:"runs"`   // by split and layer, without the splits that diverged
}

// A Layer holds the diagnostics of a layer of weights and of the activations that follow it. The last has no activations.
type Layer struct {
	Dead         float64 `json:"dead"`
	Saturated    float64 `json:"saturated"`
	GradientNorm float64 `json:"gradient_norm"` // of the weights, on the first batch and that after each validation
}

// Curves have a point for each validation, which follows each epoch unless the budget is in steps.
// In a mean over splits, a training that has ended keeps its last value.
type Curves struct {
	Steps           []int     `json:"steps"`
	TrainLoss       []float64 `json:"train_loss"`
	ValidationLoss  []float64 `json:"validation_loss"`
	ValidationScore []float64 `json:"validation_score"`
}

func (c *Curves) add(steps int, trainLoss float64, validation metric.Outcome) {
	c.Steps = append(c.Steps, steps)
	c.TrainLoss = append(c.TrainLoss, trainLoss)
	c.ValidationLoss = append(c.ValidationLoss, validation.Loss)
	c.ValidationScore = append(c.ValidationScore, validation.Score)
}

// MedianRate returns the median of the learning rates that the splits chose.
func (s Standing) MedianRate() float64 {
	return median(s.Runs, func(r RunSummary) float64 { return r.Rate })
}

// MedianEpochs returns the median length of a training.
func (s Standing) MedianEpochs() int {
	return int(median(s.Runs, func(r RunSummary) float64 { return float64(r.Epochs) }))
}

// median returns the lower of the two middle values if their number is even, so that it is a value that occurred.
func median[T any](items []T, value func(T) float64) float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

package trial

import (
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive/internal/experiment/metric"
	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/nn"
)

// A Problem is the data and the kind of network that an experiment is about.
// Its functions may be called from several goroutines at once.
type Problem struct {
	Metric *metric.Metric
	Design Design
	// Split returns one division of the data, which must depend on nothing but the index.
	Split func(index int) *Split
	// NewModel returns an untrained network. It must draw the same numbers from rng for every activation.
	NewModel func(a network.Activation, rng *rand.Rand) Model
	// Weights counts the weights of that network. It may be nil.
	Weights func(network.Activation) int
	// Flops counts the floating-point operations of training on one example.
	Flops float64
	// MaxWorkers is how many networks fit in memory at once.
	MaxWorkers int
	// LargeSplits is set if memory allows only one split at a time, although cores then idle as each one ends.
	LargeSplits bool
	// ScoringExamples is how many examples to score at once, or 0 for a default that suits small ones.
	ScoringExamples int
	// DiagnosticExamples is how many training examples to look for dead and saturated units on.
	DiagnosticExamples int
}

// Costs estimate what the trainings of a problem take. Times are in seconds, on one of the workers.
type Costs struct {
	Step     float64 // of learning from one batch
	Training float64 // of a full training at one learning rate
	Test     float64 // of scoring and inspecting a trained network
	Rates    float64 // how many trainings it takes to choose a learning rate
	Workers  int     // how many trainings go on at once
	Bytes    float64 // the memory of them all, and of the data
}

// A Design says how the splits depend on each other, which decides how intervals are computed.
type Design struct {
	SharedTest bool    // every split has the same test examples
	TestRatio  float64 // otherwise, the test examples for each other example
	TestSize   int     // the independent examples, or groups of them, in a test set
	// Pieces is the number of independent groups or blocks that the splits are made from.
	Pieces int
	// DependentParts is set if the parts of one test set resemble each other, as in a time series.
	DependentParts bool
}

// A Split is one division of the data, which every activation shares.
type Split struct {
	Train, Validation, Test Examples
	Targets                 metric.Targets
	// TestParts assigns each test example to a part, numbered from 0 without gaps.
	// Examples that depend on each other belong in the same part.
	TestParts []uint8
}

// Examples are inputs with their targets, such as the rows of a table or windows of a text.
type Examples struct {
	IDs []int32
	// Encode resizes and fills a batch with the examples that have the given IDs.
	Encode func(b *Batch, ids []int32)
}

// A Batch holds examples one after another. Each has the same number of targets: a class's index, or a number.
type Batch struct{ X, Y []float32 }

// Resize sets the lengths of X and Y, reusing their memory.
func (b *Batch) Resize(inputs, targets int) {
	b.X, b.Y = slices.Grow(b.X[:0], inputs)[:inputs], slices.Grow(b.Y[:0], targets)[:targets]
}

// A Model is a network with its loss. One goroutine uses it at a time.
type Model interface {
	// Learn adds the gradient of a batch's mean loss to the parameters' gradients, and returns that loss.
	Learn(x, y []float32, rng *rand.Rand) (loss float64)
	// Predict returns each target's log-probabilities or number, in a slice that the next call may reuse.
	Predict(x []float32) []float32
	// Parameters returns all that the model learns.
	Parameters() []nn.Parameter
	// GradientNorms returns the norm of the gradient of each layer's weights, for at least as many layers as Inspect describes.
	GradientNorms() []float64
	// Save keeps a copy of all that predictions depend on, and Restore returns to it.
	Save()
	Restore()
	// Inspect describes each layer of activations, on the inputs x.
	Inspect(x []float32) []network.Units
}

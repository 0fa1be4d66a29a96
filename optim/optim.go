// Package optim updates the parameters of package nn from their gradients, with the
// arithmetic and the defaults of torch.optim.
//
// Settings are fields, which may change between steps. One that is out of range makes
// Step panic, with a message that starts "ogive:". No result depends on the number of threads.
package optim

import (
	"fmt"
	"math"
	"time"

	"github.com/ogive-go/ogive/internal/engine/parallel"
	"github.com/ogive-go/ogive/nn"
)

// An Optimizer is an [Adam] or an [SGD].
type Optimizer interface {
	// Step updates the parameters, and then zeroes their gradients for the next Backward.
	Step()
	// SetRate sets the learning rate of the steps that follow.
	SetRate(rate float64)
}

// Settings are what every optimiser has.
type Settings struct {
	// Rate is the learning rate. A [Schedule] gives one for each step.
	Rate float64
	// WeightDecay pulls the parameters towards 0.
	WeightDecay float64
	// Decays picks the parameters that WeightDecay applies to, as [Matrices] does.
	// If it is nil they all decay, as in PyTorch.
	Decays func(nn.Parameter) bool
	// MaxNorm, unless it is 0, makes each step start as [ClipGradNorm] does, but
	// without a separate pass to scale the gradients.
	MaxNorm float64
}

// SetRate sets s.Rate.
func (s *Settings) SetRate(rate float64) { s.Rate = rate }

// Matrices reports whether p has at least two dimensions. As [Settings.Decays] it makes
// weights and embeddings decay, and spares biases, norms and the parameters of activations.
func Matrices(p nn.Parameter) bool { return len(p.Shape) >= 2 }

// blockSize is how many elements of a parameter make one task.
const blockSize = 4096

// A block is a run of one parameter's elements, with the optimiser's running means for them.
type block struct {
	parameter   int // its index
	value, grad []float32
	moments     [2][]float32
}

// state is the part of an optimiser that does not depend on its rule.
type state struct {
	parameters []nn.Parameter
	decays     []float64 // the weight decay of each parameter in the current step
	blocks     []block
	elements   int
}

func newState(parameters []nn.Parameter, moments int) state {
	s := state{parameters: distinct(parameters)}
	s.decays = make([]float64, len(s.parameters))
	for i, p := range s.parameters {
		s.elements += len(p.Value)
		all := make([]float32, moments*len(p.Value))
		for from := 0; from < len(p.Value); from += blockSize {
			to := min(from+blockSize, len(p.Value))
			b := block{parameter: i, value: p.Value[from:to], grad: p.Grad[from:to]}
			for m := range moments {
				b.moments[m] = all[m*len(p.Value):][from:to]
			}
			s.blocks = append(s.blocks, b)
		}
	}
	return s
}

// distinct returns the parameters without repeats, so that tied weights move once in a step.
func distinct(parameters []nn.Parameter) (once []nn.Parameter) {
	seen := make(map[*float32]bool, len(parameters))
	for _, p := range parameters {
		if len(p.Grad) != len(p.Value) {
			panic(fmt.Sprintf("ogive: parameter %q has %d values but %d gradients", p.Name, len(p.Value), len(p.Grad)))
		}
		if len(p.Value) > 0 && !seen[&p.Value[0]] {
			seen[&p.Value[0]] = true
			once = append(once, p)
		}
	}
	return once
}

// begin checks the settings of a step, and returns the factor by which it clips the gradients.
func (s *state) begin(settings *Settings) (gradScale float64) {
	checkRange("the learning rate", settings.Rate, 0, math.MaxFloat32)
	checkRange("the weight decay", settings.WeightDecay, 0, math.MaxFloat32)
	checkRange("the largest norm", settings.MaxNorm, 0, math.Inf(1))
	for i, p := range s.parameters {
		if s.decays[i] = 0; settings.Decays == nil || settings.Decays(p) {
			s.decays[i] = settings.WeightDecay
		}
	}
	if settings.MaxNorm == 0 {
		return 1
	}
	return clipFactor(norm(s.parameters), settings.MaxNorm)
}

// A model with up to smallModel weights is better left in the cache of the core that computed its gradients.
const smallModel = 100_000

// update calls rule on every block, perhaps on several at once.
func (s *state) update(rule func(b *block, weightDecay float64)) {
	const elementsPerNanosecond = 4
	work := time.Duration(max(s.elements-smallModel, 0) / elementsPerNanosecond)
	parallel.For(len(s.blocks), work, func(i int) {
		b := &s.blocks[i]
		rule(b, s.decays[b.parameter])
	})
}

func checkRange(name string, value, least, most float64) {
	if !(least <= value && value <= most) {
		panic(fmt.Sprintf("ogive: %s must be between %g and %g, but is %g", name, least, most, value))
	}
}

package optim

import (
	"math"
	"time"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
	"github.com/ogive-go/ogive/nn"
)

// GradNorm returns the Euclidean norm of all the gradients, taken as one vector. It is
// right even where their squares do not fit a float32.
func GradNorm(parameters []nn.Parameter) float64 { return norm(distinct(parameters)) }

// ClipGradNorm scales the gradients down, if need be, so that their [GradNorm] is at most
// maxNorm, and returns the norm that they had. It is torch.nn.utils.clip_grad_norm_.
func ClipGradNorm(parameters []nn.Parameter, maxNorm float64) float64 {
	checkRange("the largest norm", maxNorm, 0, math.Inf(1))
	parameters = distinct(parameters)
	before := norm(parameters)
	if factor := clipFactor(before, maxNorm); factor != 1 {
		for _, p := range parameters {
			engine.Affine(p.Grad, p.Grad, float32(factor), 0)
		}
	}
	return before
}

func norm(parameters []nn.Parameter) float64 {
	const elementsPerNanosecond = 8
	scratch, elements := memory.Borrow(), 0
	defer scratch.Release()
	for _, p := range parameters {
		elements += len(p.Grad)
	}
	j := squaresJob{parameters, memory.Take[float64](scratch, len(parameters))}
	parallel.Do(j, len(parameters), time.Duration(max(elements-smallModel, 0)/elementsPerNanosecond))
	var squares float64
	for _, sum := range j.sums {
		squares += sum
	}
	return math.Sqrt(squares)
}

// A squaresJob has a task for each parameter.
type squaresJob struct {
	parameters []nn.Parameter
	sums       []float64
}

func (j squaresJob) Run(i int) { j.sums[i] = engine.SumOfSquares(j.parameters[i].Grad) }

func clipFactor(norm, maxNorm float64) float64 {
	const epsilon = 1e-6 // PyTorch's
	return min(maxNorm/(norm+epsilon), 1)
}

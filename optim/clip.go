package optim

import (
	"math"

	"github.com/ogive-go/ogive/internal/engine"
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
	var squares float64
	for _, p := range parameters {
		squares += engine.SumOfSquares(p.Grad)
	}
	return math.Sqrt(squares)
}

func clipFactor(norm, maxNorm float64) float64 {
	const epsilon = 1e-6 // PyTorch's
	return min(maxNorm/(norm+epsilon), 1)
}

package engine

import (
	"math"

	"github.com/ogive-go/ogive/internal/engine/kernel"
)

// The steps below each update a few thousand weights on the caller's thread, and zero their
// gradient. That gradient first becomes grad·GradScale + weight·L2.

// An AdamStep holds the numbers that are the same for every weight in one step of Adam.
type AdamStep struct {
	GradScale, L2 float32
	Keep          float32 // AdamW's factor on the weights

	beta1, meanStep, beta2, rootSquareStep, rate, epsilon float32
}

// NewAdamStep returns step number t, counted from 1, with no clipping and no weight decay.
func NewAdamStep(t int, rate, beta1, beta2, epsilon float64) AdamStep {
	// The corrections for the moments' start at 0 go into the rate and epsilon.
	meanBias, rootSquareBias := 1-math.Pow(beta1, float64(t)), math.Sqrt(1-math.Pow(beta2, float64(t)))
	return AdamStep{
		GradScale: 1, Keep: 1,
		beta1: float32(beta1), meanStep: float32(1 - beta1),
		beta2: float32(beta2), rootSquareStep: float32(math.Sqrt(1 - beta2)),
		rate: float32(rate * rootSquareBias / meanBias), epsilon: float32(epsilon * rootSquareBias),
	}
}

// Apply updates weights, and the running means of their gradient and of its square.
func (s *AdamStep) Apply(weights, grad, mean, meanSquare []float32) {
	n := len(weights)
	kernel.AdamStep(weights, grad[:n], mean[:n], meanSquare[:n], s.GradScale, s.L2, s.beta1, s.meanStep, s.beta2, s.rootSquareStep, s.Keep, s.rate, s.epsilon)
}

// An SGDStep holds the numbers that are the same for every weight in one step of gradient descent.
type SGDStep struct{ GradScale, L2, Momentum, Rate float32 }

// Apply updates weights and their velocity.
func (s SGDStep) Apply(weights, grad, velocity []float32) {
	kernel.SGDStep(weights, grad[:len(weights)], velocity[:len(weights)], s.GradScale, s.L2, s.Momentum, s.Rate)
}

package engine

import "github.com/ogive-go/ogive/internal/engine/kernel"

// An AdamStep holds the numbers that are the same for every weight in one step of Adam.
type AdamStep struct {
	Beta1, Beta2   float64
	GradientWeight float64 // in the first moment: (1 − β₁) times the gradient's scale
	SquareWeight   float64 // before squaring, in the second moment: √(1 − β₂) times that scale
	Unbias         float64 // 1/√(1 − β₂ᵗ)
	Epsilon, Rate  float64 // the rate includes the first moment's bias correction
}

// Apply updates a block of weights and their moments. It overwrites grad.
func (s *AdamStep) Apply(weights, grad, firstMoment, secondMoment []float32) {
	n := len(weights)
	grad, firstMoment, secondMoment = grad[:n], firstMoment[:n], secondMoment[:n]
	kernel.UpdateFirstMoment(firstMoment, grad, float32(s.Beta1), float32(s.GradientWeight))
	kernel.UpdateSecondMoment(secondMoment, grad, float32(s.Beta2), float32(s.SquareWeight))
	kernel.DivideByRoot(grad, firstMoment, secondMoment, float32(s.Unbias), float32(s.Epsilon))
	kernel.Combine(weights, weights, grad, 1, float32(-s.Rate), false)
}

// SGDStep updates a block of weights and their velocities from scale times grad.
func SGDStep(weights, grad, velocity []float32, rate, momentum, scale float64) {
	grad, velocity = grad[:len(weights)], velocity[:len(weights)]
	kernel.UpdateFirstMoment(velocity, grad, float32(momentum), float32(scale))
	kernel.Combine(weights, weights, velocity, 1, float32(-rate), false)
}

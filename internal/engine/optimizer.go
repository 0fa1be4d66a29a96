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
	apply(&kernel.Blend, s.Beta1, s.GradientWeight, firstMoment, firstMoment, grad)
	apply(&kernel.BlendSquare, s.Beta2, s.SquareWeight, secondMoment, secondMoment, grad)
	apply(&kernel.OverRoot, s.Unbias, s.Epsilon, grad, firstMoment, secondMoment)
	apply(&kernel.Combine, 1, -s.Rate, weights, weights, grad)
}

// SGDStep updates a block of weights and their velocities from scale times grad.
func SGDStep(weights, grad, velocity []float32, rate, momentum, scale float64) {
	grad, velocity = grad[:len(weights)], velocity[:len(weights)]
	apply(&kernel.Blend, momentum, scale, velocity, velocity, grad)
	apply(&kernel.Combine, 1, -rate, weights, weights, velocity)
}

package optim

import (
	"math"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/nn"
)

// SGD is torch.optim.SGD. Its WeightDecay, 0 by default, adds that multiple of each
// parameter to its gradient.
type SGD struct {
	Settings
	// Momentum is how much of the last step's velocity each step keeps.
	Momentum float64

	state state
}

// NewSGD returns stochastic gradient descent. With a momentum of 0 it is the plain kind.
func NewSGD(parameters []nn.Parameter, rate, momentum float64) *SGD {
	return &SGD{Settings: Settings{Rate: rate}, Momentum: momentum, state: newState(parameters, 1)}
}

// Step updates the parameters, and then zeroes their gradients.
func (s *SGD) Step() {
	checkRange("Momentum", s.Momentum, 0, math.MaxFloat32)
	gradScale := s.state.begin(&s.Settings)
	s.state.update(func(b *block, weightDecay float64) {
		step := engine.SGDStep{GradScale: float32(gradScale), L2: float32(weightDecay), Momentum: float32(s.Momentum), Rate: float32(s.Rate)}
		if s.Momentum != 0 {
			step.Apply(b.value, b.grad, b.moments[0])
			return
		}
		// As in PyTorch, the velocity is then left alone. A stand-in that is in the cache saves a third of the memory traffic.
		scratch := memory.Borrow()
		unused := memory.Take[float32](scratch, len(b.value))
		clear(unused)
		step.Apply(b.value, b.grad, unused)
		scratch.Release()
	})
}

package optim

import (
	"math"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/nn"
)

// Adam is torch.optim.Adam or torch.optim.AdamW, which differ only in how weights decay.
type Adam struct {
	Settings
	// Beta1 and Beta2 are the decay rates of the running means of the gradient and of its
	// square. They default to 0.9 and 0.999.
	Beta1, Beta2 float64
	// Epsilon is added to the root of the mean square. It defaults to 1e-8.
	Epsilon float64

	state     state
	decoupled bool // it is AdamW
	steps     int
}

// NewAdam returns torch.optim.Adam. Its WeightDecay, 0 by default, adds that multiple
// of each parameter to its gradient.
func NewAdam(parameters []nn.Parameter, rate float64) *Adam {
	return &Adam{Settings: Settings{Rate: rate}, Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8, state: newState(parameters, 2)}
}

// NewAdamW returns torch.optim.AdamW, in which each step first multiplies the
// parameters by 1 − rate·weightDecay. PyTorch's default for weightDecay is 0.01.
func NewAdamW(parameters []nn.Parameter, rate, weightDecay float64) *Adam {
	a := NewAdam(parameters, rate)
	a.WeightDecay, a.decoupled = weightDecay, true
	return a
}

// Step updates the parameters, and then zeroes their gradients.
func (a *Adam) Step() {
	checkRange("Beta1", a.Beta1, 0, math.Nextafter(1, 0))
	checkRange("Beta2", a.Beta2, 0, math.Nextafter(1, 0))
	checkRange("Epsilon", a.Epsilon, 0, math.MaxFloat32)
	gradScale := a.state.begin(&a.Settings)
	a.steps++
	common := engine.NewAdamStep(a.steps, a.Rate, a.Beta1, a.Beta2, a.Epsilon)
	common.GradScale = float32(gradScale)
	a.state.update(func(b *block, weightDecay float64) {
		step := common
		if a.decoupled {
			step.Keep = float32(1 - float64(a.Rate*weightDecay))
		} else {
			step.L2 = float32(weightDecay)
		}
		step.Apply(b.value, b.grad, b.moments[0], b.moments[1])
	})
}

package network

import (
	"math"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/nn"
	"github.com/ogive-go/ogive/optim"
)

// Optimizers are the choices of optimizer. SGD has momentum.
var Optimizers = []string{"adam", "sgd"}

const momentum = 0.9

// An Optimizer updates a network from its gradients.
type Optimizer struct {
	parameters []nn.Parameter
	step       func(scale float32)
	clip       float64
}

// NewOptimizer returns one of the [Optimizers]. Unless clip is 0, it limits the norm of
// the whole gradient to that, as torch.nn.utils.clip_grad_norm_ does.
func NewOptimizer(n *Network, name string, rate, clip float64) *Optimizer {
	if name == "sgd" {
		return &Optimizer{n.parameters, optim.NewSGD(n.parameters, rate, momentum).Step, clip}
	}
	return &Optimizer{n.parameters, optim.NewAdam(n.parameters, rate).Step, clip}
}

// Step updates the parameters, and zeroes their gradients.
func (o *Optimizer) Step() {
	scale := 1.0
	if o.clip > 0 {
		squares := 0.0
		for _, p := range o.parameters {
			squares += engine.SumOfSquares(p.Grad)
		}
		scale = min(o.clip/(math.Sqrt(squares)+1e-6), 1)
	}
	o.step(float32(scale))
}

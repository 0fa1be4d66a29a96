package network

import "github.com/ogive-go/ogive/optim"

// Optimizers are the choices of optimizer. SGD has momentum.
var Optimizers = []string{"adam", "sgd"}

const momentum = 0.9

// An Optimizer updates a network from its gradients.
type Optimizer struct{ optim.Optimizer }

// NewOptimizer returns one of the [Optimizers]. Unless clip is 0, it limits the norm of
// the whole gradient to that, as torch.nn.utils.clip_grad_norm_ does.
func NewOptimizer(n *Network, name string, rate, clip float64) *Optimizer {
	if name == "sgd" {
		sgd := optim.NewSGD(n.parameters, rate, momentum)
		sgd.MaxNorm = clip
		return &Optimizer{sgd}
	}
	adam := optim.NewAdam(n.parameters, rate)
	adam.MaxNorm = clip
	return &Optimizer{adam}
}

package trial

import (
	"cmp"

	"github.com/ogive-go/ogive/nn"
	"github.com/ogive-go/ogive/optim"
)

// Optimizers are the choices of [Config.Optimizer]: Adam, whose weight decay is AdamW's, and SGD with momentum.
var Optimizers = []string{"adam", "sgd"}

func newOptimizer(parameters []nn.Parameter, c Config) optim.Optimizer {
	settings := optim.Settings{WeightDecay: c.WeightDecay, Decays: optim.Matrices, MaxNorm: c.Clip}
	if c.Optimizer == "sgd" {
		const momentum = 0.9
		sgd := optim.NewSGD(parameters, 0, momentum)
		sgd.Settings = settings
		return sgd
	}
	adam := optim.NewAdamW(parameters, 0, 0)
	adam.Settings, adam.Beta2 = settings, cmp.Or(c.Beta2, adam.Beta2)
	return adam
}

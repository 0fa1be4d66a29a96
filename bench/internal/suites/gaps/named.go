package gaps

import "github.com/ogive-go/ogive"

// A namedPair is an activation's own two functions, with the default parameters.
type namedPair[T ogive.Float] struct {
	name     string
	forward  func(dst, x []T)
	backward func(dx, dy, x []T)
}

func withOne[T ogive.Float](name string, forward func(_, _ []T, _ float64), backward func(_, _, _ []T, _ float64), p float64) namedPair[T] {
	return namedPair[T]{name, func(dst, x []T) { forward(dst, x, p) }, func(dx, dy, x []T) { backward(dx, dy, x, p) }}
}

func withTwo[T ogive.Float](name string, forward func(_, _ []T, _, _ float64), backward func(_, _, _ []T, _, _ float64), p, q float64) namedPair[T] {
	return namedPair[T]{name, func(dst, x []T) { forward(dst, x, p, q) }, func(dx, dy, x []T) { backward(dx, dy, x, p, q) }}
}

func namedPairs[T ogive.Float]() map[string]namedPair[T] {
	return map[string]namedPair[T]{
		"identity":    {"Identity", ogive.Identity[T], ogive.IdentityBackward[T]},
		"sigmoid":     {"Sigmoid", ogive.Sigmoid[T], ogive.SigmoidBackward[T]},
		"tanh":        {"Tanh", ogive.Tanh[T], ogive.TanhBackward[T]},
		"relu":        {"ReLU", ogive.ReLU[T], ogive.ReLUBackward[T]},
		"leaky_relu":  withOne("LeakyReLU", ogive.LeakyReLU[T], ogive.LeakyReLUBackward[T], 0.01),
		"elu":         withOne("ELU", ogive.ELU[T], ogive.ELUBackward[T], 1),
		"selu":        {"SELU", ogive.SELU[T], ogive.SELUBackward[T]},
		"gelu":        {"GELU", ogive.GELU[T], ogive.GELUBackward[T]},
		"gelu_tanh":   {"GELUTanh", ogive.GELUTanh[T], ogive.GELUTanhBackward[T]},
		"silu":        {"SiLU", ogive.SiLU[T], ogive.SiLUBackward[T]},
		"swish":       withOne("Swish", ogive.Swish[T], ogive.SwishBackward[T], 1),
		"mish":        {"Mish", ogive.Mish[T], ogive.MishBackward[T]},
		"softplus":    withOne("Softplus", ogive.Softplus[T], ogive.SoftplusBackward[T], 1),
		"hardswish":   {"Hardswish", ogive.Hardswish[T], ogive.HardswishBackward[T]},
		"hardsigmoid": {"Hardsigmoid", ogive.Hardsigmoid[T], ogive.HardsigmoidBackward[T]},
		"relu6":       {"ReLU6", ogive.ReLU6[T], ogive.ReLU6Backward[T]},
		"quick_gelu":  {"QuickGELU", ogive.QuickGELU[T], ogive.QuickGELUBackward[T]},
		"relu2":       {"ReLU2", ogive.ReLU2[T], ogive.ReLU2Backward[T]},
		"celu":        withOne("CELU", ogive.CELU[T], ogive.CELUBackward[T], 1),
		"hardtanh":    withTwo("Hardtanh", ogive.Hardtanh[T], ogive.HardtanhBackward[T], -1, 1),
		"log_sigmoid": {"LogSigmoid", ogive.LogSigmoid[T], ogive.LogSigmoidBackward[T]},
		"softsign":    {"Softsign", ogive.Softsign[T], ogive.SoftsignBackward[T]},
		"hardshrink":  withOne("Hardshrink", ogive.Hardshrink[T], ogive.HardshrinkBackward[T], 0.5),
		"softshrink":  withOne("Softshrink", ogive.Softshrink[T], ogive.SoftshrinkBackward[T], 0.5),
		"tanhshrink":  {"Tanhshrink", ogive.Tanhshrink[T], ogive.TanhshrinkBackward[T]},
		"threshold":   withTwo("Threshold", ogive.Threshold[T], ogive.ThresholdBackward[T], 0.5, -1),
	}
}

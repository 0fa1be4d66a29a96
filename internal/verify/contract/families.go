package contract

import "github.com/ogive-go/ogive"

func newFunc(name string, params ...float64) ogive.Func {
	f, err := ogive.New(name, params...)
	if err != nil {
		panic(err)
	}
	return f
}

// A Family returns an activation's forward and backward functions, given its parameters.
type Family[T ogive.Float] func(p []float64) (func(dst, x []T), func(dx, dy, x []T))

// Families returns the named functions that take parameters, by their name in the catalogue.
func Families[T ogive.Float]() map[string]Family[T] {
	one := func(forward func(_, _ []T, _ float64), backward func(_, _, _ []T, _ float64)) Family[T] {
		return func(p []float64) (func(_, _ []T), func(_, _, _ []T)) {
			return func(dst, x []T) { forward(dst, x, p[0]) }, func(dx, dy, x []T) { backward(dx, dy, x, p[0]) }
		}
	}
	two := func(forward func(_, _ []T, _, _ float64), backward func(_, _, _ []T, _, _ float64)) Family[T] {
		return func(p []float64) (func(_, _ []T), func(_, _, _ []T)) {
			return func(dst, x []T) { forward(dst, x, p[0], p[1]) }, func(dx, dy, x []T) { backward(dx, dy, x, p[0], p[1]) }
		}
	}
	return map[string]Family[T]{
		"leaky_relu": one(ogive.LeakyReLU[T], ogive.LeakyReLUBackward[T]),
		"elu":        one(ogive.ELU[T], ogive.ELUBackward[T]),
		"swish":      one(ogive.Swish[T], ogive.SwishBackward[T]),
		"softplus":   one(ogive.Softplus[T], ogive.SoftplusBackward[T]),
		"celu":       one(ogive.CELU[T], ogive.CELUBackward[T]),
		"hardshrink": one(ogive.Hardshrink[T], ogive.HardshrinkBackward[T]),
		"softshrink": one(ogive.Softshrink[T], ogive.SoftshrinkBackward[T]),
		"hardtanh":   two(ogive.Hardtanh[T], ogive.HardtanhBackward[T]),
		"threshold":  two(ogive.Threshold[T], ogive.ThresholdBackward[T]),
	}
}

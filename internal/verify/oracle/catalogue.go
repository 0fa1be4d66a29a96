package oracle

import "math"

// A definition is one activation, written in the arithmetic N: double or extended.
// Its formulas take the parameters as p.
type definition[N number[N]] struct {
	name       string
	defaults   []float64 // NaN where a parameter has none
	fixed      []float64 // further parameters that the name fixes, such as the 6 of relu6
	value      func(x N, p []N) N
	derivative func(x N, p []N) N
	traits     func(p []float64) traits
}

// traits are what the contract needs to know about a function, beyond its formulas.
type traits struct {
	// The ranges are the asymptotes and clamps that no result may pass. A smooth minimum,
	// such as that of silu, is not one: it has the usual error bound, like any other point.
	valueRange, derivativeRange *interval

	corners    []float64 // where the derivative may jump
	valueJumps bool      // whether the value jumps there too

	// If scaled, a parameter multiplies x by rate, and so float32 gets 1 ULP of input slack.
	scaled bool
	rate   float64

	// Whether the curve dips below zero on the left, where the contract allows an absolute error.
	valueDips, derivativeDips bool
}

type interval struct{ lo, hi float64 }

var (
	inf          = math.Inf(1)
	unitInterval = &interval{0, 1}
	signedUnit   = &interval{-1, 1}
	nonNegative  = &interval{0, inf}
	nonPositive  = &interval{-inf, 0}

	doubleCatalogue   = catalogue[double]()
	extendedCatalogue = catalogue[extended]()
)

func catalogue[N number[N]]() []definition[N] {
	zero, one := num[N](0), num[N](1)
	plain := func(f func(N) N) func(N, []N) N { return func(x N, _ []N) N { return f(x) } }
	always := func(t traits) func([]float64) traits { return func([]float64) traits { return t } }
	swish := func(name string, defaults, fixed []float64, scaled bool) definition[N] {
		return definition[N]{
			name: name, defaults: defaults, fixed: fixed,
			value:      func(x N, p []N) N { return x.mul(sigmoid(p[0].mul(x))) },
			derivative: func(x N, p []N) N { return swishSlope(p[0].mul(x), p[0].mul(x)) },
			traits:     func(p []float64) traits { return traits{scaled: scaled, rate: p[0], derivativeDips: true} },
		}
	}
	selu := func(name string, defaults, fixed []float64) definition[N] {
		return definition[N]{
			name: name, defaults: defaults, fixed: fixed,
			value:      func(x N, p []N) N { return exponentialUnit(x, p[0], p[1], one) },
			derivative: func(x N, p []N) N { return exponentialUnitSlope(x, p[0], p[1], one) },
			traits: func(p []float64) traits {
				return traits{valueRange: hull(-p[0]*p[1], 0, math.Copysign(inf, p[1])), corners: []float64{0}}
			},
		}
	}
	hardtanh := func(name string, defaults, fixed []float64) definition[N] {
		return definition[N]{
			name: name, defaults: defaults, fixed: fixed,
			value:      func(x N, p []N) N { return clamp(x, p[0], p[1]) },
			derivative: func(x N, p []N) N { return indicator[N](between(x, p[0], p[1])) },
			traits:     func(p []float64) traits { return traits{valueRange: &interval{p[0], p[1]}, corners: p} },
		}
	}
	shrink := func(name string, value func(N, []N) N, jumps bool) definition[N] {
		return definition[N]{
			name: name, defaults: []float64{0.5}, value: value,
			derivative: func(x N, p []N) N { return indicator[N](abs(x).compare(p[0]) > 0) },
			traits:     func(p []float64) traits { return traits{corners: []float64{-p[0], p[0]}, valueJumps: jumps} },
		}
	}

	return []definition[N]{
		{
			name:       "identity",
			value:      func(x N, _ []N) N { return x },
			derivative: func(N, []N) N { return one },
			traits:     always(traits{}),
		},
		{
			name: "sigmoid", value: plain(sigmoid[N]), derivative: plain(sigmoidSlope[N]),
			traits: always(traits{valueRange: unitInterval, derivativeRange: unitInterval}),
		},
		{
			name: "tanh", value: plain(tanh[N]), derivative: plain(tanhSlope[N]),
			traits: always(traits{valueRange: signedUnit, derivativeRange: unitInterval}),
		},
		{
			name: "relu", value: plain(relu[N]),
			derivative: func(x N, _ []N) N { return indicator[N](sign(x) > 0) },
			traits:     always(traits{valueRange: nonNegative, corners: []float64{0}}),
		},
		{
			name: "leaky_relu", defaults: []float64{0.01},
			value:      func(x N, p []N) N { return pick(sign(x) > 0, x, p[0].mul(x)) },
			derivative: func(x N, p []N) N { return pick(sign(x) > 0, one, p[0]) },
			traits:     always(traits{corners: []float64{0}}),
		},
		selu("elu", []float64{1}, []float64{1}),
		selu("selu", []float64{1.6732632423543772848170429916717, 1.0507009873554804934193349852946}, nil),
		{
			name:       "gelu",
			value:      func(x N, _ []N) N { return x.mul(x.normalCDF()) },
			derivative: func(x N, _ []N) N { return x.normalCDF().add(x.mul(normalPDF(x))) },
			traits:     always(traits{valueDips: true, derivativeDips: true}),
		},
		{
			name:       "gelu_tanh",
			value:      func(x N, _ []N) N { return x.mul(sigmoid(geluCubic(x, 1))) },
			derivative: func(x N, _ []N) N { return swishSlope(geluCubic(x, 1), geluCubic(x, 3)) },
			traits:     always(traits{valueDips: true, derivativeDips: true}),
		},
		swish("silu", nil, []float64{1}, false),
		swish("swish", []float64{1}, nil, true),
		{
			name:       "mish",
			value:      func(x N, _ []N) N { return x.mul(tanh(softplus(x))) },
			derivative: plain(mishSlope[N]),
			traits:     always(traits{derivativeDips: true}),
		},
		{
			name: "softplus", defaults: []float64{1},
			value:      func(x N, p []N) N { return softplus(p[0].mul(x)).div(p[0]) },
			derivative: func(x N, p []N) N { return sigmoid(p[0].mul(x)) },
			traits: func(p []float64) traits {
				return traits{
					valueRange: pick(p[0] > 0, nonNegative, nonPositive), derivativeRange: unitInterval,
					scaled: p[0] != 1, rate: p[0],
				}
			},
		},
		{
			name: "hardswish", value: plain(hardswish[N]), derivative: plain(hardswishSlope[N]),
			traits: always(traits{corners: []float64{-3, 3}}),
		},
		{
			name: "hardsigmoid", defaults: []float64{1.0 / 6, 0.5},
			value: func(x N, p []N) N { return clamp(p[0].mul(x).add(p[1]), zero, one) },
			derivative: func(x N, p []N) N {
				return pick(between(p[0].mul(x), p[1].neg(), sub(one, p[1])), p[0], zero)
			},
			traits: func(p []float64) traits {
				return traits{
					valueRange: unitInterval, corners: []float64{-p[1] / p[0], (1 - p[1]) / p[0]},
					scaled: true, rate: p[0],
				}
			},
		},
		hardtanh("relu6", nil, []float64{0, 6}),
		swish("quick_gelu", nil, []float64{1.702}, true),
		{
			name:       "relu2",
			value:      func(x N, _ []N) N { return square(relu(x)) },
			derivative: func(x N, _ []N) N { return times(2, relu(x)) },
			traits:     always(traits{valueRange: nonNegative, derivativeRange: nonNegative}),
		},
		{
			name: "celu", defaults: []float64{1},
			value:      func(x N, p []N) N { return exponentialUnit(x, p[0], one, p[0]) },
			derivative: func(x N, p []N) N { return exponentialUnitSlope(x, p[0], one, p[0]) },
			traits: func(p []float64) traits {
				return traits{valueRange: &interval{pick(p[0] > 0, -p[0], -inf), inf}, scaled: true, rate: 1 / p[0]}
			},
		},
		hardtanh("hardtanh", []float64{-1, 1}, nil),
		{
			name:       "log_sigmoid",
			value:      func(x N, _ []N) N { return softplus(x.neg()).neg() },
			derivative: func(x N, _ []N) N { return sigmoid(x.neg()) },
			traits:     always(traits{valueRange: nonPositive, derivativeRange: unitInterval}),
		},
		{
			name:       "softsign",
			value:      func(x N, _ []N) N { return x.div(plus(1, abs(x))) },
			derivative: func(x N, _ []N) N { return one.div(square(plus(1, abs(x)))) },
			traits:     always(traits{valueRange: signedUnit, derivativeRange: unitInterval}),
		},
		shrink("hardshrink", func(x N, p []N) N { return pick(abs(x).compare(p[0]) > 0, x, zero) }, true),
		shrink("softshrink", func(x N, p []N) N { return sub(x, clamp(x, p[0].neg(), p[0])) }, false),
		{
			name: "tanhshrink", value: plain(tanhshrink[N]),
			derivative: func(x N, _ []N) N { return square(tanh(x)) },
			traits:     always(traits{derivativeRange: unitInterval}),
		},
		{
			name: "threshold", defaults: []float64{math.NaN(), math.NaN()},
			value:      func(x N, p []N) N { return pick(x.compare(p[0]) > 0, x, p[1]) },
			derivative: func(x N, p []N) N { return indicator[N](x.compare(p[0]) > 0) },
			traits:     func(p []float64) traits { return traits{corners: p[:1], valueJumps: true} },
		},
	}
}

// hull returns the smallest interval that holds the three numbers.
func hull(a, b, c float64) *interval { return &interval{min(a, b, c), max(a, b, c)} }

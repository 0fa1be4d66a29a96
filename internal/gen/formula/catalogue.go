package formula

import "strings"

// An Activation is a catalogue entry. From it the generator makes the kernels, the
// public forward and backward functions, and a row of the root package's table.
type Activation struct {
	Name, GoName string
	Family       string // the prefix of the generated files that hold its kernels
	Params       []Parameter
	Formula      Formula

	// These are the text of the doc comments and of the command's reference pages.
	// Value may end in ", with u = …", which defines u for Derivative as well.
	Title, Value, Derivative, Range string
	Accuracy, DerivativeAccuracy    string // empty for the usual 4 and 8 ULP

	// SpecialiseDefaults asks for a second, faster pair of kernels, with the default parameters as constants.
	SpecialiseDefaults bool
	// HideParams leaves the parameters out of the public functions, which then use the defaults.
	HideParams bool
	// KernelsOf, in place of Formula, names another entry whose kernels are called with KernelArgs.
	KernelsOf  string
	KernelArgs [2]float64
}

// StandaloneDerivative returns Derivative followed by the definitions that it
// borrows from Value, for a text that shows the derivative alone.
func (a Activation) StandaloneDerivative() string {
	const with = ", with "
	if _, definitions, ok := strings.Cut(a.Value, with); ok {
		return a.Derivative + with + definitions
	}
	return a.Derivative
}

// A Parameter is a number that shapes an activation. It must be finite.
type Parameter struct {
	Name     string
	GoName   string // the name in Go signatures, if that is not Name
	Default  float64
	Required bool   // there is no default
	Rule     string // the name of a further check on its value, such as "nonNegative"
}

// Sentences on accuracy that several doc comments share.
const (
	exactResult     = "The result is exact."
	valueInDip      = "The error is at most 4 ULP or, in float32 and where x < −0.5, an absolute 2⁻²³."
	derivativeInDip = "The derivative is within 8 ULP or, around its dip below zero, an absolute 2⁻²³ (2⁻⁵⁰ in float64)."
	nearbyInput     = "The error is at most 4 ULP, from the true value at an input within 1 ULP of x."
)

// Catalogue lists the activations.
var Catalogue = []Activation{{
	Name: "identity", GoName: "Identity", Family: "linear", Formula: identity,
	Title: "the identity", Value: "x", Derivative: "1", Range: "(−∞, ∞)",
	Accuracy: exactResult, DerivativeAccuracy: exactResult,
}, {
	Name: "sigmoid", GoName: "Sigmoid", Family: "sigmoid", Formula: sigmoid,
	Title: "the logistic sigmoid", Value: "σ(x) = 1/(1 + exp(−x))", Derivative: "σ(x)·σ(−x)", Range: "(0, 1)",
}, {
	Name: "tanh", GoName: "Tanh", Family: "sigmoid", Formula: tanh,
	Title: "the hyperbolic tangent", Value: "tanh x", Derivative: "1 − tanh² x", Range: "(−1, 1)",
}, {
	Name: "relu", GoName: "ReLU", Family: "linear", Formula: relu,
	Title: "the rectified linear unit", Value: "max(x, 0)", Derivative: "1 if x > 0, else 0", Range: "[0, ∞)",
	Accuracy: exactResult, DerivativeAccuracy: exactResult,
}, {
	Name: "leaky_relu", GoName: "LeakyReLU", Family: "linear", Formula: leakyReLU,
	Params: []Parameter{{Name: "slope", Default: 0.01}},
	Title:  "the leaky rectifier", Value: "x if x > 0, else slope·x", Derivative: "1 if x > 0, else slope",
	Range: "(−∞, ∞) for a positive slope",
}, {
	Name: "elu", GoName: "ELU", Family: "exponential", Formula: elu, SpecialiseDefaults: true,
	Params: []Parameter{{Name: "alpha", Default: 1, Rule: "aScaleOrZero"}},
	Title:  "the exponential linear unit", Value: "x if x > 0, else alpha·(exp(x) − 1)",
	Derivative: "1 if x > 0, else alpha·exp(x)", Range: "(−alpha, ∞) for a positive alpha",
}, {
	Name: "selu", GoName: "SELU", Family: "exponential", Formula: selu, HideParams: true,
	Params: []Parameter{{Name: "alpha", Default: 1.6732632423543772, Rule: "aScaleOrZero"}, {Name: "scale", Default: 1.0507009873554805, Rule: "aScale"}},
	Title:  "the scaled exponential linear unit", Value: "scale·x if x > 0, else scale·alpha·(exp(x) − 1)",
	Derivative: "scale if x > 0, else scale·alpha·exp(x)", Range: "(−1.7581, ∞)",
}, {
	Name: "gelu", GoName: "GELU", Family: "gelu", Formula: gelu.formula,
	Title: "the Gaussian error linear unit", Value: "x·Φ(x) = x·(1 + erf(x/√2))/2", Derivative: "Φ(x) + x·φ(x)",
	Range: "[−0.16997, ∞)", Accuracy: valueInDip, DerivativeAccuracy: derivativeInDip,
}, {
	Name: "gelu_tanh", GoName: "GELUTanh", Family: "gelu", Formula: geluTanh.formula,
	Title: "the tanh form of GELU", Value: "x·(1 + tanh u)/2, with u = √(2/π)·(x + 0.044715·x³)",
	Derivative: "(1 + tanh u)/2 + x·u′·(1 − tanh² u)/2", Range: "[−0.17004, ∞)", Accuracy: valueInDip, DerivativeAccuracy: derivativeInDip,
}, {
	Name: "silu", GoName: "SiLU", Family: "sigmoid", Formula: silu,
	Title: "the sigmoid linear unit", Value: "x·σ(x) = x/(1 + exp(−x))", Derivative: "σ(x)·(1 + x·σ(−x))",
	Range: "[−0.27846, ∞)", DerivativeAccuracy: derivativeInDip,
}, {
	Name: "swish", GoName: "Swish", Family: "sigmoid", Formula: swish, SpecialiseDefaults: true,
	Params: []Parameter{{Name: "beta", Default: 1, Rule: "aScaleOrZero"}},
	Title:  "swish", Value: "x·σ(beta·x)", Derivative: "σ(z)·(1 + z·σ(−z)), with z = beta·x",
	Range: "[−0.27846/beta, ∞) for a positive beta", Accuracy: nearbyInput, DerivativeAccuracy: derivativeInDip,
}, {
	Name: "mish", GoName: "Mish", Family: "sigmoid", Formula: mish,
	Title: "mish", Value: "x·t, with t = tanh(ln(1 + exp(x)))", Derivative: "t + x·σ(x)·(1 − t²)",
	Range: "[−0.30884, ∞)", DerivativeAccuracy: derivativeInDip,
}, {
	Name: "softplus", GoName: "Softplus", Family: "exponential", Formula: softplus, SpecialiseDefaults: true,
	Params: []Parameter{{Name: "beta", Default: 1, Rule: "aScale"}},
	Title:  "softplus", Value: "ln(1 + exp(beta·x))/beta", Derivative: "σ(beta·x)", Range: "(0, ∞) for a positive beta",
	Accuracy: "The error is at most 4 ULP; unless beta is 1, from the true value at an input within 1 ULP of x.",
}, {
	Name: "hardswish", GoName: "Hardswish", Family: "linear", Formula: hardswish,
	Title: "hardswish", Value: "x·min(max(x + 3, 0), 6)/6", Derivative: "0 if x ≤ −3, 1 if x ≥ 3, else x/3 + 1/2",
	Range: "[−0.375, ∞)",
}, {
	Name: "hardsigmoid", GoName: "Hardsigmoid", Family: "linear", Formula: hardsigmoid, HideParams: true,
	Params: []Parameter{{Name: "slope", Default: 1.0 / 6, Rule: "aScale"}, {Name: "offset", Default: 0.5, Rule: "aScaleOrZero"}},
	Title:  "the hard sigmoid", Value: "min(max(slope·x + offset, 0), 1)",
	Derivative: "slope strictly between the corners, else 0", Range: "[0, 1]", Accuracy: nearbyInput,
}, {
	Name: "relu6", GoName: "ReLU6", KernelsOf: "hardtanh", KernelArgs: [2]float64{0, 6},
	Title: "the rectifier capped at 6", Value: "min(max(x, 0), 6)", Derivative: "1 if 0 < x < 6, else 0", Range: "[0, 6]",
	Accuracy: exactResult, DerivativeAccuracy: exactResult,
}, {
	Name: "quick_gelu", GoName: "QuickGELU", Family: "sigmoid", Formula: quickGELU,
	Title: "the sigmoid form of GELU", Value: "x·σ(1.702·x)", Derivative: "σ(z)·(1 + z·σ(−z)), with z = 1.702·x",
	Range: "[−0.16361, ∞)", Accuracy: nearbyInput, DerivativeAccuracy: derivativeInDip,
}, {
	Name: "relu2", GoName: "ReLU2", Family: "linear", Formula: relu2,
	Title: "the squared rectifier", Value: "max(x, 0)²", Derivative: "2·max(x, 0)", Range: "[0, ∞)",
}, {
	Name: "celu", GoName: "CELU", Family: "exponential", Formula: celu, SpecialiseDefaults: true,
	Params: []Parameter{{Name: "alpha", Default: 1, Rule: "aScale"}},
	Title:  "the continuously differentiable ELU", Value: "x if x > 0, else alpha·(exp(x/alpha) − 1)",
	Derivative: "1 if x > 0, else exp(x/alpha)", Range: "(−alpha, ∞) for a positive alpha", Accuracy: nearbyInput,
}, {
	Name: "hardtanh", GoName: "Hardtanh", Family: "linear", Formula: hardtanh,
	Params: []Parameter{{Name: "min", GoName: "lo", Default: -1}, {Name: "max", GoName: "hi", Default: 1, Rule: "notBelowFirst"}},
	Title:  "the hard tanh", Value: "min(max(x, lo), hi)", Derivative: "1 if lo < x < hi, else 0", Range: "[lo, hi]",
	Accuracy: exactResult, DerivativeAccuracy: exactResult,
}, {
	Name: "log_sigmoid", GoName: "LogSigmoid", Family: "exponential", Formula: logSigmoid,
	Title: "the logarithm of the sigmoid", Value: "−ln(1 + exp(−x))", Derivative: "σ(−x)", Range: "(−∞, 0)",
}, {
	Name: "softsign", GoName: "Softsign", Family: "sigmoid", Formula: softsign,
	Title: "softsign", Value: "x/(1 + |x|)", Derivative: "1/(1 + |x|)²", Range: "(−1, 1)",
}, {
	Name: "hardshrink", GoName: "Hardshrink", Family: "linear", Formula: hardshrink,
	Params: []Parameter{{Name: "lambda", Default: 0.5}},
	Title:  "hard shrinkage", Value: "x if |x| > lambda, else 0", Derivative: "1 if |x| > lambda, else 0",
	Range: "(−∞, −lambda) ∪ {0} ∪ (lambda, ∞)", Accuracy: exactResult, DerivativeAccuracy: exactResult,
}, {
	Name: "softshrink", GoName: "Softshrink", Family: "linear", Formula: softshrink,
	Params: []Parameter{{Name: "lambda", Default: 0.5, Rule: "nonNegative"}},
	Title:  "soft shrinkage", Value: "sign(x)·max(|x| − lambda, 0)", Derivative: "1 if |x| > lambda, else 0",
	Range: "(−∞, ∞)", DerivativeAccuracy: exactResult,
}, {
	Name: "tanhshrink", GoName: "Tanhshrink", Family: "sigmoid", Formula: tanhshrink,
	Title: "tanh shrinkage", Value: "x − tanh x", Derivative: "tanh² x", Range: "(−∞, ∞)",
}, {
	Name: "threshold", GoName: "Threshold", Family: "linear", Formula: threshold,
	Params: []Parameter{{Name: "threshold", Required: true}, {Name: "value", Required: true}},
	Title:  "a threshold", Value: "x if x > threshold, else value", Derivative: "1 if x > threshold, else 0",
	Range: "{value} ∪ (threshold, ∞)", Accuracy: exactResult, DerivativeAccuracy: exactResult,
}}

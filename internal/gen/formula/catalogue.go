package formula

// An Activation is a catalogue entry. The generator makes its kernels, its
// pair of named functions and its row in the root package's table.
type Activation struct {
	Name, GoName string
	Family       string // which generated files hold its kernels
	Params       []Parameter
	Formula      Formula

	// For the doc comments.
	Title, Value, Derivative, Range string
	Accuracy, SlopeAccuracy         string // if not the plain bounds

	// TunePresets asks for a second kernel, for the default parameters.
	TunePresets bool
	// HideParams leaves the parameters out of the named functions.
	HideParams bool
	// Like, in place of Formula, names another entry whose kernels serve with Args.
	Like string
	Args [2]float64
}

// A Parameter is a number that shapes an activation. It must be finite.
type Parameter struct {
	Name     string
	GoName   string // if not Name
	Preset   float64
	Required bool   // there is no preset
	Rule     string // a further rule, from the root package's list
}

const (
	exactly = "The result is exact."
	dip     = "The error is at most 4 ULP; in float32 below x = −0.5 it may instead be 2⁻²³ absolute."
	dipped  = "The derivative is within 8 ULP, or a small absolute error around its negative dip."
	slack   = "The error is at most 4 ULP, from the true value at an input within 1 ULP of x."
)

// Catalogue lists the activations.
var Catalogue = []Activation{{
	Name: "identity", GoName: "Identity", Family: "linear", Formula: identity,
	Title: "the identity", Value: "x", Derivative: "1", Range: "(−∞, ∞)",
	Accuracy: exactly, SlopeAccuracy: exactly,
}, {
	Name: "sigmoid", GoName: "Sigmoid", Family: "sigmoid", Formula: sigmoid,
	Title: "the logistic sigmoid", Value: "σ(x) = 1/(1 + exp(−x))", Derivative: "σ(x)·σ(−x)", Range: "(0, 1)",
}, {
	Name: "tanh", GoName: "Tanh", Family: "sigmoid", Formula: tanh,
	Title: "the hyperbolic tangent", Value: "tanh x", Derivative: "1 − tanh² x", Range: "(−1, 1)",
}, {
	Name: "relu", GoName: "ReLU", Family: "linear", Formula: relu,
	Title: "the rectified linear unit", Value: "max(x, 0)", Derivative: "1 if x > 0, else 0", Range: "[0, ∞)",
	Accuracy: exactly, SlopeAccuracy: exactly,
}, {
	Name: "leaky_relu", GoName: "LeakyReLU", Family: "linear", Formula: leakyReLU,
	Params: []Parameter{{Name: "slope", Preset: 0.01}},
	Title:  "the leaky rectifier", Value: "x if x > 0, else slope·x", Derivative: "1 if x > 0, else slope",
	Range: "(−∞, ∞) for a positive slope",
}, {
	Name: "elu", GoName: "ELU", Family: "exponential", Formula: elu, TunePresets: true,
	Params: []Parameter{{Name: "alpha", Preset: 1}},
	Title:  "the exponential linear unit", Value: "x if x > 0, else alpha·(exp(x) − 1)",
	Derivative: "1 if x > 0, else alpha·exp(x)", Range: "(−alpha, ∞) for a positive alpha",
}, {
	Name: "selu", GoName: "SELU", Family: "exponential", Formula: selu, HideParams: true,
	Params: []Parameter{{Name: "alpha", Preset: 1.6732632423543772}, {Name: "scale", Preset: 1.0507009873554805, Rule: "nonZero"}},
	Title:  "the scaled exponential linear unit", Value: "scale·x if x > 0, else scale·alpha·(exp(x) − 1)",
	Derivative: "scale if x > 0, else scale·alpha·exp(x)", Range: "(−1.7581, ∞)",
}, {
	Name: "gelu", GoName: "GELU", Family: "gelu", Formula: gelu,
	Title: "the Gaussian error linear unit", Value: "x·Φ(x) = x·(1 + erf(x/√2))/2", Derivative: "Φ(x) + x·φ(x)",
	Range: "[−0.16997, ∞)", Accuracy: dip, SlopeAccuracy: dipped,
}, {
	Name: "gelu_tanh", GoName: "GELUTanh", Family: "gelu", Formula: geluTanh,
	Title: "the tanh form of GELU", Value: "x·(1 + tanh u)/2, with u = √(2/π)·(x + 0.044715·x³)",
	Derivative: "(1 + tanh u)/2 + x·u′·(1 − tanh² u)/2, with u = √(2/π)·(x + 0.044715·x³)", Range: "[−0.17004, ∞)", Accuracy: dip, SlopeAccuracy: dipped,
}, {
	Name: "silu", GoName: "SiLU", Family: "sigmoid", Formula: silu,
	Title: "the sigmoid linear unit", Value: "x·σ(x) = x/(1 + exp(−x))", Derivative: "σ(x)·(1 + x·σ(−x))",
	Range: "[−0.27846, ∞)", SlopeAccuracy: dipped,
}, {
	Name: "swish", GoName: "Swish", Family: "sigmoid", Formula: swish, TunePresets: true,
	Params: []Parameter{{Name: "beta", Preset: 1}},
	Title:  "swish", Value: "x·σ(beta·x)", Derivative: "σ(z)·(1 + z·σ(−z)), with z = beta·x",
	Range: "[−0.27846/beta, ∞) for a positive beta", Accuracy: slack, SlopeAccuracy: dipped,
}, {
	Name: "mish", GoName: "Mish", Family: "sigmoid", Formula: mish,
	Title: "mish", Value: "x·t, with t = tanh(ln(1 + exp(x)))", Derivative: "t + x·σ(x)·(1 − t²), with t = tanh(ln(1 + exp(x)))",
	Range: "[−0.30884, ∞)", SlopeAccuracy: dipped,
}, {
	Name: "softplus", GoName: "Softplus", Family: "exponential", Formula: softplus, TunePresets: true,
	Params: []Parameter{{Name: "beta", Preset: 1, Rule: "nonZero"}},
	Title:  "softplus", Value: "ln(1 + exp(beta·x))/beta", Derivative: "σ(beta·x)", Range: "(0, ∞) for a positive beta",
	Accuracy: "The error is at most 4 ULP; unless beta is 1, from the true value at an input within 1 ULP of x.",
}, {
	Name: "hardswish", GoName: "Hardswish", Family: "linear", Formula: hardswish,
	Title: "hardswish", Value: "x·min(max(x + 3, 0), 6)/6", Derivative: "0 if x ≤ −3, 1 if x ≥ 3, else x/3 + 1/2",
	Range: "[−0.375, ∞)",
}, {
	Name: "hardsigmoid", GoName: "Hardsigmoid", Family: "linear", Formula: hardsigmoid, HideParams: true,
	Params: []Parameter{{Name: "slope", Preset: 1.0 / 6, Rule: "nonZero"}, {Name: "offset", Preset: 0.5}},
	Title:  "the hard sigmoid", Value: "min(max(slope·x + offset, 0), 1)",
	Derivative: "slope strictly between the corners, else 0", Range: "[0, 1]", Accuracy: slack,
}, {
	Name: "relu6", GoName: "ReLU6", Like: "hardtanh", Args: [2]float64{0, 6},
	Title: "the rectifier capped at 6", Value: "min(max(x, 0), 6)", Derivative: "1 if 0 < x < 6, else 0", Range: "[0, 6]",
	Accuracy: exactly, SlopeAccuracy: exactly,
}, {
	Name: "quick_gelu", GoName: "QuickGELU", Family: "sigmoid", Formula: quickGELU,
	Title: "the sigmoid form of GELU", Value: "x·σ(1.702·x)", Derivative: "σ(z)·(1 + z·σ(−z)), with z = 1.702·x",
	Range: "[−0.16361, ∞)", Accuracy: slack, SlopeAccuracy: dipped,
}, {
	Name: "relu2", GoName: "ReLU2", Family: "linear", Formula: relu2,
	Title: "the squared rectifier", Value: "max(x, 0)²", Derivative: "2·max(x, 0)", Range: "[0, ∞)",
}, {
	Name: "celu", GoName: "CELU", Family: "exponential", Formula: celu, TunePresets: true,
	Params: []Parameter{{Name: "alpha", Preset: 1, Rule: "nonZero"}},
	Title:  "the continuously differentiable ELU", Value: "x if x > 0, else alpha·(exp(x/alpha) − 1)",
	Derivative: "1 if x > 0, else exp(x/alpha)", Range: "(−alpha, ∞) for a positive alpha", Accuracy: slack,
}, {
	Name: "hardtanh", GoName: "Hardtanh", Family: "linear", Formula: hardtanh,
	Params: []Parameter{{Name: "min", GoName: "lo", Preset: -1}, {Name: "max", GoName: "hi", Preset: 1, Rule: "notBelowFirst"}},
	Title:  "the hard tanh", Value: "min(max(x, lo), hi)", Derivative: "1 if lo < x < hi, else 0", Range: "[lo, hi]",
	Accuracy: exactly, SlopeAccuracy: exactly,
}, {
	Name: "log_sigmoid", GoName: "LogSigmoid", Family: "exponential", Formula: logSigmoid,
	Title: "the logarithm of the sigmoid", Value: "−ln(1 + exp(−x))", Derivative: "σ(−x)", Range: "(−∞, 0)",
}, {
	Name: "softsign", GoName: "Softsign", Family: "sigmoid", Formula: softsign,
	Title: "softsign", Value: "x/(1 + |x|)", Derivative: "1/(1 + |x|)²", Range: "(−1, 1)",
}, {
	Name: "hardshrink", GoName: "Hardshrink", Family: "linear", Formula: hardshrink,
	Params: []Parameter{{Name: "lambda", Preset: 0.5}},
	Title:  "hard shrinkage", Value: "x if |x| > lambda, else 0", Derivative: "1 if |x| > lambda, else 0",
	Range: "(−∞, −lambda) ∪ {0} ∪ (lambda, ∞)", Accuracy: exactly, SlopeAccuracy: exactly,
}, {
	Name: "softshrink", GoName: "Softshrink", Family: "linear", Formula: softshrink,
	Params: []Parameter{{Name: "lambda", Preset: 0.5, Rule: "nonNegative"}},
	Title:  "soft shrinkage", Value: "sign(x)·max(|x| − lambda, 0)", Derivative: "1 if |x| > lambda, else 0",
	Range: "(−∞, ∞)", SlopeAccuracy: exactly,
}, {
	Name: "tanhshrink", GoName: "Tanhshrink", Family: "sigmoid", Formula: tanhshrink,
	Title: "tanh shrinkage", Value: "x − tanh x", Derivative: "tanh² x", Range: "(−∞, ∞)",
}, {
	Name: "threshold", GoName: "Threshold", Family: "linear", Formula: threshold,
	Params: []Parameter{{Name: "threshold", Required: true}, {Name: "value", Required: true}},
	Title:  "a threshold", Value: "x if x > threshold, else value", Derivative: "1 if x > threshold, else 0",
	Range: "{value} ∪ (threshold, ∞)", Accuracy: exactly, SlopeAccuracy: exactly,
}}

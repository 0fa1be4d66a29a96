package spec

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive/internal/spec/expr"
)

// A NamedFormula is a formula that a spec can call by name. Its parameters are
// its definitions, in order, and their values are the defaults.
type NamedFormula struct {
	Name, Title string
	Text        string

	positive string // a parameter that must be above 0
}

// NamedFormulas lists the named formulas. Those of Keras, JAX and Hugging Face
// have that framework's defaults, and are arranged so that they do not cancel.
var NamedFormulas = []NamedFormula{
	{Name: "exponential", Title: "the exponential", Text: "exp(x)"},
	{
		Name: "squareplus", Title: "squareplus, (x + √(x² + b))/2", positive: "b",
		Text: "where(x > 0, x, 0) + b/2/(sqrt(x^2 + b) + where(x > 0, x, -x)); b=4",
	},
	{Name: "sparse_plus", Title: "the sparse softplus", Text: "where(x < 1, relu(x + 1)^2/4, x)"},
	{Name: "sparse_sigmoid", Title: "the sparse sigmoid", Text: "clamp(x + 1, 0, 2)/2"},
	{Name: "log1mexp", Title: "ln(1 − exp(−x)), for x > 0", Text: "where(x < log(2), log(-expm1(-x)), log1p(-exp(-x)))"},
	{Name: "gelu_10", Title: "GELU clipped at ±10", Text: "clamp(gelu(x), -10, 10)"},
	{
		Name: "laplace", Title: "the Laplace activation of MEGA", positive: "sigma",
		Text: "(1 + erf((x - mu)/(sigma*sqrt(2))))/2; mu=0.707107; sigma=0.282095",
	},
	{Name: "sqrtsoftplus", Title: "the square root of softplus", Text: "where(x > -40, sqrt(softplus(x)), exp(x/2))"},
	{
		Name: "xielu", Title: "xIELU, the expanded integral of ELU",
		Text: "where(x > 0, alpha_p*x^2, alpha_n*(expm1(min(x, eps)) - x)) + beta*x; learn alpha_p=0.8; learn alpha_n=0.8; beta=0.5; eps=-1e-6",
	},
	{Name: "snake", Title: "Snake, a periodic activation", Text: "x + sin(alpha*x)^2/alpha; learn alpha=1"},
	{Name: "star_relu", Title: "StarReLU, a scaled and shifted relu2", Text: "scale*relu(x)^2 + bias; learn scale=0.8944; learn bias=-0.4472"},
	{Name: "softcap", Title: "the soft cap", Text: "cap*tanh(x/cap); cap=30"},
}

func namedFormula(name string) *NamedFormula {
	if i := slices.IndexFunc(NamedFormulas, func(f NamedFormula) bool { return f.Name == name }); i >= 0 {
		return &NamedFormulas[i]
	}
	return nil
}

// Params returns f's parameters, each with its default for a value.
func (f *NamedFormula) Params() []expr.Param {
	var params []expr.Param
	for _, definition := range strings.Split(f.Text, "; ")[1:] {
		name, text, _ := strings.Cut(strings.TrimPrefix(definition, "learn "), "=")
		value, _ := strconv.ParseFloat(text, 64) // a test parses every Text
		params = append(params, expr.Param{Name: name, Value: value, Default: value})
	}
	return params
}

// check returns an error if one of m's constant parameters makes no sense for f.
func (f *NamedFormula) check(m Meaning) error {
	for i, p := range f.Params()[:len(m.Params)] {
		switch v := m.Params[i]; {
		case m.varying[i] != nil:
		case math.IsNaN(v) || math.Abs(v) > math.MaxFloat32:
			return fmt.Errorf("%s of %s must be a finite float32", p.Name, f.Name)
		case p.Name == f.positive && float32(v) <= 0:
			return fmt.Errorf("%s of %s must be positive", p.Name, f.Name)
		}
	}
	return nil
}

// writtenOut returns the formula of a catalogue function that has parameters,
// for when one of them is learned or depends on x. Their values here are replaced.
func writtenOut(name string) string {
	switch name {
	case "leaky_relu":
		return "where(x > 0, x, slope*x); slope=0.01"
	case "elu":
		return "where(x > 0, x, alpha*expm1(x)); alpha=1"
	case "selu":
		return "scale*where(x > 0, x, alpha*expm1(x)); alpha=1; scale=1"
	case "swish":
		return "x*sigmoid(beta*x); beta=1"
	case "softplus":
		return "softplus(beta*x)/beta; beta=1"
	case "hardsigmoid":
		return "clamp(slope*x + offset, 0, 1); slope=1; offset=1"
	case "celu":
		return "where(x > 0, x, alpha*expm1(x/alpha)); alpha=1"
	case "hardtanh":
		return "where(x <= low, low, where(x >= high, high, x)); low=-1; high=1"
	case "hardshrink":
		return "where(abs(x) <= lambda, 0, x); lambda=0.5"
	case "softshrink":
		return "where(abs(x) <= lambda, 0, x - sign(x)*lambda); lambda=0.5"
	case "threshold":
		return "where(x <= limit, value, x); limit=0; value=0"
	}
	panic("spec: " + name + " has no formula")
}

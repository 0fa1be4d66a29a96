package ogive

import (
	"fmt"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/spec"
)

// Parse returns the activation that text names, such as "gelu",
// "leaky_relu(0.2)" or "hardtanh(max=2)". Case, hyphens and underscores in a
// name do not matter.
//
// The prefixes "torch:", "keras:", "jax:", "onnx:" and "hf:" give a name that
// framework's meaning, defaults and parameter names: "jax:gelu" is the tanh
// form, and "keras:LeakyReLU" has slope 0.3. A framework's name or keyword
// needs no prefix where it can mean only one thing, as in "gelu_new" and
// "gelu(approximate='tanh')".
//
// Text that uses the variable x is a formula, whose derivative is automatic:
//
//	x*tanh(softplus(x))
//	where(x > 0, x^2, expm1(x) - x/2)
//	c*tanh(x/c); c=30
//	x + sin(a*x)^2/a; learn a=1
//
// A formula that is a function of the catalogue returns that function:
// "x*sigmoid(x)" is silu. docs/formulas.md describes the language.
//
// An unknown name is an error, never a near match. So are the functions that do not
// work on each value alone: for those, see [Softmax], [PReLU] and [Gated].
func Parse(text string) (Func, error) {
	formula, err := spec.ParseFormula(text)
	if err != nil {
		return Func{}, fmt.Errorf("ogive: %.80q: %w", text, err)
	}
	return Func(engine.FormulaFunc(formula)), nil
}

// MustParse is like [Parse] but panics on an error. It is for specs written in
// the program itself.
func MustParse(text string) Func {
	f, err := Parse(text)
	if err != nil {
		panic(err.Error())
	}
	return f
}

// ParseList parses specs separated by commas, such as "gelu,hardtanh(0,1)".
// A comma in parentheses, or between a formula's definitions, belongs to its spec.
func ParseList(list string) ([]Func, error) {
	var funcs []Func
	for _, text := range spec.Split(list) {
		f, err := Parse(text)
		if err != nil {
			return nil, err
		}
		funcs = append(funcs, f)
	}
	return funcs, nil
}

// UnmarshalText sets f as [Parse] would, so that a Func can be a field of a
// JSON config or a [flag.TextVar]. On an error f is unchanged.
func (f *Func) UnmarshalText(text []byte) error {
	parsed, err := Parse(string(text))
	if err != nil {
		return err
	}
	*f = parsed
	return nil
}

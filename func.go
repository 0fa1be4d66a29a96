package ogive

import (
	"fmt"
	"math"

	"github.com/ogive-go/ogive/internal/engine"
)

// A Func is an activation chosen at run time, by [New] or [Parse]: a function of
// the catalogue with its parameters, or a formula. It is small and comparable, and
// two are equal if they have the same [Func.String]. The zero Func is the identity.
type Func engine.Func

// Names lists the activations of the catalogue.
func Names() []string { return engine.Names() }

// New returns the activation that has one of the [Names]. Parameters that are
// left out take their defaults; threshold has none. They must make sense for every
// element type, and so fit in a float32. One that scales the input or the output of
// elu, selu, celu, swish, softplus or hardsigmoid must lie between 1e-18 and 1e18 in size, if it is not 0.
func New(name string, params ...float64) (Func, error) {
	f, err := engine.NewFunc(name, params...)
	return Func(f), err
}

// Name returns f's name, such as "leaky_relu" or "snake". For a formula that has
// no name, it is the same as [Func.String].
func (f Func) Name() string { return engine.Func(f).Name() }

// Params returns the values of f's parameters, defaults included. A formula that has no name has none.
func (f Func) Params() []float64 { return engine.Func(f).Params() }

// ParamNames returns the names of f's parameters, in the order of [Func.Params].
func (f Func) ParamNames() []string { return engine.Func(f).ParamNames() }

// String returns a spec that parses back to f: its name, and its parameters
// unless they are the defaults; or else its formula, with its definitions written out.
func (f Func) String() string { return engine.Func(f).String() }

// IsFormula reports whether f is a formula, named or not, rather than one of the [Names].
func (f Func) IsFormula() bool { return engine.Func(f).Formula() != nil }

// A Learned is a parameter of a formula that training learns, such as the a of
// "x + sin(a*x)^2/a; learn a=1".
type Learned struct {
	Name  string
	Value float64 // training starts from it, and everything else uses it
}

// Learned returns the learned parameters of f, if it has any.
func (f Func) Learned() []Learned {
	var learned []Learned
	if formula := engine.Func(f).Formula(); formula != nil {
		for _, p := range formula.Learned {
			learned = append(learned, Learned{p.Name, p.Value})
		}
	}
	return learned
}

// WithLearned returns f with other values for its learned parameters, in the order of
// [Func.Learned]. It is an error if [Parse] would refuse the formula with those values.
func (f Func) WithLearned(values ...float64) (Func, error) {
	learned := f.Learned()
	if len(values) != len(learned) {
		return Func{}, fmt.Errorf("ogive: %v has %d learned parameters, but got %d values", f, len(learned), len(values))
	}
	if len(values) == 0 {
		return f, nil
	}
	for i, v := range values {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return Func{}, fmt.Errorf("ogive: %v: %s must be finite, not %v", f, learned[i].Name, v)
		}
	}
	return Parse(engine.Func(f).Formula().WithLearned(values).String())
}

// MarshalText returns the spec of [Func.String].
func (f Func) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

func (f Func) kernels() engine.Kernels { return engine.Func(f).Kernels() }

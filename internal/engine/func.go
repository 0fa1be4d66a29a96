package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/spec/expr"
)

// A Func is an activation with its parameters. The root package's Func converts to it,
// which is how layers hand one to the engine. The zero Func is the identity.
type Func struct {
	index   uint8 // in the catalogue
	p, q    float64
	formula *formula // if it is not nil, the other fields are 0
}

// Names lists the activations of the catalogue.
func Names() []string {
	names := make([]string, len(catalogue))
	for i, a := range catalogue {
		names[i] = a.Name
	}
	return names
}

// NewFunc returns the activation that has one of the [Names]. Parameters that are
// left out take their defaults; threshold has none. They must make sense for every
// element type, and so fit in a float32.
func NewFunc(name string, params ...float64) (Func, error) {
	index := catalogueIndex(name)
	if index < 0 {
		return Func{}, fmt.Errorf("ogive: unknown activation %q", name)
	}
	f, a := Func{index: uint8(index)}, catalogue[index]
	switch {
	case len(params) > 0 && len(a.Params) == 0:
		return Func{}, fmt.Errorf("ogive: %s takes no parameters", name)
	case len(params) > len(a.Params):
		return Func{}, fmt.Errorf("ogive: %s takes only %s, but got %d parameters", name, strings.Join(f.ParamNames(), " and "), len(params))
	}
	var values [2]float64
	for i, p := range a.Params {
		switch {
		case i < len(params):
			values[i] = params[i]
		case p.Required:
			return Func{}, fmt.Errorf("ogive: %s(%s) has no default for %s", name, strings.Join(f.ParamNames(), ","), p.Name)
		default:
			values[i] = p.Default
		}
	}
	if err := a.check(values, true); err != nil {
		return Func{}, err
	}
	f.p, f.q = values[0], values[1]
	return f, nil
}

func (f Func) activation() *Activation { return catalogue[f.index] }

// catalogueIndex returns the place of a name in the catalogue, or −1.
func catalogueIndex(name string) int {
	return slices.IndexFunc(catalogue[:], func(a *Activation) bool { return a.Name == name })
}

// Kernels returns what runs f.
func (f Func) Kernels() Kernels {
	if f.formula != nil {
		return Kernels{kernelPair: kernelPair{&f.formula.forward, &f.formula.backward}}
	}
	return f.activation().bind(f.p, f.q)
}

// Formula returns f's formula, which must not be changed, or nil for a function of the catalogue.
func (f Func) Formula() *expr.Formula {
	if f.formula == nil {
		return nil
	}
	return f.formula.source
}

// Name returns f's name, such as "leaky_relu" or "snake", or else its formula.
func (f Func) Name() string {
	if f.formula != nil {
		return cmp.Or(f.formula.source.Name, f.formula.text)
	}
	return f.activation().Name
}

// Params returns the values of f's parameters, defaults included.
func (f Func) Params() []float64 {
	if f.formula == nil {
		return append([]float64(nil), []float64{f.p, f.q}[:len(f.activation().Params)]...)
	}
	var values []float64
	for _, p := range f.formula.source.Params {
		values = append(values, p.Value)
	}
	return values
}

// ParamNames returns the names of f's parameters, in the order of [Func.Params].
func (f Func) ParamNames() []string {
	var names []string
	if f.formula != nil {
		for _, p := range f.formula.source.Params {
			names = append(names, p.Name)
		}
		return names
	}
	for _, p := range f.activation().Params {
		names = append(names, p.Name)
	}
	return names
}

// String returns a spec that parses back to f: its name, and its parameters
// unless they are the defaults; or else its formula.
func (f Func) String() string {
	if f.formula != nil {
		return f.formula.text
	}
	a := f.activation()
	if a.isDefault(f.p, f.q) && !slices.ContainsFunc(a.Params, func(p Param) bool { return p.Required }) {
		return a.Name
	}
	return a.format([2]float64{f.p, f.q})
}

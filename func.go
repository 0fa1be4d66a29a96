package ogive

import "github.com/ogive-go/ogive/internal/engine"

// A Func is an activation with its parameters, chosen at run time by [New] or
// [Parse]. It is small and comparable. The zero Func is the identity.
type Func engine.Func

// Names lists the activations of the catalogue.
func Names() []string { return engine.Names() }

// New returns the activation that has one of the [Names]. Parameters that are
// left out take their defaults; threshold has none. They must make sense for every
// element type, and so fit in a float32.
func New(name string, params ...float64) (Func, error) {
	f, err := engine.NewFunc(name, params...)
	return Func(f), err
}

// Name returns the catalogue's name for f, such as "leaky_relu".
func (f Func) Name() string { return engine.Func(f).Name() }

// Params returns the values of f's parameters, defaults included.
func (f Func) Params() []float64 { return engine.Func(f).Params() }

// ParamNames returns the names of f's parameters, in the order of [Func.Params].
func (f Func) ParamNames() []string { return engine.Func(f).ParamNames() }

// String returns a spec that parses back to f: its name, and its parameters
// unless they are the defaults.
func (f Func) String() string { return engine.Func(f).String() }

// MarshalText returns the spec of [Func.String].
func (f Func) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

func (f Func) kernels() engine.Kernels { return engine.Func(f).Kernels() }

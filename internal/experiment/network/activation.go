package network

import (
	"cmp"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/health"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/spec"
	"github.com/ogive-go/ogive/nn"
)

// An Activation is a function as a network uses it: with the gain that suits it, and any parameters that it learns.
type Activation struct {
	f       ogive.Func // before training
	isPReLU bool
	gated   string // the name of the gated unit that applies f to its gate, if it is one
	gain    float64
}

const initialSlope = 0.25 // of PReLU, as in PyTorch

// ParseActivation reads a spec, a gated unit, or prelu, which learns one slope for each layer.
func ParseActivation(text string) (Activation, error) {
	if meaning, err := spec.Resolve(text, nil); err == nil && meaning.Name == spec.PReLU {
		a := NewActivation(leakyReLU(initialSlope))
		a.isPReLU = true
		return a, nil
	}
	if named, err := explain.Parse(text); err != nil {
		return Activation{}, err
	} else if named.Kind == explain.Gated {
		a := NewActivation(named.Func)
		a.gated = named.Name
		return a, nil
	}
	f, err := ogive.Parse(text) // which says why softmax will not do
	if err != nil {
		return Activation{}, err
	}
	return NewActivation(f), nil
}

// NewActivation returns the Activation of f.
func NewActivation(f ogive.Func) Activation {
	const maxGain = 100 // a function that needs more passes so little signal that no gain would help
	gain := properties.Gain(f)
	if gain > maxGain || !(gain > 0) {
		gain = 1
	}
	return Activation{f: f, gain: gain}
}

func leakyReLU(slope float64) ogive.Func {
	f, _ := ogive.New("leaky_relu", slope) // a slope that has overflowed gives the identity
	return f
}

// String returns the activation's spec.
func (a Activation) String() string {
	if a.isPReLU {
		return spec.PReLU
	}
	return cmp.Or(a.gated, a.f.String())
}

// Gated reports whether the activation is a gated unit, f(gate)·up.
func (a Activation) Gated() bool { return a.gated != "" }

// projections returns how many inputs the activation takes for each output.
func (a Activation) projections() int {
	if a.Gated() {
		return 2
	}
	return 1
}

// formula returns the function with any learned parameters as a formula's.
func (a Activation) formula() ogive.Func {
	if a.isPReLU {
		return ogive.MustParse(explain.PReLUFormula)
	}
	return a.f
}

// Gain returns the factor on the initial weights after the activation that keeps the signal's variance.
func (a Activation) Gain() float64 { return a.gain }

// Learned returns the parameters that each layer learns, with their initial values.
func (a Activation) Learned() []ogive.Learned {
	if a.isPReLU {
		return []ogive.Learned{{Name: "slope", Value: initialSlope}}
	}
	return a.f.Learned()
}

// NeedsAlphaDropout reports whether plain dropout would undo the activation's self-normalisation.
func (a Activation) NeedsAlphaDropout() bool { return a.f.Name() == "selu" && !a.Gated() }

// NewLayer returns a layer that applies the activation, with learned parameters of its own.
// For a gated unit, it is the layer of the gate's function.
func (a Activation) NewLayer() nn.Layer {
	if a.isPReLU {
		return nn.NewPReLU(1, initialSlope)
	}
	if len(a.f.Learned()) > 0 {
		return nn.NewLearnedActivation(a.f, 1)
	}
	return nn.Activation{Func: a.f}
}

// Units describes a layer of activations after training.
type Units struct {
	Dead, Saturated float64   // see [health.Units]
	Learned         []float64 // the values reached, in the order of [Activation.Learned]
}

// Inspect describes a layer from [Activation.NewLayer], given its input in rows of width units.
func (a Activation) Inspect(layer nn.Layer, input []float32, width int) (u Units) {
	for _, p := range layer.Parameters() {
		for _, value := range p.Value {
			u.Learned = append(u.Learned, float64(value))
		}
	}
	f := a.f
	if a.isPReLU {
		f = leakyReLU(u.Learned[0])
	} else if trained, err := a.f.WithLearned(u.Learned...); err == nil {
		f = trained // values that make no valid formula leave the initial ones to describe the units
	}
	u.Dead, u.Saturated = health.Units(f, input, width)
	return u
}

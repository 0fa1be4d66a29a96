// Package explain reads the activations that a user names on the command line.
// Each command that explains activations is a package below it.
package explain

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/spec"
)

// A Kind says what an activation takes as input.
type Kind int

// The kinds.
const (
	Elementwise Kind = iota // each value alone
	PReLU                   // each value, and a slope that is learned
	Softmax                 // a vector of scores
	LogSoftmax              // a vector of scores
	Gated                   // two values, gate and up
)

// An Activation is anything that a spec can name, including the functions that
// an [ogive.Func] cannot hold.
type Activation struct {
	Kind Kind
	Name string // a spec, in the catalogue's spelling
	// Func is the activation as a function of one value. For PReLU that is the
	// curve at its initial slope, and for a gated unit the function of the gate.
	// For the softmax kinds it is the first output for the two scores (x, 0).
	Func ogive.Func
	Axis int // of the softmax kinds
}

// OtherNames lists the activations that are not [Elementwise].
var OtherNames = []string{spec.Softmax, spec.LogSoftmax, spec.PReLU, "glu", "swiglu", "geglu", "reglu"}

// gates gives the function that each gated unit applies to its gate.
var gates = map[string]string{"glu": "sigmoid", "swiglu": "silu", "geglu": "gelu", "reglu": "relu"}

// MaxSpecs limits how many activations [Split] and [ParseAll] take.
const MaxSpecs = 64

// FromFunc returns the elementwise activation f.
func FromFunc(f ogive.Func) Activation { return Activation{Name: f.String(), Func: f} }

// Split returns the specs in a command's arguments, each of which may be a list with commas.
func Split(args []string) ([]string, error) {
	var specs []string
	for _, arg := range args {
		specs = append(specs, spec.Split(strings.TrimSuffix(strings.TrimSpace(arg), ","))...)
	}
	if len(specs) > MaxSpecs {
		return nil, fmt.Errorf("%d activations are more than the limit of %d", len(specs), MaxSpecs)
	}
	return specs, nil
}

// ParseAll parses every spec in a command's arguments.
func ParseAll(args []string) ([]Activation, error) {
	specs, err := Split(args)
	if err != nil {
		return nil, err
	}
	return ParseEach(specs)
}

// ParseEach parses specs that have been split already.
func ParseEach(specs []string) ([]Activation, error) {
	activations := make([]Activation, len(specs))
	for i, text := range specs {
		var err error
		if activations[i], err = Parse(text); err != nil {
			return nil, err
		}
	}
	return activations, nil
}

// Parse is [ogive.Parse], extended to the [OtherNames] and to gated(SPEC).
func Parse(text string) (Activation, error) {
	f, err := ogive.Parse(text)
	if err == nil {
		return FromFunc(f), nil
	}
	if parts := gatedCall.FindStringSubmatch(text); parts != nil {
		// torch's glu(dim=-1) has an argument too, which is no spec.
		if a, err := gatedWith(parts[2] + parts[3]); err == nil || strings.EqualFold(parts[1], "gated") {
			return a, err
		}
	}
	text = inputArguments.ReplaceAllString(text, "($1")
	meaning, resolveErr := spec.Resolve(text, nil)
	call, callErr := spec.ParseCall(text)
	if cmp.Or(resolveErr, callErr) != nil {
		return Activation{}, err
	}
	switch meaning.Name {
	case spec.Softmax:
		return softmax(Softmax, meaning, "sigmoid")
	case spec.LogSoftmax:
		return softmax(LogSoftmax, meaning, "log_sigmoid")
	case spec.PReLU:
		return prelu(call)
	case spec.Gated:
		name := strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(call.Name))
		if gates[name] == "" { // a framework's path, such as torch.nn.GLU
			name = "glu"
		}
		return Activation{Kind: Gated, Name: name, Func: ogive.MustParse(gates[name])}, nil
	}
	return Activation{}, err
}

// inputArguments matches the tensors in a framework's call, such as F.softmax(x, dim=1) or F.prelu(x, weight).
var inputArguments = regexp.MustCompile(`\(\s*x(?:\s*,\s*weight)?\s*(?:,|(\)))`)

// gatedCall matches gated(SPEC) or glu(SPEC). A formula's parameters may stand inside the brackets or after them.
var gatedCall = regexp.MustCompile(`(?is)^\s*(gated|glu)\s*\(\s*(.*[a-z].*)\)\s*(;[^)]*)?$`)

// PReLUFormula is PReLU with PyTorch's initial slope, for a layer that can learn only the parameters of a formula.
const PReLUFormula = "where(x > 0, x, slope*x); learn slope=0.25"

// gatedWith returns the gated unit that applies a spec to its gate.
func gatedWith(text string) (Activation, error) {
	if strings.EqualFold(strings.TrimSpace(text), spec.PReLU) {
		return Activation{Kind: Gated, Name: "gated(prelu)", Func: ogive.MustParse(PReLUFormula)}, nil
	}
	f, err := ogive.Parse(text)
	if err != nil {
		return Activation{}, fmt.Errorf("the gate of a gated unit: %w", err)
	}
	a := Activation{Kind: Gated, Name: "gated(" + f.String() + ")", Func: f}
	for name, gate := range gates {
		if gate == f.String() {
			a.Name = name
		}
	}
	return a, nil
}

func softmax(kind Kind, m spec.Meaning, twoClasses string) (Activation, error) {
	axis := m.Params[0]
	if axis != math.Trunc(axis) || math.Abs(axis) > math.MaxInt8 {
		return Activation{}, fmt.Errorf("%v is not an axis", axis)
	}
	return Activation{Kind: kind, Name: m.Name, Func: ogive.MustParse(twoClasses), Axis: int(axis)}, nil
}

func prelu(call spec.Call) (Activation, error) {
	slope := 0.25 // PyTorch's initial slope
	if strings.Contains(strings.ToLower(call.Prefix+call.Name), "keras") {
		slope = 0
	}
	for _, arg := range call.Args {
		positional := arg.Key == "" && call.Prefix == "" && call.Name == spec.PReLU && len(call.Args) == 1
		switch {
		case arg.Value.Word == "" && (positional || arg.Key == "slope" || arg.Key == "init"):
			slope = arg.Value.Number
		case arg.Key != "num_parameters":
			return Activation{}, errors.New("write prelu alone, or with its initial slope as in prelu(0.1)")
		}
	}
	f, err := ogive.New("leaky_relu", slope)
	return Activation{Kind: PReLU, Name: fmt.Sprintf("prelu(%v)", slope), Func: f}, err
}

// NeedsVector returns an error for the softmax kinds, which have no result for
// a single value. consequence completes the message.
func (a Activation) NeedsVector(consequence string) error {
	if a.Kind != Softmax && a.Kind != LogSoftmax {
		return nil
	}
	return fmt.Errorf(`%s works on a vector of scores, not on each value alone, so %s; see "ogive show %[1]s"`, a.Name, consequence)
}

// All returns the catalogue and then the named formulas, with their default parameters.
func All() []Activation {
	var all []Activation
	for _, f := range properties.Catalogue() {
		all = append(all, FromFunc(f))
	}
	for _, named := range spec.NamedFormulas {
		all = append(all, FromFunc(ogive.MustParse(named.Name)))
	}
	return all
}

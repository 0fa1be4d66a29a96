package ogive

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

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
// A function outside the catalogue is an error, never a near match.
func Parse(text string) (Func, error) {
	meaning, err := spec.Resolve(text, catalogueRows())
	if err == nil {
		err = checkElementwise(meaning.Name)
	}
	if err != nil {
		return Func{}, fmt.Errorf("ogive: %.80q: %w", text, err)
	}
	return New(meaning.Name, meaning.Params...)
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
// A comma in parentheses belongs to its spec.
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

// catalogueRows describes the catalogue in the form of a framework's table.
func catalogueRows() []spec.Row {
	catalogue := engine.Catalogue()
	rows := make([]spec.Row, len(catalogue))
	for i, a := range catalogue {
		var names, signature []string
		for _, p := range a.Params {
			declared := p.Name
			if !p.Required {
				declared += "=" + strconv.FormatFloat(p.Default, 'g', -1, 64)
			}
			names, signature = append(names, p.Name), append(signature, declared)
		}
		rows[i] = spec.Row{Names: a.Name, Params: strings.Join(signature, ", "), Means: a.Name}
		if len(names) > 0 {
			rows[i].Means += "(" + strings.Join(names, ", ") + ")"
		}
	}
	return rows
}

func checkElementwise(name string) error {
	switch name {
	case spec.Softmax:
		return errors.New("softmax works along an axis, not on each value alone: use ogive.Softmax")
	case spec.LogSoftmax:
		return errors.New("log_softmax works along an axis, not on each value alone: use ogive.LogSoftmax")
	case spec.PReLU:
		return errors.New("prelu needs learned slopes: use ogive.PReLU, or leaky_relu(slope) for a single one")
	case spec.Gated:
		return errors.New("a gated unit has two inputs: use ogive.Gated")
	}
	return nil
}

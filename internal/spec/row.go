package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/spec/expr"
)

// A Row says what some names of a framework mean.
type Row struct {
	// Names holds the names, separated by spaces, as paths below the
	// framework's module.
	Names string

	// Params is their signature without the input, as in Python:
	// "threshold, value, inplace=False".
	Params string

	// Means is one of ogive's own names, in terms of Params: "threshold(threshold, value)".
	// If the parameters decide which function is meant, it is a list of clauses,
	// separated by semicolons, and the first whose conditions hold applies:
	// "hardshrink(lambd) if bias=0; softshrink(lambd) if bias=lambd".
	// It is empty for a function that ogive does not have.
	Means string
}

// A Meaning is the name of a catalogue function or of a named formula, with its
// leading parameters. The rest take their defaults.
type Meaning struct {
	Name   string
	Params []float64

	varying [maxParams]*expr.Node // in a formula, the parameters that are not constant
}

// maxParams is the most parameters that a function has.
const maxParams = 4

func (m Meaning) equal(other Meaning) bool {
	return m.Name == other.Name && m.varying == other.varying && slices.Compare(m.Params, other.Params) == 0 // unlike Equal, NaN is NaN
}

// bindings gives each parameter of a signature its value.
type bindings []Arg

// signature lists the row's parameters with their defaults, if they have any.
func (r Row) signature() (params bindings, required int) {
	if r.Params == "" {
		return nil, 0
	}
	for param := range strings.SplitSeq(r.Params, ", ") {
		key, preset, optional := strings.Cut(param, "=")
		if !optional {
			required++
		}
		params = append(params, Arg{key, bindings(nil).value(preset)})
	}
	return params, required
}

func (b bindings) index(key string) int {
	return slices.IndexFunc(b, func(a Arg) bool { return fold(a.Key) == fold(key) })
}

// value reads a term of a row: a parameter's name, or a literal.
func (b bindings) value(term string) Value {
	if i := b.index(term); i >= 0 {
		return b[i].Value
	}
	literal, _ := parseValue(term) // fails only for the absent default of a required parameter
	return literal
}

// bind matches arguments to the row's signature, as Python does.
func (r Row) bind(name string, args []Arg) (bindings, error) {
	params, required := r.signature()
	given := make([]bool, len(params))
	for i, arg := range args {
		if arg.Key != "" {
			i = params.index(arg.Key)
		}
		switch {
		case len(params) == 0:
			return nil, fmt.Errorf("%s takes no parameters", name)
		case i < 0:
			return nil, fmt.Errorf("no parameter %q in %s(%s)", arg.Key, name, r.Params)
		case i >= len(params):
			return nil, fmt.Errorf("too many parameters for %s(%s)", name, r.Params)
		case given[i]:
			return nil, fmt.Errorf("%s is given twice", params[i].Key)
		case params[i].Value.isBool() && !arg.Value.isBool():
			return nil, fmt.Errorf("%s of %s must be True or False", params[i].Key, name)
		}
		params[i].Value, given[i] = arg.Value, true
	}
	if i := slices.Index(given[:required], false); i >= 0 {
		return nil, fmt.Errorf("%s is missing: want %s(%s)", params[i].Key, name, r.Params)
	}
	return params, nil
}

// meaning picks the first of the row's clauses whose conditions hold.
func (r Row) meaning(name string, params bindings) (Meaning, error) {
	var needs []string
	for clause := range strings.SplitSeq(r.Means, "; ") {
		target, conditions, conditional := strings.Cut(clause, " if ")
		if !conditional || params.satisfy(conditions) {
			return params.substitute(target)
		}
		needs = append(needs, conditions)
	}
	return Meaning{}, fmt.Errorf("with these parameters %s is outside the catalogue, which has it for %s; otherwise write it as a formula in x",
		name, strings.Join(needs, "; or "))
}

// satisfy reports whether conditions, such as "a=0, b>=20", all hold.
func (b bindings) satisfy(conditions string) bool {
	for condition := range strings.SplitSeq(conditions, ", ") {
		left, right, _ := strings.Cut(condition, "=")
		left, orMore := strings.CutSuffix(left, ">")
		got, want := b.value(left), b.value(right)
		more := got.Word == "" && got.Number > want.Number
		if got != want && (!orMore || !more) {
			return false
		}
	}
	return true
}

// substitute fills in a spec such as "hardtanh(0, max_value)".
func (b bindings) substitute(target string) (Meaning, error) {
	name, terms, hasTerms := strings.Cut(strings.TrimSuffix(target, ")"), "(")
	meaning := Meaning{Name: name}
	if !hasTerms {
		return meaning, nil
	}
	for term := range strings.SplitSeq(terms, ", ") {
		value := b.value(term)
		if value.Word != "" {
			return Meaning{}, fmt.Errorf("%s must be a number, not %q", term, value)
		}
		meaning.varying[len(meaning.Params)] = value.varying
		meaning.Params = append(meaning.Params, value.Number)
	}
	return meaning, nil
}

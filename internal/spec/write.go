package spec

import (
	"slices"
	"strconv"
	"strings"
)

// A Use is one way to write a function in a framework.
type Use struct {
	Path string   // as in source code: torch.nn.GELU
	Args []string // keyword arguments, in Python: approximate='tanh'
}

// Uses is the reverse of [Resolve]. It lists the framework's ways to write m,
// in the order of its table. They leave out the arguments that match the
// framework's defaults, other than an axis.
func (f *Framework) Uses(m Meaning) []Use {
	var uses []Use
	for _, row := range f.Rows {
		for clause := range strings.SplitSeq(row.Means, "; ") {
			params, ok := row.solve(clause, m)
			if !ok {
				continue
			}
			for path := range strings.FieldsSeq(row.Names) {
				uses = append(uses, Use{f.Module + path, row.arguments(params, m.Name == Softmax || m.Name == LogSoftmax)})
			}
		}
	}
	return uses
}

// Namesakes returns the paths of the framework's names that spell name.
func (f *Framework) Namesakes(name string) []string {
	var paths []string
	for _, row := range f.Rows {
		for path := range strings.FieldsSeq(row.Names) {
			if fold(lastPart(path)) == fold(name) {
				paths = append(paths, f.Module+path)
			}
		}
	}
	return slices.Compact(paths)
}

// solve finds the parameters under which a clause of the row means m.
func (r Row) solve(clause string, m Meaning) (bindings, bool) {
	target, conditions, _ := strings.Cut(clause, " if ")
	name, terms, _ := strings.Cut(strings.TrimSuffix(target, ")"), "(")
	if name != m.Name {
		return nil, false
	}
	params, _ := r.signature()
	for i, term := range strings.Split(terms, ", ") {
		if at := params.index(term); at >= 0 && i < len(m.Params) {
			params[at].Value = Value{Number: m.Params[i]}
		}
	}
	for condition := range strings.SplitSeq(conditions, ", ") {
		left, right, _ := strings.Cut(condition, "=")
		if at := params.index(left); at >= 0 { // a condition with >= finds no parameter, and the default satisfies it
			params[at].Value = params.value(right)
		}
	}
	// A literal term may not match, or an earlier clause may take these parameters.
	got, err := r.meaning(name, params)
	return params, err == nil && got.equal(m)
}

func (r Row) arguments(params bindings, isAxis bool) []string {
	defaults, required := r.signature()
	var args []string
	for i, p := range params {
		switch {
		case isAxis:
			args = append(args, p.Key+"="+p.Value.String())
		case i < required || p.Value != defaults[i].Value:
			args = append(args, p.Key+"="+p.Value.python())
		}
	}
	return args
}

// python writes a number as a float, since ONNX tells 2 from 2.0.
func (v Value) python() string {
	switch {
	case slices.Contains([]string{"true", "false"}, v.Word):
		return strings.ToUpper(v.Word[:1]) + v.Word[1:]
	case v.Word != "":
		return "'" + v.Word + "'"
	}
	text := strconv.FormatFloat(v.Number, 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

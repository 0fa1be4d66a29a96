package expr

import (
	"slices"
	"strings"
)

// A Formula is a function of x, as it was written. Named constants and named
// formulas are written out in its tree, and so are the catalogue's functions
// whose parameters are not constant.
type Formula struct {
	Root    *Node
	Learned []Param // in the order of their Index, with the values that training starts from

	// If the whole formula is a named one, such as snake, these are its name and all its parameters.
	Name   string
	Params []Param
}

// A Param is a named number.
type Param struct {
	Name    string
	Value   float64
	Default float64 // only for the Params of a named formula
}

// String returns the spec of f: its name if it has one, or else its [Formula.Text].
func (f *Formula) String() string {
	if f.Name == "" {
		return f.Text()
	}
	if !slices.ContainsFunc(f.Params, func(p Param) bool { return p.Value != p.Default }) {
		return f.Name
	}
	values := make([]string, len(f.Params))
	for i, p := range f.Params {
		values[i] = formatNumber(p.Value)
	}
	return f.Name + "(" + strings.Join(values, ",") + ")"
}

// Text returns f written out, such as "x + sin(a*x)^2/a; learn a=1".
func (f *Formula) Text() string {
	var b strings.Builder
	write(&b, f.Root, loosest)
	for _, p := range f.Learned {
		b.WriteString("; learn " + p.Name + "=" + formatNumber(p.Value))
	}
	return b.String()
}

// WithLearned returns a copy of f whose learned parameters start from other values.
func (f *Formula) WithLearned(values []float64) *Formula {
	g := &Formula{Root: f.Root, Learned: slices.Clone(f.Learned), Name: f.Name, Params: slices.Clone(f.Params)}
	for i, v := range values {
		g.Learned[i].Value = v
		if at := slices.IndexFunc(g.Params, func(p Param) bool { return p.Name == g.Learned[i].Name }); at >= 0 {
			g.Params[at].Value = v
		}
	}
	return g
}

// Simplified returns f in the form in which it is computed: log(1 + exp(x)) is softplus(x).
func (f *Formula) Simplified() *Node { return readable(NewBuilder(nil).Simplify(f.Root)) }

// Derivative returns the derivative of f with respect to x.
func (f *Formula) Derivative() *Node {
	b := NewBuilder(nil)
	return readable(b.Derivative(b.Simplify(f.Root), b.Input()))
}

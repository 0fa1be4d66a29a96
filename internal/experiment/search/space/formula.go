package space

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/ogive-go/ogive/internal/spec"
	"github.com/ogive-go/ogive/internal/spec/expr"
)

// A Formula is one or two core units.
type Formula struct {
	inner unit // the zero unit if there is only one
	outer unit
	seed  string // the spec, if the formula came from [Seed]
}

// A unit is binary(left, right), or left alone if it has no binary operator.
type unit struct{ binary, left, right use }

// A use is an operator in a formula.
type use struct {
	*operator
	doublings int  // of the values that its learned parameters start from
	ofInner   bool // a unary operator takes the inner unit, not x
}

func (f Formula) hasInner() bool { return f.inner.left.operator != nil }

func (f Formula) withUsualStarts() Formula {
	for _, u := range []*unit{&f.inner, &f.outer} {
		u.binary.doublings, u.left.doublings, u.right.doublings = 0, 0, 0
	}
	return f
}

func (u *unit) operands() []*use {
	if u.binary.operator == nil {
		return []*use{&u.left}
	}
	return []*use{&u.left, &u.right}
}

func (u unit) cost() int {
	if u.binary.operator == nil {
		return u.left.cost
	}
	return u.binary.cost + u.left.cost + u.right.cost
}

// Seed returns the formula that is an elementwise spec. Breeding treats that as one operator.
func Seed(text string) (Formula, error) {
	f, err := spec.ParseFormula(text)
	if err != nil {
		return Formula{}, err
	}
	return Formula{outer: unit{left: use{operator: newOperator(text, f.Root, f.Learned, "")}}, seed: f.String()}, nil
}

// Small returns every formula of one unit, the simplest first.
func (s *Space) Small() (all []Formula) {
	for _, left := range s.unary {
		all = append(all, Formula{outer: unit{left: use{operator: left}}})
	}
	for _, left := range s.unary {
		for _, binary := range s.binary {
			for _, right := range s.unary {
				all = append(all, Formula{outer: unit{use{operator: binary}, use{operator: left}, use{operator: right}}})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Formula) int { return cmp.Compare(a.outer.cost(), b.outer.cost()) })
	return all
}

// A tree is a formula written out.
type tree struct {
	expr.Formula
	divisors []*expr.Node // of the operator div
}

func (f Formula) tree() *tree {
	t, x := new(tree), &expr.Node{Op: expr.Input}
	// Each input is built when it is first needed, so that an unused one declares no parameters.
	input := func() *expr.Node { return x }
	var built *expr.Node
	inner := func() *expr.Node {
		if built == nil {
			built = t.unit(f.inner, input, input)
		}
		return built
	}
	t.Root = t.unit(f.outer, input, inner)
	return t
}

func (t *tree) unit(u unit, x, inner func() *expr.Node) *expr.Node {
	operand := func(o use) func() *expr.Node {
		if o.ofInner {
			return func() *expr.Node { return t.apply(o, inner, nil) }
		}
		return func() *expr.Node { return t.apply(o, x, nil) }
	}
	if u.binary.operator == nil {
		return operand(u.left)()
	}
	root := t.apply(u.binary, operand(u.left), operand(u.right))
	if u.binary.name == "div" {
		t.divisors = append(t.divisors, root.Args[1])
	}
	return root
}

// apply copies an operator's body, with its inputs filled in and with learned parameters of its own.
func (t *tree) apply(u use, first, second func() *expr.Node) *expr.Node {
	copies, variables := map[*expr.Node]*expr.Node{}, map[string]*expr.Node{}
	variable := func(name string, build func() *expr.Node) *expr.Node {
		if variables[name] == nil {
			variables[name] = build()
		}
		return variables[name]
	}
	var copyOf func(n *expr.Node) *expr.Node
	copyOf = func(n *expr.Node) *expr.Node {
		switch {
		case n.Op == expr.Input:
			return variable("x", first)
		case n.Op == expr.Learned && n.Name == u.second:
			return variable(n.Name, second)
		case n.Op == expr.Learned:
			return variable(n.Name, func() *expr.Node { return t.learn(math.Ldexp(u.starts[n.Name], u.doublings)) })
		case copies[n] == nil:
			c := *n
			c.Args = make([]*expr.Node, len(n.Args))
			for i, arg := range n.Args {
				c.Args[i] = copyOf(arg)
			}
			copies[n] = &c
		}
		return copies[n]
	}
	return copyOf(u.body)
}

func (t *tree) learn(start float64) *expr.Node {
	const letters = "abcdghkm" // without e, which is a constant
	index := len(t.Learned)
	name := "p" + strconv.Itoa(index+1)
	if index < len(letters) {
		name = letters[index : index+1]
	}
	t.Learned = append(t.Learned, expr.Param{Name: name, Value: start})
	return &expr.Node{Op: expr.Learned, Name: name, Index: index}
}

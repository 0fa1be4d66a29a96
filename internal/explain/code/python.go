package code

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/spec"
	"github.com/ogive-go/ogive/internal/spec/expr"
)

// A translator turns a formula into the body of a Python function.
//
// Formulas have Python's precedence, so it builds a tree whose names are the
// framework's, and lets package expr print that.
type translator struct {
	dialect
	lines []string           // the assignments so far
	uses  map[*expr.Node]int // how many operations read each node
	names int                // how many variables have been numbered
}

// A scope gives the Python for x and each learned parameter, and for the nodes already translated with them.
type scope struct {
	x      *expr.Node
	params []*expr.Node
	done   map[*expr.Node]*expr.Node
}

func (d dialect) translate(root *expr.Node, params []expr.Param) (body []string) {
	t := &translator{dialect: d, uses: map[*expr.Node]int{}}
	t.countUses(root)
	s := scope{x: verbatim("x"), done: map[*expr.Node]*expr.Node{}}
	for _, p := range params {
		s.params = append(s.params, verbatim(fmt.Sprintf(d.parameter, p.Name)))
	}
	result := t.python(root, s)
	return append(t.lines, "return "+source(result))
}

func (t *translator) countUses(root *expr.Node) {
	for _, n := range root.Nodes() {
		for _, arg := range n.Args {
			t.uses[arg]++
		}
	}
}

// verbatim returns a node that prints as text, and never needs parentheses.
func verbatim(text string) *expr.Node { return &expr.Node{Op: expr.Learned, Name: text} }

func source(n *expr.Node) string { return strings.ReplaceAll(n.String(), "^", "**") }

func pythonFloat(v float64) string {
	text := strconv.FormatFloat(v, 'g', -1, 64)
	switch {
	case math.IsInf(v, 0) || math.IsNaN(v):
		return fmt.Sprintf("float(%q)", strings.ToLower(text))
	case !strings.ContainsAny(text, ".e"):
		return text + ".0"
	}
	return text
}

// assign adds the line "name = n", with a new numbered name, and returns that name.
func (t *translator) assign(prefix string, n *expr.Node, comment string) *expr.Node {
	t.names++
	name := prefix + strconv.Itoa(t.names)
	t.lines = append(t.lines, name+" = "+source(n)+comment)
	return verbatim(name)
}

// python translates n. A node that is used twice is computed once, into a variable.
func (t *translator) python(n *expr.Node, s scope) *expr.Node {
	value, isConstant := expr.Constant(n)
	switch {
	case isConstant && (math.IsInf(value, 0) || math.IsNaN(value)):
		return verbatim(pythonFloat(value))
	case isConstant:
		return expr.Num(value)
	case n.Op == expr.Input:
		return s.x
	case n.Op == expr.Learned:
		return s.params[n.Index]
	case s.done[n] == nil:
		if s.done[n] = t.operation(n, s); t.uses[n] > 1 {
			s.done[n] = t.assign("u", s.done[n], "")
		}
	}
	return s.done[n]
}

func (t *translator) operation(n *expr.Node, s scope) *expr.Node {
	switch {
	case n.Op == expr.Activation:
		return t.activation(n, s)
	case n.Op == expr.Call && n.Name == "where":
		return t.where(n, s)
	}
	args := make([]*expr.Node, len(n.Args))
	for i, arg := range n.Args {
		args[i] = t.python(arg, s)
	}
	switch {
	case n.Op != expr.Call:
		return expr.Apply(n.Op, args...)
	case n.Name == "min" || n.Name == "max":
		args = []*expr.Node{t.asTensor(args[0]), t.asTensor(args[1])}
	case n.Name == "clamp":
		// PyTorch takes two numbers or two tensors as the bounds.
		_, lowIsNumber := expr.Constant(n.Args[1])
		_, highIsNumber := expr.Constant(n.Args[2])
		for i := range args {
			if i == 0 || lowIsNumber != highIsNumber {
				args[i] = t.asTensor(args[i])
			}
		}
	}
	return t.call(n.Name, args...)
}

func (t *translator) call(name string, args ...*expr.Node) *expr.Node {
	return expr.Function(cmp.Or(t.renamed[name], t.module+name), args...)
}

// asTensor converts n if it is a plain Python number.
func (t *translator) asTensor(n *expr.Node) *expr.Node {
	switch {
	case n.Op == expr.Number:
		return verbatim(fmt.Sprintf(t.tensor, pythonFloat(n.Value)))
	case strings.HasPrefix(n.Name, "float("):
		return verbatim(fmt.Sprintf(t.tensor, n.Name))
	}
	return n
}

func (t *translator) where(n *expr.Node, s scope) *expr.Node {
	if holds, isConstant := expr.Constant(n.Args[0]); isConstant {
		return t.python(n.Args[2-int(holds)], s)
	}
	condition := t.python(n.Args[0], s)
	if mayNotBeFinite(n.Args[1]) || mayNotBeFinite(n.Args[2]) {
		condition = t.assign("mask", condition, "  # below, it keeps NaN from the unused branch out of the gradient")
	}
	var branches [2]*expr.Node
	for i, branch := range n.Args[1:] {
		if mayNotBeFinite(branch) {
			branches[i] = t.python(branch, t.masked(s, branch, condition, i == 0))
		} else {
			branches[i] = t.python(branch, s)
		}
	}
	if branches[0].Op == expr.Number && branches[1].Op == expr.Number { // or the result would not have the type of x
		branches[0] = t.asTensor(branches[0])
	}
	return t.call("where", condition, branches[0], branches[1])
}

// masked returns the scope for a branch of where, which is used when condition equals taken.
//
// The frameworks differentiate in reverse. They send a gradient of 0 into the unused
// branch, and get NaN back if its derivative is not finite. Passing the branch's
// inputs through a where of their own discards that NaN.
func (t *translator) masked(s scope, branch, condition *expr.Node, taken bool) scope {
	mask := func(prefix string, input *expr.Node) *expr.Node {
		a, b := input, verbatim("1.0")
		if !taken {
			a, b = b, a
		}
		return t.assign(prefix, t.call("where", condition, a, b), "")
	}
	inner := scope{s.x, slices.Clone(s.params), map[*expr.Node]*expr.Node{}}
	for _, n := range branch.Nodes() {
		switch {
		case n.Op == expr.Input && inner.x == s.x:
			inner.x = mask("x", s.x)
		case n.Op == expr.Learned && inner.params[n.Index] == s.params[n.Index]:
			inner.params[n.Index] = mask("p", s.params[n.Index])
		}
	}
	return inner
}

// mayNotBeFinite reports whether root can have an infinite or NaN derivative at inputs of ordinary size.
func mayNotBeFinite(root *expr.Node) bool {
	return slices.ContainsFunc(root.Nodes(), func(n *expr.Node) bool {
		if _, isConstant := expr.Constant(n); isConstant {
			return false
		}
		if n.Op != expr.Div && n.Op != expr.Pow {
			return n.Op == expr.Call && slices.Contains([]string{"exp", "expm1", "sinh", "cosh", "log", "log1p", "sqrt"}, n.Name)
		}
		right, isConstant := expr.Constant(n.Args[1])
		return !isConstant || n.Op == expr.Pow && (right < 1 || right != math.Trunc(right))
	})
}

// writtenOut holds the catalogue's functions that some framework lacks, at least
// for some parameters, in terms of others. The verbs are the parameters.
var writtenOut = map[string]string{
	"identity":    "x",
	"selu":        "%[2]v*elu(x, %[1]v)",
	"swish":       "x*sigmoid(%v*x)",
	"quick_gelu":  "x*sigmoid(1.702*x)",
	"softplus":    "softplus(%v*x)/%[1]v",
	"hardsigmoid": "clamp(%v*x + %v, 0, 1)",
	"relu2":       "relu(x)^2",
	"hardtanh":    "clamp(x, %v, %v)",
	"hardshrink":  "where(abs(x) <= %v, 0, x)",
	"softshrink":  "x - clamp(x, -%v, %[1]v)",
	"tanhshrink":  "x - tanh(x)",
	"threshold":   "where(x <= %v, %v, x)",
}

func (t *translator) activation(n *expr.Node, s scope) *expr.Node {
	input := t.asTensor(t.python(n.Args[0], s))
	f, err := ogive.New(n.Name, n.Params()...)
	if use, ok := t.activations.bestUse(meanings(f)); ok && err == nil {
		args := []*expr.Node{input}
		for _, keyword := range use.Args {
			args = append(args, verbatim(keyword))
		}
		return expr.Function(use.Path, args...)
	}
	var params []any
	for _, p := range n.Params() {
		params = append(params, p)
	}
	text := fmt.Sprintf(writtenOut[n.Name], params...)
	formula, err := spec.ParseFormula(text)
	if err != nil {
		panic(fmt.Sprintf("%s has no formula for %s: %v", t.title, n.Name, err)) // a test tries them all
	}
	if len(input.Args) > 0 && strings.Count(text, "x") > 1 {
		input = t.assign("u", input, "")
	}
	return t.python(formula.Root, scope{x: input, done: map[*expr.Node]*expr.Node{}})
}

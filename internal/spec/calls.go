package spec

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/spec/expr"
)

// The part of the parser that gives names and calls their meaning.

// An argument of a call is an expression, or else a word such as 'tanh' or True.
type argument struct {
	at   token
	key  string // empty if it is positional
	node *expr.Node
	word string
}

// name reads what starts with the name first: a variable, a constant or a call.
func (p *parser) name(first token) *expr.Node {
	d := p.definitionOf(first.text)
	if d != nil && !p.peek().is("(") {
		return p.valueOf(d, first)
	}
	path := first.text
	for (p.peek().is(".") || p.peek().is(":")) && p.tokens[p.at+1].kind == nameToken {
		path += p.take().text + p.take().text
	}
	if p.peek().is("(") {
		args := p.arguments()
		if p.peek().is("(") && !slices.ContainsFunc(args, p.usesX) { // a layer, and then its input: nn.ELU(0.5)(x)
			args = append(p.arguments(), args...)
		}
		return p.call(first, path, args)
	}
	switch mathName(path) {
	case "pi":
		return &expr.Node{Op: expr.Number, Name: "pi", Value: math.Pi}
	case "e":
		return &expr.Node{Op: expr.Number, Name: "e", Value: math.E}
	}
	_, err := resolveCall(callOf(path), ownRows())
	switch isFunction := err == nil || signatureOf(mathName(path)) != ""; {
	case path == "X":
		p.fail(first, "the variable is x, in lower case")
	case isFunction && (p.peek().is("²") || p.peek().is("^")):
		p.fail(first, "a power follows the argument: write %s(x)^2", path)
	case isFunction:
		p.fail(first, "%s is a function: write %[1]s(x)", path)
	case len(path) > 1 && path[len(path)-1] == 'x' && p.definitionOf(path[:len(path)-1]) != nil:
		p.fail(first, "%s is not defined: for a product, write %s*x", path, path[:len(path)-1])
	}
	p.fail(first, `%s is not defined: add "; %[1]s=1" for a constant, or "; learn %[1]s=1" for a learned parameter`, path)
	return nil
}

func (p *parser) usesX(a argument) bool { return a.node != nil && p.factsOf(a.node).usesX }

func (p *parser) arguments() []argument {
	opening := p.take()
	var args []argument
	for !p.peek().is(")") {
		a := argument{at: p.peek()}
		if a.at.kind == nameToken && p.tokens[p.at+1].is("=") {
			a.key, p.at = a.at.text, p.at+2
		} else if len(args) > 0 && args[len(args)-1].key != "" {
			p.fail(a.at, "after a named parameter, the rest need names too")
		}
		if p.atWord() {
			a.word = strings.ToLower(p.take().text)
		} else if a.node = p.sum(); operatorOf(p.peek()).IsComparison() {
			a.node = p.binary(p.take(), a.node, p.sum)
		}
		if args = append(args, a); !p.accept(",") {
			break
		}
	}
	p.closeParenthesis(opening)
	return args
}

// atWord reports whether the next argument is a word. It needs no quotes, since a shell removes them.
func (p *parser) atWord() bool {
	t := p.peek()
	if t.kind != nameToken {
		return t.kind == wordToken
	}
	after := p.tokens[p.at+1]
	return (after.is(",") || after.is(")")) && p.definitionOf(t.text) == nil &&
		slices.Contains([]string{"true", "false", "none", "tanh"}, strings.ToLower(t.text))
}

// mathName returns path without the module of a mathematical library, in ogive's spelling.
func mathName(path string) string {
	const modules = " torch torch.special np numpy jnp jax.numpy lax jax.lax math scipy.special jax.scipy.special ops keras.ops tf tf.math "
	if dot := strings.LastIndexByte(path, '.'); dot >= 0 {
		if !strings.Contains(modules, " "+path[:dot]+" ") {
			return path
		}
		path = path[dot+1:]
	}
	switch path {
	case "maximum", "minimum":
		return path[:3]
	case "clip":
		return "clamp"
	case "arctan", "arcsinh":
		return "a" + path[3:]
	case "power":
		return "pow"
	case "absolute", "fabs":
		return "abs"
	case "sgn":
		return "sign"
	case "ln":
		return "log"
	case "Φ", "Phi":
		return "ndtr"
	}
	return path
}

// signatureOf returns the parameters of a function that is no activation, or "".
func signatureOf(name string) string {
	switch name {
	case "min", "max":
		return "input, other"
	case "pow":
		return "input, exponent"
	case "clamp":
		return "input, min=None, max=None"
	case "where":
		return "condition, input, other"
	case "square", "rsqrt", "reciprocal", "ndtr", "zeros_like", "ones_like":
		return "input"
	}
	if expr.Arity(name) == 1 {
		return "input"
	}
	return ""
}

func (p *parser) call(at token, path string, args []argument) *expr.Node {
	name := mathName(path)
	for i, a := range args {
		if isCondition := a.node != nil && a.node.Op.IsComparison(); isCondition != (name == "where" && i == 0) {
			p.fail(a.at, misplacedCondition)
		}
	}
	if signatureOf(name) != "" {
		return p.elementary(at, name, args)
	}
	if name == "tanh" { // NumPy and math have this one of the catalogue
		path = name
	}
	return p.activation(at, path, args)
}

func (p *parser) elementary(at token, name string, args []argument) *expr.Node {
	values := make([]Arg, len(args))
	for i, a := range args {
		values[i] = Arg{strings.TrimPrefix(a.key, "a_"), Value{Word: a.word, varying: a.node}} // NumPy has a_min and a_max
	}
	bound, err := Row{Params: signatureOf(name)}.bind(name, values)
	if err != nil {
		p.fail(at, "%v", err)
	}
	nodes := make([]*expr.Node, len(bound))
	for i, a := range bound {
		switch nodes[i] = a.Value.varying; {
		case name == "clamp" && i > 0 && a.Value.Word == "none":
			nodes[i] = expr.Num(math.Inf(map[string]int{"min": -1, "max": 1}[a.Key]))
		case nodes[i] == nil:
			p.fail(at, "%s of %s must be a number or a formula, not %q", a.Key, name, a.Value.Word)
		}
	}
	switch name {
	case "pow":
		return p.checked(at, expr.Apply(expr.Pow, nodes...))
	case "square":
		return p.checked(at, expr.Apply(expr.Pow, nodes[0], expr.Num(2)))
	case "rsqrt":
		return p.checked(at, expr.Apply(expr.Pow, nodes[0], expr.Num(-0.5)))
	case "reciprocal":
		return p.checked(at, expr.Apply(expr.Div, expr.Num(1), nodes[0]))
	case "ndtr": // Φ, the distribution function of the standard normal
		n, err := p.parse("(1 + erf(x/sqrt(2)))/2", nodes[0], nil)
		if err != nil {
			p.fail(at, "with Φ written out, the formula is too large")
		}
		return n
	case "zeros_like":
		return expr.Num(0)
	case "ones_like":
		return expr.Num(1)
	case "where":
		if !nodes[0].Op.IsComparison() || nodes[1].Op.IsComparison() || nodes[2].Op.IsComparison() {
			p.fail(at, "the condition must be the first argument of where")
		}
	case "clamp":
		low, high := p.factsOf(nodes[1]), p.factsOf(nodes[2])
		if math.IsInf(low.value, 0) && math.IsInf(high.value, 0) {
			p.fail(at, "clamp needs a min or a max: write clamp(x, -1, 1) or clamp(x, min=0)")
		}
		_, constantLow := expr.Constant(nodes[1])
		if _, constantHigh := expr.Constant(nodes[2]); constantLow && constantHigh && low.value > high.value {
			p.fail(at, "clamp's max must not be below its min")
		}
	}
	return p.checked(at, expr.Function(name, nodes...))
}

// activation applies a function that a spec can name.
func (p *parser) activation(at token, path string, args []argument) *expr.Node {
	call := callOf(path)
	for _, a := range args[min(1, len(args)):] {
		value := Value{Word: a.word}
		if a.node != nil {
			var constant bool
			if value.Number, constant = expr.Constant(a.node); !constant {
				value = Value{Number: math.NaN(), varying: a.node}
			}
		}
		call.Args = append(call.Args, Arg{a.key, value})
	}
	meaning, err := resolveInFormula(call)
	if unknown, ok := errors.AsType[*unknownNameError](err); ok && call.Prefix == "" {
		if p.peek().is("=") { // f(x) = …
			p.unexpected(p.peek())
		}
		if p.definitionOf(path) != nil || path == "e" || path == "pi" {
			p.fail(at, "%s is not a function: for a product, write %[1]s*(", path)
		}
		known := append(strings.Fields(expr.Elementary+" pow"), unknown.known...)
		p.fail(at, "unknown function %s; the nearest names are %s", path, strings.Join(nearest(unknown.name, known), ", "))
	}
	if len(args) == 0 || args[0].node == nil || args[0].key != "" && args[0].key != "input" && args[0].key != "x" {
		p.fail(at, "the first argument of %s is its input: write %[1]s(x)", path)
	}
	if err == nil {
		err = checkElementwise(meaning.Name)
	}
	if err != nil {
		p.fail(at, "%v", err)
	}
	n, err := p.apply(meaning, args[0].node)
	if err != nil {
		p.fail(at, "%v", err)
	}
	return p.checked(at, n)
}

// resolveInFormula is resolveCall among all names. Most calls in formulas name a catalogue function that has no
// parameters. Those need no table of names, which would take longer to build than the rest of a process's first formula.
func resolveInFormula(call Call) (Meaning, error) {
	isPlain := func(a *engine.Activation) bool { return a.Name == call.Name && len(a.Params) == 0 }
	if call.Prefix == "" && len(call.Args) == 0 && slices.ContainsFunc(engine.Catalogue(), isPlain) {
		return Meaning{Name: call.Name}, nil
	}
	return resolveCall(call, ownRows())
}

func callOf(path string) Call {
	if prefix, name, ok := strings.Cut(path, ":"); ok {
		return Call{Prefix: prefix, Name: name}
	}
	return Call{Name: path}
}

// apply returns the function m at input. A named formula is written out, and so
// is a catalogue function with a parameter that is not constant.
func (t *tree) apply(m Meaning, input *expr.Node) (*expr.Node, error) {
	if named := namedFormula(m.Name); named != nil {
		if err := named.check(m); err != nil {
			return nil, err
		}
		return t.expand(m, named.Text, input)
	}
	if m.varying != [maxParams]*expr.Node{} {
		return t.expand(m, writtenOut(m.Name), input)
	}
	f, err := engine.NewFunc(m.Name, m.Params...)
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "ogive: "))
	}
	n := &expr.Node{Op: expr.Activation, Name: m.Name, Args: []*expr.Node{input}, HasDefaults: f.String() == m.Name}
	for _, v := range f.Params() {
		n.Args = append(n.Args, expr.Num(v))
	}
	return n, nil
}

// expand parses the formula text with input for x, and m's parameters for its definitions.
func (t *tree) expand(m Meaning, text string, input *expr.Node) (*expr.Node, error) {
	arguments := make([]*expr.Node, len(m.Params))
	for i, v := range m.Params {
		if arguments[i] = m.varying[i]; arguments[i] == nil {
			arguments[i] = expr.Num(v)
		}
	}
	root, err := t.parse(text, input, arguments)
	if err != nil {
		// The column is one of text, which the user has not seen.
		_, reason, _ := strings.Cut(err.Error(), ": ")
		return nil, fmt.Errorf("in %s: %s", m.Name, reason)
	}
	if input.Op == expr.Input {
		t.named[root] = m
	}
	return root, nil
}

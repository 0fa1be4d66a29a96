package spec

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ogive-go/ogive/internal/spec/expr"
)

// The limits of a formula. They apply to it as it is typed, and again with its
// definitions and named formulas written out.
const (
	MaxFormulaLen = 2048 // bytes
	MaxDepth      = 64   // operations or parentheses, one inside another
	MaxOperations = 256
	MaxLearned    = 16 // learned parameters
)

// A parser reads one formula by recursive descent:
//
//	formula    = statement {";" statement}       exactly one statement is a sum
//	statement  = sum | ["learn"] definition {"," ["learn"] definition}
//	definition = name "=" sum
//	sum        = product {("+" | "-") product}
//	product    = signed {("*" | "/") signed}
//	signed     = ("+" | "-") signed | postfix ["^" signed]
//	postfix    = operand {"²" | "³" | "." name arguments}
//	operand    = number | name | "(" sum ")" | "√" operand | path arguments [arguments]
//
// It reports a mistake by panicking with a syntaxError, which parse recovers.
type parser struct {
	text   string
	tokens []token
	at     int // the index of the next token
	depth  int

	definitions []*definition
	*tree
}

// A tree is the result so far. The parsers of the named formulas that a formula uses share it.
type tree struct {
	learned []expr.Param
	facts   map[*expr.Node]facts   // of the operations
	named   map[*expr.Node]Meaning // the roots of the named formulas that are applied to x itself
}

func newTree() *tree { return &tree{facts: map[*expr.Node]facts{}, named: map[*expr.Node]Meaning{}} }

// facts are what the parser keeps of a node, to check limits without walking the tree again.
type facts struct {
	operations, depth int
	value             float64 // with each learned parameter at its first value
	hasValue          bool    // the node uses neither x nor the catalogue
	usesX             bool
}

// A definition gives a name to a constant, a learned parameter or a part of the formula.
type definition struct {
	name    token
	learned bool
	start   int        // the index of its value's first token
	node    *expr.Node // nil until it is first used
	parsing bool       // its value is being parsed, so to use it now would be circular
}

type syntaxError string

func (e syntaxError) Error() string { return string(e) }

const errTooLong = syntaxError("a formula may be at most 2048 bytes long, as typed and with its definitions written out")

// parseFormula reads a spec that uses x.
func parseFormula(text string) (*expr.Formula, error) {
	if len(text) > MaxFormulaLen {
		return nil, errTooLong
	}
	t := newTree()
	root, err := t.parse(text, &expr.Node{Op: expr.Input}, nil)
	if err != nil {
		return nil, err
	}
	if !t.factsOf(root).usesX {
		return nil, syntaxError("the formula does not depend on x")
	}
	f := &expr.Formula{Root: root, Learned: t.learned}
	f.Name, f.Params = nameOf(t.named[root]) // so that softcap(x) is softcap
	return f, nil
}

// parse reads a whole formula, with input in place of x. Any arguments replace
// the values of its first definitions.
func (t *tree) parse(text string, input *expr.Node, arguments []*expr.Node) (root *expr.Node, err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case syntaxError:
			err = failure
		default:
			panic(failure)
		}
	}()
	p := &parser{text: text, tree: t, tokens: make([]token, 0, min(len(text)+1, 64))}
	for l := (lexer{text: text}); len(p.tokens) == 0 || p.tokens[len(p.tokens)-1].kind != endToken; {
		p.tokens = append(p.tokens, l.next())
	}
	body := p.findStatements()
	p.definitions = append(p.definitions, &definition{name: token{text: "x"}, node: input})
	// Learned parameters are numbered in the order of their definitions, before those of any named formula.
	for i, d := range p.definitions {
		switch {
		case i < len(arguments) && d.learned && arguments[i].Op == expr.Number:
			d.node = p.learn(d.name, arguments[i].Value)
		case i < len(arguments):
			d.node = arguments[i]
		case d.learned:
			d.node = p.learn(d.name, p.firstValue(d))
		}
	}

	p.at = body
	root = p.sum()
	if next := p.peek(); next.is(",") {
		p.fail(next, "want one activation, not a list; a definition follows a semicolon, as in c*tanh(x/c); c=30")
	}
	p.endStatement()
	for _, d := range p.definitions {
		if d.node == nil || d.learned && !contains(root, d.node) {
			p.fail(d.name, "%s is defined and never used", d.name.text)
		}
	}
	return root, nil
}

func contains(n, part *expr.Node) bool {
	return n == part || slices.ContainsFunc(n.Args, func(arg *expr.Node) bool { return contains(arg, part) })
}

// findStatements records the definitions, and returns the index of the first token of the formula proper.
func (p *parser) findStatements() (body int) {
	body = -1
	for learned, inList := false, false; p.peek().kind != endToken; {
		if p.accept(";") {
			learned, inList = false, false
			continue
		}
		if first := p.peek(); first.kind == nameToken && first.text == "learn" {
			p.at++
			learned, inList = true, true
		}
		switch name := p.peek(); {
		case name.kind == nameToken && p.tokens[p.at+1].is("="):
			p.define(name, learned)
			inList = true
		case inList || body >= 0:
			p.fail(name, "want a definition with its value here, such as c=30 or learn a=1")
		default:
			body = p.at
		}
		for depth := 0; p.peek().kind != endToken && !p.peek().is(";"); {
			t := p.take()
			if t.is("(") {
				depth++
			} else if t.is(")") {
				depth--
			} else if t.is(",") && depth == 0 && inList {
				break
			}
		}
	}
	if body < 0 {
		p.fail(p.tokens[0], "there are only definitions: write the formula with no name and = before it")
	}
	return body
}

func (p *parser) define(name token, learned bool) {
	switch {
	case slices.Contains([]string{"x", "e", "pi", "learn"}, name.text):
		p.fail(name, "%s already has a meaning: choose another name", name.text)
	case p.definitionOf(name.text) != nil:
		p.fail(name, "%s is defined twice", name.text)
	}
	p.definitions = append(p.definitions, &definition{name: name, learned: learned, start: p.at + 2})
}

func (p *parser) definitionOf(name string) *definition {
	for _, d := range p.definitions {
		if d.name.text == name {
			return d
		}
	}
	return nil
}

// valueOf parses the right side of d, the first time that it is needed.
func (p *parser) valueOf(d *definition, use token) *expr.Node {
	if d.node == nil {
		if d.learned && use != d.name {
			p.fail(use, "the first value of a learned parameter must be a number")
		}
		if d.parsing {
			p.fail(use, "%s is defined in terms of itself", d.name.text)
		}
		resume := p.at
		p.at, d.parsing = d.start, true
		d.node = p.sum()
		if !p.peek().is(",") {
			p.endStatement()
		}
		p.at = resume
	}
	return d.node
}

func (p *parser) firstValue(d *definition) float64 {
	value, ok := expr.Constant(p.valueOf(d, d.name))
	if !ok {
		p.fail(p.tokens[d.start], "the first value of a learned parameter must be a number")
	}
	return value
}

// learn adds a learned parameter. If a named formula brings a name that is taken, it is numbered.
func (p *parser) learn(name token, first float64) *expr.Node {
	if len(p.learned) == MaxLearned {
		p.fail(name, "a formula may have at most %d learned parameters", MaxLearned)
	}
	unique := name.text
	for n := 2; slices.ContainsFunc(p.learned, func(other expr.Param) bool { return other.Name == unique }); n++ {
		unique = name.text + strconv.Itoa(n)
	}
	p.learned = append(p.learned, expr.Param{Name: unique, Value: first})
	return &expr.Node{Op: expr.Learned, Name: unique, Index: len(p.learned) - 1}
}

func (p *parser) peek() token { return p.tokens[p.at] }

func (p *parser) take() token {
	t := p.peek()
	if t.kind != endToken {
		p.at++
	}
	return t
}

func (p *parser) accept(symbol string) bool {
	if !p.peek().is(symbol) {
		return false
	}
	p.at++
	return true
}

func (p *parser) fail(at token, format string, args ...any) {
	column := utf8.RuneCountInString(p.text[:at.start]) + 1
	panic(syntaxError(fmt.Sprintf("column %d: ", column) + fmt.Sprintf(format, args...)))
}

func (p *parser) sum() *expr.Node {
	n := p.product()
	for p.peek().is("+") || p.peek().is("-") {
		n = p.binary(p.take(), n, p.product)
	}
	return n
}

func (p *parser) product() *expr.Node {
	n := p.signed()
	for p.peek().is("*") || p.peek().is("/") {
		n = p.binary(p.take(), n, p.signed)
	}
	return n
}

func (p *parser) binary(symbol token, left *expr.Node, right func() *expr.Node) *expr.Node {
	return p.checked(symbol, expr.Apply(operatorOf(symbol), left, right()))
}

// operatorOf returns the binary operator that t spells, or expr.Input for any other token.
func operatorOf(t token) expr.Op {
	ops := [...]expr.Op{expr.Input, expr.Add, expr.Sub, expr.Mul, expr.Div, expr.Pow, expr.Less, expr.LessEq, expr.Greater, expr.GreaterEq}
	return ops[1+slices.IndexFunc([]string{"+", "-", "*", "/", "^", "<", "<=", ">", ">="}, t.is)]
}

func (p *parser) signed() *expr.Node {
	if p.depth++; p.depth > 2*MaxDepth { // a printed operation takes two levels at most: -(a + b)
		p.fail(p.peek(), "a formula may be at most %d levels deep", MaxDepth)
	}
	defer func() { p.depth-- }()
	switch first := p.peek(); {
	case p.accept("+"):
		return p.signed()
	case p.accept("-"):
		n := p.signed()
		if n.Op == expr.Number && n.Name == "" {
			return expr.Num(-n.Value)
		}
		return p.checked(first, expr.Apply(expr.Neg, n))
	}
	n := p.postfix()
	if p.peek().is("^") {
		return p.binary(p.take(), n, p.signed)
	}
	return n
}

func (p *parser) postfix() *expr.Node {
	n := p.operand()
	for {
		switch t := p.peek(); {
		case p.accept("²"):
			n = p.checked(t, expr.Apply(expr.Pow, n, expr.Num(2)))
		case p.accept("³"):
			n = p.checked(t, expr.Apply(expr.Pow, n, expr.Num(3)))
		case t.is(".") && p.tokens[p.at+1].kind == nameToken && p.tokens[p.at+2].is("("): // a method of a tensor: x.sigmoid()
			p.at++
			name := p.take()
			n = p.call(name, name.text, append([]argument{{at: t, node: n}}, p.arguments()...))
		default:
			return n
		}
	}
}

func (p *parser) operand() *expr.Node {
	t := p.take()
	switch {
	case t.kind == numberToken:
		v, err := strconv.ParseFloat(t.text, 64)
		if err != nil && v == 0 {
			p.fail(t, "%s is not a number", t.text)
		}
		if v > math.MaxFloat32 {
			p.fail(t, "%s is too large for float32", t.text)
		}
		return expr.Num(v)
	case t.kind == nameToken:
		return p.name(t)
	case t.is("√"):
		return p.checked(t, expr.Function("sqrt", p.operand()))
	case t.is("("):
		n := p.sum()
		p.closeParenthesis(t)
		return n
	case t.kind == endToken || t.is(";") || t.is(")") || t.is(",") || operatorOf(t) != expr.Input:
		p.fail(t, "a number, a name or ( is missing here")
	}
	p.unexpected(t)
	return nil
}

func (p *parser) closeParenthesis(opening token) {
	if next := p.peek(); next.kind == endToken || next.is(";") {
		p.fail(opening, "this ( is never closed")
	}
	if !p.accept(")") {
		p.unexpected(p.peek())
	}
}

func (p *parser) endStatement() {
	if next := p.peek(); next.kind != endToken && !next.is(";") {
		p.unexpected(next)
	}
}

// unexpected reports a token that cannot stand where it does, with the likeliest cure.
func (p *parser) unexpected(t token) {
	switch {
	case t.kind == numberToken || t.kind == nameToken && t.text != "if" || t.is("(") || t.is("√"):
		before := p.tokens[p.at-1]
		p.fail(t, "an operator is missing: for a product, write %s*%s", p.text[before.start:before.end], p.text[t.start:t.end])
	case operatorOf(t).IsComparison() || t.kind == nameToken || t.is("?"):
		p.fail(t, "a condition is one comparison, as the first argument of where: write where(x > 0, 1, 0)")
	case t.is("==") || t.is("!="):
		p.fail(t, "the comparisons are <, <=, > and >=")
	case t.is("="):
		p.fail(t, "write only the right side of the equation; a definition follows a semicolon, as in c*tanh(x/c); c=30")
	case t.is(")"):
		p.fail(t, "this ) has no ( before it")
	case t.is("|"):
		p.fail(t, "for an absolute value, write abs(x)")
	case t.kind == symbolToken && strings.Contains("[]{}", t.text):
		p.fail(t, "use ( and ) for grouping")
	case t.is(","):
		p.fail(t, "a comma separates the arguments of a function; write decimals with a point")
	}
	p.fail(t, "%q has no meaning in a formula", p.text[t.start:t.end])
}

func (t *tree) factsOf(n *expr.Node) facts {
	switch n.Op {
	case expr.Input:
		return facts{usesX: true}
	case expr.Number:
		return facts{value: n.Value, hasValue: true}
	case expr.Learned:
		return facts{value: t.learned[n.Index].Value, hasValue: true}
	}
	return t.facts[n]
}

// checked returns the new operation n, unless it passes a limit or is sure to be infinite or NaN.
func (p *parser) checked(at token, n *expr.Node) *expr.Node {
	f := facts{operations: 1, hasValue: n.Op != expr.Activation}
	var values [3]float64
	for i, arg := range n.Args {
		of := p.factsOf(arg)
		f.operations, f.depth = f.operations+of.operations, max(f.depth, of.depth+1)
		f.hasValue, f.usesX, values[i] = f.hasValue && of.hasValue, f.usesX || of.usesX, of.value
	}
	if f.hasValue {
		f.value = expr.Evaluate(n, values)
	}
	switch {
	case f.depth > MaxDepth:
		p.fail(at, "a formula may be at most %d levels deep", MaxDepth)
	case f.operations > MaxOperations:
		p.fail(at, "a formula may have at most %d operations, with its definitions written out", MaxOperations)
	case n.Op == expr.Div && p.factsOf(n.Args[1]).hasValue && float32(values[1]) == 0:
		p.fail(at, "this divides by %v, which is 0 in float32", values[1])
	case math.IsNaN(f.value) || math.Abs(f.value) > math.MaxFloat32:
		p.fail(at, "%.60s is %v, not a finite float32", n, f.value)
	}
	p.facts[n] = f
	return n
}

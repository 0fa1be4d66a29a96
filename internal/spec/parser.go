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

type syntaxError string

func (e syntaxError) Error() string { return string(e) }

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
			d.node = p.learn(d.name, p.initialValue(d))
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

const noOperator = expr.Input

// operatorOf returns the binary operator that t spells, or else noOperator.
func operatorOf(t token) expr.Op {
	if i := slices.IndexFunc([]string{"+", "-", "*", "/", "^", "<", "<=", ">", ">="}, t.is); i >= 0 {
		return [...]expr.Op{expr.Add, expr.Sub, expr.Mul, expr.Div, expr.Pow, expr.Less, expr.LessEq, expr.Greater, expr.GreaterEq}[i]
	}
	return noOperator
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
	case t.kind == endToken || t.is(";") || t.is(")") || t.is(",") || operatorOf(t) != noOperator:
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

const misplacedCondition = "a condition is one comparison, as the first argument of where: write where(x > 0, 1, 0)"

// unexpected reports a token that cannot stand where it does, with the likeliest cure.
func (p *parser) unexpected(t token) {
	switch {
	case t.kind == nameToken && t.text == "if" || t.is("?"):
		p.fail(t, "to choose between two values, write where(condition, then, otherwise), as in where(x > 0, x, 0.01*x)")
	case t.kind == numberToken || t.kind == nameToken || t.is("(") || t.is("√"):
		before := p.tokens[p.at-1]
		p.fail(t, "an operator is missing: for a product, write %s*%s", p.text[before.start:before.end], p.text[t.start:t.end])
	case operatorOf(t).IsComparison():
		p.fail(t, misplacedCondition)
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

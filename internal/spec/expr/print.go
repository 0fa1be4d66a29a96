package expr

import (
	"math"
	"strconv"
	"strings"
)

// How tightly operators bind, as in Python.
const (
	loosest = iota
	sumLevel
	productLevel
	signLevel
	powerLevel
	atomLevel
)

// String returns n as text that parses back to the same tree, unless it holds a
// Slope, which prints as gelu'(x).
func (n *Node) String() string {
	var b strings.Builder
	write(&b, n, loosest)
	return b.String()
}

// infix returns the symbol of a binary operator and how tightly it binds, or "".
func infix(op Op) (symbol string, level int) {
	switch op {
	case Add:
		return " + ", sumLevel
	case Sub:
		return " - ", sumLevel
	case Mul, ChainMul:
		return "*", productLevel
	case Div, ChainDiv:
		return "/", productLevel
	case Pow:
		return "^", powerLevel
	case Less:
		return " < ", loosest
	case LessEq:
		return " <= ", loosest
	case Greater:
		return " > ", loosest
	case GreaterEq:
		return " >= ", loosest
	}
	return "", atomLevel
}

// write prints n, in parentheses if it binds less tightly than its place needs.
func write(b *strings.Builder, n *Node, needs int) {
	symbol, level := infix(n.Op)
	if n.Op == Neg || n.Op == Number && math.Signbit(n.Value) {
		level = signLevel
	}
	if level < needs {
		b.WriteByte('(')
		defer b.WriteByte(')')
	}
	switch {
	case n.Op == Input:
		b.WriteByte('x')
	case n.Op == Number && n.Name == "":
		b.WriteString(formatNumber(n.Value))
	case n.Op == Number || n.Op == Learned:
		b.WriteString(n.Name)
	case n.Op == Neg:
		b.WriteByte('-')
		write(b, n.Args[0], signLevel)
	case n.Op == Pow:
		write(b, n.Args[0], atomLevel)
		b.WriteString(symbol)
		write(b, n.Args[1], signLevel)
	case symbol != "":
		write(b, n.Args[0], level)
		b.WriteString(symbol)
		write(b, n.Args[1], level+1)
	default:
		writeCall(b, n)
	}
}

func writeCall(b *strings.Builder, n *Node) {
	b.WriteString(n.Name)
	if n.Op == Slope {
		b.WriteByte('\'')
	}
	b.WriteByte('(')
	write(b, n.Args[0], loosest)
	isUnbounded := func(i int) bool { return n.is("clamp") && n.Args[i].Op == Number && math.IsInf(n.Args[i].Value, 0) }
	switch {
	case isUnbounded(1):
		b.WriteString(", max=")
		write(b, n.Args[2], loosest)
	case isUnbounded(2):
		b.WriteString(", min=")
		write(b, n.Args[1], loosest)
	case !n.HasDefaults:
		for _, arg := range n.Args[1:] {
			b.WriteString(", ")
			write(b, arg, loosest)
		}
	}
	b.WriteByte(')')
}

func formatNumber(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }

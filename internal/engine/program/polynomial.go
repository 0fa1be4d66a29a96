package program

import (
	"math"

	"github.com/ogive-go/ogive/internal/spec/expr"
)

// highestDegree limits the polynomials that are computed by Horner's rule, which rounds each term up to twice for each degree.
const highestDegree = 12

// A polynomial is a sum of multiples of powers of one part of a tree.
type polynomial struct {
	variable      *expr.Node
	coefficients  [highestDegree + 1]float64 // the constant term first
	degree, terms int
}

// A cubic holds the coefficients of a polynomial of degree 3 or less.
type cubic [4]float64

// polynomialOf returns n as a polynomial, if it is written as one, with each power at most once.
// It multiplies nothing out, since (u − 1)² written as u² − 2u + 1 would cancel.
func polynomialOf(n *expr.Node) (p polynomial, ok bool) {
	for rest := n; rest != nil; p.terms++ {
		term := rest
		if rest = nil; term.Op == expr.Add {
			rest, term = term.Args[0], term.Args[1]
		}
		k, base, power := monomial(term)
		if power == 0 {
			base = p.variable
		}
		if p.variable != nil && base != p.variable || p.coefficients[power] != 0 || !isModerate(k) {
			return p, false
		}
		p.variable, p.coefficients[power], p.degree = base, k, max(p.degree, power)
	}
	return p, true
}

// monomial returns n as k·base^power. A division by a float32 is left in the base, so that x/3 stays exactly 1 at 3,
// unless it divides a higher power, which has been rounded anyway.
func monomial(n *expr.Node) (k float64, base *expr.Node, power int) {
	k, base = 1, n
	switch {
	case n.Op == expr.Number:
		return n.Value, nil, 0
	case n.Op == expr.Mul && n.Args[0].Op == expr.Number:
		k, base = n.Args[0].Value, n.Args[1]
	case n.Op == expr.Div && n.Args[1].Op == expr.Number && (wholePower(n.Args[0], highestDegree) > 0 || isRounded(n.Args[1].Value)):
		k, base = 1/n.Args[1].Value, n.Args[0]
	}
	if power = wholePower(base, highestDegree); power > 0 {
		return k, base.Args[0], power
	}
	return k, base, 1
}

// wholePower returns the exponent of n if that is a whole number from 2 to highest, and otherwise 0.
func wholePower(n *expr.Node, highest int) int {
	if n.Op == expr.Pow && n.Args[1].Op == expr.Number {
		if power := n.Args[1].Value; power == math.Trunc(power) && 2 <= power && power <= float64(highest) {
			return int(power)
		}
	}
	return 0
}

// polynomial returns the node of a polynomial with several terms in its variable, or of a quotient of cubics. For anything else it returns nil.
func (l lowering) polynomial(n *expr.Node) *node {
	switch n.Op {
	case expr.Add:
		if p, ok := polynomialOf(n); ok && p.degree >= 2 && (p.terms > 2 || p.coefficients[0] == 0) {
			return l.horner(p)
		}
	case expr.Div:
		// The kernel makes NaN of an infinite variable. So does the formula, unless its dividend is a number.
		p, ok := polynomialOf(n.Args[0])
		q, alsoOK := polynomialOf(n.Args[1])
		if ok && alsoOK && p.variable == q.variable && p.terms > 1 && q.degree >= 2 && max(p.degree, q.degree) < len(cubic{}) {
			cubics := [2]cubic{cubic(p.coefficients[:]), cubic(q.coefficients[:])}
			return l.call(call{function: callRational, cubics: &cubics}, l.lower(p.variable), nil)
		}
	}
	return nil
}

func (l lowering) horner(p polynomial) *node {
	variable, result := l.lower(p.variable), l.number(p.coefficients[p.degree])
	for power := p.degree - 1; power >= 0; power-- {
		addend := l.negativeZero()
		if k := p.coefficients[power]; k != 0 {
			addend = l.number(k)
		}
		result = l.mulAdd(result, variable, addend)
	}
	return result
}

package engine

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive/internal/spec/expr"
)

// The part of the compiler that covers several arithmetic operations with one kernel.
// A pass over a block costs about the same whether it does one of them or four.

// scaled returns n as k·rest. A division by a float32 stays one, so that x/3 is
// exactly 1 at 3. Any other divisor, such as π, is rounded anyway.
func scaled(n *expr.Node) (k float64, rest *expr.Node) {
	if n.Op == expr.Mul && n.Args[0].Op == expr.Number {
		return n.Args[0].Value, n.Args[1]
	}
	if n.Op == expr.Div && n.Args[1].Op == expr.Number {
		if v := n.Args[1].Value; v != float64(float32(v)) && math.Abs(v) > 0x1p-100 && math.Abs(v) < 0x1p100 {
			return 1 / v, n.Args[0]
		}
	}
	return 1, n
}

// canMerge reports whether n is used only once, and so can become part of the kernel that uses it.
func (c *compiler) canMerge(n *expr.Node) bool { return c.nodes[n].uses == 1 }

func (c *compiler) isMergeableSlope(n *expr.Node) bool {
	return n.Op == expr.Slope && c.canMerge(n) && catalogueIndex(n.Name) >= 0
}

// factors returns the two factors of a product or a square that can merge, or nil.
func (c *compiler) factors(n *expr.Node) (a, b *expr.Node) {
	switch {
	case !c.canMerge(n):
	case n.Op == expr.Mul && !slices.ContainsFunc(n.Args, c.isMergeableSlope):
		return n.Args[0], n.Args[1]
	case n.Op == expr.Pow && n.Args[1].Op == expr.Number && n.Args[1].Value == 2:
		return n.Args[0], n.Args[0]
	}
	return nil, nil
}

// affine emits k·n + shift.
func (c *compiler) affine(k float64, n *expr.Node, shift float64) slot {
	if n.Op == expr.Activation && n.Name == "relu2" && c.canMerge(n) {
		return c.emit(instruction{op: opRectifiedSquare, in: [4]slot{c.value(n.Args[0])}, p: k, q: shift})
	}
	if a, b := c.factors(n); a != nil {
		return c.emit(instruction{op: opProductAffine, in: [4]slot{c.value(a), c.value(b)}, p: k, q: shift})
	}
	return c.emit(instruction{op: opAffine, in: [4]slot{c.value(n)}, p: k, q: shift})
}

// sum emits factor·n for a sum n, in one kernel with the constant factors of its terms and one product.
func (c *compiler) sum(factor float64, n *expr.Node) slot {
	j, left := scaled(n.Args[0])
	k, right := scaled(n.Args[1])
	if right.Op == expr.Number {
		return c.affine(factor*j, left, factor*right.Value)
	}
	if a, _ := c.factors(left); a == nil && !c.isRootOfSquare(left) {
		j, left, k, right = k, right, j, left
	}
	if c.isRootOfSquare(left) {
		u, p, _ := polynomialIn(left.Args[0])
		return c.emit(instruction{op: opRootCombine, in: [4]slot{c.value(u), c.value(right)}, p: factor * j, q: factor * k, more: []float64{p[2], p[0]}})
	}
	if a, b := c.factors(left); a != nil {
		return c.emit(instruction{op: opProductCombine, in: [4]slot{c.value(a), c.value(b), c.value(right)}, p: factor * j, q: factor * k})
	}
	return c.emit(instruction{op: opCombine, in: [4]slot{c.value(left), c.value(right)}, p: factor * j, q: factor * k})
}

func (c *compiler) product(n *expr.Node) slot {
	for i, factor := range n.Args {
		if c.isMergeableSlope(factor) { // the catalogue's backward kernels multiply by a second input
			return c.slopeTimes(factor, c.value(n.Args[1-i]))
		}
	}
	k, rest := scaled(n)
	switch fraction, _ := math.Frexp(k); {
	case rest == n:
		return c.call(opMultiply, n.Args...)
	case rest.Op == expr.Add && c.canMerge(rest) && math.Abs(fraction) == 0.5 && math.Abs(k) <= 1:
		return c.sum(k, rest) // a power of two goes into the terms without changing how they round
	}
	return c.affine(k, rest, negativeZero())
}

func (c *compiler) slopeTimes(slope *expr.Node, factor slot) slot {
	k := mustFunc(slope).Kernels()
	return c.emit(instruction{op: opActivation, activation: k.backward, in: [4]slot{c.value(slope.Args[0]), factor}, p: k.p, q: k.q})
}

// isRootOfSquare reports whether n is √(a·u² + b), and can merge.
func (c *compiler) isRootOfSquare(n *expr.Node) bool {
	if n.Op != expr.Call || n.Name != "sqrt" || !c.canMerge(n) {
		return false
	}
	_, p, degree := polynomialIn(n.Args[0])
	return degree == 2 && p[1] == 0
}

// polynomialIn returns the coefficients of n if it is a sum of multiples of 1, u, u² and u³, each
// at most once, and otherwise degree −1. It multiplies nothing out, since (u − 1)² written as u² − 2u + 1 would cancel.
func polynomialIn(n *expr.Node) (u *expr.Node, p [4]float64, degree int) {
	for rest := n; rest != nil; {
		term := rest
		if rest = nil; term.Op == expr.Add {
			rest, term = term.Args[0], term.Args[1]
		}
		k, base := scaled(term)
		power := 1
		switch {
		case base.Op == expr.Number:
			k, base, power = base.Value, u, 0
		case base.Op == expr.Pow && base.Args[1].Op == expr.Number && (base.Args[1].Value == 2 || base.Args[1].Value == 3):
			base, power = base.Args[0], int(base.Args[1].Value)
		}
		if u != nil && base != u || p[power] != 0 || float32(k) == 0 {
			return nil, p, -1
		}
		u, p[power], degree = base, k, max(degree, power)
	}
	return u, p, degree
}

// polynomial emits one kernel for a cubic, or for a quotient of two polynomials. For anything else it returns noSlot.
func (c *compiler) polynomial(n *expr.Node) slot {
	switch n.Op {
	case expr.Add, expr.Mul, expr.Pow:
		if u, p, degree := polynomialIn(n); degree == 3 {
			return c.emit(instruction{op: opCubic, in: [4]slot{c.value(u)}, more: p[:]})
		}
	case expr.Div:
		// The kernel makes NaN of an infinite u. So does the formula, unless its dividend is a number.
		u, p, above := polynomialIn(n.Args[0])
		if v, q, below := polynomialIn(n.Args[1]); u == v && above >= 1 && below >= 2 {
			return c.emit(instruction{op: opRational, in: [4]slot{c.value(u)}, more: append(p[:], q[:]...)})
		}
	}
	return noSlot
}

// power makes products of squares and fourth powers; a cube is a polynomial. Beyond those, their rounding could pass 4 ULP.
func (c *compiler) power(n *expr.Node) slot {
	base, exponent := n.Args[0], n.Args[1]
	if exponent.Op != expr.Number || !slices.Contains([]float64{2, 4}, exponent.Value) {
		return c.call(opPow, base, exponent)
	}
	square := c.call(opMultiply, base, base)
	if exponent.Value == 4 {
		return c.emit(instruction{op: opMultiply, in: [4]slot{square, square}})
	}
	return square
}

package formula

import (
	. "github.com/ogive-go/ogive/internal/gen/ir"
)

// The functions that are polynomials between their corners.

func identity(x, _, _ Expr) (value, derivative Expr) { return x, keepNaN(x, 1) }

func relu(x, _, _ Expr) (value, derivative Expr) {
	_, derivative = threshold(x, Of(0), Of(0))
	return AtLeast(x, 0), derivative
}

func relu2(x, _, _ Expr) (value, derivative Expr) {
	positive := AtLeast(x, 0)
	return Square(positive), Add(positive, positive)
}

func leakyReLU(x, slope, _ Expr) (value, derivative Expr) {
	below := LessEq(x, 0)
	return If(below, timesOrZero(slope, x), x), keepNaN(x, If(below, slope, 1))
}

func threshold(x, limit, replacement Expr) (value, derivative Expr) {
	below := LessEq(x, limit)
	return If(below, replacement, x), If(below, 0, keepNaN(x, 1))
}

func hardtanh(x, lo, hi Expr) (value, derivative Expr) {
	return Clamp(x, lo, hi), between(x, lo, hi, Of(1))
}

// between is y strictly between lo and hi, and 0 elsewhere.
func between(x, lo, hi, y Expr) Expr {
	return If(LessEq(x, lo), 0, If(LessEq(hi, x), 0, keepNaN(x, y)))
}

func hardsigmoid(x, slope, offset Expr) (value, derivative Expr) {
	lowCorner, highCorner := Div(Neg(offset), slope), Div(Sub(1, offset), slope)
	// The rounding of the slope 1/6 would leave the result just above 0 at x = −3.
	line := If(Equal(x, lowCorner), 0, MulAdd(x, slope, offset))
	return Clamp(line, 0, 1), between(x, AtMost(lowCorner, highCorner), AtLeast(lowCorner, highCorner), slope)
}

func hardswish(x, _, _ Expr) (value, derivative Expr) {
	clamped := AtLeast(x, -3)
	value = Mul(clamped, AtMost(Mul(Add(clamped, 3), 1.0/6), 1))
	return value, If(LessEq(x, -3), 0, If(LessEq(3, x), 1, Mul(Add(x, 1.5), 1.0/3)))
}

func hardshrink(x, lambda, _ Expr) (value, derivative Expr) {
	inside := LessEq(Abs(x), lambda)
	return If(inside, 0, x), If(inside, 0, keepNaN(x, 1))
}

func softshrink(x, lambda, q Expr) (value, derivative Expr) {
	_, derivative = hardshrink(x, lambda, q)
	return Sub(x, Clamp(x, Neg(lambda), lambda)), derivative
}

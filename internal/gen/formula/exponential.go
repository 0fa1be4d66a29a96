package formula

import (
	. "github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/primitive"
)

// The functions that are linear on one side and exponential on the other.

func selu(x, alpha, scale Expr) (value, derivative Expr) {
	negativeScale, positive := Mul(alpha, scale), Less(0, x)
	exp := primitive.ExpFullRange
	if isConstant(alpha) {
		exp = primitive.RoughExpOfNegative
	}
	value = If(positive, Mul(scale, x), Mul(negativeScale, primitive.Expm1(x)))
	if alpha == Of(1) && scale == Of(1) {
		// Neither needs a comparison, since eˣ − 1 ≥ x and e⁰ = 1.
		return AtLeast(x, primitive.Expm1OfNegAbs(x)), exp.Of(Clamp(x, exp.MinArg, 0))
	}
	return value, If(positive, scale, exp.Times(negativeScale, AtLeast(x, exp.MinArg)))
}

func elu(x, alpha, _ Expr) (value, derivative Expr) { return selu(x, alpha, Of(1)) }

func celu(x, alpha, q Expr) (value, derivative Expr) {
	if alpha == Of(1) {
		return elu(x, alpha, q)
	}
	// z is positive if alpha is negative. It may underflow where x does not, but there the value is x.
	z, exp := Div(AtMost(x, 0), alpha), primitive.ExpFullRange
	return If(Less(Abs(z), tiny), x, primitive.Expm1Times(alpha, z)), exp.Of(Clamp(z, exp.MinArg, Neg(exp.MinArg)))
}

func softplus(x, beta, _ Expr) (value, derivative Expr) {
	// ln(1 + eᶻ) = max(z, 0) + ln(1 + exp(−|z|)), which cannot overflow.
	z := Mul(beta, x)
	if beta != Of(1) && beta != Of(-1) {
		// Dividing by beta can turn a subnormal exp(−|z|) into a normal number, so it goes into the product.
		exp := primitive.ExpFullRange
		t := negAbsClamped(exp, z)
		return Add(If(LessEq(z, 0), 0, x), primitive.ScaledLog1p(exp.Of(t), exp.Times(Div(1, beta), t))), primitive.RoughSigmoid(z)
	}
	ramp := AtLeast(x, 0)
	if beta == Of(-1) {
		ramp = AtMost(x, 0)
	}
	return primitive.AddSoftplusOfNegAbs(ramp, beta, x), primitive.RoughSigmoid(z)
}

func logSigmoid(x, _, q Expr) (value, derivative Expr) { return softplus(x, Of(-1), q) }

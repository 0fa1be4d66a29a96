package formula

import (
	. "github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/primitive"
)

// The functions that are linear on one side and exponential on the other.

func selu(x, alpha, gain Expr) (value, derivative Expr) {
	depth, positive := Mul(alpha, gain), Less(0, x)
	exp := primitive.ExpFullRange
	if isConstant(alpha) {
		exp = primitive.RoughExpOfNegative
	}
	value = If(positive, Mul(gain, x), Mul(depth, primitive.Expm1(x)))
	if alpha == Of(1) && gain == Of(1) {
		value = AtLeast(x, primitive.Expm1OfNegAbs(x)) // since eˣ − 1 ≥ x
	}
	return value, If(positive, gain, exp.Times(depth, AtLeast(x, exp.MinArg)))
}

func elu(x, alpha, _ Expr) (value, derivative Expr) { return selu(x, alpha, Of(1)) }

func celu(x, alpha, q Expr) (value, derivative Expr) {
	if alpha == Of(1) {
		return elu(x, alpha, q)
	}
	// z is positive if alpha is negative, and may underflow where x does not.
	z, exp := Div(AtMost(x, 0), alpha), primitive.ExpFullRange
	return If(Less(Abs(z), tiny), x, primitive.Expm1Times(alpha, z)), exp.Of(Clamp(z, exp.MinArg, Neg(exp.MinArg)))
}

func softplus(x, beta, _ Expr) (value, derivative Expr) {
	// ln(1 + eᶻ) = max(z, 0) + ln(1 + exp(−|z|)), which cannot overflow.
	z := Mul(beta, x)
	if beta != Of(1) && beta != Of(-1) {
		exp := primitive.ExpFullRange
		t := negAbsClamped(exp, z)
		return Add(If(LessEq(z, 0), 0, x), primitive.ScaledLog1p(exp.Of(t), exp.Times(Div(1, beta), t))), logistic(z)
	}
	ramp, e := AtLeast(x, 0), primitive.ExpOfNegative.Of(NegAbsAtLeast(x, primitive.ExpOfNegative.MinArg))
	if beta == Of(-1) {
		ramp = AtMost(x, 0)
	}
	return MulAdd(Mul(e, beta), primitive.Log1pRatio(e), ramp), logistic(z)
}

func logSigmoid(x, _, q Expr) (value, derivative Expr) { return softplus(x, Of(-1), q) }

package formula

import (
	. "github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/primitive"
)

// The S-shaped functions, and x times one of them.

func logistic(z Expr) Expr { return primitive.ExpUnscaled.Logistic(Of(1), z) }

// sigmoidDerivative is k·σ′(z) for a power of two k, taken from e = exp(−|z|) because σ·(1 − σ) cancels.
func sigmoidDerivative(k float64, z Expr) Expr {
	exp := primitive.ExpOfNegative
	ke := exp.Times(Of(k), negAbsClamped(exp, z))
	if k == 1 {
		return Div(ke, MulAdd(ke, Add(ke, 2), 1))
	}
	return Div(ke, MulAdd(ke, MulAdd(ke, 1/(k*k), 2/k), 1))
}

func sigmoid(x, _, _ Expr) (value, derivative Expr) { return logistic(x), sigmoidDerivative(1, x) }

func tanh(x, _, _ Expr) (value, derivative Expr) {
	return WithSign(primitive.Tanh(Abs(x)), x), sigmoidDerivative(4, Add(x, x))
}

func tanhshrink(x, _, _ Expr) (value, derivative Expr) {
	// |x| − tanh |x| = (|x| − 1) + 2e/(1 + e), a sum of positive terms past 1.
	a, exp := Abs(x), primitive.RoughExpOfNegative
	e := exp.Of(negAbsClamped(exp, Add(x, x)))
	far := WithSign(MulAdd(Div(e, Add(e, 1)), 2, Sub(a, 1)), x)
	return If(Less(a, primitive.XMinusTanhMaxArg), primitive.XMinusTanh(x), far), Square(primitive.Tanh(a))
}

func softsign(x, _, _ Expr) (value, derivative Expr) {
	finite := Clamp(x, Neg(huge), huge)
	return Div(finite, Add(Abs(finite), 1)), Div(1, Square(Add(Abs(x), 1)))
}

func silu(x, _, q Expr) (value, derivative Expr) { return swish(x, Of(1), q) }

func quickGELU(x, _, q Expr) (value, derivative Expr) { return swish(x, Of(1.702), q) }

func swish(x, beta, _ Expr) (value, derivative Expr) {
	// Where the sigmoid is 0, x must be finite.
	z := scale(beta, x)
	if isConstant(beta) {
		value = primitive.ExpOfNegative.Logistic(AtLeast(x, primitive.ExpOfNegative.MinArg), z)
	} else {
		value = primitive.ExpFullRange.Logistic(If(Less(z, 0), Clamp(x, Neg(huge), huge), x), z)
	}

	// At t = −|z|, with e = exp(t), the derivative is e·(1 + t + e)/(1 + e)².
	exp := primitive.RoughExpOfNegative
	t := negAbsClamped(exp, z)
	e := exp.Of(t)
	derivative = reflect(z, Div(exp.Times(Add(Add(t, 1), e), t), MulAdd(e, Add(e, 2), 1)))
	if !isConstant(beta) {
		derivative = keepNaN(x, derivative)
	}
	return value, derivative
}

func mish(x, _, _ Expr) (value, derivative Expr) {
	// Past saturated, mish(x) rounds to x. Up to there, e⁴ is finite in float32.
	const saturated = 21.5
	exp := primitive.ExpOfNegative
	t := Clamp(x, exp.MinArg, saturated)
	e := exp.Of(t)
	d := MulAdd(e, Add(e, 2), 2)

	// tanh(softplus x) is 1 − 2/d, and also e·(1 − (e² + e)/d). On its own side
	// of 0, each form subtracts at most 0.4, which damps the errors of the quotient.
	negative := Less(x, 0)
	lead := If(negative, exp.Times(t, t), t)
	value = MulAdd(Neg(lead), Div(If(negative, MulAdd(e, e, e), 2), d), AtLeast(x, lead))

	exp = primitive.RoughExpOfNegative
	t = Clamp(x, exp.MinArg, saturated)
	e = exp.Of(t)
	d = MulAdd(e, Add(e, 2), 2)
	cubic := MulAdd(MulAdd(Add(e, 4), e, MulAdd(t, 4, 6)), e, MulAdd(t, 4, 4))
	return value, If(LessEq(saturated, x), 1, exp.Times(Div(cubic, Square(d)), t))
}

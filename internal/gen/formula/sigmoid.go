package formula

import (
	"math"

	. "github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/primitive"
)

// The S-shaped functions, and x times one of them.

// sigmoidDerivative is k·σ′(z) for a power of two k. It is computed as k·e/(1 + e)²
// with e = exp(−|z|), because σ·(1 − σ) would cancel.
func sigmoidDerivative(k float64, z Expr) Expr {
	exp := primitive.RoughExpOfNegative
	ke := exp.Times(Of(k), negAbsClamped(exp, z))
	if k == 1 {
		return Div(ke, MulAdd(ke, Add(ke, 2), 1))
	}
	return Div(ke, MulAdd(ke, MulAdd(ke, 1/(k*k), 2/k), 1))
}

func sigmoid(x, _, _ Expr) (value, derivative Expr) {
	return primitive.Sigmoid(x), sigmoidDerivative(1, x)
}

func tanh(x, _, _ Expr) (value, derivative Expr) {
	return WithSign(primitive.Tanh(Abs(x)), x), sigmoidDerivative(4, Add(x, x))
}

func tanhshrink(x, _, _ Expr) (value, derivative Expr) {
	// |x| − tanh |x| = (|x| − 1) + 2e/(1 + e), with e = exp(−2|x|). Above 1 neither term is negative.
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
	// Where the sigmoid is 0, its factor x must be finite.
	z := timesOrZero(beta, x)
	if isConstant(beta) {
		exp := primitive.ShortExpOfNegative
		value = exp.Logistic(AtLeast(x, exp.MinArg), z)
	} else {
		value = primitive.ExpFullRange.Logistic(If(Less(z, 0), Clamp(x, Neg(huge), huge), x), z)
	}

	// With e^z = w/p and d = p + w, the derivative σ(z)·(1 + z·σ(−z)) is w·(d + z·p)/d².
	exp := primitive.DipExp
	z = Clamp(z, exp.MinArg, saturated)
	e := exp.Ratio(z)
	d := Add(e.P(), e.W())
	derivative = e.TimesW(Div(MulAdd(z, e.P(), d), Square(d)))
	if !isConstant(beta) {
		derivative = keepNaN(x, derivative)
	}
	return value, derivative
}

// saturated is where z·e⁻ᶻ becomes negligible beside 1. Up to there, e⁴ᶻ is finite.
var saturated = primitive.TargetConstant(1e4, func(t Target) float64 { return float64(t.Result.Fraction()+8) * math.Ln2 })

func mish(x, _, _ Expr) (value, derivative Expr) {
	// With eˣ = w/p, h = w/2 and s = p + h, tanh(softplus x) is w·s/(s² + h²). That takes
	// few roundings, and cannot round to more than 1.
	exp := primitive.PreciseExpOfNegative
	finiteBelow := AtLeast(x, exp.MinArg)
	e := exp.Ratio(AtMost(finiteBelow, saturated))
	h := e.HalfW()
	s := e.PPlus(h)
	value = e.TimesW(Mul(finiteBelow, Div(s, MulAdd(s, s, Square(h)))))

	t := Clamp(x, primitive.DipExp.MinArg, saturated)
	return value, primitive.ByFormat(mishDerivative32(t), mishDerivative64(t))
}

// mishDerivative32 is w·(s·d + x·p²·(p + w))/d², in the terms of mish, with d = s² + h² = p² + w·s.
// Its two terms partly cancel below x = −2, where float32 is held to an absolute error only.
func mishDerivative32(x Expr) Expr {
	e := primitive.DipExp.Ratio(x)
	p, w := e.P(), e.W()
	s := MulAdd(w, 0.5, p)
	d := MulAdd(w, s, Square(p))
	return e.TimesW(Div(MulAdd(Mul(x, Square(p)), Add(p, w), Mul(s, d)), Square(d)))
}

// mishDerivative64 is e·(e³ + 4e² + (4x + 6)·e + 4x + 4)/(e² + 2e + 2)², with e = eˣ.
func mishDerivative64(x Expr) Expr {
	exp := primitive.DipExp
	e := exp.Of(x)
	cubic := MulAdd(MulAdd(Add(e, 4), e, MulAdd(x, 4, 6)), e, MulAdd(x, 4, 4))
	return If(LessEq(saturated, x), 1, exp.Times(Div(cubic, Square(MulAdd(e, Add(e, 2), 2))), x))
}

package primitive

import (
	"math"

	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/fit"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// The logarithms of any number. They write it as 2ᵏ·(1 + f), with 1 + f between
// √½ and √2, and use ln(1 + f) = 2·atanh s, where s = f/(2 + f) lies within ±0.1716.

// LogFullRange is ln x for any x.
var LogFullRange = forTarget(func(t ir.Target, x ir.Expr) ir.Expr {
	k, f := reduceLog(t, x)
	return logSpecialCases(t, x, 0, logOfReduced(t, k, f))
})

// Log1pFullRange is ln(1 + x) for any x.
var Log1pFullRange = forTarget(func(t ir.Target, x ir.Expr) ir.Expr {
	k, f := reduceLog1p(t, x)
	return logSpecialCases(t, x, -1, logOfReduced(t, k, f))
})

// Asinh is ln(1 + a + a²/(1 + √(1 + a²))) with a = |x|, in which nothing cancels.
// Where a² would overflow it is ln(1 + a) + ln 2.
var Asinh = forTarget(func(t ir.Target, x ir.Expr) ir.Expr {
	a := ir.Abs(x)
	moderate := ir.Less(a, squareIsFinite)
	rest := ir.Div(ir.Square(a), ir.Add(ir.Sqrt(ir.MulAdd(a, a, 1)), 1))
	k, f := reduceLog1p(t, ir.Add(a, ir.If(moderate, rest, 0)))
	y := logOfReduced(t, ir.Add(k, ir.If(moderate, 0, 1)), f)
	return ir.If(ir.Less(a, math.Inf(1)), ir.WithSign(y, x), x)
})

// AsinhSlope is 1/√(1 + x²), without overflow.
func AsinhSlope(x ir.Expr) ir.Expr {
	a := ir.Abs(x)
	return ir.Div(1, ir.If(ir.Less(a, squareIsFinite), ir.Sqrt(ir.MulAdd(a, a, 1)), a))
}

// Below squareIsFinite a square fits a float32. Above it, adding 1 changes no float64.
const squareIsFinite = float64(1 << 60)

// logSpecialCases returns y where x is finite and above the pole, −Inf at the
// pole, NaN below it, and x for +Inf and NaN.
func logSpecialCases(t ir.Target, x ir.Expr, pole float64, y ir.Expr) ir.Expr {
	outside := ir.If(ir.Equal(x, pole), math.Inf(-1), notANumber(t))
	return ir.If(ir.Less(x, math.Inf(1)), ir.If(ir.Less(pole, x), y, outside), x)
}

// nearestPowerOfTwo returns the k for which a normal x/2ᵏ lies in [√½, √2), both as a
// number and as the amount by which it raises the bits of a number.
func nearestPowerOfTwo(t ir.Target, x ir.Expr) (k, inBits ir.Expr) {
	// The sum carries into the exponent where the significand reaches √2.
	carried := ir.IntAdd(x, ir.Pattern(t.Lane.Encode(1)-t.Lane.Encode(1/math.Sqrt2)))
	biased, magic := ir.ShiftRight(carried, t.Lane.Fraction()), rounder(t, 1)
	k = ir.Sub(ir.Or(biased, bitsOf(t, magic)), magic+float64(t.Lane.Bias()))
	return k, ir.IntSub(ir.And(carried, bitsOf(t, math.Inf(1))), bitsOf(t, 1))
}

// reduceLog writes a positive x as 2ᵏ·(1 + f), exactly.
func reduceLog(t ir.Target, x ir.Expr) (k, f ir.Expr) {
	isSubnormal, lift := ir.Less(x, math.Ldexp(1, 1-t.Lane.Bias())), t.Lane.Fraction()
	x = ir.If(isSubnormal, ir.Mul(x, math.Ldexp(1, lift)), x)
	k, inBits := nearestPowerOfTwo(t, x)
	return ir.Sub(k, ir.If(isSubnormal, lift, 0)), ir.Sub(ir.IntSub(x, inBits), 1)
}

// reduceLog1p writes 1 + x as 2ᵏ·(1 + f). It takes f = x/2ᵏ + (1/2ᵏ − 1) from x,
// not from the rounded 1 + x, so that none of a small x is lost.
func reduceLog1p(t ir.Target, x ir.Expr) (k, f ir.Expr) {
	k, inBits := nearestPowerOfTwo(t, ir.Add(x, 1))
	// 4/2ᵏ is a normal number for every k, and 1/2ᵏ is not.
	return k, ir.Add(ir.IntSub(x, inBits), ir.MulAdd(ir.IntSub(bitsOf(t, 4), inBits), 0.25, -1))
}

// logOfReduced returns k·ln 2 + ln(1 + f). Since 2s = f − s·f, that logarithm is
// f − s·(f − s²·P(s²)), in which the error of s affects only a small correction.
func logOfReduced(t ir.Target, k, f ir.Expr) ir.Expr {
	s := ir.Div(f, ir.Add(f, 2))
	square := ir.Square(s)
	correction := ir.MulAdd(ir.Neg(square), ir.Polynomial(square, atanhSeries(t)...), f)
	return ir.MulAdd(k, math.Ln2, ir.MulAdd(ir.Neg(s), correction, f))
}

// largestSquareOfS is a little more than ((√2 − 1)/(√2 + 1))².
const largestSquareOfS = 0.02945

// atanhRest returns P(s²), for which 2·atanh s = 2s + s³·P(s²).
func atanhRest(square exact.Real) exact.Real {
	s, one := square.Sqrt(), exact.Of(1)
	return one.Add(s).Div(one.Sub(s)).Log().Sub(s.Ldexp(1)).Div(s.Mul(square))
}

var atanhSeries = perFormat(func(t ir.Target) []float64 {
	return minimax(t, fit.Curve{
		F: atanhRest, Hi: largestSquareOfS,
		Tolerance: func(square, _ float64) float64 { return t.Result.Roundoff() / square },
	})
})

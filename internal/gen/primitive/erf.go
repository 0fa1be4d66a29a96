package primitive

import (
	"math"

	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/fit"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// scaledErfc returns exp(a²)·erfc a for a ≥ 0.
func scaledErfc(a exact.Real) exact.Real {
	two := exact.Of(2)
	return a.Mul(two.Sqrt()).Mills().Mul(two.Div(exact.Pi).Sqrt())
}

// Erf is x + x·P(x²) for |x| < 1. Beyond, it is ±(1 − exp(Q(|x|))), with Q a fit of
// ln erfc. That term is at most 0.16, so its error hardly counts.
var Erf = forTarget(func(t ir.Target, x ir.Expr) ir.Expr {
	near := ir.MulAdd(x, ir.Polynomial(ir.Square(x), erfSeries(t)...), x)
	a := ir.AtMost(ir.Abs(x), erfIsOne(t))
	tail := ExpUnscaled.Of(ir.Polynomial(ir.Sub(a, 1), logErfcSeries(t)...))
	return ir.If(ir.LessEq(1, a), ir.WithSign(ir.Sub(1, tail), x), near)
})

// erfIsOne returns a number from which on erf rounds to 1.
func erfIsOne(t ir.Target) float64 { return [...]float64{ir.Float32: 4, ir.Float64: 6}[t.Result] }

var erfSeries = perFormat(func(t ir.Target) []float64 {
	one := exact.Of(1)
	return minimax(t, fit.Curve{
		F: func(square exact.Real) exact.Real {
			a := square.Sqrt()
			return one.Sub(scaledErfc(a).Div(square.Exp())).Div(a).Sub(one)
		},
		Hi: 1, Tolerance: func(_, _ float64) float64 { return 0.8 * t.Result.Roundoff() },
	})
})

var logErfcSeries = perFormat(func(t ir.Target) []float64 {
	return minimax(t, fit.Curve{
		F: func(beyondOne exact.Real) exact.Real {
			a := beyondOne.Add(exact.Of(1))
			return scaledErfc(a).Log().Sub(a.Mul(a))
		},
		Hi:        erfIsOne(t) - 1,
		Tolerance: func(_, y float64) float64 { return min(0.8*t.Result.Roundoff()/exact.Of(y).Exp().Float(), 0.25) },
	})
})

// ErfSlope is 2/√π·exp(−x²). The rounding error of x² goes into the factor.
var ErfSlope = forTarget(func(t ir.Target, x ir.Expr) ir.Expr {
	const peak = 2 / math.SqrtPi
	a := ir.AtMost(ir.Abs(x), erfcIsZero(t))
	square := twoProduct(t, a, a)
	return ExpOfNegative.Times(ir.MulAdd(square.lo, -peak, peak), ir.AtLeast(ir.Neg(square.hi), ExpOfNegative.MinArg))
})

// Erfc is exp(−a²)·(1 + G)/(1 + 2a) at a = |x|, and 2 minus that for a negative x.
// G lies between 0 and 0.3, so its rounding costs little, and it is close to a
// polynomial in u = a/(a + erfcKnee) all the way out.
var Erfc = forTarget(func(t ir.Target, x ir.Expr) ir.Expr {
	a := ir.AtMost(ir.Abs(x), erfcIsZero(t))
	u := ir.Div(a, ir.Add(a, erfcKnee))
	g := ir.Mul(u, ir.Polynomial(ir.Sub(u, erfcCentre), erfcSeries(t)...))
	// The rounding errors of the square and of the divisor both go into the exponent.
	square, divisor := twoProduct(t, a, a), twoSum(ir.Add(a, a), ir.Of(1))
	e, scale := expOfDoubleWord(t, doubleWord{ir.Neg(square.hi), ir.Neg(ir.Add(square.lo, ir.Div(divisor.lo, divisor.hi)))})
	y := scale(ir.Div(ir.Add(ir.MulAdd(e, g, ir.Add(e, g)), 1), divisor.hi))
	return ir.If(ir.Less(x, 0), ir.Sub(2, y), y)
})

const (
	erfcKnee   = 3.5
	erfcCentre = 0.5 // of the polynomial, which is better conditioned there than at 0
)

// erfcIsZero returns a number from which on erfc and its derivative round to 0.
func erfcIsZero(t ir.Target) float64 {
	return [...]float64{ir.Float32: 10.5, ir.Float64: 27.5}[t.Result]
}

// erfcSeries fits G/u.
var erfcSeries = perFormat(func(t ir.Target) []float64 {
	one := exact.Of(1)
	return minimax(t, fit.Curve{
		F: func(offset exact.Real) exact.Real {
			u := offset.Add(exact.Of(erfcCentre))
			a := u.Mul(exact.Of(erfcKnee)).Div(one.Sub(u))
			return scaledErfc(a).Mul(a.Ldexp(1).Add(one)).Sub(one).Div(u)
		},
		Lo: -erfcCentre, Hi: erfcIsZero(t)/(erfcIsZero(t)+erfcKnee) - erfcCentre,
		Tolerance: func(offset, _ float64) float64 { return 0.4 * t.Result.Roundoff() / (offset + erfcCentre) },
	})
})

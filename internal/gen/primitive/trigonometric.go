package primitive

import (
	"math"

	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/fit"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// LargestAngle is the largest |x| that Sin and Cos reduce accurately. Kernels
// cannot branch, so the engine reduces the rare larger angles itself.
const LargestAngle = 1 << 20

// Sin and Cos write x as n·π/2 + r with |r| ≤ π/4, by Cody and Waite's method, and
// take ±sin r or ±cos r as n says. With both polynomials, cos 0 is exactly 1 and no result passes ±1.
var (
	Sin = forTarget(func(t ir.Target, x ir.Expr) ir.Expr { return sine(t, x, 0) })
	Cos = forTarget(func(t ir.Target, x ir.Expr) ir.Expr { return sine(t, x, 1) })
)

// sine returns sin(x + quarterTurns·π/2).
func sine(t ir.Target, x ir.Expr, quarterTurns float64) ir.Expr {
	magic := rounder(t, 1) + quarterTurns
	shifted := ir.MulAdd(x, 2/math.Pi, magic)
	n, r := ir.Sub(shifted, magic), x
	for _, part := range halfPiInParts(t) {
		r = ir.MulAdd(n, -part, r)
	}
	square := ir.Square(r)
	sin := ir.MulAdd(ir.Mul(r, square), ir.Polynomial(square, sinSeries(t)[1:]...), r)
	cos := ir.Polynomial(square, cosSeries(t)...)
	// shifted has the one bit of the number 2 set, so this is 2 exactly if its lowest bit is clear.
	isEven := ir.Equal(ir.And(shifted, ir.Pattern(t.Lane.Encode(2)|1)), 2)
	return negateIf(t, ir.ShiftLeft(shifted, width(t)-2), ir.If(isEven, sin, cos))
}

// halfPiInParts returns numbers that add up to π/2. Without FMA all but the last
// are short enough for their products with n to be exact.
func halfPiInParts(t ir.Target) []float64 {
	full := t.Lane.Fraction() + 1
	sizes := []int{full, full, full}
	if t.Lane != t.Result {
		sizes = []int{32, full}
	} else if !t.FMA {
		sizes = []int{32, 32, 32, full}
	}
	var parts []float64
	rest := exact.Pi.Ldexp(-1)
	for i, size := range sizes {
		parts = append(parts, rest.Round(size))
		rest = rest.Sub(exact.Of(parts[i]))
	}
	return parts
}

// largestSquareOfR has a margin for an n that is off by one because 2/π is rounded.
func largestSquareOfR(t ir.Target) float64 {
	r := math.Pi/4 + float64(LargestAngle*t.Lane.Roundoff())
	return r * r
}

// inSquare fits f(r) as a polynomial in r², up to the square hi. f must be 1 at 0.
func inSquare(t ir.Target, hi, roundoffs float64, f func(r exact.Real) exact.Real) []float64 {
	return minimax(t, fit.Curve{
		F:  func(square exact.Real) exact.Real { return f(square.Sqrt()) },
		Hi: hi, Fixed: []float64{1}, Tolerance: relative(roundoffs, t),
	})
}

func sinOverArgument(r exact.Real) exact.Real { return r.Sin().Div(r) }

var (
	sinSeries = perFormat(func(t ir.Target) []float64 { return inSquare(t, largestSquareOfR(t), 0.5, sinOverArgument) })
	cosSeries = perFormat(func(t ir.Target) []float64 { return inSquare(t, largestSquareOfR(t), 1.2, exact.Real.Cos) })
)

// Sinc is sin(πx)/(πx). With |x| = n + r and |r| ≤ ½, that is ±sinc(r)·r/|x|. The reduction is exact for every x.
var Sinc = forTarget(func(t ir.Target, x ir.Expr) ir.Expr {
	a := ir.Abs(x)
	r, odd := splitInteger(t, a)
	return ir.If(ir.Equal(a, 0), 1, negateIf(t, odd, timesSinc(t, ir.Div(r, a), r)))
})

// SincSlope is (cos πx − sinc x)/x. Near 0, where that cancels, it is a polynomial.
var SincSlope = forTarget(func(t ir.Target, x ir.Expr) ir.Expr {
	a := ir.Abs(x)
	r, odd := splitInteger(t, a)
	fromHalf := ir.Sub(0.5, ir.Abs(r)) // cos πr = sin π(½ − |r|)
	cos := timesSinc(t, ir.Mul(fromHalf, math.Pi), fromHalf)
	far := negateIf(t, odd, ir.Div(ir.Sub(cos, timesSinc(t, ir.Div(r, a), r)), x))
	return ir.If(ir.Less(a, sincSlopeSeriesEnd), ir.Mul(x, ir.Polynomial(ir.Square(x), sincSlopeSeries(t)...)), far)
})

// splitInteger returns a minus the nearest integer, and a lane whose sign bit is that integer's parity.
func splitInteger(t ir.Target, a ir.Expr) (r, odd ir.Expr) {
	integersFrom := math.Ldexp(1, t.Lane.Fraction())
	size := ir.AtMost(a, 2*integersFrom) // all larger numbers are even too
	offset := ir.If(ir.Less(size, integersFrom), integersFrom, 0)
	shifted := ir.Add(size, offset)
	return ir.Sub(size, ir.Sub(shifted, offset)), ir.ShiftLeft(shifted, width(t)-1)
}

// timesSinc returns v·sinc r for |r| ≤ ½.
func timesSinc(t ir.Target, v, r ir.Expr) ir.Expr {
	square := ir.Square(r)
	return ir.MulAdd(v, ir.Mul(square, ir.Polynomial(square, sincSeries(t)[1:]...)), v)
}

var sincSeries = perFormat(func(t ir.Target) []float64 {
	return inSquare(t, 0.25, 0.3, func(r exact.Real) exact.Real { return sinOverArgument(r.Mul(exact.Pi)) })
})

const sincSlopeSeriesEnd = 0.75

var sincSlopeSeries = perFormat(func(t ir.Target) []float64 {
	return minimax(t, fit.Curve{
		F: func(square exact.Real) exact.Real {
			angle := square.Sqrt().Mul(exact.Pi)
			return angle.Cos().Sub(sinOverArgument(angle)).Div(square)
		},
		Hi: sincSlopeSeriesEnd * sincSlopeSeriesEnd, Tolerance: relative(1, t),
	})
})

// Atan is a polynomial for |x| ≤ 1, and π/2 − atan(1/|x|) beyond.
var Atan = forTarget(func(t ir.Target, x ir.Expr) ir.Expr {
	a := ir.Abs(x)
	z := ir.Div(ir.AtMost(a, 1), ir.AtLeast(a, 1))
	square := ir.Square(z)
	y := ir.MulAdd(ir.Mul(z, square), ir.Polynomial(square, atanSeries(t)[1:]...), z)
	return ir.WithSign(ir.If(ir.Less(1, a), ir.Sub(math.Pi/2, y), y), x)
})

var atanSeries = perFormat(func(t ir.Target) []float64 {
	return inSquare(t, 1, 0.6, func(z exact.Real) exact.Real { return z.Atan().Div(z) })
})

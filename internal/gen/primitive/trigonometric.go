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

// Sin and Cos write x as n·π + r with |r| ≤ π/2, by Cody and Waite's method, and take
// ±sin r. For Cos, n is an integer minus ½.
var (
	Sin = forTarget(func(t ir.Target, x ir.Expr) ir.Expr {
		shifted := ir.MulAdd(x, 1/math.Pi, rounder(t, 1))
		return sine(t, x, ir.Sub(shifted, rounder(t, 1)), shifted)
	})
	Cos = forTarget(func(t ir.Target, x ir.Expr) ir.Expr {
		shifted := ir.Add(ir.MulAdd(x, 1/math.Pi, 0.5), rounder(t, 1))
		return sine(t, x, ir.Sub(ir.Sub(shifted, rounder(t, 1)), 0.5), shifted)
	})
)

// sine returns sin(x − n·π), negated if the lowest bit of parity is set.
func sine(t ir.Target, x, n, parity ir.Expr) ir.Expr {
	r := x
	for _, part := range piInParts(t) {
		r = ir.MulAdd(n, -part, r)
	}
	square := ir.Square(r)
	y := ir.MulAdd(ir.Mul(r, square), ir.Polynomial(square, sinSeries(t)[1:]...), r)
	return ir.Apply(ir.OpXor, ir.Clamp(y, -1, 1), ir.ShiftLeft(parity, width(t)-1))
}

// piInParts returns numbers that add up to π. Without FMA all but the last
// are short enough for their products with n to be exact.
func piInParts(t ir.Target) []float64 {
	full := t.Lane.Fraction() + 1
	sizes := []int{full, full, full}
	if t.Lane != t.Result {
		sizes = []int{32, full}
	} else if !t.FMA {
		sizes = []int{32, 32, 32, full}
	}
	var parts []float64
	rest := exact.Pi
	for i, size := range sizes {
		parts = append(parts, rest.Round(size))
		rest = rest.Sub(exact.Of(parts[i]))
	}
	return parts
}

// inSquare fits f(r) as a polynomial in r², up to the square hi. f must be 1 at 0.
func inSquare(t ir.Target, hi, roundoffs float64, f func(r exact.Real) exact.Real) []float64 {
	return minimax(t, fit.Curve{
		F:  func(square exact.Real) exact.Real { return f(square.Sqrt()) },
		Hi: hi, Fixed: []float64{1}, Tolerance: relative(roundoffs, t),
	})
}

func sinOverArgument(r exact.Real) exact.Real { return r.Sin().Div(r) }

var sinSeries = perFormat(func(t ir.Target) []float64 {
	// The margin is for an n that is off by one because x/π is rounded.
	end := math.Pi/2 + float64(2*LargestAngle*t.Lane.Roundoff())
	// The fit rises a little too high, so that after the clamp sin(π/2) and cos 0 are exactly 1.
	excess := exact.Of(0.3 * t.Result.Roundoff())
	return inSquare(t, end*end, 0.5, func(r exact.Real) exact.Real { return sinOverArgument(r).Add(r.Mul(r).Mul(excess)) })
})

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

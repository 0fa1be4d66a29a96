package primitive

import (
	"math"

	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/fit"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// xʸ is exp(y·ln|x|). An error in that argument becomes a relative error in the
// result, and the argument reaches 745, so it is computed as a double word. That
// takes two kernels, because one would need more registers than AVX2 has.

// LogHigh and LogLow add up to ln|x|, with some 11 bits more than a lane has.
// LogLow means nothing where LogHigh is not finite.
var (
	LogHigh = forTarget(func(t ir.Target, x ir.Expr) ir.Expr {
		a, inf := ir.Abs(x), math.Inf(1)
		return ir.If(ir.Less(a, inf), ir.If(ir.Less(0, a), logDoubleWord(t, a).hi, -inf), a)
	})
	LogLow = forTarget(func(t ir.Target, x ir.Expr) ir.Expr { return logDoubleWord(t, ir.Abs(x)).lo })
)

// Pow is xʸ for any x and y, with the special cases of C's pow, given LogHigh(x) and LogLow(x).
func Pow(x, y, logHigh, logLow ir.Expr) ir.Expr {
	// From 2⁶⁴ on, every y is an even integer that makes the result 0, 1 or infinite.
	y = ir.Clamp(y, -0x1p64, 0x1p64)
	return powSpecialCases.Call(x, y, powMagnitude.Call(y, logHigh, logLow))
}

var powMagnitude = &ir.Primitive{Expand: func(t ir.Target, args ...ir.Expr) ir.Expr {
	y, log := args[0], doubleWord{args[1], args[2]}
	z, limit := twoProduct(t, y, log.hi), ir.Neg(ExpFullRange.MinArg)
	z.lo = ir.If(ir.Less(ir.Abs(z.hi), limit), ir.MulAdd(y, log.lo, z.lo), 0)
	z.hi = ir.Clamp(z.hi, ExpFullRange.MinArg, limit)
	e, scale := expOfDoubleWord(t, z)
	return scale(ir.Add(e, 1))
}}

var powSpecialCases = &ir.Primitive{Expand: func(t ir.Target, args ...ir.Expr) ir.Expr {
	x, y, magnitude := args[0], args[1], args[2]
	fraction, odd := splitInteger(t, ir.Abs(y))
	ofInteger := negateIf(t, ir.And(x, odd), magnitude)
	ofFraction := ir.If(ir.Less(x, 0), ir.If(ir.Less(math.Inf(-1), x), notANumber(t), magnitude), magnitude)
	result := ir.If(ir.Equal(fraction, 0), ofInteger, ofFraction)
	return ir.If(ir.Equal(y, 0), 1, ir.If(ir.Equal(x, 1), 1, result))
}}

// logDoubleWord returns ln a = k·ln 2 + 2s + ⅔s³ + s⁵·Q(s²) for a positive, finite
// a. logarithm.go defines k and s.
func logDoubleWord(t ir.Target, a ir.Expr) doubleWord {
	k, f := reduceLog(t, a)
	divisor := fastTwoSum(ir.Of(2), f)
	s := ir.Div(f, divisor.hi)
	back := twoProduct(t, s, divisor.hi)
	remainder := ir.MulAdd(ir.Neg(s), divisor.lo, ir.Sub(ir.Sub(f, back.hi), back.lo))
	sLo := ir.Div(remainder, divisor.hi)

	square := twoProduct(t, s, s)
	cube := twoProduct(t, square.hi, s)
	cube.lo = ir.MulAdd(square.lo, s, cube.lo)
	twoThirds := doubleWordOf(exact.Of(2).Div(exact.Of(3)), t.Lane.Fraction()+1)
	factor := fastTwoSum(twoThirds.hi, ir.Mul(square.hi, ir.Polynomial(square.hi, atanhTailSeries(t)...)))
	higher := twoProduct(t, cube.hi, factor.hi)
	small := ir.MulAdd(cube.lo, factor.hi, ir.MulAdd(cube.hi, ir.Add(factor.lo, twoThirds.lo), higher.lo))
	small = ir.MulAdd(sLo, ir.MulAdd(square.hi, 2, 2), small) // the derivative of 2·atanh s is about 2 + 2s²

	ofMantissa := fastTwoSum(ir.Add(s, s), higher.hi)
	exponentBits := width(t) - t.Lane.Fraction() - 1
	ln2 := doubleWordOf(exact.Ln2, t.Lane.Fraction()+1-exponentBits) // so that k·ln2.hi is exact
	small = ir.MulAdd(k, ln2.lo, ir.Add(small, ofMantissa.lo))
	sum := fastTwoSum(ir.Mul(k, ln2.hi), ofMantissa.hi)
	if t.Lane != t.Result { // the high word is about to be rounded to the narrower format
		high := ir.And(sum.hi, ir.Pattern(^uint64(0)<<(t.Lane.Fraction()-t.Result.Fraction())))
		return doubleWord{high, ir.Add(ir.Sub(sum.hi, high), ir.Add(small, sum.lo))}
	}
	return fastTwoSum(sum.hi, ir.Add(small, sum.lo))
}

// atanhTailSeries fits Q. The product with y multiplies its error by up to ln of the largest number.
var atanhTailSeries = perFormat(func(t ir.Target) []float64 {
	twoThirds := exact.Of(2).Div(exact.Of(3))
	return minimax(t, fit.Curve{
		F:  func(square exact.Real) exact.Real { return atanhRest(square).Sub(twoThirds).Div(square) },
		Hi: largestSquareOfS,
		Tolerance: func(square, _ float64) float64 {
			return t.Result.Roundoff() / binades(t.Result.Bias()) / (square * square)
		},
	})
})

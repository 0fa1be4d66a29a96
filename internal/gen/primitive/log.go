package primitive

import (
	"math"

	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/fit"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// ScaledLog1p is k·ln(1 + e) for 0 ≤ e ≤ 1, given e and the product k·e, which
// may be a normal number when e is not. It needs no range reduction:
//
//	ln(1 + e) = e + e²·m(e)
//
// where m is a minimax polynomial, or a table of 32 short ones, within 0.55 roundoffs of the result.
func ScaledLog1p(e, product ir.Expr) ir.Expr {
	return ir.MulAdd(ir.Mul(e, log1pRest.Call(e)), product, product)
}

// exactLog1pRest is the m of ln(1 + e) = e + m·e².
func exactLog1pRest(e exact.Real) exact.Real {
	return e.Add(exact.Of(1)).Log().Sub(e).Div(e.Mul(e))
}

var log1pRest = &ir.Primitive{
	Exact:  func(a ...exact.Real) exact.Real { return exactLog1pRest(a[0]) },
	Expand: func(t ir.Target, a ...ir.Expr) ir.Expr { return log1pRestFit(t)(a[0]) },
}

var log1pRestFit = memo(func(t ir.Target) func(ir.Expr) ir.Expr {
	curve := fit.Curve{
		F: exactLog1pRest, Hi: 1,
		Tolerance: func(e, _ float64) float64 { return 0.55 * t.Result.Roundoff() / e },
	}
	if hasPieces(t) {
		return tabulate(t, "log1p", curve, unitGrid{})
	}
	coefficients := minimax(t, curve)
	return func(e ir.Expr) ir.Expr { return ir.Polynomial(e, coefficients...) }
})

// Log1p is ln(1 + x) for 0 ≤ x < 2¹⁰⁰, by the identity
//
//	ln(1 + x) = n·ln 2 + ln(1 + e),  1 + x = 2ⁿ·(1 + e),  0 ≤ e < 1
//
// and ScaledLog1p. Both terms are positive, so the error is that of ScaledLog1p and one more rounding.
func Log1p(x ir.Expr) ir.Expr { return log1p.Call(x) }

var log1p = &ir.Primitive{
	Exact: func(a ...exact.Real) exact.Real { return a[0].Add(exact.Of(1)).Log() },
	Expand: func(t ir.Target, a ...ir.Expr) ir.Expr {
		// e is computed from x, not from the rounded 1 + x, so that a small x keeps its digits.
		exponent := ir.ShiftRight(ir.Add(a[0], 1), t.Lane.Fraction())
		inverse := power(t, ir.IntSub(ir.Pattern(uint64(2*t.Lane.Bias())), exponent))
		e := ir.AtLeast(ir.MulAdd(a[0], inverse, ir.Sub(inverse, 1)), 0)
		magic := rounder(t, 1)
		n := ir.Sub(ir.Or(exponent, ir.Pattern(t.Lane.Encode(magic))), magic+float64(t.Lane.Bias()))
		return ir.MulAdd(n, math.Ln2, ScaledLog1p(e, e))
	},
}

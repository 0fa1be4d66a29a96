package primitive

import (
	"math"

	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/fit"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// ScaledLog1p is k·ln(1 + e) for 0 ≤ e ≤ 1, given e and the product k·e, which
// may be a normal number when e is not.
func ScaledLog1p(e, product ir.Expr) ir.Expr {
	return ir.MulAdd(ir.Mul(e, log1pRest.Call(e)), product, product)
}

// Log1pRatio is ln(1 + e)/e for 0 ≤ e ≤ 1. A product with it costs half an ULP more than ScaledLog1p.
func Log1pRatio(e ir.Expr) ir.Expr { return ir.MulAdd(e, log1pRest.Call(e), 1) }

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
		return tabulate(t, "log1p", curve, unit{})
	}
	coefficients := minimax(t, curve)
	return func(e ir.Expr) ir.Expr { return ir.Polynomial(e, coefficients...) }
})

// Log1p is ln(1 + x) for 0 ≤ x < 2¹⁰⁰.
func Log1p(x ir.Expr) ir.Expr { return log1p.Call(x) }

var log1p = &ir.Primitive{
	Exact: func(a ...exact.Real) exact.Real { return a[0].Add(exact.Of(1)).Log() },
	Expand: func(t ir.Target, a ...ir.Expr) ir.Expr {
		// 1 + x = 2ⁿ·(1 + e), with e taken from x so that none of a small x is lost.
		exponent := ir.ShiftRight(ir.Add(a[0], 1), t.Lane.Fraction())
		inverse := power(t, ir.IntSub(ir.Pattern(uint64(2*t.Lane.Bias())), exponent))
		e := ir.AtLeast(ir.MulAdd(a[0], inverse, ir.Sub(inverse, 1)), 0)
		magic := rounder(t, 1)
		n := ir.Sub(ir.Or(exponent, ir.Pattern(t.Lane.Encode(magic))), magic+float64(t.Lane.Bias()))
		return ir.MulAdd(n, math.Ln2, ScaledLog1p(e, e))
	},
}

package primitive

import (
	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/fit"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// Logistic returns v/(1 + e⁻ˣ) for any x, as (v/(p + w))·w with eˣ = w/p. Where x is
// positive, v may have any size.
func (e *Exponential) Logistic(v, x ir.Expr) ir.Expr {
	ratio := e.Ratio(ir.Clamp(x, e.MinArg, ir.Neg(negligibleArg)))
	return ratio.TimesW(ir.Div(v, ratio.PPlus(ratio.W())))
}

// Sigmoid returns σ(x) = 1/(1 + e⁻ˣ) for any x, within 4 ULP. A subnormal result may be 0.
func Sigmoid(x ir.Expr) ir.Expr { return sigmoid.Call(x) }

// RoughSigmoid is Sigmoid with one instruction fewer in float32, within 8 ULP.
func RoughSigmoid(x ir.Expr) ir.Expr { return roughSigmoid.Call(x) }

var sigmoid, roughSigmoid = newSigmoid(ExpUnscaled), newSigmoid(roughUnscaled)

func newSigmoid(exp *Exponential) *ir.Primitive {
	return &ir.Primitive{Expand: func(t ir.Target, a ...ir.Expr) ir.Expr {
		if t.Lookup == 0 {
			return sigmoidByCoth(t, a[0], exp.options(t).oneStep)
		}
		// With a table, σ = 2ⁿ/(e⁻ʳ + 2ⁿ) for the whole of n, fraction included.
		s := exp.options(t).split(t, ir.Clamp(a[0], exp.MinArg, ir.Neg(negligibleArg)))
		w := s.scale(s.tableEntry(1, 0))
		return ir.Div(w, ir.Add(ir.Polynomial(s.r, s.series(-1, 0)...), w))
	}}
}

// sigmoidByCoth makes the one division that σ needs serve a rational approximation of exp as well:
//
//	eʳ = (R + r)/(R − r),  R = r·coth(r/2) = 2 + r²/6 − …,  |r| ≤ ln 2/2
//	σ(x) = (R + r)/((R + r) + 2ⁿ·(R − r)),  x = r − n·ln 2
//
// R is even, and an error in it mostly cancels, so it takes a degree of only 2 in r² in
// float32, and 5 in float64. The worst error in float32 is 2.44 ULP.
func sigmoidByCoth(t ir.Target, x ir.Expr, oneStep bool) ir.Expr {
	// At the lower bound, 2ⁿ has the bits of +Inf, and so the quotient is 0.
	x = ir.Clamp(x, binades(-t.Lane.Bias()-1), ir.Neg(negligibleArg))
	shifted, _, r := reduce(t, x, -1, 1, t.Lane.Bias(), oneStep)
	even := ir.Polynomial(ir.Square(r), cothSeries(t)...)
	numerator := ir.Add(even, r)
	return ir.Div(numerator, ir.MulAdd(power(t, shifted), ir.Sub(even, r), numerator))
}

var cothSeries = memo(func(t ir.Target) []float64 {
	bound := reducedBound(1)
	return minimax(t, fit.Curve{
		F: func(square exact.Real) exact.Real {
			r := square.Sqrt()
			return r.Add(r.Ldexp(1).Div(exactExpm1(r)))
		},
		Hi: bound * bound, Fixed: []float64{2},
		// An error of δ in R is one of about r·δ/2 in eʳ, which is below δ/5.
		Tolerance: func(_, _ float64) float64 { return t.Result.Roundoff() },
	})
})

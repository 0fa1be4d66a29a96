package primitive

import (
	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/fit"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// AddSoftplusOfNegAbs returns v + sign·ln(1 + e), where e = exp(−|x|) and sign is the constant
// 1 or −1. A NaN in x need not come through. It uses one of two identities:
//
//	ln(1 + e) = 2·atanh z = z·q(z²),  z = e/(2 + e) ≤ ⅓,  q of degree 4 in float32 and 10 in float64
//	ln(1 + e) = e·(1 + e·m(e)),       with m as in ScaledLog1p
//
// The first needs a division and about half as many terms. The second serves in float32
// where m can come from a table. The worst errors are 2.98 and 3.81 ULP.
func AddSoftplusOfNegAbs(v, sign, x ir.Expr) ir.Expr {
	return softplusOfNegAbs.Call(v, sign, ir.NegAbsAtLeast(x, ExpUnscaled.MinArg))
}

var softplusOfNegAbs = &ir.Primitive{Expand: func(t ir.Target, a ...ir.Expr) ir.Expr {
	v, sign, x := a[0], a[1], a[2]
	if hasPieces(t) {
		e := ExpUnscaled.Of(x)
		return ir.MulAdd(ir.Mul(e, sign), ir.MulAdd(e, log1pRest.Call(e), 1), v)
	}
	// With e = w/p, z is w/(2p + w), so the division also saves the product in e.
	s := ExpUnscaled.options(t).split(t, x)
	w := s.scale(ir.Of(1))
	z := ir.Div(w, s.mantissaPlus(-1, 1, w))
	square := ir.MulAdd(z, z, squareIsNormal(t)) // never subnormal, which would be slow on Intel's processors
	return ir.MulAdd(ir.Mul(z, sign), ir.Polynomial(square, log1pByAtanhSeries(t)...), v)
}}

// log1pByAtanhSeries is 2·atanh(z)/z, as a polynomial in z², to half a roundoff.
var log1pByAtanhSeries = memo(func(t ir.Target) []float64 {
	return minimax(t, fit.Curve{
		F:  func(square exact.Real) exact.Real { return exact.Of(2).Add(square.Mul(atanhRest(square))) },
		Hi: 1.0 / 9, Fixed: []float64{2}, Tolerance: relative(0.5, t),
	})
})

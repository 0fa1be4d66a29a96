package primitive

import (
	"math"

	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/fit"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// Mills is M(a) = Q(a)·exp(a²/2) for 0 ≤ a ≤ 39, where Q is the standard normal's upper
// tail: Mills's ratio over √(2π). Only float64 needs it. It is computed as
//
//	M(a) = M(c) − t·N(t)/D(t),  t = a − c,  N and D of degrees 8 and 9
//
// Near c, the first term damps the roundings of N and D. For a large a the terms cancel, but
// that costs less than the a²/2 roundoffs that exp(−a²/2) loses to the rounding of a².
// Here c = 0, which makes M(0) exact, and the error is about 4 roundoffs at a = ¾.
func Mills(a ir.Expr) ir.Expr { return mills.Call(a) }

// CentredMills is Mills with c = ⅜. It takes one more instruction, and lowers the error at
// a = ¾, where GELU is flat and so the contract's slack in x is of no help.
func CentredMills(a ir.Expr) ir.Expr { return centredMills.Call(a) }

var mills, centredMills = newMills(0), newMills(0.375)

func exactMills(a exact.Real) exact.Real { return a.Mills().Div(exact.Pi.Ldexp(1).Sqrt()) }

func newMills(centre float64) *ir.Primitive {
	c := exact.Of(centre)
	form := memo(func(f ir.Format) func(t ir.Expr) ir.Expr {
		atCentre := exactMills(c)
		n, d := fit.Rational(f.Fraction()+1, fit.Curve{
			F:  func(t exact.Real) exact.Real { return atCentre.Sub(exactMills(t.Add(c))).Div(t) },
			Lo: -centre, Hi: tailMaxArg64 - centre,
			Tolerance: func(t, y float64) float64 {
				a, m := t+centre, atCentre.Sub(exact.Of(t*y)).Float()
				return max(0.6, a*a) * f.Roundoff() * m / math.Abs(t)
			},
		})
		return func(t ir.Expr) ir.Expr {
			return ir.MulAdd(ir.Neg(t), ir.Div(ir.Polynomial(t, n...), ir.Polynomial(t, d...)), atCentre.Float())
		}
	})
	return &ir.Primitive{
		Exact: func(a ...exact.Real) exact.Real { return exactMills(a[0]) },
		Expand: func(t ir.Target, a ...ir.Expr) ir.Expr {
			if centre == 0 {
				return form(t.Lane)(a[0])
			}
			return form(t.Lane)(ir.Sub(a[0], centre))
		},
	}
}

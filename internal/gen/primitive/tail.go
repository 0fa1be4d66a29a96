package primitive

import (
	"math"

	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/fit"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// The normal density underflows in float64 before tailEnd64.
const tailEnd64 = 39

// A Tail is a function of a ≥ 0 that starts at ½, crosses zero at most once and
// dies away like the normal distribution's tail.
type Tail struct {
	// End is the largest argument. There the tail is exactly 0.
	End ir.Expr

	ir.Primitive
}

// NewTail returns a faster form of f. In float32 it is a fit to f as a whole,
// with an error of at most tolerance(a, f(a)); in float64 it is f as written. A
// gentle tail can do with half as many pieces, which are quicker to look up.
func NewTail(name string, gentle bool, f func(a ir.Expr) ir.Expr, tolerance func(a, y float64) float64) *Tail {
	curve := fit.Curve{F: ir.Evaluate(f), Fixed: []float64{0.5}, Tolerance: tolerance}
	gridFor := func(t ir.Target) tapering {
		if gentle && t.Lookup == manyPieces {
			return tapering{fewPieces, 0.5}
		}
		return tapering{manyPieces, 0.25}
	}
	form := memo(func(t ir.Target) func(ir.Expr) ir.Expr {
		switch {
		case t.Result == ir.Float64:
			// Deep among the subnormals, too few digits are left for a product with a.
			return func(a ir.Expr) ir.Expr { return ir.If(ir.Less(ir.Abs(f(a)), 0x1p-1028), 0, f(a)) }
		case hasPieces(t):
			return tabulate(t, name, curve, gridFor(t))
		}
		return fitInExponent(t, curve, gridFor(t).end())
	})
	return &Tail{
		End: TargetConstant(1e4, func(t ir.Target) float64 {
			if t.Result == ir.Float64 {
				return tailEnd64
			}
			return gridFor(t).end()
		}),
		Primitive: ir.Primitive{
			Exact:  func(a ...exact.Real) exact.Real { return curve.F(a[0]) },
			Expand: func(t ir.Target, a ...ir.Expr) ir.Expr { return form(t)(a[0]) },
		},
	}
}

// fitInExponent approximates a tail as ½·(1 − a/root)·2^p(a), with p a polynomial.
func fitInExponent(t ir.Target, tail fit.Curve, end float64) func(ir.Expr) ir.Expr {
	inverseRoot := exact.Of(0)
	if tail.F(exact.Of(end)).Sign() < 0 {
		inverseRoot = exact.Of(1).Div(bisect(tail.F, exact.Of(0), exact.Of(end)))
	}
	exponent := minimax(t, fit.Curve{
		F: func(a exact.Real) exact.Real {
			return tail.F(a).Ldexp(1).Div(exact.Of(1).Sub(a.Mul(inverseRoot))).Log().Div(exact.Ln2)
		},
		Hi: end, Fixed: []float64{0},
		Tolerance: func(a, _ float64) float64 {
			y := tail.F(exact.Of(a)).Float()
			// A fifth of the tolerance is left for 2^p. Near the root any p would do,
			// but its error must stay small to act linearly.
			return min(0.8*tail.Tolerance(a, y)/math.Abs(y), 0.5) * math.Log2E
		},
	})
	series := minimax(t, fit.Curve{
		F:  func(r exact.Real) exact.Real { return r.Mul(exact.Ln2).Exp() },
		Lo: -0.5, Hi: 0.5, Fixed: []float64{1}, Tolerance: relative(1.7, t),
	})
	return func(a ir.Expr) ir.Expr {
		// The last step of p is done twice, fused, so that p itself is never rounded.
		slope := ir.Polynomial(a, exponent[1:]...)
		magic := rounder(t, 1) - 1
		shifted := ir.MulAdd(slope, a, magic)
		r := ir.MulAdd(slope, a, ir.Sub(magic, shifted))
		y := ir.IntAdd(ir.Polynomial(r, series...), power(t, shifted))
		y = ir.If(ir.Less(a, end), y, 0)
		if inverseRoot.Sign() == 0 {
			return y
		}
		return ir.Mul(y, ir.MulAdd(a, -inverseRoot.Float(), 1))
	}
}

// bisect finds where f, positive at lo and negative at hi, is zero.
func bisect(f func(exact.Real) exact.Real, lo, hi exact.Real) exact.Real {
	for range 80 {
		if mid := lo.Add(hi).Ldexp(-1); f(mid).Sign() > 0 {
			lo = mid
		} else {
			hi = mid
		}
	}
	return lo
}

// Mills is Q(a)·exp(a²/2) up to the End of a Tail, where Q is the standard normal's upper tail.
func Mills(a ir.Expr) ir.Expr { return mills.Call(a) }

func exactMills(a exact.Real) exact.Real { return a.Mills().Div(exact.Pi.Ldexp(1).Sqrt()) }

// In a/(a + millsKnee), the ratio is close to a polynomial all the way out.
const millsKnee = 5

var mills = &ir.Primitive{
	Exact: func(a ...exact.Real) exact.Real { return exactMills(a[0]) },
	Expand: func(t ir.Target, a ...ir.Expr) ir.Expr {
		return ir.Polynomial(ir.Div(a[0], ir.Add(a[0], millsKnee)), millsSeries(t)...)
	},
}

var millsSeries = memo(func(t ir.Target) []float64 {
	return minimax(t, fit.Curve{
		F: func(u exact.Real) exact.Real {
			return exactMills(u.Mul(exact.Of(millsKnee)).Div(exact.Of(1).Sub(u)))
		},
		Hi: float64(tailEnd64) / (tailEnd64 + millsKnee), Fixed: []float64{0.5},
		// The ratio is multiplied by exp(−a²/2), whose argument's rounding costs a²/2 roundoffs.
		Tolerance: func(u, y float64) float64 {
			a := millsKnee * u / (1 - u)
			return relative(max(0.4, a*a/8), t)(u, y)
		},
	})
})

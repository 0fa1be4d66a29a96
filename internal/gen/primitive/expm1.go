package primitive

import (
	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/fit"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// Expm1 and Expm1Times use the identity
//
//	eˣ − 1 = 2ⁿ·(eʳ − 1) + (2ⁿ − 1),  r = x − n·ln 2,  |r| ≤ ln 2/2
//
// whose terms do not cancel. eʳ − 1 is r + r²·q(r), with q a minimax polynomial.

// Expm1 is eˣ − 1 for x ≤ 0, within 1.4 ULP in float32. For positive x it is meaningless, but safe.
func Expm1(x ir.Expr) ir.Expr { return expm1.Call(ir.AtLeast(x, negligibleArg)) }

// Expm1OfNegAbs is exp(−|x|) − 1, for when a NaN in x need not come through.
// It is NestedExpm1 in float32 on AVX2, within 2.42 ULP, and Expm1 elsewhere.
func Expm1OfNegAbs(x ir.Expr) ir.Expr { return expm1OfNegAbs.Call(x) }

var expm1OfNegAbs = &ir.Primitive{Expand: func(t ir.Target, a ...ir.Expr) ir.Expr {
	if usesNested(t) && !t.SlowDivide {
		return NestedExpm1.at(ir.AbsAtMost(a[0], ir.Of(NestedExpm1.MaxArg)))
	}
	return expm1.Call(ir.NegAbsAtLeast(a[0], negligibleArg))
}}

// NestedExpm1 is e⁻ᵃ − 1 = N/(−1 − N), where N = eᵃ − 1 is computed as a + (a·z)², as in NestedTanh.
var NestedExpm1 = &Nested{
	Name: "expm1", Steps: "xxxSSx",
	Quotient: func(a, z ir.Expr) ir.Expr {
		w := ir.Mul(a, z)
		n := ir.MulAdd(w, w, a)
		return ir.Div(n, ir.Sub(-1, n))
	},
	Exact:   func(a exact.Real) exact.Real { return exactExpm1(a.Neg()) },
	Allowed: func(_, y float64) float64 { return 4 * ULP32(y) },
	FitEnd:  17, MaxArg: 24, Limit: -1,
}

// Expm1Times is v·(eˣ − 1) for any x. It overflows only when its value does, given that v² is a normal number.
func Expm1Times(v, x ir.Expr) ir.Expr { return expm1Times.Call(v, x) }

func exactExpm1(x exact.Real) exact.Real { return x.Exp().Sub(exact.Of(1)) }

var expm1 = &ir.Primitive{
	Exact: func(a ...exact.Real) exact.Real { return exactExpm1(a[0]) },
	Expand: func(t ir.Target, a ...ir.Expr) ir.Expr {
		x := a[0]
		if t.Lane != t.Result {
			// The wider lanes have digits to spare for what 2ⁿ − 1 cancels, so n can be a fraction.
			s := expOptions{}.split(t, x)
			return reconstruct(expm1Fit{t, s.steps}, s.scale(s.tableEntry(1, 0)), s.r)
		}
		// One step of reduction is enough: the error in r grows with n, but 2ⁿ shrinks faster.
		shifted, n, r := reduce(t, x, 1, 1, t.Lane.Bias(), true)
		k, s := expm1Fit{t, 1}, power(t, shifted)
		if t.Scale {
			// The multipliers are the bottleneck, and scaling does not need one.
			return ir.MulAdd(ir.Apply(ir.OpScale, r, n), ir.Polynomial(r, expm1Series(k)[1:]...), ir.Sub(s, 1))
		}
		return reconstruct(k, s, r)
	},
}

var expm1Times = &ir.Primitive{
	Exact: func(a ...exact.Real) exact.Real { return a[0].Mul(exactExpm1(a[1])) },
	Expand: func(t ir.Target, a ...ir.Expr) ir.Expr {
		// Past the square root of the largest number the −1 makes no difference, so the
		// rest of 2ⁿ is applied after v, which may be small.
		first := (t.Result.Bias() + 1) / 2
		x := ir.Clamp(a[1], negligibleArg, binades(first+t.Result.Bias()))
		shifted, _, r := reduce(t, x, 1, 1, t.Lane.Bias(), false)
		capped := ir.AtMost(shifted, rounder(t, 1)+float64(t.Lane.Bias()+first))
		rest := ir.IntAdd(power(t, ir.IntSub(shifted, capped)), ir.Pattern(t.Lane.Encode(1)))
		return ir.Mul(ir.Mul(a[0], reconstruct(expm1Fit{t, 1}, power(t, capped), r)), rest)
	},
}

// reconstruct returns s·eʳ − 1.
func reconstruct(k expm1Fit, s, r ir.Expr) ir.Expr {
	small := ir.MulAdd(ir.Square(r), estrin(r, expm1Series(k)[2:]), r)
	return ir.MulAdd(s, small, ir.Sub(s, 1))
}

type expm1Fit struct {
	target ir.Target
	steps  int
}

var expm1Series = memo(func(k expm1Fit) []float64 {
	t, bound := k.target, reducedBound(k.steps)
	return minimax(t, fit.Curve{F: exactExpm1, Lo: -bound, Hi: bound, Fixed: []float64{0, 1}, Tolerance: relative(0.5, t)})
})

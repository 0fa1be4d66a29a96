package primitive

import (
	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/fit"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// Tanh is tanh a for a ≥ 0. The form depends on the target:
//
//	float32, AVX-512 and portable   32 polynomials on pieces of [0, 10], within 1.5 roundoffs; 3.98 ULP
//	float32, AVX2 and NEON          NestedTanh on [0, 12]; 3.17 ULP
//	float64                         −e/(e + 2), with e = exp(−2a) − 1
func Tanh(a ir.Expr) ir.Expr { return tanh.Call(a) }

func tanhByExpm1(a ir.Expr) ir.Expr {
	e := Expm1(ir.Mul(a, -2))
	return ir.Abs(ir.Div(e, ir.Add(e, 2)))
}

var exactTanh = ir.Evaluate(tanhByExpm1)

var tanh = &ir.Primitive{
	Exact: func(a ...exact.Real) exact.Real { return exactTanh(a[0]) },
	Expand: func(t ir.Target, a ...ir.Expr) ir.Expr {
		if hasPieces(t) {
			return tanhPieces(t)(ir.AtMost(a[0], tanhIsOne))
		}
		if usesNested(t) {
			return NestedTanh.at(ir.AtMost(a[0], NestedTanh.MaxArg))
		}
		return tanhByExpm1(a[0])
	},
}

// NestedTanh is tanh a = N/(N + 1), where N = (e²ᵃ − 1)/2 is computed as a + (a·z)².
// An error in N matters less as N grows, so z need not be accurate far out, and the
// quotient cannot exceed 1. Near 0 the exact term a outweighs the errors of z.
var NestedTanh = &Nested{
	Name: "tanh", Steps: "xxxSSx",
	Quotient: func(a, z ir.Expr) ir.Expr {
		w := ir.Mul(a, z)
		n := ir.MulAdd(w, w, a)
		return ir.Div(n, ir.Add(n, 1))
	},
	Exact:   exactTanh,
	Allowed: func(_, y float64) float64 { return 4 * ULP32(y) },
	FitEnd:  9, MaxArg: 12, Limit: 1,
}

// From tanhIsOne on, tanh rounds to 1 in float32.
const tanhIsOne = 10

var tanhPieces = memo(func(t ir.Target) func(ir.Expr) ir.Expr {
	curve := fit.Curve{F: exactTanh, Fixed: []float64{0, 1}, Tolerance: relative(1.5, t)}
	return tabulate(t, "tanh", curve, growingGrid{shift: 0.75})
})

// XMinusTanhMaxArg is the largest |x| that XMinusTanh takes.
const XMinusTanhMaxArg = 1.25

// XMinusTanh is x − tanh x for small x, where the difference would cancel. It is x³·q(x²),
// with q a minimax polynomial within 0.7 roundoffs; the worst error is 3.26 ULP.
func XMinusTanh(x ir.Expr) ir.Expr { return xMinusTanh.Call(x) }

func exactXMinusTanh(x exact.Real) exact.Real { return x.Sub(exactTanh(x)) }

var xMinusTanh = &ir.Primitive{
	Exact: func(a ...exact.Real) exact.Real { return exactXMinusTanh(a[0]) },
	Expand: func(t ir.Target, a ...ir.Expr) ir.Expr {
		square := ir.Square(a[0])
		return ir.Mul(ir.Mul(a[0], square), ir.Polynomial(square, xMinusTanhSeries(t)...))
	},
}

var xMinusTanhSeries = memo(func(t ir.Target) []float64 {
	return minimax(t, fit.Curve{
		F: func(square exact.Real) exact.Real {
			x := square.Sqrt()
			return exactXMinusTanh(x).Div(x.Mul(square))
		},
		Hi: XMinusTanhMaxArg * XMinusTanhMaxArg, Tolerance: relative(0.7, t),
		Fixed: []float64{exact.Of(1.0 / 3).Round(t.Lane.Fraction() + 1)},
	})
})

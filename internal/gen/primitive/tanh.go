package primitive

import (
	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/fit"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// Tanh is tanh a for a ≥ 0.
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
		return tanhByExpm1(a[0])
	},
}

// From tanhIsOne on, tanh rounds to 1 in float32.
const tanhIsOne = 10

var tanhPieces = memo(func(t ir.Target) func(ir.Expr) ir.Expr {
	curve := fit.Curve{F: exactTanh, Fixed: []float64{0, 1}, Tolerance: relative(1.5, t)}
	return tabulate(t, "tanh", curve, widening{shift: 0.75})
})

// XMinusTanhMaxArg is the largest |x| that XMinusTanh takes.
const XMinusTanhMaxArg = 1.25

// XMinusTanh is x − tanh x for small x, where the difference would cancel.
func XMinusTanh(x ir.Expr) ir.Expr { return tanhDeficit.Call(x) }

func exactTanhDeficit(x exact.Real) exact.Real { return x.Sub(exactTanh(x)) }

var tanhDeficit = &ir.Primitive{
	Exact: func(a ...exact.Real) exact.Real { return exactTanhDeficit(a[0]) },
	Expand: func(t ir.Target, a ...ir.Expr) ir.Expr {
		square := ir.Square(a[0])
		return ir.Mul(ir.Mul(a[0], square), ir.Polynomial(square, tanhDeficitSeries(t)...))
	},
}

var tanhDeficitSeries = memo(func(t ir.Target) []float64 {
	return minimax(t, fit.Curve{
		F: func(square exact.Real) exact.Real {
			x := square.Sqrt()
			return exactTanhDeficit(x).Div(x.Mul(square))
		},
		Hi: XMinusTanhMaxArg * XMinusTanhMaxArg, Tolerance: relative(0.7, t),
		Fixed: []float64{exact.Of(1.0 / 3).Round(t.Lane.Fraction() + 1)},
	})
})

package formula

import (
	"math"

	. "github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/primitive"
)

var gelu = newGELU("gelu", "xxxxxxSxSSS", "xxxSSxSxSSx", func(a Expr) (tail, slope Expr) {
	// Q(a) = M(a)·exp(−a²/2), and (a·Q)′ = Q − a·φ.
	const peakDensity = 1 / (math.Sqrt2 * math.SqrtPi)
	exp := primitive.ExpOfNegative
	t := AtLeast(Mul(Square(a), -0.5), exp.MinArg)
	return exp.Times(primitive.CentredMills(a), t), exp.Times(MulAdd(a, -peakDensity, primitive.Mills(a)), t)
})

var geluTanh = newGELU("gelu_tanh", "xxxxSxSSSSx", "xxxxxxSSSSxS", func(a Expr) (tail, slope Expr) {
	// Q(a) = (1 − tanh u)/2 = σ(−2u), and 2u = linear·a + cubic·a³.
	const linear = 2 * math.Sqrt2 / math.SqrtPi
	const cubic = 0.044715 * linear
	exp := primitive.ExpOfNegative
	t := AtLeast(Mul(a, MulAdd(Square(a), -cubic, -linear)), exp.MinArg)
	d := Add(exp.Of(t), 1)
	tail = Div(exp.Of(t), d)
	return tail, Div(exp.Times(MulAdd(a, MulAdd(Square(a), -3*cubic, -linear), d), t), Square(d))
})

// A geluForm is x·F(x) for a symmetric distribution function F. It is computed as
// max(x, 0) − a·Q(a), with a = |x| and the upper tail Q = 1 − F, so that nothing cancels.
type geluForm struct{ tail, slope *primitive.Tail }

// newGELU takes the steps of two nested polynomials, and a function that gives Q(a) and the derivative of a·Q(a).
func newGELU(name, tailSteps, slopeSteps string, distribution func(a Expr) (tail, slope Expr)) geluForm {
	return geluForm{
		tail: primitive.NewTail(primitive.TailCurve{
			Name: name, Steps: tailSteps,
			F: func(a Expr) Expr {
				q, _ := distribution(a)
				return q
			},
			PieceTolerance: func(a, y float64) float64 { return pieceTolerance(a, y, 0x1.3p-25*max(1, min(2*a, 1.6/a)), a) },
			Allowed: func(a, y float64) float64 {
				if a > dipStart {
					// At x = +a the contract is 4 ULP of a − y, of which the subtraction takes half of one.
					return min(allowedAtNegative(a, y, 4), 3.5*primitive.ULP32(a-y))
				}
				return allowedAtNegative(a, y, 4)
			},
		}),
		slope: primitive.NewCrossingTail(primitive.TailCurve{
			Name: name + " slope", Steps: slopeSteps,
			F: func(a Expr) Expr {
				_, s := distribution(a)
				return s
			},
			PieceTolerance: func(a, y float64) float64 { return pieceTolerance(a, y, 0x1p-24*max(1.45, 2.25-2*a), 1) },
			Allowed:        func(a, y float64) float64 { return allowedAtNegative(a, y, 8) },
		}),
	}
}

func (g geluForm) formula(x, _, _ Expr) (value, derivative Expr) {
	return g.tail.Call(AbsAtMost(x, g.tail.MaxArg), AtLeast(x, 0)), mirrorDerivative(x, g.slope.Call(AtMost(Abs(x), g.slope.MaxArg)))
}

// NestedApproximations lists the approximations whose coefficients package tune searches for.
func NestedApproximations() []*primitive.Nested {
	return []*primitive.Nested{
		primitive.NestedTanh, primitive.NestedExpm1,
		gelu.tail.Nested, gelu.slope.Nested, geluTanh.tail.Nested, geluTanh.slope.Nested,
	}
}

// In docs/accuracy.md, the dip lies below x = −dipStart, and its tail below −tailStart.
const dipStart, tailStart = 0.5, 2

// allowedAtNegative is the accuracy contract at x = −a for a curve with a dip, whose value is ±y there.
func allowedAtNegative(a, y, ulps float64) float64 {
	switch {
	case a <= dipStart:
		return ulps * primitive.ULP32(y)
	case a <= tailStart:
		return 0x1p-23
	}
	return min(0x1p-23, 0x1p-9*math.Abs(y)+0x1p-40)
}

// pieceTolerance narrows an absolute tolerance to what the accuracy contract asks of the
// far tail, less room for rounding, and keeps the sign right. y is later multiplied by factor.
func pieceTolerance(a, y, absolute, factor float64) float64 {
	if a < tailStart {
		return absolute
	}
	y = math.Abs(y)
	return min(absolute, max(0x1.cp-10*y, 0x1.cp-41/factor), y/2)
}

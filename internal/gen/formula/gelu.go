package formula

import (
	"math"

	. "github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/primitive"
)

var gelu = weighted("gelu", func(a Expr) (tail, slope Expr) {
	const peakDensity = 1 / (math.Sqrt2 * math.SqrtPi)
	exp := primitive.ExpOfNegative
	t := AtLeast(Mul(Square(a), -0.5), exp.MinArg)
	return exp.Times(primitive.Mills(a), t), exp.Times(MulAdd(a, -peakDensity, primitive.Mills(a)), t)
})

var geluTanh = weighted("gelu_tanh", func(a Expr) (tail, slope Expr) {
	// (1 − tanh u)/2 = σ(−2u), and 2u = linear·a + cubic·a³.
	const linear = 2 * math.Sqrt2 / math.SqrtPi
	const cubic = 0.044715 * linear
	exp := primitive.ExpOfNegative
	t := AtLeast(Mul(a, MulAdd(Square(a), -cubic, -linear)), exp.MinArg)
	d := Add(exp.Of(t), 1)
	tail = Div(exp.Of(t), d)
	return tail, Div(exp.Times(MulAdd(a, MulAdd(Square(a), -3*cubic, -linear), d), t), Square(d))
})

// weighted is x·F(x) for a symmetric distribution F, written as
// max(x, 0) − a·Q(a) with a = |x| and Q = 1 − F, so that nothing cancels. The
// distribution gives Q(a) and the derivative of a·Q(a).
func weighted(name string, distribution func(a Expr) (tail, slope Expr)) Formula {
	tail := primitive.NewTail(name, true, func(a Expr) Expr {
		q, _ := distribution(a)
		return q
	}, func(a, y float64) float64 { return dipTolerance(a, y, 0x1.3p-25*max(1, min(2*a, 1.6/a)), a) })

	slope := primitive.NewTail(name+" slope", false, func(a Expr) Expr {
		_, s := distribution(a)
		return s
	}, func(a, y float64) float64 { return dipTolerance(a, y, 0x1p-24*max(1.45, 2.25-2*a), 1) })

	return func(x, _, _ Expr) (value, derivative Expr) {
		a := AbsAtMost(x, tail.End)
		return MulAdd(Neg(a), tail.Call(a), AtLeast(x, 0)), reflect(x, slope.Call(AtMost(Abs(x), slope.End)))
	}
}

// dipTolerance narrows an absolute tolerance to what the accuracy contract asks
// of the far tail, leaving room for rounding. y is later multiplied by factor.
func dipTolerance(a, y, absolute, factor float64) float64 {
	if a < 2 {
		return absolute
	}
	y = math.Abs(y)
	return min(absolute, max(0x1.cp-10*y, 0x1.cp-41/factor), y/2)
}

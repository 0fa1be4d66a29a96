// Package formula defines every kernel as expressions, with no instruction set
// in sight. The generator turns them into package kernel, and the catalogue into
// the root package's named functions.
//
// A formula must be right for every input: NaN gives NaN, ±Inf gives the limit,
// and nothing overflows or cancels on the way. Both sides of an If are computed,
// so the side that is not taken may hold anything.
package formula

import (
	. "github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/primitive"
)

// A Formula gives an activation's value and derivative at x. p and q are its
// parameters, which may be constants.
type Formula func(x, p, q Expr) (value, derivative Expr)

var (
	// huge is a finite stand-in for infinity, for a product that must not become Inf·0.
	huge = primitive.PowerOfTwo(func(f Format) int { return f.Bias() - 1 })
	// Below tiny, x + x² rounds to x.
	tiny = primitive.PowerOfTwo(func(f Format) int { return -f.Fraction() - 2 })
	// smallestNormal is the smallest positive number that is not subnormal.
	smallestNormal = primitive.PowerOfTwo(func(f Format) int { return 1 - f.Bias() })
)

// keepNaN is y, or NaN where x is NaN. It is for a y that only compares x, and so would lose the NaN.
func keepNaN[Y Operand](x Expr, y Y) Expr { return If(Equal(x, x), y, x) }

// timesOrZero is k·x, except that it is 0 when k is, even for an infinite x or NaN.
func timesOrZero(k, x Expr) Expr { return If(Equal(k, 0), 0, Mul(k, x)) }

// mirrorDerivative is the derivative of a function with f(x) − f(−x) = x, given the derivative at −|x|.
func mirrorDerivative(x, below Expr) Expr { return IfSignBit(x, below, Sub(1, below)) }

func isConstant(p Expr) bool { return p.Op() == OpConst }

// negAbsClamped is −|z|, raised if need be to the lowest argument that exp takes.
func negAbsClamped(exp *primitive.Exponential, z Expr) Expr { return AtLeast(Neg(Abs(z)), exp.MinArg) }

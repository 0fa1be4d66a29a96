package primitive

import (
	"math"

	"github.com/ogive-go/ogive/internal/gen/ir"
)

// An ExpRatio is eˣ written as w/p, where w = 2^⌊n⌋ is exact and p, the reciprocal of the
// mantissa, is between ½ and √2. A rational function of eˣ, multiplied through by p, takes fewer
// operations and fewer roundings than it does from eˣ itself: σ(x) is w/(p + w), for example.
type ExpRatio struct {
	exp *Exponential
	x   ir.Expr
}

// Ratio returns eˣ as a ratio, for an x that e takes.
func (e *Exponential) Ratio(x ir.Expr) ExpRatio { return ExpRatio{e, x} }

// W returns w, which may be subnormal, and is 0 at MinArg.
func (q ExpRatio) W() ir.Expr { return q.call(ratioW) }

// HalfW returns w/2, plus so little that its square is not subnormal, which would be slow on Intel's processors.
func (q ExpRatio) HalfW() ir.Expr { return q.call(ratioHalfW) }

// TimesW returns v·w.
func (q ExpRatio) TimesW(v ir.Expr) ir.Expr { return q.call(ratioTimesW, v) }

// P returns p.
func (q ExpRatio) P() ir.Expr { return q.call(ratioP) }

// PPlus returns p + v, with one rounding fewer than adding v to P.
func (q ExpRatio) PPlus(v ir.Expr) ir.Expr { return q.call(ratioPPlus, v) }

// A ratioPart computes a part of a ratio, with the help of an operand v that it may ignore.
type ratioPart int

const (
	ratioW ratioPart = iota
	ratioHalfW
	ratioTimesW
	ratioP
	ratioPPlus
)

func (q ExpRatio) call(part ratioPart, operand ...ir.Expr) ir.Expr {
	return ratioPrimitives(ratioKey{q.exp, part}).Call(append([]ir.Expr{q.x}, operand...)...)
}

type ratioKey struct {
	exp  *Exponential
	part ratioPart
}

// Equal formulas share a kernel only if they call the same primitives, so each is made once.
var ratioPrimitives = memo(func(k ratioKey) *ir.Primitive {
	return &ir.Primitive{Expand: func(t ir.Target, a ...ir.Expr) ir.Expr {
		s := k.exp.options(t).split(t, a[0])
		w := ir.Mul(s.scale(ir.Of(1)), math.Ldexp(1, -s.headroom))
		switch k.part {
		case ratioHalfW:
			return ir.MulAdd(s.scale(ir.Of(1)), math.Ldexp(0.5, -s.headroom), squareIsNormal(t))
		case ratioTimesW:
			if s.headroom == 0 {
				return s.scale(a[1])
			}
			return ir.Mul(a[1], w)
		case ratioP:
			return s.mantissa(-1, 0)
		case ratioPPlus:
			return s.mantissaPlus(-1, 0, a[1])
		}
		return w
	}}
})

// squareIsNormal returns a number that is lost beside 1, and whose square is still a normal number.
func squareIsNormal(t ir.Target) float64 { return math.Ldexp(1, 2-t.Lane.Bias()/2) }

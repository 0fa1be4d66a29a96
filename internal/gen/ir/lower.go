package ir

import (
	"math"

	"github.com/ogive-go/ogive/internal/gen/exact"
)

// A Format is a way to store a number.
type Format uint8

const (
	Float32 Format = iota
	Float64
	Float16
	BFloat16 // the upper half of a 32-bit lane: a store cuts off the rest
)

// Size returns the format's size in bytes.
func (f Format) Size() int { return [...]int{4, 8, 2, 2}[f] }

// Lane returns the format in which f is computed.
func (f Format) Lane() Format { return [...]Format{Float32, Float64, Float32, Float32}[f] }

// GoType returns the Go type that holds the format.
func (f Format) GoType() string { return [...]string{"float32", "float64", "uint16", "uint16"}[f] }

// Fraction returns the count of stored significand bits in Float32 or Float64.
func (f Format) Fraction() int { return [...]int{23, 52}[f] }

// Bias returns the exponent bias of Float32 or Float64.
func (f Format) Bias() int { return [...]int{127, 1023}[f] }

// Roundoff returns the largest relative error of one rounding to Float32 or Float64.
func (f Format) Roundoff() float64 { return math.Ldexp(1, -f.Fraction()-1) }

// Encode returns the bits of x in Float32 or Float64.
func (f Format) Encode(x float64) uint64 {
	if f == Float32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// A Target is what a primitive needs to know of the instruction set that it is expanded for.
type Target struct {
	Result Format // what the result must be accurate to
	Lane   Format // what the arithmetic is done in: the same, or wider
	FMA    bool   // MulAdd rounds once
	Scale  bool   // OpScale, OpRemainder, OpAbsAtMost and OpNegAbsAtLeast exist
	// SelectBySign and IntMin say that those operations exist.
	SelectBySign, IntMin bool
	// SlowDivide says that a division costs as much as about seven other operations.
	SlowDivide bool
	Lookup     int // the longest Table, which fills two vectors; 0 if lookups are too slow to use
}

// A Primitive is a function that each target computes in its own best way.
type Primitive struct {
	// Exact is the definition, for Evaluate.
	Exact func(args ...exact.Real) exact.Real
	// Expand returns an approximation, which may call other primitives.
	Expand func(t Target, args ...Expr) Expr
}

// Call applies p to up to three arguments.
func (p *Primitive) Call(args ...Expr) Expr {
	n := Node{Op: OpCall, Ref: p}
	copy(n.Args[:], args)
	return Make(n)
}

// Lower returns root in operations that the target can emit.
func Lower(root Expr, t Target) Expr {
	signBit := t.Lane.Encode(math.Copysign(0, -1))
	sign := Pattern(signBit)
	// Operations on signs become bit operations only after the primitives are expanded, because simplify first removes many of them.
	return Rewrite(expand(root, t), func(original, e Expr) Expr {
		switch n := e.Node(); n.Op {
		case OpAbs:
			return And(n.Args[0], Pattern(signBit-1))
		case OpNeg:
			if operand(original).Op() == OpAbs {
				return Or(operand(n.Args[0]), sign)
			}
			return Apply(OpXor, n.Args[0], sign)
		case OpAbsAtMost:
			if !t.Scale {
				return smallerMagnitude(t, OpAtMost, And(n.Args[0], Pattern(signBit-1)), n.Args[1])
			}
		case OpNegAbsAtLeast:
			if !t.Scale {
				return smallerMagnitude(t, OpAtLeast, Or(n.Args[0], sign), n.Args[1])
			}
		case OpSelectBySign:
			if !t.SelectBySign {
				return If(Less(n.Args[0], 0), n.Args[1], n.Args[2])
			}
		case OpWithSign:
			return Or(n.Args[0], And(n.Args[1], sign))
		}
		return e
	})
}

// smallerMagnitude picks between two numbers of the same sign, as op does. Comparing their bits as
// integers gives the same order, on ports that the multiplications do not need.
func smallerMagnitude(t Target, op Op, a, b Expr) Expr {
	if t.IntMin {
		op = OpIntMin
	}
	return Apply(op, a, b)
}

func expand(root Expr, t Target) Expr {
	return Rewrite(root, func(_, e Expr) Expr {
		if n := e.Node(); n.Op == OpCall {
			return expand(n.Ref.(*Primitive).Expand(t, n.Operands()...), t)
		}
		return e
	})
}

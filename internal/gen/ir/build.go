package ir

import "math"

// An Operand is an expression or a number.
type Operand interface{ Expr | float64 | int }

// Of returns v as an expression.
func Of[A Operand](v A) Expr {
	switch v := any(v).(type) {
	case int:
		return Of(float64(v))
	case float64:
		return Make(Node{Op: OpConst, Bits: math.Float64bits(v)})
	}
	return any(v).(Expr)
}

// Apply returns op over the arguments.
func Apply(op Op, args ...Expr) Expr {
	n := Node{Op: op}
	copy(n.Args[:], args)
	return Make(n)
}

// Input is the element of a kernel's input i.
func Input(i int) Expr { return Make(Node{Op: OpInput, N: i}) }

// Param is a kernel's parameter i: a scalar argument, or a number that is the same all along a line.
func Param(i int) Expr { return Make(Node{Op: OpParam, N: i}) }

func Add[A, B Operand](a A, b B) Expr { return Apply(OpAdd, Of(a), Of(b)) }
func Sub[A, B Operand](a A, b B) Expr { return Apply(OpSub, Of(a), Of(b)) }
func Mul[A, B Operand](a A, b B) Expr { return Apply(OpMul, Of(a), Of(b)) }
func Div[A, B Operand](a A, b B) Expr { return Apply(OpDiv, Of(a), Of(b)) }
func Neg(a Expr) Expr                 { return Apply(OpNeg, a) }
func Abs(a Expr) Expr                 { return Apply(OpAbs, a) }
func Sqrt(a Expr) Expr                { return Apply(OpSqrt, a) }
func Square(a Expr) Expr              { return Mul(a, a) }

// MulAdd is a·b + c, rounded once on a target with FMA.
func MulAdd[A, B, C Operand](a A, b B, c C) Expr { return Apply(OpMulAdd, Of(a), Of(b), Of(c)) }

// WithSign gives a magnitude, whose sign bit is clear, the sign of x.
func WithSign(magnitude, x Expr) Expr { return Apply(OpWithSign, magnitude, x) }

// AtLeast is max(x, bound). It is NaN if x is, but may ignore a NaN bound.
func AtLeast[B Operand](x Expr, bound B) Expr { return Apply(OpAtLeast, x, Of(bound)) }

// AtMost is min(x, bound). It is NaN if x is, but may ignore a NaN bound.
func AtMost[B Operand](x Expr, bound B) Expr { return Apply(OpAtMost, x, Of(bound)) }

// AbsAtMost is min(|x|, bound), for when the result need not be NaN if x is.
func AbsAtMost(x, bound Expr) Expr { return Apply(OpAbsAtMost, x, bound) }

// NegAbsAtLeast is max(−|x|, bound), likewise.
func NegAbsAtLeast(x, bound Expr) Expr { return Apply(OpNegAbsAtLeast, x, bound) }

// Remainder is x minus the nearest multiple of unit, a power of two from 2⁻¹⁵ to 1. A tie goes to
// the even multiple. Only a Target with Scale has it.
func Remainder(x Expr, unit float64) Expr {
	return Make(Node{Op: OpRemainder, Args: [3]Expr{x}, N: -math.Ilogb(unit)})
}

// Clamp limits x to [lo, hi] and keeps NaN.
func Clamp[L, H Operand](x Expr, lo L, hi H) Expr { return AtMost(AtLeast(x, lo), hi) }

// Comparisons are false for NaN.

func Less[A, B Operand](a A, b B) Expr   { return Apply(OpLess, Of(a), Of(b)) }
func LessEq[A, B Operand](a A, b B) Expr { return Apply(OpLessEq, Of(a), Of(b)) }
func Equal[A, B Operand](a A, b B) Expr  { return Apply(OpEqual, Of(a), Of(b)) }

// If picks between two values, both of which are computed.
func If[A, B Operand](comparison Expr, then A, otherwise B) Expr {
	return Apply(OpSelect, comparison, Of(then), Of(otherwise))
}

// IfSignBit is If(Less(x, 0), then, otherwise), for when −0 and NaN may go either way. That saves some targets the comparison.
func IfSignBit[A, B Operand](x Expr, then A, otherwise B) Expr {
	return Apply(OpSelectBySign, x, Of(then), Of(otherwise))
}

// Polynomial evaluates coefficients, constant term first, by Horner's rule.
func Polynomial[C Operand](x Expr, coefficients ...C) Expr {
	if len(coefficients) == 1 {
		return Of(coefficients[0])
	}
	return MulAdd(Polynomial(x, coefficients[1:]...), x, coefficients[0])
}

// These work on a lane's bits.

func Pattern(bits uint64) Expr      { return Make(Node{Op: OpPattern, Bits: bits}) }
func And(a, b Expr) Expr            { return Apply(OpAnd, a, b) }
func Or(a, b Expr) Expr             { return Apply(OpOr, a, b) }
func IntAdd(a, b Expr) Expr         { return Apply(OpIntAdd, a, b) }
func IntSub(a, b Expr) Expr         { return Apply(OpIntSub, a, b) }
func ShiftLeft(a Expr, n int) Expr  { return Make(Node{Op: OpShiftLeft, Args: [3]Expr{a}, N: n}) }
func ShiftRight(a Expr, n int) Expr { return Make(Node{Op: OpShiftRight, Args: [3]Expr{a}, N: n}) }

// Lookup is the entry of table that the low bits of index select.
func Lookup(t Target, table *Table, index Expr) Expr {
	n := Node{Op: OpLookup, Args: [3]Expr{index}, Ref: table}
	for i := range 2 * len(table.Values) / t.Lookup {
		n.Args[1+i] = Make(Node{Op: OpTablePart, N: i, Ref: table})
	}
	return Make(n)
}

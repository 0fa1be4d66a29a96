package formula

import (
	. "github.com/ogive-go/ogive/internal/gen/ir"
)

func upperHalf(pair Expr) Expr { return And(pair, Pattern(0xffff0000)) }

// Unpair returns the two bfloat16 numbers that a float32 lane holds, the low one first.
func Unpair(pair Expr) []Expr { return []Expr{ShiftLeft(pair, 16), upperHalf(pair)} }

// roundToUpperHalf adds just under half a unit, and the last kept bit, which rounds to nearest even.
func roundToUpperHalf(x Expr) Expr {
	return IntAdd(IntAdd(x, Pattern(0x7fff)), And(ShiftRight(x, 16), Pattern(1)))
}

// ForBFloat16 rounds a value of bfloat16 inputs to the upper half of its lane. A NaN needs
// no care: it is an input's or the machine's, and neither has low bits to carry.
func ForBFloat16(value Expr) Expr {
	if picked, ok := asChoice(value); ok {
		return picked
	}
	return roundToUpperHalf(value)
}

// OnPairs is ForBFloat16 for lanes that each hold two numbers, which it rounds together.
func OnPairs(value Expr) Expr {
	picked, exact := asChoice(value)
	x, y := Unpair(Input(0)), Unpair(Input(1))
	half := func(i int) Expr { return Substitute(picked, map[Expr]Expr{Input(0): x[i], Input(1): y[i]}) }
	kept, dropped := Apply(OpHighHalves, half(0), half(1)), Apply(OpLowHalves, half(0), half(1))
	if exact {
		return kept
	}
	// Half a unit or more is carried. Taking 1 off beside an even number breaks the tie.
	even := Apply(OpAndNot, kept, Pattern(0x10001))
	return IntAdd(kept, Apply(OpHalvesTop, Apply(OpHalvesSub, dropped, even)))
}

// asChoice reports whether e only chooses among inputs, parameters, 0 and 1, as relu does.
// If so, it returns e with the parameters rounded, which leaves nothing to round in the loop.
func asChoice(e Expr) (Expr, bool) {
	n, first := e.Node(), 0
	switch n.Op {
	case OpInput:
		return e, true
	case OpParam:
		return upperHalf(roundToUpperHalf(e)), true
	case OpConst, OpMul:
		return e, isSwitch(e) || n.Op == OpMul && isSwitch(n.Args[0]) && n.Args[1].Op() == OpInput
	case OpSelect, OpZeroIf, OpZeroUnless:
		first = 1
	case OpAtLeast, OpAtMost:
	default:
		return e, false
	}
	for i := first; i < len(n.Operands()); i++ {
		var ok bool
		if n.Args[i], ok = asChoice(n.Args[i]); !ok {
			return e, false
		}
	}
	return Make(n), true
}

// isSwitch reports whether e is always 0, 1 or NaN.
func isSwitch(e Expr) bool {
	if n := e.Node(); n.Op == OpZeroIf {
		return isSwitch(n.Args[1])
	}
	return e == Of(0) || e == Of(1) || e == keepNaN(Input(0), 1)
}

package vector

import "github.com/ogive-go/ogive/internal/gen/ir"

// roundedToBFloat16 rounds a function of bfloat16 inputs to the upper half of its lane. A NaN needs no
// care: it is either an input's or the processor's default one, and neither has low bits that could carry.
func roundedToBFloat16(value ir.Expr) ir.Expr {
	if selected, ok := asSelection(value); ok {
		return selected
	}
	return ir.RoundToUpperHalf(value)
}

// onBFloat16Pairs is roundedToBFloat16 for lanes that each hold two numbers, which it rounds together.
func onBFloat16Pairs(value ir.Expr) ir.Expr {
	selected, exact := asSelection(value)
	half := func(i int) ir.Expr {
		return ir.Rewrite(selected, func(original, rebuilt ir.Expr) ir.Expr {
			if original.Op() == ir.OpInput {
				return ir.Unpair(original)[i]
			}
			return rebuilt
		})
	}
	kept, dropped := ir.Apply(ir.OpHighHalves, half(0), half(1)), ir.Apply(ir.OpLowHalves, half(0), half(1))
	if exact {
		return kept
	}
	// The top bit of what is dropped rounds up. Where the kept half is even, subtracting 1 first sends a tie down.
	even := ir.Apply(ir.OpAndNot, kept, ir.Pattern(0x10001))
	return ir.IntAdd(kept, ir.Apply(ir.OpHalvesTop, ir.Apply(ir.OpHalvesSub, dropped, even)))
}

// asSelection reports whether e only selects among inputs, parameters, 0 and 1, as relu does.
// If so, it returns e with the parameters rounded, which leaves nothing to round in the loop.
func asSelection(e ir.Expr) (ir.Expr, bool) {
	n, first := e.Node(), 0
	switch n.Op {
	case ir.OpInput:
		return e, true
	case ir.OpParam:
		return ir.UpperHalf(ir.RoundToUpperHalf(e)), true
	case ir.OpConst, ir.OpMul:
		return e, isZeroOrOne(e) || n.Op == ir.OpMul && isZeroOrOne(n.Args[0]) && n.Args[1].Op() == ir.OpInput
	case ir.OpSelect, ir.OpZeroIf, ir.OpZeroUnless:
		first = 1
	case ir.OpAtLeast, ir.OpAtMost:
	default:
		return e, false
	}
	for i := first; i < len(n.Operands()); i++ {
		var ok bool
		if n.Args[i], ok = asSelection(n.Args[i]); !ok {
			return e, false
		}
	}
	return ir.Make(n), true
}

// isZeroOrOne reports whether e is always 0, 1 or an input's NaN.
func isZeroOrOne(e ir.Expr) bool {
	switch n := e.Node(); n.Op {
	case ir.OpZeroIf:
		return isZeroOrOne(n.Args[1])
	case ir.OpSelect:
		x := n.Args[2]
		return x.Op() == ir.OpInput && e == ir.If(ir.Equal(x, x), 1, x)
	}
	return e == ir.Of(0) || e == ir.Of(1)
}

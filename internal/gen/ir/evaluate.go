package ir

import (
	"fmt"

	"github.com/ogive-go/ogive/internal/gen/exact"
)

// Evaluate returns the mathematical function that f denotes, in high precision.
// It is how a piece of a formula becomes a curve for the fitter.
func Evaluate(f func(x Expr) Expr) func(x exact.Real) exact.Real {
	root := f(Input(0))
	order := Order(root)
	return func(x exact.Real) exact.Real {
		values := map[Expr]exact.Real{Input(0): x}
		for _, e := range order {
			if e == Input(0) {
				continue
			}
			var args []exact.Real
			for _, arg := range e.Node().Operands() {
				args = append(args, values[arg])
			}
			values[e] = evaluate(e.Node(), args)
		}
		return values[root]
	}
}

func evaluate(n Node, args []exact.Real) exact.Real {
	switch n.Op {
	case OpConst:
		return exact.Of(n.Number())
	case OpAdd:
		return args[0].Add(args[1])
	case OpSub:
		return args[0].Sub(args[1])
	case OpMul:
		return args[0].Mul(args[1])
	case OpDiv:
		return args[0].Div(args[1])
	case OpMulAdd:
		return args[2].Add(args[0].Mul(args[1]))
	case OpNegMulAdd:
		return args[2].Sub(args[0].Mul(args[1]))
	case OpNeg:
		return args[0].Neg()
	case OpAbs:
		return args[0].Abs()
	case OpAtLeast, OpAtMost:
		if args[0].Less(args[1]) == (n.Op == OpAtMost) {
			return args[0]
		}
		return args[1]
	case OpCall:
		return n.Ref.(*Primitive).Exact(args...)
	}
	panic(fmt.Sprintf("ir: operation %d cannot be evaluated exactly", n.Op))
}

package expr

import "math"

// readable turns a Builder's tree into the form that a person would write, with
// subtractions, and with no node that only a Builder makes.
func readable(root *Node) *Node {
	done := map[*Node]*Node{}
	var visit func(n *Node) *Node
	visit = func(n *Node) *Node {
		if done[n] == nil {
			plain := &Node{Op: n.Op, Name: n.Name, Value: n.Value, Index: n.Index, HasDefaults: n.HasDefaults}
			for _, arg := range n.Args {
				plain.Args = append(plain.Args, visit(arg))
			}
			done[n] = tidy(plain)
		}
		return done[n]
	}
	return visit(root)
}

// tidy rewrites the root of n, whose operands are readable already.
func tidy(n *Node) *Node {
	switch n.Op {
	case Add:
		if positive, ok := withoutMinus(n.Args[1]); ok {
			return Apply(Sub, n.Args[0], positive)
		}
		if positive, ok := withoutMinus(n.Args[0]); ok {
			return Apply(Sub, n.Args[1], positive)
		}
	case Mul, ChainMul:
		return tidyProduct(n.Args[0], n.Args[1])
	case ChainDiv:
		return Apply(Div, n.Args...)
	case Less, LessEq:
		if n.Args[0].Op == Number {
			return Apply(n.Op+Greater-Less, n.Args[1], n.Args[0])
		}
	case OfLarger:
		a, b, ofA, ofB := n.Args[0], n.Args[1], n.Args[2], n.Args[3]
		mean := Apply(Div, tidy(Apply(Add, ofA, ofB)), Num(2))
		if v, ok := Constant(mean); ok {
			mean = Num(v)
		}
		return Function("where", Apply(Greater, a, b), ofA, Function("where", Apply(Less, a, b), ofB, mean))
	case Slope:
		return slopeWrittenOut(n)
	}
	return n
}

// tidyProduct returns a*b, without parentheses around a product or quotient on the right.
func tidyProduct(a, b *Node) *Node {
	switch {
	case b.equals(1):
		return a
	case b.Op == Mul:
		return Apply(Mul, tidyProduct(a, b.Args[0]), b.Args[1])
	case b.Op == Div:
		return Apply(Div, tidyProduct(a, b.Args[0]), b.Args[1])
	case a.equals(-1) && b.Op == Number:
		return Num(-b.Value)
	case a.equals(-1):
		return Apply(Neg, b)
	}
	return Apply(Mul, a, b)
}

// withoutMinus returns −n if n prints with a leading minus.
func withoutMinus(n *Node) (positive *Node, ok bool) {
	switch {
	case n.Op == Neg:
		return n.Args[0], true
	case n.Op == Number && n.Value < 0:
		return Num(-n.Value), true
	case n.Op == Mul || n.Op == Div:
		if left, ok := withoutMinus(n.Args[0]); ok {
			return Apply(n.Op, left, n.Args[1]), true
		}
	}
	return nil, false
}

// slopeWrittenOut replaces a Slope by its formula where that is short.
func slopeWrittenOut(n *Node) *Node {
	u, pi := n.Args[0], &Node{Op: Number, Name: "pi", Value: math.Pi}
	square := func(v *Node) *Node { return Apply(Pow, v, Num(2)) }
	activation := func(name string, v *Node) *Node { return &Node{Op: Activation, Name: name, Args: []*Node{v}} }
	switch n.Name {
	case "erf":
		return Apply(Mul, Apply(Div, Num(2), Function("sqrt", pi)), Function("exp", Apply(Neg, square(u))))
	case "asinh":
		return Apply(Div, Num(1), Function("sqrt", Apply(Add, square(u), Num(1))))
	case "sinc":
		return Apply(Div, Apply(Sub, Function("cos", tidyProduct(pi, u)), Function("sinc", u)), u)
	case "relu":
		return Function("where", Apply(Greater, u, Num(0)), Num(1), Num(0))
	case "relu2":
		return Apply(Mul, Num(2), activation("relu", u))
	case "tanh":
		return Apply(Div, Num(1), square(Function("cosh", u)))
	case "softplus":
		if n.Args[1].equals(1) {
			return activation("sigmoid", u)
		}
	}
	return n
}

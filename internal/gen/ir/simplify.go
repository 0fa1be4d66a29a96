package ir

// simplify returns a cheaper expression with the same value as n, apart from the sign of
// zero, or else the zero Expr. So a formula whose parameters are constants costs no
// more than one written for those values.
func simplify(n Node) Expr {
	a, b, c := n.Args[0], n.Args[1], n.Args[2]
	switch n.Op {
	case OpAdd:
		if b.Op() == OpNeg {
			return Sub(a, operand(b))
		}
	case OpMul:
		if a.Op() == OpConst && b.Op() != OpConst {
			return Mul(b, a)
		}
		if is(a, 1) {
			return b
		}
		fallthrough
	case OpDiv:
		switch {
		case is(b, 1):
			return a
		case is(b, -1):
			return Neg(a)
		}
	case OpMulAdd:
		switch {
		case is(c, 0):
			return Mul(a, b)
		case a.Op() == OpNeg:
			return Apply(OpNegMulAdd, operand(a), b, c)
		}
	case OpNeg:
		switch a.Op() {
		case OpConst:
			return Of(-a.Node().Number())
		case OpNeg:
			return operand(a)
		}
	case OpAbs:
		if a.Op() == OpNeg {
			return Abs(operand(a))
		}
	case OpShiftLeft, OpShiftRight:
		if n.N == 0 {
			return a
		}
	case OpSelect:
		switch holds, known := decide(a.Node()); {
		case known && holds:
			return b
		case known:
			return c
		case is(b, 0):
			return Apply(OpZeroIf, a, c)
		case is(c, 0):
			return Apply(OpZeroUnless, a, b)
		}
	}
	return Expr{}
}

func operand(e Expr) Expr { return e.Node().Args[0] }

func is(e Expr, v float64) bool { return e.Op() == OpConst && e.Node().Number() == v }

// decide evaluates n if it compares two constants.
func decide(n Node) (holds, known bool) {
	if !n.Op.IsComparison() || n.Args[0].Op() != OpConst || n.Args[1].Op() != OpConst {
		return false, false
	}
	a, b := n.Args[0].Node().Number(), n.Args[1].Node().Number()
	return a < b && n.Op != OpEqual || a == b && n.Op != OpLess, true
}

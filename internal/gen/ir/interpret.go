package ir

import (
	"fmt"
	"math"
)

// Interpret returns the bits that root has in a float32 lane, given those of its inputs and parameters.
// It is the definition of each operation that the targets must keep to. A mask is all ones or all zeros.
func Interpret(root Expr, leaves map[Expr]uint32) uint32 {
	values := map[Expr]uint32{}
	for _, e := range Order(root) {
		n := e.Node()
		if n.Op == OpInput || n.Op == OpParam {
			values[e] = leaves[e]
			continue
		}
		var args [3]uint32
		for i, arg := range n.Operands() {
			args[i] = values[arg]
		}
		values[e] = Compute(n, args[0], args[1], args[2])
	}
	return values[root]
}

// Compute applies one operation to float32 lanes. Of those that Lower leaves, it lacks the ones that only some targets have.
func Compute(n Node, a, b, c uint32) uint32 {
	x, y, z := math.Float32frombits(a), math.Float32frombits(b), math.Float32frombits(c)
	pick := func(condition bool, then, otherwise uint32) uint32 {
		if condition {
			return then
		}
		return otherwise
	}
	switch n.Op {
	case OpConst:
		return math.Float32bits(float32(n.Number()))
	case OpPattern:
		return uint32(n.Bits)
	case OpAdd:
		return math.Float32bits(x + y)
	case OpSub:
		return math.Float32bits(x - y)
	case OpMul:
		return math.Float32bits(x * y)
	case OpDiv:
		return math.Float32bits(x / y)
	case OpSqrt:
		return math.Float32bits(float32(math.Sqrt(float64(x))))
	case OpMulAdd:
		return math.Float32bits(fma32(x, y, z))
	case OpNegMulAdd:
		return math.Float32bits(fma32(-x, y, z))
	case OpAtLeast:
		return pick(y > x, b, a)
	case OpAtMost:
		return pick(y < x, b, a)
	case OpLess:
		return pick(x < y, math.MaxUint32, 0)
	case OpLessEq:
		return pick(x <= y, math.MaxUint32, 0)
	case OpEqual:
		return pick(x == y, math.MaxUint32, 0)
	case OpSelect:
		return pick(a != 0, b, c)
	case OpZeroIf, OpAndNot:
		return b &^ a
	case OpZeroUnless, OpAnd:
		return a & b
	case OpOr:
		return a | b
	case OpXor:
		return a ^ b
	case OpIntAdd:
		return a + b
	case OpIntSub:
		return a - b
	case OpShiftLeft:
		return a << n.N
	case OpShiftRight:
		return a >> n.N
	}
	panic(fmt.Sprint("ir: cannot interpret operation ", n.Op))
}

// fma32 rounds x·y + z once. The product is exact in float64, and a sum that
// is rounded to odd there rounds to float32 as the exact sum would.
func fma32(x, y, z float32) float32 {
	product, addend := float64(float64(x)*float64(y)), float64(z)
	sum := product + addend
	part := sum - product
	lost := (product - (sum - part)) + (addend - part)
	if math.Abs(lost) > 0 && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return float32(sum)
}

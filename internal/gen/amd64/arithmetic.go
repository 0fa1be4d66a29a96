package amd64

import (
	"slices"

	"github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/vector"
)

// An arithmetic instruction may read its last source from memory and, in AVX-512, write its result under a mask.

var (
	first, second, either = []int{0}, []int{1}, []int{0, 1}

	// memoryOperands lists the operands that each operation can read from memory.
	memoryOperands = map[ir.Op][]int{
		ir.OpAdd: either, ir.OpMul: either, ir.OpAnd: either, ir.OpOr: either, ir.OpXor: either, ir.OpIntAdd: either, ir.OpIntMin: either,
		ir.OpLess: either, ir.OpLessEq: either, ir.OpEqual: either,
		ir.OpSub: second, ir.OpDiv: second, ir.OpScale: second, ir.OpAndNot: second, ir.OpIntSub: second,
		ir.OpAbsAtMost: second, ir.OpNegAbsAtLeast: second,
		ir.OpAtLeast: first, ir.OpAtMost: first, // the order decides which NaN comes through
		ir.OpMulAdd: {0, 1, 2}, ir.OpNegMulAdd: {0, 1, 2},
	}
)

func (m *machine) canFold(op ir.Op, k int, operand ir.Node) bool {
	return slices.Contains(memoryOperands[op], k) && m.isPlainMemory(operand)
}

// isPlainMemory reports whether n is a constant, or a load of a whole vector that needs no conversion.
func (m *machine) isPlainMemory(n ir.Node) bool {
	if a, ok := n.Ref.(vector.Access); ok {
		return a.Mode == vector.Whole && a.Format == m.lane
	}
	return n.Op == ir.OpConst || n.Op == ir.OpPattern
}

// broadcasts reports whether in reads a constant as one number. AVX2 cannot, and reads a whole vector of it.
func (m *machine) broadcasts(in vector.Instruction) bool {
	return m.bytes == 64 && slices.Contains(in.Args, vector.InMemory) && in.Memory.Op != vector.OpLoad
}

// operand names register r, which may stand for the memory that in reads.
func (m *machine) operand(in vector.Instruction, r int) string {
	switch {
	case r != vector.InMemory:
		return m.vec(r)
	case in.Memory.Op == vector.OpLoad:
		return address(in.Memory.Ref.(vector.Access))
	case m.broadcasts(in):
		return pooled(m.Pool.Constant(in.Memory, m.lane, 1))
	}
	return pooled(m.Pool.Constant(in.Memory, m.lane, m.bytes/m.lane.Size()))
}

// arithmetic writes an instruction with two sources, in the order of Go's syntax. Only last may be in memory.
func (m *machine) arithmetic(in vector.Instruction, mnemonic, control string, last, other int, dst string) {
	writeMask := ""
	if m.broadcasts(in) {
		mnemonic += ".BCST"
	}
	if in.Masking != vector.Unmasked {
		writeMask = mask(in.Mask)
	}
	if in.Masking == vector.Zeroing {
		mnemonic += ".Z"
	}
	m.Op(mnemonic, control, m.operand(in, last), m.vec(other), writeMask, dst)
}

// binary writes an operation on two operands. They change places if the first is in memory.
func (m *machine) binary(in vector.Instruction, mnemonic, control, dst string) {
	a, b := in.Args[0], in.Args[1]
	if a == vector.InMemory {
		a, b = b, a
	}
	m.arithmetic(in, mnemonic, control, b, a, dst)
}

// predicates holds VCMP's quiet predicate for each comparison, and the one for its operands exchanged.
var predicates = map[ir.Op][2]int{ir.OpEqual: {0, 0}, ir.OpLess: {17, 30}, ir.OpLessEq: {18, 29}}

func (m *machine) compare(in vector.Instruction, dst string) {
	predicate := predicates[in.Op][0]
	if in.Args[0] == vector.InMemory {
		predicate = predicates[in.Op][1]
	}
	if in.N == vector.Negated {
		predicate ^= 4
	}
	m.binary(in, m.packed("VCMP"), immediate(predicate), dst)
}

// fuse picks the form of a fused multiply-add, a·b + c, that overwrites the result's register.
func (m *machine) fuse(in vector.Instruction) {
	a, b, c, dst := in.Args[0], in.Args[1], in.Args[2], in.Dst
	form := func(digits string, last, other int) {
		m.arithmetic(in, m.packed(fused[in.Op]+digits), "", last, other, m.vec(dst))
	}
	if b == dst || a == vector.InMemory {
		a, b = b, a
	}
	switch {
	case a == dst && b == vector.InMemory:
		form("132", b, c)
	case a == dst || c == vector.InMemory:
		m.copy(dst, a)
		form("213", c, b)
	default:
		m.copy(dst, c)
		form("231", b, a)
	}
}

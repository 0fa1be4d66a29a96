// Package ir is the expression language between formulas and instruction sets.
//
// An expression describes what happens to one lane. Expressions are immutable
// and interned: equal ones are the same pointer, so a subexpression that is
// written twice is computed once.
package ir

import (
	"math"
	"sync"
)

// An Op is a kind of node. In the comments below, a, b and c are the node's operands, and N, Bits and Ref its other fields.
type Op uint8

const (
	OpConst     Op = iota // the float64 whose bits are Bits
	OpPattern             // a lane whose bits are Bits
	OpTablePart           // vector N of the *Table in Ref
	OpInput               // an element of input N
	OpParam               // parameter N: a scalar argument, or a number that is the same all along a line

	OpAdd
	OpSub
	OpMul
	OpDiv
	OpSqrt
	OpMulAdd        // a·b + c
	OpNegMulAdd     // c − a·b
	OpAtLeast       // max(a, b)
	OpAtMost        // min(a, b)
	OpAbsAtMost     // min(|a|, b)
	OpNegAbsAtLeast // max(−|a|, b)
	OpScale         // a·2^⌊b⌋
	OpRemainder     // a minus the nearest multiple of 2^−N

	OpLess
	OpLessEq
	OpEqual
	OpSelect       // b where the mask a is set, or else c
	OpZeroIf       // 0 where the mask a is set, or else b
	OpZeroUnless   // b where the mask a is set, or else 0
	OpSelectBySign // b where the sign bit of a is set, or else c

	OpAnd
	OpAndNot // b without the bits of a
	OpOr
	OpXor
	OpIntAdd
	OpIntSub
	OpIntMin     // the smaller, as unsigned integers
	OpShiftLeft  // by N bits
	OpShiftRight // by N bits, unsigned
	OpLookup     // the entry of the *Table in Ref that a's low bits index; b and c are the vectors that hold the table

	// These see a 32-bit lane as two unsigned halves. Only vector targets have them.
	OpLowHalves  // a's low half, and above it b's
	OpHighHalves // a's high half, and above it b's
	OpHalvesSub  // a − b, or 0 if that is negative
	OpHalvesTop  // the top bit of each half

	// Lower replaces these.
	OpNeg
	OpAbs
	OpWithSign
	OpCall // the *Primitive in Ref

	// FirstMachineOp is where package vector starts numbering operations of its own.
	FirstMachineOp
)

// A Node is one operation.
type Node struct {
	Op   Op
	Args [3]Expr // unused ones are the zero Expr
	N    int
	Bits uint64
	Ref  any
}

// An Expr is an interned Node. The zero Expr stands for none.
type Expr struct{ node *Node }

// Node returns the operation at the root of e.
func (e Expr) Node() Node { return *e.node }

// Op returns the kind of operation at the root of e.
func (e Expr) Op() Op { return e.node.Op }

// Exists reports whether e is not the zero Expr.
func (e Expr) Exists() bool { return e != Expr{} }

// Operands returns the arguments that are in use.
func (n Node) Operands() []Expr { return n.Args[:operandCount(&n.Args)] }

func operandCount(args *[3]Expr) int {
	count := 0
	for count < len(args) && args[count].Exists() {
		count++
	}
	return count
}

// Number returns the value of an OpConst.
func (n Node) Number() float64 { return math.Float64frombits(n.Bits) }

// IsConstant reports whether op is known when the kernel is generated.
func (op Op) IsConstant() bool { return op <= OpTablePart }

// IsComparison reports whether op yields a mask.
func (op Op) IsComparison() bool { return OpLess <= op && op <= OpEqual }

// Make returns the expression for n, simplified.
func Make(n Node) Expr {
	if e := simplify(n); e.Exists() {
		return e
	}
	interned.Lock()
	defer interned.Unlock()
	node := interned.nodes[n]
	if node == nil {
		node = new(n)
		interned.nodes[n] = node
	}
	return Expr{node}
}

// interned holds every node that has been made. The generator is short-lived, so none is ever freed.
var interned = struct {
	sync.Mutex
	nodes map[Node]*Node
}{nodes: map[Node]*Node{}}

// A Table is a list of constants that lanes can index. Its length is a power of two.
type Table struct {
	Name   string
	Values []float64
}

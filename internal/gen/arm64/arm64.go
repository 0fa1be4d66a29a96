// Package arm64 writes vector code for NEON.
//
// Go's assembler knows few vector floating-point instructions, so they are
// written as WORD, with the standard mnemonic in a comment. A test assembles the
// comments with llvm-mc and compares.
package arm64

import (
	"fmt"

	"github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/vector"
)

// NEON needs nothing beyond ARMv8.0.
var NEON = &vector.ISA{
	Name: "NEON", Arch: "arm64", Bytes: 16, Vectors: 32, Unroll: 4, InFlight: 8, Stages: 2, LoadsAtOnce: 4, SlowCopies: true, Processors: processors,
	Target: func(lane ir.Format) ir.Target {
		return ir.Target{Result: lane, Lane: lane, FMA: true, SlowDivide: true}
	},
	Overwrites: func(op ir.Op) []int {
		if op == ir.OpMulAdd || op == ir.OpNegMulAdd {
			return []int{2}
		}
		return []int{0, 1, 2}
	},
	New: func(w *vector.Listing, lane ir.Format) vector.Machine { return &machine{Listing: w, lane: lane} },
}

type machine struct {
	*vector.Listing
	lane      ir.Format
	section   int // where poolBase points in the pool
	lastStore store
}

const (
	poolBase vector.Reg = vector.Regs + 1 + iota // holds the address of the constants
	scratch
)

func general(r vector.Reg) string    { return fmt.Sprint("R", int(r)) }
func immediate(n int) string         { return fmt.Sprint("$", n) }
func frame(a vector.Argument) string { return fmt.Sprintf("%s+%d(FP)", a.Name, a.Offset) }

func (m *machine) Enter() {
	// Offsets have 12 bits, so each function keeps its constants together.
	m.section = m.Pool.Section()
	m.Op("MOVD", fmt.Sprintf("$%s+%d(SB)", vector.PoolSymbol, m.section), general(poolBase))
}

// constant returns the offset from poolBase of a constant that fills some vectors.
func (m *machine) constant(n ir.Node, vectors int) int {
	return m.Pool.Constant(n, m.lane, vectors*16/m.lane.Size()) - m.section
}

func (m *machine) Return() { m.Op("RET") }

func (m *machine) LoadArgument(dst vector.Reg, a vector.Argument) {
	m.Op("MOVD", frame(a), general(dst))
}
func (m *machine) StoreArgument(a vector.Argument, src vector.Reg) {
	m.Op("MOVD", general(src), frame(a))
}
func (m *machine) LoadWord(dst, base vector.Reg, offset int) {
	m.Op("MOVD", fmt.Sprintf("%d(%s)", offset, general(base)), general(dst))
}
func (m *machine) Move(dst, src vector.Reg)          { m.Op("MOVD", general(src), general(dst)) }
func (m *machine) Add(dst, src vector.Reg)           { m.Op("ADD", general(src), general(dst)) }
func (m *machine) Subtract(dst, src vector.Reg)      { m.Op("SUB", general(src), general(dst)) }
func (m *machine) AddConstant(dst vector.Reg, n int) { m.Op("ADD", immediate(n), general(dst)) }
func (m *machine) ShiftLeft(dst vector.Reg, n int)   { m.Op("LSL", immediate(n), general(dst)) }

// Prefetch writes nothing, since the prefetch distances were tuned on x86 only.
func (m *machine) Prefetch(vector.Access) {}

func (m *machine) JumpIfLess(r vector.Reg, n int, label string)    { m.jump("BLT", r, n, label) }
func (m *machine) JumpIfAtLeast(r vector.Reg, n int, label string) { m.jump("BGE", r, n, label) }

func (m *machine) jump(condition string, r vector.Reg, n int, label string) {
	m.Op("CMP", immediate(n), general(r))
	m.Op(condition, label)
}

var binaryOps = map[ir.Op]instruction{
	ir.OpAdd: fadd, ir.OpSub: fsub, ir.OpMul: fmul, ir.OpDiv: fdiv, ir.OpAtLeast: fmax, ir.OpAtMost: fmin,
	ir.OpEqual: fcmeq, ir.OpAnd: and, ir.OpOr: orr, ir.OpXor: eor, ir.OpIntAdd: add, ir.OpIntSub: sub,
	ir.OpZeroUnless: and, vector.OpEvens: uzp1, vector.OpOdds: uzp2,
	ir.OpLowHalves: trn1, ir.OpHighHalves: trn2, ir.OpHalvesSub: uqsub,
}

// reversedOps take their operands the other way round.
var reversedOps = map[ir.Op]instruction{ir.OpLess: fcmgt, ir.OpLessEq: fcmge, ir.OpZeroIf: bic, ir.OpAndNot: bic}

func (m *machine) Emit(operation vector.Instruction) {
	n, dst, args := operation.Node, operation.Dst, operation.Args
	if in, ok := binaryOps[n.Op]; ok {
		m.three(in, dst, args[0], args[1])
		return
	}
	if in, ok := reversedOps[n.Op]; ok {
		m.three(in, dst, args[1], args[0])
		return
	}
	switch n.Op {
	case ir.OpConst, ir.OpPattern:
		if operation.Registers > 0 {
			m.Op("ADD", immediate(m.constant(n, 4)), general(poolBase), general(scratch))
			m.loadConsecutive(dst, operation.Registers, scratch)
			return
		}
		m.transfer(ldr, 16, dst, vector.Access{Base: poolBase, Offset: m.constant(n, 1)})
	case vector.OpArgument:
		m.Op([...]string{"FMOVS", "FMOVD"}[m.lane], frame(n.Ref.(vector.Argument)), fmt.Sprint("F", dst))
		m.broadcast(dst)
	case vector.OpActive:
		m.firstLane(dst)
	case vector.OpCopy:
		m.copy(dst, args[0])
	case ir.OpMulAdd:
		m.copy(dst, args[2])
		m.three(fmla, dst, args[0], args[1])
	case ir.OpNegMulAdd:
		m.copy(dst, args[2])
		m.three(fmls, dst, args[0], args[1])
	case ir.OpSelect:
		m.choose(dst, args[0], args[1], args[2])
	case ir.OpShiftLeft:
		m.shiftLeft(dst, args[0], n.N)
	case ir.OpShiftRight:
		m.shiftRight(dst, args[0], n.N)
	case ir.OpHalvesTop:
		m.convert(topOfHalves, dst, args[0])
	case ir.OpSqrt:
		m.squareRoot(dst, args[0])
	case vector.OpSwap:
		m.swap(dst, args[0], n.N)
	case vector.OpLoad:
		m.load(n.Ref.(vector.Access), dst)
	case vector.OpStore:
		m.store(n.Ref.(vector.Access), dst, args[0])
	default:
		panic(fmt.Sprint("arm64: no instruction for operation ", n.Op))
	}
}

func (m *machine) copy(dst, src int) {
	if dst != src {
		m.three(orr, dst, src, src)
	}
}

// choose picks the form of a bitwise select that overwrites dst.
func (m *machine) choose(dst, mask, then, otherwise int) {
	switch dst {
	case then:
		m.three(bif, dst, otherwise, mask)
	case otherwise:
		m.three(bit, dst, then, mask)
	default:
		m.copy(dst, mask)
		m.three(bsl, dst, then, otherwise)
	}
}

// span returns how many bytes of memory a covers.
func (m *machine) span(a vector.Access) int {
	if a.Mode == vector.One {
		return a.Format.Size()
	}
	return 16 * a.Format.Size() / m.lane.Size()
}

func (m *machine) load(a vector.Access, dst int) {
	m.transfer(ldr, m.span(a), dst, a)
	if a.Format != m.lane {
		m.convert(widen[a.Format], dst, dst)
	}
	if a.Mode == vector.One {
		m.broadcast(dst)
	}
}

func (m *machine) store(a vector.Access, temporary, value int) {
	if a.Format != m.lane {
		m.convert(narrow[a.Format], temporary, value)
		m.transfer(str, m.span(a), temporary, a)
		return
	}
	// Two stores in a row to neighbouring vectors become one instruction.
	const furthestPair = 63 * 16
	if last := m.lastStore; last.end == m.Len() && last.next == a && a.Offset <= furthestPair {
		m.Truncate(last.start)
		m.storePair(last.value, value, a.Base, a.Offset-16)
		m.lastStore = store{}
		return
	}
	start := m.Len()
	m.transfer(str, m.span(a), value, a)
	if a.Mode == vector.Whole && a.Index == 0 {
		a.Offset += 16
		m.lastStore = store{start, m.Len(), value, a}
	}
}

// A store records the latest store of a whole vector, which the next one may join.
type store struct {
	start, end int // in the listing
	value      int
	next       vector.Access // the vector that follows it in memory
}

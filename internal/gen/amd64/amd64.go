// Package amd64 writes vector code for AVX2 with FMA, and for AVX-512.
package amd64

import (
	"fmt"
	"math/bits"

	"github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/vector"
)

// machine is what the two instruction sets share.
type machine struct {
	*vector.Listing
	lane  ir.Format
	bytes int
}

func overwrites(op ir.Op) []int {
	switch op {
	case ir.OpLookup, vector.OpStore, ir.OpLowHalves:
		return []int{0}
	case ir.OpHighHalves:
		return []int{1}
	case vector.OpLoad:
		return nil
	}
	return []int{0, 1, 2}
}

var generalRegisters = [vector.Regs + 1]string{1: "AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13"}

// scratch is a temporary. Go code keeps the current goroutine in it, but restores that after calling assembly.
const scratch = "R14"

func general(r vector.Reg) string { return generalRegisters[r] }
func immediate(n int) string      { return fmt.Sprint("$", n) }
func frame(a vector.Argument) string {
	return fmt.Sprintf("%s+%d(FP)", a.Name, a.Offset)
}
func pooled(offset int) string { return fmt.Sprintf("%s+%d(SB)", vector.PoolSymbol, offset) }

func address(a vector.Access) string {
	if a.Index != 0 {
		return fmt.Sprintf("%d(%s)(%s*1)", a.Offset, general(a.Base), general(a.Index))
	}
	return fmt.Sprintf("%d(%s)", a.Offset, general(a.Base))
}

// storing returns the instruction for a store, given the one that goes through the caches.
func storing(a vector.Access, cached string) string {
	if a.Mode == vector.Streamed {
		return "VMOVNTPS"
	}
	return cached
}

// sized names the low bytes of vector register r.
func sized(r, bytes int) string { return fmt.Sprintf("%c%d", "XYZ"[bytes/32], r) }

func (m *machine) vec(r int) string  { return sized(r, m.bytes) }
func (m *machine) half(r int) string { return sized(r, m.bytes/2) }

// packed, scalar and integer add the suffix for the lane's size to a mnemonic.
func (m *machine) packed(stem string) string  { return stem + [...]string{"PS", "PD"}[m.lane] }
func (m *machine) scalar(stem string) string  { return stem + [...]string{"SS", "SD"}[m.lane] }
func (m *machine) integer(stem string) string { return stem + [...]string{"D", "Q"}[m.lane] }

func (m *machine) Enter() {}

func (m *machine) Return() {
	m.Op("VZEROUPPER")
	m.Op("RET")
}

func (m *machine) LoadArgument(dst vector.Reg, a vector.Argument) {
	m.Op("MOVQ", frame(a), general(dst))
}
func (m *machine) StoreArgument(a vector.Argument, src vector.Reg) {
	m.Op("MOVQ", general(src), frame(a))
}
func (m *machine) LoadWord(dst, base vector.Reg, offset int) {
	m.Op("MOVQ", address(vector.Access{Base: base, Offset: offset}), general(dst))
}
func (m *machine) Move(dst, src vector.Reg)          { m.Op("MOVQ", general(src), general(dst)) }
func (m *machine) Add(dst, src vector.Reg)           { m.Op("ADDQ", general(src), general(dst)) }
func (m *machine) Subtract(dst, src vector.Reg)      { m.Op("SUBQ", general(src), general(dst)) }
func (m *machine) AddConstant(dst vector.Reg, n int) { m.Op("ADDQ", immediate(n), general(dst)) }
func (m *machine) ShiftLeft(dst vector.Reg, n int)   { m.Op("SHLQ", immediate(n), general(dst)) }

func (m *machine) Prefetch(a vector.Access)    { m.Op("PREFETCHT0", address(a)) }
func (m *machine) PrefetchFar(a vector.Access) { m.Op("PREFETCHT1", address(a)) }

func (m *machine) JumpIf(flag vector.Argument, value bool, label string) {
	m.Op("CMPB", frame(flag), "$0")
	m.Op(map[bool]string{false: "JEQ", true: "JNE"}[value], label)
}

func (m *machine) JumpIfLess(r vector.Reg, n int, label string)    { m.jump("JLT", r, n, label) }
func (m *machine) JumpIfAtLeast(r vector.Reg, n int, label string) { m.jump("JGE", r, n, label) }

func (m *machine) Fence() { m.Op("SFENCE") }

func (m *machine) ElementsToBoundary(dst, address vector.Reg, size, multiple int) {
	m.Move(dst, address)
	m.Op("NEGQ", general(dst))
	m.Op("SHRQ", immediate(bits.TrailingZeros(uint(size))), general(dst))
	m.Op("ANDQ", immediate(multiple-1), general(dst))
}

func (m *machine) JumpIfUnaligned(r vector.Reg, label string) {
	m.Op("TESTQ", immediate(vector.CacheLine-1), general(r))
	m.Op("JNE", label)
}

func (m *machine) jump(condition string, r vector.Reg, n int, label string) {
	m.Op("CMPQ", general(r), immediate(n))
	m.Op(condition, label)
}

var (
	floatOps = map[ir.Op]string{
		ir.OpAdd: "VADD", ir.OpSub: "VSUB", ir.OpMul: "VMUL", ir.OpDiv: "VDIV", ir.OpScale: "VSCALEF",
		ir.OpAnd: "VAND", ir.OpOr: "VOR", ir.OpXor: "VXOR",
	}
	integerOps = map[ir.Op]string{
		ir.OpIntAdd: "VPADD", ir.OpIntSub: "VPSUB", ir.OpIntMin: "VPMINU", ir.OpShiftLeft: "VPSLL", ir.OpShiftRight: "VPSRL",
	}
	extremes = map[ir.Op]string{ir.OpAtLeast: "VMAX", ir.OpAtMost: "VMIN"}
	fused    = map[ir.Op]string{ir.OpMulAdd: "VFMADD", ir.OpNegMulAdd: "VFNMADD"}
	widen    = map[ir.Format]string{ir.Float16: "VCVTPH2PS", ir.Float32: "VCVTPS2PD"}
)

// toNearest is the rounding control of VCVTPS2PH.
const toNearest = "$0"

// emit writes the operations that both instruction sets write alike.
func (m *machine) emit(in vector.Instruction) {
	n, dst, args, d := in.Node, in.Dst, in.Args, m.vec(in.Dst)
	switch n.Op {
	case ir.OpConst, ir.OpPattern:
		if n.Bits == 0 {
			m.Op("VXORPS", sized(dst, 16), sized(dst, 16), sized(dst, 16))
			return
		}
		m.Op(m.scalar("VBROADCAST"), pooled(m.Pool.Constant(n, m.lane, 1)), d)
	case vector.OpArgument:
		m.Op(m.scalar("VBROADCAST"), frame(n.Ref.(vector.Argument)), d)
	case vector.OpCopy:
		m.copy(dst, args[0])
	case ir.OpAtLeast, ir.OpAtMost:
		// If either operand is NaN, these return the one that Go's syntax puts first.
		m.arithmetic(in, m.packed(extremes[n.Op]), "", args[0], args[1], d)
	case ir.OpMulAdd, ir.OpNegMulAdd:
		m.fuse(in)
	case ir.OpIntAdd, ir.OpIntSub, ir.OpIntMin:
		m.binary(in, m.integer(integerOps[n.Op]), "", d)
	case ir.OpShiftLeft, ir.OpShiftRight:
		m.Op(m.integer(integerOps[n.Op]), immediate(n.N), m.vec(args[0]), d)
	case ir.OpAndNot:
		m.binary(in, m.packed("VANDN"), "", d)
	case ir.OpHalvesSub:
		m.Op("VPSUBUSW", m.vec(args[1]), m.vec(args[0]), d)
	case ir.OpHalvesTop:
		m.Op("VPSRLW", "$15", m.vec(args[0]), d)
	case ir.OpSqrt:
		m.Op(m.packed("VSQRT"), m.vec(args[0]), d)
	case vector.OpEvens, vector.OpOdds:
		m.unzip(n, dst, args)
	case vector.OpSwap:
		m.Op("VPERMILPS", map[int]string{8: "$0x4e", 4: "$0xb1"}[n.N], m.vec(args[0]), d)
	default:
		stem, ok := floatOps[n.Op]
		if !ok {
			panic(fmt.Sprint("amd64: no instruction for operation ", n.Op))
		}
		m.binary(in, m.packed(stem), "", d)
	}
}

func (m *machine) unzip(n ir.Node, dst int, args []int) {
	mnemonic, orders := "VSHUFPS", [...]string{"$0x88", "$0xdd"}
	if n.N == 16 && m.bytes == 32 {
		mnemonic, orders = "VPERM2F128", [...]string{"$0x20", "$0x31"}
	} else if n.N == 16 {
		mnemonic = "VSHUFF32X4"
	}
	m.Op(mnemonic, orders[n.Op-vector.OpEvens], m.vec(args[1]), m.vec(args[0]), m.vec(dst))
}

func (m *machine) copy(dst, src int) {
	if dst != src {
		m.Op("VMOVAPS", m.vec(src), m.vec(dst))
	}
}

package amd64

import (
	"fmt"

	"github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/vector"
)

// AVX2 needs FMA and F16C as well.
var AVX2 = &vector.ISA{
	Name: "AVX2", Arch: "amd64", Bytes: 32, Vectors: 16, Unroll: 4, InFlight: 6, Stages: 5, CanMask: true,
	Processors: []vector.Processor{zen3, zen5, iceLake},
	Target: func(lane ir.Format) ir.Target {
		return ir.Target{Result: lane, Lane: lane, FMA: true, SelectBySign: true, IntMin: lane == ir.Float32}
	},
	Overwrites: func(op ir.Op) []int {
		if op == ir.OpLowHalves || op == ir.OpHighHalves {
			return []int{1 - overwrites(op)[0]} // the operand that is shifted, not the one that is merged into
		}
		return overwrites(op)
	},
	New: func(w *vector.Listing, lane ir.Format) vector.Machine { return &avx2{machine{w, lane, 32}} },
}

type avx2 struct{ machine }

func (m *avx2) CanMask(ir.Op) bool { return false }

func (m *avx2) CanFold(op ir.Op, k int, operand ir.Node) bool {
	if op == ir.OpSelect || op == ir.OpSelectBySign || op == ir.OpZeroIf || op == ir.OpZeroUnless {
		return k == 1 && m.isPlainMemory(operand)
	}
	return m.canFold(op, k, operand)
}

func (m *avx2) Emit(in vector.Instruction) {
	n, dst, args, d := in.Node, in.Dst, in.Args, m.vec(in.Dst)
	switch n.Op {
	case ir.OpLess, ir.OpLessEq, ir.OpEqual:
		m.compare(in, d)
	case ir.OpSelect, ir.OpSelectBySign:
		m.Op(m.packed("VBLENDV"), m.vec(args[0]), m.operand(in, args[1]), m.vec(args[2]), d)
	case ir.OpZeroUnless:
		m.binary(in, m.packed("VAND"), "", d)
	case ir.OpZeroIf:
		m.binary(in, m.packed("VANDN"), "", d)
	case ir.OpLowHalves:
		m.Op("VPSLLD", "$16", m.vec(args[1]), d)
		m.Op("VPBLENDW", "$0xaa", d, m.vec(args[0]), d)
	case ir.OpHighHalves:
		m.Op("VPSRLD", "$16", m.vec(args[0]), d)
		m.Op("VPBLENDW", "$0xaa", m.vec(args[1]), d, d)
	case vector.OpActive:
		lanes := make([]int, m.bytes/4)
		for i := range lanes {
			lanes[i] = i * 4 / m.lane.Size()
		}
		m.Op("VMOVQ", general(vector.Reg(n.N)), m.half(dst))
		m.Op("VPBROADCASTD", m.half(dst), d)
		m.Op("VPCMPGTD", pooled(m.Pool.Integers(lanes...)), d, d)
	case vector.OpLoad:
		m.load(n.Ref.(vector.Access), dst, args)
	case vector.OpStore:
		m.store(n.Ref.(vector.Access), dst, args)
	case vector.OpSwap:
		if n.N == 16 {
			m.Op("VPERM2F128", "$1", m.vec(args[0]), m.vec(args[0]), d)
			return
		}
		fallthrough
	default:
		m.emit(in)
	}
}

// Shuffles of the 16-bit words in each 16 bytes. spreadWords moves bfloat16 numbers into the upper
// halves of the lanes, and gatherWords packs those together again. −1 clears a word.
var (
	spreadWords = [16]int{-1, 0, -1, 1, -1, 2, -1, 3, -1, 4, -1, 5, -1, 6, -1, 7}
	gatherWords = [16]int{1, 3, 5, 7, -1, -1, -1, -1, 1, 3, 5, 7, -1, -1, -1, -1}
)

// wordOrder returns the operand with which VPSHUFB moves whole words.
func (m *avx2) wordOrder(words [16]int) string {
	lanes := make([]int, 8)
	for i := range 32 {
		lanes[i/4] |= (2*words[i/2] + i%2) & 0xff << (i % 4 * 8)
	}
	return pooled(m.Pool.Integers(lanes...))
}

func (m *avx2) load(a vector.Access, dst int, args []int) {
	switch d := m.vec(dst); {
	case a.Format != m.lane && a.Mode == vector.Masked:
		m.loadParts(a, dst)
		if a.Format != ir.BFloat16 {
			m.Op(widen[a.Format], m.half(dst), d)
			return
		}
		m.Op("VINSERTI128", "$1", m.half(dst), d, d)
		m.Op("VPSHUFB", m.wordOrder(spreadWords), d, d)
	case a.Format == ir.BFloat16:
		m.Op("VBROADCASTI128", address(a), d)
		m.Op("VPSHUFB", m.wordOrder(spreadWords), d, d)
	case a.Format != m.lane:
		m.Op(widen[a.Format], address(a), d)
	case a.Mode == vector.Masked:
		m.Op(m.packed("VMASKMOV"), address(a), m.vec(args[0]), d)
	case a.Mode == vector.One:
		m.Op(m.scalar("VBROADCAST"), address(a), d)
	default:
		m.Op("VMOVUPS", address(a), d)
	}
}

func (m *avx2) store(a vector.Access, temporary int, args []int) {
	value := args[0]
	if a.Format != m.lane {
		m.narrow(a.Format, temporary, value)
		value = temporary
	}
	switch {
	case a.Format != m.lane && a.Mode == vector.Masked:
		m.storeParts(a, value)
	case a.Mode == vector.Masked:
		m.Op(m.packed("VMASKMOV"), m.vec(value), m.vec(args[1]), address(a))
	case a.Mode == vector.One:
		m.Op(m.scalar("VMOV"), m.half(value), address(a))
	default:
		m.Op(storing(a, "VMOVUPS"), sized(value, m.bytes*a.Format.Size()/m.lane.Size()), address(a))
	}
}

// Narrower formats have no masked moves. A partial vector of them moves in parts of 8, 4 and 2 bytes,
// one for each bit that is set in the count of elements.
var partSuffixes = map[int]string{2: "W", 4: "D", 8: "Q"}

// loadParts loads a partial vector. It starts with the last part, and shifts up what it has to make room for each earlier one.
func (m *avx2) loadParts(a vector.Access, dst int) {
	x := m.half(dst)
	m.Op("VPXOR", x, x, x)
	m.Op("LEAQ", address(a), scratch)
	m.Op("LEAQ", fmt.Sprintf("(%s)(%s*%d)", scratch, general(a.Count), a.Format.Size()), scratch)
	for bytes := a.Format.Size(); bytes <= 8; bytes *= 2 {
		m.skipUnlessPart(a, bytes)
		m.Op("SUBQ", immediate(bytes), scratch)
		m.Op("VPSLLDQ", immediate(bytes), x, x)
		m.Op("VPINSR"+partSuffixes[bytes], "$0", "("+scratch+")", x, x)
	}
}

// storeParts stores a partial vector. It starts with the first part, and shifts down what is left after each.
func (m *avx2) storeParts(a vector.Access, value int) {
	x := m.half(value)
	m.Op("LEAQ", address(a), scratch)
	for bytes := 8; bytes >= a.Format.Size(); bytes /= 2 {
		m.skipUnlessPart(a, bytes)
		m.Op("VPEXTR"+partSuffixes[bytes], "$0", x, "("+scratch+")")
		m.Op("VPSRLDQ", immediate(bytes), x, x)
		m.Op("ADDQ", immediate(bytes), scratch)
	}
}

// skipUnlessPart jumps over three instructions, unless a has a part of this size.
func (m *avx2) skipUnlessPart(a vector.Access, bytes int) {
	m.Op("TESTQ", immediate(bytes/a.Format.Size()), general(a.Count))
	m.Op("JEQ", "4(PC)")
}

// narrow packs the lanes of src into the low half of dst.
func (m *avx2) narrow(to ir.Format, dst, src int) {
	switch to {
	case ir.BFloat16:
		m.Op("VPSHUFB", m.wordOrder(gatherWords), m.vec(src), m.vec(dst))
		m.Op("VPERMQ", "$8", m.vec(dst), m.vec(dst))
	case ir.Float16:
		m.Op("VCVTPS2PH", toNearest, m.vec(src), m.half(dst))
	default:
		m.Op("VCVTPD2PSY", m.vec(src), m.half(dst))
	}
}

package amd64

import (
	"fmt"

	"github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/vector"
)

// AVX512 needs the F, DQ, BW and VL subsets, and BMI2.
var AVX512 = &vector.ISA{
	Name: "AVX512", Arch: "amd64", Bytes: 64, Vectors: 32, Masks: 7, Unroll: 8, InFlight: 8, Stages: 3, CanMask: true, Broadcasts: true, Stagger: true, Fuse: true,
	Processors: []vector.Processor{zen5, iceLake512},
	Target: func(lane ir.Format) ir.Target {
		return ir.Target{Result: lane, Lane: lane, FMA: true, Scale: true, Lookup: 2 * 64 / lane.Size()}
	},
	Overwrites: overwrites,
	New:        func(w *vector.Listing, lane ir.Format) vector.Machine { return &avx512{machine: machine{w, lane, 64}} },
}

type avx512 struct {
	machine
	lowHalves, highHalves string // masks of the low and the high two bytes of each lane
	spread, gather        string // permutations that move 16-bit words into the upper halves of the lanes, and back
}

func (m *avx512) PrepareBFloat16(reserveVector, reserveMask func() int) {
	m.lowHalves, m.highHalves = mask(reserveMask()), mask(reserveMask())
	m.Op("MOVQ", "$0x3333333333333333", scratch)
	m.Op("KMOVQ", scratch, m.lowHalves)
	m.Op("KNOTQ", m.lowHalves, m.highHalves)

	const zero = 31 // the index of a word that is 0 after a 256-bit load
	spread, gather := make([]int, 16), make([]int, 16)
	for i := range 16 {
		spread[i], gather[i] = zero|i<<16, (4*i+1)|(4*i+3)<<16
	}
	m.spread, m.gather = m.vec(reserveVector()), m.vec(reserveVector())
	m.Op("VMOVUPS", pooled(m.Pool.Integers(spread...)), m.spread)
	m.Op("VMOVUPS", pooled(m.Pool.Integers(gather...)), m.gather)
}

func (m *avx512) CanMask(op ir.Op) bool { return len(memoryOperands[op]) > 0 && !op.IsComparison() }

func (m *avx512) CanFold(op ir.Op, k int, operand ir.Node) bool { return m.canFold(op, k, operand) }

// mask names mask register r. K0 is left out, since it cannot be a write mask.
func mask(r int) string { return fmt.Sprint("K", r+1) }

func (m *avx512) Emit(in vector.Instruction) {
	n, dst, args, d := in.Node, in.Dst, in.Args, m.vec(in.Dst)
	switch n.Op {
	case ir.OpTablePart:
		m.Op("VMOVUPS", pooled(m.Pool.Constant(n, m.lane, m.bytes/m.lane.Size())), d)
	case ir.OpLookup:
		if len(args) == 2 {
			m.Op(m.packed("VPERM"), m.vec(args[1]), m.vec(args[0]), d)
			return
		}
		m.copy(dst, args[0])
		m.Op(m.packed("VPERMI2"), m.vec(args[2]), m.vec(args[1]), d)
	case ir.OpLess, ir.OpLessEq, ir.OpEqual:
		m.compare(in, mask(dst))
	case ir.OpAbsAtMost, ir.OpNegAbsAtLeast:
		const smallerMagnitude, clearSign, setSign = 0b10, 0b1000, 0b1100
		sign := map[ir.Op]int{ir.OpAbsAtMost: clearSign, ir.OpNegAbsAtLeast: setSign}[n.Op]
		m.binary(in, m.packed("VRANGE"), immediate(smallerMagnitude|sign), d)
	case ir.OpRemainder:
		const noInexactException = 0b1000
		m.Op(m.packed("VREDUCE"), immediate(n.N<<4|noInexactException), m.vec(args[0]), d)
	case ir.OpSelect:
		m.Op(m.packed("VBLENDM"), m.vec(args[1]), m.vec(args[2]), mask(args[0]), d)
	case ir.OpZeroUnless:
		m.Op(m.packed("VMOVA")+".Z", m.vec(args[1]), mask(args[0]), d)
	case ir.OpZeroIf:
		m.copy(dst, args[1])
		m.Op(m.packed("VXOR"), d, d, mask(args[0]), d)
	case ir.OpLowHalves:
		m.copy(dst, args[0])
		m.Op("VPALIGNR", "$14", m.vec(args[1]), m.vec(args[1]), m.highHalves, d)
	case ir.OpHighHalves:
		m.copy(dst, args[1])
		m.Op("VPALIGNR", "$2", m.vec(args[0]), m.vec(args[0]), m.lowHalves, d)
	case vector.OpAccumulateOne:
		m.Op(m.packed("VFMADD231")+".BCST", address(n.Ref.(vector.Access)), m.vec(args[0]), d)
	case vector.OpActive:
		m.Op("MOVL", "$-1", scratch)
		m.Op("BZHIL", general(vector.Reg(n.N)), scratch, scratch)
		m.Op("KMOVW", scratch, mask(dst))
	case vector.OpLoad:
		m.load(n.Ref.(vector.Access), dst, args)
	case vector.OpStore:
		m.store(n.Ref.(vector.Access), dst, args)
	case vector.OpSwap:
		if order, crosses := map[int]string{32: "$0x4e", 16: "$0xb1"}[n.N]; crosses {
			m.Op("VSHUFF32X4", order, m.vec(args[0]), m.vec(args[0]), d)
			return
		}
		fallthrough
	default:
		m.emit(in)
	}
}

func (m *avx512) load(a vector.Access, dst int, args []int) {
	zeroing, k := "", ""
	if a.Mode == vector.Masked {
		zeroing, k = ".Z", mask(args[0])
	}
	switch d := m.vec(dst); {
	case a.Mode == vector.One && a.Format == ir.Float64: // or a pair of float32
		m.Op("VBROADCASTSD", address(a), d)
	case a.Mode == vector.One:
		m.Op(m.scalar("VBROADCAST"), address(a), d)
	case a.Format == m.lane:
		m.Op(m.packed("VMOVU")+zeroing, address(a), k, d)
	case a.Format == ir.BFloat16:
		m.Op("VMOVDQU16"+zeroing, address(a), k, m.half(dst))
		m.Op("VPERMW", d, m.spread, d)
	default:
		m.Op(widen[a.Format]+zeroing, address(a), k, d)
	}
}

func (m *avx512) store(a vector.Access, temporary int, args []int) {
	value, k := m.vec(args[0]), ""
	if a.Mode == vector.Masked {
		k = mask(args[1])
	}
	switch {
	case a.Mode == vector.One:
		m.Op(m.scalar("VMOV"), sized(args[0], 16), address(a))
	case a.Format == m.lane:
		m.Op(storing(a, m.packed("VMOVU")), value, k, address(a))
	default:
		// The forms that convert into memory are slower.
		narrow, move := m.half(temporary), "VMOVDQU16"
		switch a.Format {
		case ir.BFloat16:
			m.Op("VPERMW", value, m.gather, m.vec(temporary))
		case ir.Float16:
			m.Op("VCVTPS2PH", toNearest, value, narrow)
		default:
			m.Op("VCVTPD2PS", value, narrow)
			move = "VMOVUPS"
		}
		m.Op(storing(a, move), narrow, k, address(a))
	}
}

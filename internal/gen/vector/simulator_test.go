package vector

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive/internal/gen/ir"
)

const simulatedLanes = 4

type lanes [simulatedLanes]uint32

// A simulator is a Machine that runs what it is asked to write. Each instruction becomes
// a closure, and a line of the listing that holds the closure's number.
type simulator struct {
	isa   *ISA
	steps []func()

	arguments map[string]int
	memory    map[int]uint32 // by address; touching any other address panics
	regs      [Regs + 1]int
	vectors   []lanes
	masks     []lanes
	jump      string
}

// simulatedISA returns an instruction set of the given shape, and the simulator that its functions are written to.
func simulatedISA(shape ISA, combines bool) (*ISA, *simulator) {
	isa := &shape
	s := &simulator{isa: isa, vectors: make([]lanes, isa.Vectors), masks: make([]lanes, isa.Masks)}
	isa.Bytes, isa.Unroll, isa.InFlight, isa.Stages = 4*simulatedLanes, 4, 4, 3
	isa.Target = func(lane ir.Format) ir.Target { return ir.Target{Result: lane, Lane: lane, FMA: true} }
	processor := Processor{Width: 4, Window: 16}
	for unit := range processor.Costs {
		processor.Costs[unit] = Cost{Ports: 0b11, Latency: 4}
	}
	isa.Processors = []Processor{processor}
	isa.New = func(w *Listing, _ ir.Format) Machine {
		if combines {
			return combiningRecorder{recorder{s, w}}
		}
		return recorder{s, w}
	}
	return isa, s
}

// run executes the text of a function.
func (s *simulator) run(text string) {
	lines := strings.Split(text, "\n")
	for next := 0; next < len(lines); next++ {
		if number, ok := strings.CutPrefix(lines[next], "\tSTEP "); ok {
			i, _ := strconv.Atoi(number)
			if s.steps[i](); s.jump != "" {
				next, s.jump = slices.Index(lines, s.jump+":"), ""
			}
		}
	}
}

type recorder struct {
	*simulator
	listing *Listing
}

func (m recorder) record(step func()) {
	m.listing.Op("STEP", strconv.Itoa(len(m.steps)))
	m.steps = append(m.steps, step)
}

func (m recorder) Enter()          {}
func (m recorder) Return()         {}
func (m recorder) Prefetch(Access) {}

func (m recorder) LoadArgument(dst Reg, a Argument) {
	m.record(func() { m.regs[dst] = m.arguments[a.Name] })
}
func (m recorder) StoreArgument(a Argument, src Reg) {
	m.record(func() { m.arguments[a.Name] = m.regs[src] })
}
func (m recorder) LoadWord(dst, base Reg, offset int) {
	m.record(func() { m.regs[dst] = int(m.memory[m.regs[base]+offset]) })
}
func (m recorder) Move(dst, src Reg)          { m.record(func() { m.regs[dst] = m.regs[src] }) }
func (m recorder) Add(dst, src Reg)           { m.record(func() { m.regs[dst] += m.regs[src] }) }
func (m recorder) Subtract(dst, src Reg)      { m.record(func() { m.regs[dst] -= m.regs[src] }) }
func (m recorder) AddConstant(dst Reg, n int) { m.record(func() { m.regs[dst] += n }) }
func (m recorder) ShiftLeft(dst Reg, n int)   { m.record(func() { m.regs[dst] <<= n }) }

func (m recorder) JumpIfLess(r Reg, n int, label string)    { m.jumpIf(r, n, label, true) }
func (m recorder) JumpIfAtLeast(r Reg, n int, label string) { m.jumpIf(r, n, label, false) }

func (m recorder) jumpIf(r Reg, n int, label string, less bool) {
	m.record(func() {
		if m.regs[r] < n == less {
			m.jump = label
		}
	})
}

func (m recorder) Emit(in Instruction) { m.record(func() { m.execute(in) }) }

// A combiningRecorder folds any operand, and masks any arithmetic if it has mask registers.
type combiningRecorder struct{ recorder }

func isArithmetic(op ir.Op) bool { return ir.OpAdd <= op && op <= ir.OpAtMost }

func (m combiningRecorder) CanMask(op ir.Op) bool { return m.isa.Masks > 0 && isArithmetic(op) }

func (m combiningRecorder) CanFold(op ir.Op, _ int, _ ir.Node) bool {
	return isArithmetic(op) || op.IsComparison()
}

// file returns the registers of masks or of vectors.
func (s *simulator) file(mask bool) []lanes {
	if mask && len(s.masks) > 0 {
		return s.masks
	}
	return s.vectors
}

// address returns where a lane of an access lies, which must be in one of the arguments.
func (s *simulator) address(a Access, lane int) int {
	if a.Mode == One {
		lane = 0
	}
	address := s.regs[a.Base] + s.regs[a.Index] + a.Offset + 4*lane
	if _, ok := s.memory[address]; !ok {
		panic(fmt.Sprintf("address %#x is outside the arguments", address))
	}
	return address
}

func (s *simulator) execute(in Instruction) {
	var args [3]lanes
	for k, r := range in.Args {
		access, _ := in.Ref.(Access)
		selects := in.Op == ir.OpSelect || in.Op == ir.OpZeroIf || in.Op == ir.OpZeroUnless
		if r == InMemory {
			args[k] = s.result(in.Memory, [3]lanes{})
		} else {
			args[k] = s.file(selects && k == 0 || access.Mode == Masked && k == len(in.Args)-1)[r]
		}
	}
	result, dst := s.result(in.Node, args), &s.file(in.Op.IsComparison() || in.Op == OpActive)[in.Dst]
	for lane := range result {
		switch {
		case in.Masking == Unmasked || s.masks[in.Mask][lane] != 0:
			dst[lane] = result[lane]
		case in.Masking == Zeroing:
			dst[lane] = 0
		}
	}
	for i := range in.Registers {
		s.vectors[in.Dst+i] = result
	}
}

func (s *simulator) result(n ir.Node, args [3]lanes) (result lanes) {
	access, _ := n.Ref.(Access)
	for lane := range result {
		switch n.Op {
		case OpLoad:
			if access.Mode != Masked || args[0][lane] != 0 {
				result[lane] = s.memory[s.address(access, lane)]
			}
		case OpStore:
			if access.Mode == Whole || access.Mode == One && lane == 0 || args[1][lane] != 0 {
				s.memory[s.address(access, lane)] = args[0][lane]
			}
			result[lane] = 0xdead // a store may use its destination as scratch
		case OpArgument:
			result[lane] = uint32(s.arguments[n.Ref.(Argument).Name])
		case OpActive:
			if lane == 0 || s.isa.CanMask && lane < s.regs[n.N] {
				result[lane] = math.MaxUint32
			}
		case OpSwap:
			result[lane] = args[0][lane^n.N/4]
		case OpCopy:
			result[lane] = args[0][lane]
		default:
			if result[lane] = ir.Compute(n, args[0][lane], args[1][lane], args[2][lane]); n.Op.IsComparison() && n.N == Negated {
				result[lane] = ^result[lane]
			}
		}
	}
	return result
}

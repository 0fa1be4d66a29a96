package vector

import (
	"slices"

	"github.com/ogive-go/ogive/internal/gen/ir"
)

// A Unit is a class of instructions that a processor treats alike.
type Unit int

const (
	UnitLogic Unit = iota // bitwise operations, and integer sums
	UnitMultiply
	UnitAdd
	UnitCompare // and minimum and maximum
	UnitSelect
	UnitShift
	UnitShuffle // and lookups and conversions
	UnitDivide  // and square roots
	UnitCopy
	UnitLoad
	UnitStore
	unitCount
)

var units = map[ir.Op]Unit{
	ir.OpMul: UnitMultiply, ir.OpMulAdd: UnitMultiply, ir.OpNegMulAdd: UnitMultiply,
	ir.OpAdd: UnitAdd, ir.OpSub: UnitAdd, ir.OpScale: UnitAdd, ir.OpRemainder: UnitAdd,
	ir.OpAtLeast: UnitCompare, ir.OpAtMost: UnitCompare, ir.OpAbsAtMost: UnitCompare, ir.OpNegAbsAtLeast: UnitCompare,
	ir.OpLess: UnitCompare, ir.OpLessEq: UnitCompare, ir.OpEqual: UnitCompare,
	ir.OpSelect: UnitSelect, ir.OpSelectBySign: UnitSelect,
	ir.OpShiftLeft: UnitShift, ir.OpShiftRight: UnitShift, ir.OpHalvesTop: UnitShift,
	ir.OpLookup: UnitShuffle, ir.OpLowHalves: UnitShuffle, ir.OpHighHalves: UnitShuffle,
	ir.OpDiv: UnitDivide, ir.OpSqrt: UnitDivide, OpCopy: UnitCopy, OpStore: UnitStore,
	OpLoad: UnitLoad, ir.OpConst: UnitLoad, ir.OpPattern: UnitLoad, ir.OpTablePart: UnitLoad,
}

func unitOf(op ir.Op) Unit { return units[op] }

// typicalLatency is in cycles, for ordering operations before any processor is in view.
var typicalLatency = [unitCount]int{
	UnitLogic: 1, UnitMultiply: 4, UnitAdd: 3, UnitCompare: 2, UnitSelect: 2, UnitShift: 1, UnitShuffle: 4, UnitDivide: 11,
}

// A Cost says how a processor executes one class of instructions on float32 lanes.
type Cost struct {
	Ports   uint16 // a bit for each port that can take it; none for a copy that renaming makes free
	Latency int
	Slots   int // of the processor's Width that it takes, if more than one
	Cycles  int // for which it holds the port, if more than one; for a division, the divider
}

// A Processor is a rough model of an out-of-order core. It only has to rank the schedules of one kernel.
type Processor struct {
	Name   string
	Width  int // instructions that enter each cycle
	Window int // vector instructions that can wait for their operands at once
	// DivideBlocks says that a division keeps other instructions from its port.
	DivideBlocks bool
	Costs        [unitCount]Cost
}

// A microOp is an instruction as a Processor sees it.
type microOp struct {
	unit    Unit
	writes  int // a register, or noRegister; masks come after the vectors
	reads   []int
	hasLoad bool // it has an operand in memory
	grouped bool // it is one of several loads that share an instruction, and takes a single slot
}

const firstMask = 32

// microOps returns the work of an instruction, with the copy or conversion that its target would add.
func (f *Function) microOps(in Instruction) []microOp {
	op := microOp{unit: unitOf(in.Op), writes: in.Dst, hasLoad: slices.Contains(in.Args, InMemory)}
	op.reads = slices.DeleteFunc(slices.Clone(in.Args), func(r int) bool { return r == InMemory })
	switch hasMasks := f.ISA.Masks > 0; {
	case hasMasks && in.Op.IsComparison():
		op.writes += firstMask
	case hasMasks && (in.Op == ir.OpSelect || in.Op == ir.OpZeroIf || in.Op == ir.OpZeroUnless):
		op.reads[0] += firstMask
	case in.Masking != Unmasked:
		op.reads = append(op.reads, firstMask+in.Mask)
	}
	access, _ := in.Ref.(Access)
	convert := microOp{unit: UnitShuffle, writes: in.Dst, reads: []int{in.Dst}}
	switch overwritten := func(k int) bool { return in.Args[k] == in.Dst }; {
	case in.Registers > 0:
		loads := make([]microOp, in.Registers)
		for i := range loads {
			loads[i] = microOp{unit: UnitLoad, writes: in.Dst + i, grouped: i > 0}
		}
		return loads
	case in.Op == OpLoad && access.Format != f.Lane:
		return []microOp{op, convert}
	case in.Op == OpStore:
		if op.writes = noRegister; access.Format != f.Lane {
			convert.reads, op.reads = op.reads, convert.reads
			return []microOp{convert, op}
		}
	case isFused(in.Op) && !slices.ContainsFunc(f.ISA.Overwrites(in.Op), overwritten),
		in.Op == ir.OpLookup && len(in.Args) == 3 && !overwritten(0):
		return []microOp{{unit: UnitCopy, writes: in.Dst, reads: op.reads[:1]}, op}
	}
	return []microOp{op}
}

// A simulation runs micro-ops on a Processor. Each takes the first cycle in which its operands and a port are ready.
type simulation struct {
	*Processor
	lane           ir.Format
	cycle, entered int      // the cycle in which instructions now enter, and how many have
	ready          [64]int  // the cycle in which each register's value is
	busy           []uint16 // the ports that are taken in each cycle
	starting       []int    // how many instructions leave the window in each cycle
	waiting        int
}

// dividerPort stands for the divider, which a division holds for longer than the port that it came through.
const dividerPort = 1 << 15

// cycles returns how long a loop with this body takes for the given count of iterations, once it is under way.
func (p *Processor) cycles(body []microOp, lane ir.Format, iterations int) int {
	const warmUp = 400 // micro-ops
	s := simulation{Processor: p, lane: lane}
	run := func(iterations int) int {
		for range iterations {
			for _, op := range body {
				s.execute(op)
			}
			for range 4 { // two cursors, the count and the branch
				s.enter(false)
			}
		}
		return s.cycle
	}
	start := run(1 + warmUp/len(body))
	return run(iterations) - start
}

// enter waits until the next instruction can enter the core and, if it needs one, has a place in the window.
func (s *simulation) enter(needsWindow bool) {
	for s.entered == s.Width || needsWindow && s.waiting >= s.Window {
		s.cycle, s.entered = s.cycle+1, 0
		s.grow(s.cycle)
		s.waiting -= s.starting[s.cycle]
	}
	s.entered++
}

func (s *simulation) grow(cycle int) {
	for len(s.busy) <= cycle {
		s.busy, s.starting = append(s.busy, 0), append(s.starting, 0)
	}
}

func (s *simulation) execute(op microOp) {
	cost := s.Costs[op.unit]
	if op.unit == UnitDivide && s.lane == ir.Float64 {
		cost.Latency, cost.Cycles = cost.Latency*4/3, cost.Cycles*3/2
	}
	needsWindow := cost.Ports != 0 && op.unit != UnitLoad
	for slot := 1; slot < cost.Slots && !op.grouped; slot++ {
		s.enter(false)
	}
	s.enter(needsWindow)
	start := s.cycle + 1
	if op.hasLoad {
		start = s.reserve(s.Costs[UnitLoad], start) + s.Costs[UnitLoad].Latency
	}
	for _, r := range op.reads {
		start = max(start, s.ready[r])
	}
	if op.unit == UnitDivide && !s.DivideBlocks {
		start, cost.Cycles = s.reserve(Cost{Ports: dividerPort, Cycles: cost.Cycles}, start), 1
	}
	if cost.Ports != 0 {
		start = s.reserve(cost, start)
	}
	if needsWindow {
		s.waiting++
		s.starting[start]++
	}
	if op.writes != noRegister {
		s.ready[op.writes] = start + cost.Latency
	}
}

// reserve takes the first port that is free from the given cycle on, and returns when that is.
func (s *simulation) reserve(cost Cost, from int) int {
	for length := max(cost.Cycles, 1); ; from++ {
		s.grow(from + length)
		free := cost.Ports
		for _, taken := range s.busy[from : from+length] {
			free &^= taken
		}
		if free == 0 {
			continue
		}
		// The multipliers are on the lowest ports, so other work goes to the highest that is free.
		for free&(free-1) != 0 {
			free &= free - 1
		}
		for i := range length {
			s.busy[from+i] |= free
		}
		return from
	}
}

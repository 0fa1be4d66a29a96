package program

import (
	"cmp"
	"slices"

	"github.com/ogive-go/ogive/internal/engine/kernel"
)

// A register is memory for a value. If the value lasts only for one call of the interpreter, a strip
// is enough, and is used again for each strip of the block. Otherwise it takes a block.
type register struct {
	isBlock    bool
	isKept     bool // it outlasts a block, and so never passes its place on
	isConstant bool // its elements are all the same, so a strip of it serves any call of the interpreter

	instruction int // the number, from 1, of the first that touches it
	last        int // the last statement of the body that does

	isPlaced bool
	base     kernel.Base
	index    int // among those at its base; in a caller's slice, the offset in bytes
}

func callersSlice(base kernel.Base, offset int) *register {
	return &register{isKept: true, isPlaced: true, base: base, index: offset}
}

// A shelf hands out the places at one base.
type shelf struct {
	count int
	free  []int
}

// A layout gives the registers their places, and turns statements into instructions.
type layout struct {
	*Program
	blocks, strips shelf
	blockStride    int
}

const (
	cacheLine = 64
	// Registers lie a few cache lines further apart than they are long, so that they do not all fall into the same sets of the cache.
	stripStride = kernel.StripBytes + 4*cacheLine
)

func (s *scheduler) layOut() *Program {
	l := layout{Program: &Program{Variant: s.Variant}}
	kept := slices.Concat(s.learned, s.sums)
	if s.needsSpare {
		kept = append(kept, &register{isBlock: true}, &register{isBlock: true})
	}
	for _, r := range kept {
		l.place(r)
	}
	uncounted := len(kept) - len(s.learned) - len(s.sums) // spare blocks are seldom touched

	findLifetimes(s.setup.statements, s.body.statements)
	l.placeAll(s.setup.statements)
	setupHasBlocks := l.blocks.count > uncounted
	l.placeAll(s.body.statements)

	l.blockLength = blockLength(l.blocks.count-uncounted, s.Format.laneSize())
	if l.blocks.count == 0 {
		l.blockLength = longestBlock
	} else if s.Stream {
		l.blockLength = shortestBlock // so that memory is seldom idle for long
	}
	l.stripLength = kernel.StripBytes / s.Format.laneSize()
	if l.setupLength = l.stripLength; setupHasBlocks {
		l.setupLength = l.blockLength
	}
	l.blockStride = l.blockLength*s.Format.laneSize() + cacheLine
	l.blocksBytes, l.stripsBytes = l.blocks.count*l.blockStride, l.strips.count*stripStride

	operands := make([]kernel.Operand, len(kept))
	for i, r := range kept {
		operands[i] = l.operand(r)
	}
	l.learned, l.sums = operands[:len(s.learned)], operands[len(s.learned):][:len(s.sums)]
	copy(l.spare[:], operands[len(s.learned)+len(s.sums):])
	if s.Stream {
		s.prefetchInputs()
		l.finish = l.instructions([]statement{{form: kernel.Forms[kernel.OpFence][0]}})
	}
	l.setup, l.body = l.instructions(s.setup.statements), l.instructions(s.body.statements)
	return l.Program
}

const (
	shortestBlock = 512
	// longestBlock is for a program that passes nothing from one kernel to another. It has a limit because assembly cannot be preempted.
	longestBlock = 8192
)

// blockLength returns how many elements a program takes at a time. A call costs as much as a light kernel
// does on some hundreds of elements, so blocks are as long as the L1 cache allows, and never very short.
func blockLength(registers, laneSize int) int {
	const cacheBytes, callersSlices = 32 << 10, 2
	length := 2048
	for length > shortestBlock && length*laneSize*(registers+callersSlices) > cacheBytes {
		length /= 2
	}
	return length
}

// findLifetimes notes how long each register is needed, and so whether it must be a block.
func findLifetimes(setup, body []statement) {
	instruction := 0
	visit := func(statements []statement, isSetup bool) {
		for i, st := range statements {
			if i == 0 || st.call != nil || statements[i-1].call != nil {
				instruction++
			}
			for _, r := range st.registers {
				if r == nil {
					continue
				}
				if r.instruction == 0 {
					r.instruction = instruction
				}
				r.isBlock = r.isBlock || st.call != nil || r.instruction != instruction && !r.isConstant
				r.isKept, r.last = r.isKept || isSetup, i
			}
		}
	}
	visit(setup, true)
	visit(body, false)
}

func (l *layout) shelfOf(r *register) (*shelf, kernel.Base) {
	if r.isBlock {
		return &l.blocks, kernel.BlocksBase
	}
	return &l.strips, kernel.StripsBase
}

func (l *layout) place(r *register) {
	shelf, base := l.shelfOf(r)
	r.isPlaced, r.base = true, base
	if last := len(shelf.free) - 1; last >= 0 {
		r.index, shelf.free = shelf.free[last], shelf.free[:last]
	} else {
		r.index, shelf.count = shelf.count, shelf.count+1
	}
}

// placeAll lets a value take over the place of one that is no longer needed, even one of its own inputs.
func (l *layout) placeAll(statements []statement) {
	for i, st := range statements {
		for j, r := range st.registers {
			switch {
			case r == nil:
			case !r.isPlaced:
				l.place(r)
			case r.last == i && !r.isKept && !slices.Contains(st.registers[:j], r):
				shelf, _ := l.shelfOf(r)
				shelf.free = append(shelf.free, r.index)
			}
		}
	}
}

func (l *layout) operand(r *register) kernel.Operand {
	switch {
	case r == nil:
		return 0
	case r.base == kernel.BlocksBase:
		return kernel.InMemory(r.base, r.index*l.blockStride)
	case r.base == kernel.StripsBase:
		return kernel.InMemory(r.base, r.index*stripStride)
	}
	return kernel.InMemory(r.base, r.index)
}

// prefetchInputs has the last call of the interpreter fetch the inputs a few blocks ahead, so that they arrive while other kernels
// compute. It asks both before and after its work: a burst of prefetches still leaves misses, and asking again saves up to a fifth of the time.
func (s *scheduler) prefetchInputs() {
	const ahead = 8192 // bytes
	prefetch := kernel.OpPrefetch
	if s.Format.size() == 2 {
		prefetch = kernel.OpPrefetchHalf
	}
	var prefetches listing
	for _, base := range s.Job.inputs() {
		prefetches.add(prefetch, callersSlice(base, ahead))
	}
	first := len(s.body.statements)
	for first > 0 && s.body.statements[first-1].call == nil {
		first--
	}
	s.body.statements = append(slices.Insert(s.body.statements, first, prefetches.statements...), prefetches.statements...)
}

// instructions gathers the steps between two calls into one instruction, and makes the last of them repeat.
func (l *layout) instructions(statements []statement) (list []instruction) {
	codeOf := func(operation kernel.Operation) uint64 { return kernel.Forms[operation][0].Code }
	var steps []kernel.Step
	for i, st := range statements {
		if st.call != nil {
			list = append(list, instruction{call: *st.call, x: l.operand(st.registers[0]), y: l.operand(cmp.Or(st.registers[1], st.registers[0])), dst: l.operand(st.registers[resultIndex])})
			continue
		}
		if steps = append(steps, l.step(st)); i+1 < len(statements) && statements[i+1].call == nil {
			continue
		}
		if last := &steps[len(steps)-1]; last.Code == codeOf(kernel.OpStore) {
			last.Code = codeOf(kernel.OpStoreAndRepeat)
		} else {
			steps = append(steps, kernel.Step{Code: codeOf(kernel.OpRepeat)})
		}
		list, steps = append(list, instruction{steps: steps}), nil
	}
	return list
}

func (l *layout) step(st statement) kernel.Step {
	step := kernel.Step{Code: st.form.Code}
	for i, place := range st.form.Places {
		switch {
		case place != 'n':
			step.Operands[i] = l.operand(st.registers[i])
		case l.Format == Float64:
			step.Operands[i] = kernel.Number(st.numbers[i])
		default:
			step.Operands[i] = kernel.Number(float32(st.numbers[i]))
		}
	}
	return step
}

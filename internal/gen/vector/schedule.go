package vector

import (
	"cmp"
	"slices"
)

// A schedule says how the main loop of an elementwise kernel overlaps its vectors. No choice changes a result.
type schedule struct {
	width    int  // strands in each stage
	stages   int  // of the pipeline; 1 for lockstep
	byHeight bool // independent chains within a strand are interleaved, which takes more registers
	inTurn   bool // the stages follow one another, oldest first, which takes fewer registers and moves than interleaving them
}

// A tracer returns a trial of one iteration of a schedule. It has overflowed if the schedule does not fit the registers.
type tracer func(schedule) *Function

// lockstep lists the schedules without a pipeline, from the given count of strands down.
func lockstep(widest int) []schedule {
	var all []schedule
	for width := widest; width > 0; width-- {
		all = append(all, schedule{width: width, stages: 1})
	}
	return all
}

// rankSchedules lists schedules with at most limit strands in flight, starting with the one that the instruction set's
// processors should run fastest on average. Trying every one would take too long, so it varies only the most promising.
func rankSchedules(isa *ISA, limit int, trace tracer) []schedule {
	const promising = 2
	type candidate struct {
		schedule
		cost float64
	}
	// narrower returns the next width to try. Where one instruction loads several addends, it keeps to multiples of so many.
	narrower := func(width int) int {
		if group := isa.LoadsAtOnce; group > 0 && width > group {
			return (width - 1) / group * group
		}
		return width - 1
	}
	var candidates []candidate
	try := func(s schedule) (fits bool) {
		f := trace(s)
		if !f.overflowed {
			candidates = append(candidates, candidate{s, estimate(f, s)})
		}
		return !f.overflowed
	}
	best := func(n int) []candidate {
		slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.cost, b.cost) })
		return slices.Clone(candidates[:min(n, len(candidates))])
	}

	for stages := 1; stages <= min(isa.Stages, limit); stages++ {
		for _, inTurn := range []bool{false, true}[:min(stages, 2)] {
			for width := limit / stages; width > 0; width = narrower(width) {
				if try(schedule{width, stages, true, inTurn}) || try(schedule{width, stages, false, inTurn}) {
					break
				}
			}
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	for _, c := range best(promising) {
		if c.byHeight {
			c.byHeight = false
			try(c.schedule)
		}
	}
	// Fewer strands make less code, and often do as well.
	for c := best(1)[0]; c.width > 1 && c.schedule == best(1)[0].schedule; {
		c.width = narrower(c.width)
		try(c.schedule)
	}
	var ranked []schedule
	for _, c := range best(len(candidates)) {
		ranked = append(ranked, c.schedule)
	}
	return ranked
}

// estimate returns the product, over the processors, of the cycles for each strand. It adds a little for each strand in
// flight, which costs code, and for each instruction, which costs more when two threads share a core.
func estimate(f *Function, s schedule) float64 {
	const simulated = 400 // micro-ops
	iterations, product := 1+simulated/len(f.trace), 1.0
	work := len(f.trace)
	for _, op := range f.trace {
		if op.hasLoad {
			work++
		}
	}
	for _, p := range f.ISA.Processors {
		quarterCycles := 4*p.cycles(f.trace, f.Lane, iterations) + work*iterations/4
		product *= float64(quarterCycles*(200+s.width*s.stages)) / float64(iterations*s.width)
	}
	return product
}

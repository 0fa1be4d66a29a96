package vector

import (
	"cmp"
	"slices"
)

// A schedule says how the main loop of an elementwise kernel overlaps its vectors. No choice changes a result.
type schedule struct {
	width     int  // strands in each stage
	stages    int  // of the pipeline; 1 for lockstep
	byHeight  bool // independent chains within a strand are interleaved, which takes more registers
	shareFrom int  // see Function.shareFrom
}

// A tracer returns a trial of one iteration of a schedule. It has overflowed if the schedule does not fit the registers.
type tracer func(schedule) *Function

// widestLockstep returns the schedule with the most strands, up to limit, that fits without a pipeline.
func widestLockstep(limit int, trace tracer) schedule {
	s := schedule{width: limit, stages: 1, shareFrom: 2}
	for s.width > 1 && trace(s).overflowed {
		s.width--
	}
	return s
}

// fastestSchedule returns the schedule that the instruction set's processors should run fastest on average, with
// at most limit strands in flight. Trying every one would take too long, so it varies only the most promising.
func fastestSchedule(limit int, trace tracer) schedule {
	const mostStages, promising = 5, 2
	type candidate struct {
		schedule
		cost float64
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

	for stages := 1; stages <= min(mostStages, limit); stages++ {
		for width := limit / stages; width > 0 && !try(schedule{width: width, stages: stages, shareFrom: 2}); {
			width--
		}
	}
	if len(candidates) == 0 {
		return schedule{width: 1, stages: 1, shareFrom: 2}
	}
	for _, c := range best(promising) {
		c.byHeight = true
		try(c.schedule)
	}
	if c := best(1)[0]; c.width > 1 {
		c.shareFrom++
		try(c.schedule)
	}
	// Fewer strands make less code, and often do as well.
	for c := best(1)[0]; c.width > 1 && c.schedule == best(1)[0].schedule; {
		c.width--
		try(c.schedule)
	}
	return best(1)[0].schedule
}

// estimate returns the product, over the processors, of the cycles for each strand. It adds a little for each strand in
// flight, which costs code, and for each instruction, which costs more when two threads share a core.
func estimate(f *Function, s schedule) float64 {
	const simulated = 400 // micro-ops
	iterations, product := 1+simulated/len(f.trace), 1.0
	for _, p := range f.ISA.Processors {
		quarterCycles := 4*p.cycles(f.trace, f.Lane, iterations) + len(f.trace)*iterations/8
		product *= float64(quarterCycles*(200+s.width*s.stages)) / float64(iterations*s.width)
	}
	return product
}

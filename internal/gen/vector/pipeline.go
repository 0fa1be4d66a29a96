package vector

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// A kernel is mostly one long chain of dependent operations, and a processor looks only a few dozen instructions ahead.
// To keep its units busy, a loop must work on several vectors at once. Taking them in lockstep needs the most
// registers for all at the same moment, and sends them to the same units together. A software pipeline cuts the
// chain into stages instead, and each iteration runs every stage, on vectors that entered at different times:
//
//	              vector 0   vector 1   vector 2   vector 3
//	prologue      stage 0
//	prologue      stage 1    stage 0
//	iteration     stage 2    stage 1    stage 0
//	iteration                stage 2    stage 1    stage 0
//	epilogue                            stage 2    stage 1
//	epilogue                                       stage 2

// A pipeline is the work on one vector, cut into stages.
type pipeline struct {
	schedule
	roots   []ir.Expr
	stores  []decl.Store
	work    [][]ir.Expr // the operations of each stage, in order
	carried [][]ir.Expr // the values that pass from each stage to the next
	pairs   bool        // a strand takes two vectors of 16-bit numbers
}

// newPipeline cuts the roots into stages of about equal length. If they are too short for that, it has fewer stages.
func newPipeline(s schedule, roots []ir.Expr, stores []decl.Store, masksAreVectors, pairs bool) *pipeline {
	p := &pipeline{schedule: s, roots: roots, stores: stores, pairs: pairs}
	order := slices.DeleteFunc(ir.Order(roots...), func(e ir.Expr) bool { return len(e.Node().Operands()) == 0 })
	if s.byHeight {
		sortByHeight(order)
	}
	lastUse := map[ir.Expr]int{}
	for i, e := range order {
		for _, arg := range e.Node().Operands() {
			lastUse[arg] = i
		}
	}
	for _, root := range roots {
		lastUse[root] = len(order)
	}

	start, slack := 0, len(order)/s.stages/4
	for stage := 1; stage < s.stages; stage++ {
		// Each value that crosses a cut costs a register and a move, so look nearby for where they are fewest.
		even, cut, crossing := stage*(len(order)+1)/s.stages, 0, []ir.Expr(nil)
		for distance := range 2*slack + 1 {
			at := min(even+(distance+1)/2*(1-distance%2*2), len(order))
			live := slices.DeleteFunc(slices.Clone(order[:at]), func(e ir.Expr) bool { return lastUse[e] < at })
			carriesMask := !masksAreVectors && slices.ContainsFunc(live, func(e ir.Expr) bool { return e.Op().IsComparison() })
			if at > start && !carriesMask && (cut == 0 || len(live) < len(crossing)) {
				cut, crossing = at, live
			}
		}
		if cut == 0 {
			break
		}
		p.work, p.carried, start = append(p.work, order[start:cut]), append(p.carried, crossing), cut
	}
	p.work = append(p.work, order[start:])
	p.stages = len(p.work)
	return p
}

// sortByHeight puts first the operations with the longest chain still to follow them.
func sortByHeight(order []ir.Expr) {
	height := map[ir.Expr]int{}
	for _, e := range slices.Backward(order) {
		height[e] += typicalLatency[unitOf(e.Op())]
		for _, arg := range e.Node().Operands() {
			height[arg] = max(height[arg], height[e])
		}
	}
	slices.SortStableFunc(order, func(a, b ir.Expr) int { return cmp.Compare(height[b], height[a]) })
}

// register returns where value i of a strand waits after a stage. Carried values take the
// lowest registers. For the last stage, which carries nothing on, it returns how many they take.
func (p *pipeline) register(stage, strand, i int) int {
	first := 0
	for _, values := range p.carried[:stage] {
		first += p.width * len(values)
	}
	if stage == len(p.carried) {
		return first
	}
	return first + strand*len(p.carried[stage]) + i
}

// strandElements returns how many elements one strand covers.
func (p *pipeline) strandElements(f *Function) int {
	if p.pairs {
		return 2 * f.Lanes
	}
	return f.Lanes
}

// stage returns one stage of one strand, and the statements that carry its values on.
func (p *pipeline) stage(stage, strand int, all cursors, at place) (work Strand, carries []ir.Expr) {
	built := all.loads(at)
	if stage > 0 {
		for i, e := range p.carried[stage-1] {
			built[e] = ir.Make(ir.Node{Op: opCarried, N: p.register(stage-1, strand, i)})
		}
	}
	for _, e := range p.work[stage] {
		n := e.Node()
		for i, arg := range n.Operands() {
			n.Args[i] = cmp.Or(built[arg], arg)
		}
		built[e] = ir.Make(n)
		work = append(work, built[e])
	}
	if stage < p.stages-1 {
		for i, e := range p.carried[stage] {
			carries = append(carries, ir.Make(ir.Node{Op: opCarry, N: p.register(stage, strand, i), Args: [3]ir.Expr{built[e]}}))
		}
		return work, carries
	}
	// An output may be an input, so even a root that is just a load comes before any store.
	for _, root := range p.roots {
		work = append(work, cmp.Or(built[root], root))
	}
	for i, s := range p.stores {
		work = append(work, all.store(s.Name, at, cmp.Or(built[p.roots[i]], p.roots[i])))
	}
	return work, nil
}

// step writes what the first few groups of strands do at one time. Group g, counted from the cursors, enters at time g.
func (p *pipeline) step(f *Function, all cursors, time, groups int) {
	if p.register(p.stages-1, 0, 0) > f.ISA.Vectors {
		f.overflowed = true
		return
	}
	var stages [][]Strand
	var carries []ir.Expr
	for group := max(time-p.stages+1, 0); group < min(groups, time+1); group++ {
		var strands []Strand
		for strand := range p.width {
			work, carried := p.stage(time-group, strand, all, place{elements: (group*p.width + strand) * p.strandElements(f), pairs: p.pairs})
			strands, carries = append(strands, work), append(carries, carried...)
		}
		stages = append(stages, strands)
	}
	if !p.inTurn {
		stages = [][]Strand{slices.Concat(stages...)}
	}
	var order []ir.Expr
	for _, strands := range stages {
		order = append(order, interleave(strands, p.stages == 1 && f.ISA.Stagger)...)
	}
	f.allocate(ir.Order(append(order, carries...)...))
}

// iteration writes the body of the loop.
func (p *pipeline) iteration(f *Function, all cursors) { p.step(f, all, p.stages-1, p.stages) }

// write covers as many whole groups of count elements as there are, if that is enough to fill the pipeline.
func (p *pipeline) write(f *Function, all cursors, count Reg) {
	group := p.width * p.strandElements(f)
	loop := func(comment string) {
		f.Loop(comment, count, group, group, func() {
			p.iteration(f, all)
			all.advance(f, group)
		})
	}
	if p.stages == 1 {
		loop(fmt.Sprintf("Main loop: %d vectors at a time, interleaved.", group/f.Lanes))
		return
	}
	inFlight := p.stages - 1
	f.skippable(func(end string) {
		f.JumpIfLess(count, inFlight*group, end)
		f.Comment("Prologue: fill the pipeline.")
		for time := range inFlight {
			p.step(f, all, time, inFlight)
		}
		f.AddConstant(count, -inFlight*group)
		loop(fmt.Sprintf("Main loop: a software pipeline of %d stages, which takes in %d elements at a time.", p.stages, group))
		f.Comment("Epilogue: drain the pipeline.")
		for time := inFlight; time < 2*inFlight; time++ {
			p.step(f, all, time, inFlight)
		}
		all.advance(f, inFlight*group)
	})
}

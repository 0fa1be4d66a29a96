package vector

import "github.com/ogive-go/ogive/internal/gen/ir"

// A Strand is a list of expressions and stores, to be computed in order. It is independent of the other strands of its block.
type Strand []ir.Expr

// Block writes straight-line code. It computes the strands side
// by side, which gives the processor independent work to overlap, and then the
// statements, in order.
func (f *Function) Block(strands []Strand, statements ...ir.Expr) {
	f.allocate(ir.Order(append(interleave(strands, f.ISA.Stagger), statements...)...))
}

// interleave merges the nodes of the strands, and repeats those that they share. With stagger each strand
// starts a little after the one before, so that neighbouring instructions want different execution units.
func interleave(strands []Strand, stagger bool) []ir.Expr {
	var order []ir.Expr
	queues, longest := make([][]ir.Expr, len(strands)), 0
	for i, strand := range strands {
		queues[i] = ir.Order(strand...)
		longest = max(longest, len(queues[i]))
	}
	lag := 0.0
	if stagger && len(queues) > 1 {
		lag = staggerSteps(queues, longest)
	}
	// Strands of different lengths advance in proportion, so that they end together.
	done := make([]int, len(queues))
	for step := range longest + int(float64(len(queues))*lag) {
		for k, queue := range queues {
			for goal := min(step+1-int(float64(k)*lag), longest) * len(queue) / longest; done[k] < goal; done[k]++ {
				order = append(order, queue[done[k]])
			}
		}
	}
	return order
}

// staggerSteps returns how many steps a strand starts after the one before.
func staggerSteps(queues [][]ir.Expr, longest int) float64 {
	constants := 0
	for _, e := range queues[0] {
		if e.Op() == ir.OpConst {
			constants++
		}
	}
	if constants > 24 {
		return 1 // they do not fit the registers, so strands must stay close to share each load
	}
	return float64(longest*(len(queues)+2)) / 64
}

// hoist computes some parts of the roots here, once, with each parameter loaded as params says.
// It returns the roots in terms of variables that hold those parts.
func (f *Function) hoist(parts []ir.Expr, params map[ir.Expr]ir.Expr, roots []ir.Expr) []ir.Expr {
	variables := map[ir.Expr]ir.Expr{}
	var statements []ir.Expr
	for _, e := range parts {
		variables[e] = f.Variable()
		statements = append(statements, Assign(variables[e], ir.Substitute(e, params)))
	}
	f.Block(nil, statements...)
	return mapped(roots, func(root ir.Expr) ir.Expr { return ir.Substitute(root, variables) })
}

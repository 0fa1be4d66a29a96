package vector

import (
	"slices"

	"github.com/ogive-go/ogive/internal/gen/ir"
)

// columns goes down a few vectors of columns at a time, with their states in registers.
func (w *lineWriter) columns(lines Reg, unroll int) {
	derived := func(e ir.Expr) bool { return e.Op() != ir.OpParam }
	if w.light && len(w.kernel.Reductions) == 0 && !slices.ContainsFunc(ir.Invariants(w.roots...), derived) {
		w.columnsByRows(lines, unroll)
		return
	}
	w.along(lines, unroll, func(s step) {
		group := sideBySide(s, w.Lanes)
		w.group(group, func() {
			w.Loop(w.count, 1, 1, func() {
				w.visitColumns(group, s)
				w.cursor.advanceBy(w.Function, w.stride)
			})
		})
		w.start.advance(w.Function, s.elements)
		w.AddConstant(w.stats, s.elements*w.Lane.Size())
	})
}

// columnsByRows is columns in the order of memory, for a pass that keeps nothing from
// row to row. It loads the statistics each time, and leaves no cache line half written.
func (w *lineWriter) columnsByRows(rows Reg, unroll int) {
	w.LoadArgument(rows, w.Argument("length"))
	w.Loop(rows, 1, 1, func() {
		w.rewind()
		w.LoadArgument(w.count, w.Argument("lines"))
		w.LoadArgument(w.stats, w.Argument("stats"))
		w.along(w.count, unroll, func(s step) {
			group := sideBySide(s, w.Lanes)
			for i, l := range group {
				statistics := map[ir.Expr]ir.Expr{}
				for _, param := range ir.Invariants(w.roots...) {
					statistics[param] = Load(w.statistic(l, param.Node().N), s.active)
				}
				group[i].roots = []ir.Expr{ir.Substitute(w.roots[0], statistics)}
			}
			w.visitColumns(group, s)
			w.cursor.advance(w.Function, s.elements)
			w.AddConstant(w.stats, s.elements*w.Lane.Size())
		})
		w.start.advanceBy(w.Function, w.stride)
	})
}

// sideBySide returns the vectors of columns that a step covers.
func sideBySide(s step, lanes int) []line {
	group := make([]line, s.vectors)
	for i := range group {
		at := place{step: s, elements: i * lanes}
		group[i] = line{origin: at, stats: at}
	}
	return group
}

func (w *lineWriter) visitColumns(group []line, s step) {
	if len(group) > 1 {
		w.prefetchColumns(group)
	}
	w.visit(group, step{vectors: 1, mode: s.mode, active: s.active})
}

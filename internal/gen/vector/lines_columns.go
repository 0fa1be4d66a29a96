package vector

import (
	"slices"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// columns goes down a few vectors of columns at a time, with their states in registers.
func (w *passWriter) columns(lines Reg, unroll int) {
	if len(w.kernel.Args(decl.PerColumn)) > 0 {
		panic("vector: a pass over columns takes its per-column numbers with PerLine")
	}
	derived := func(e ir.Expr) bool { return e.Op() != ir.OpParam }
	if w.light && len(w.kernel.Reductions) == 0 && !slices.ContainsFunc(ir.Invariants(w.roots...), derived) {
		w.columnsByRows(lines, unroll)
		return
	}
	w.along(lines, unroll, func(s step) {
		group := sideBySide(s, w.Lanes)
		w.group(group, func() {
			w.Loop("Down these columns, one row at a time.", w.count, 1, 1, func() {
				w.visitColumns(group, s)
				w.cursors.advanceBy(w.Function, w.stride)
			})
		})
		w.AddConstant(w.matrixOffset, s.elements*w.kernel.Format.Size())
		w.AddConstant(w.lineOffset, s.elements*w.Lane.Size())
	})
}

// columnsByRows is columns in the order of memory, for a pass that keeps nothing from row to
// row. It loads the per-line numbers again for each row, and leaves no cache line half written.
func (w *passWriter) columnsByRows(rows Reg, unroll int) {
	w.LoadArgument(rows, w.Argument("length"))
	w.Loop("One row at a time, across all the columns.", rows, 1, 1, func() {
		w.count = w.Word("lines")
		w.openLines()
		w.cursors = append(w.cursors, w.openCursors(w.kernel.Args(decl.PerLine), w.roots...)...)
		w.along(w.count, unroll, func(s step) {
			group := sideBySide(s, w.Lanes)
			for i := range group {
				group[i].roots = w.roots
			}
			w.visitColumns(group, s)
			w.cursors.advance(w.Function, s.elements)
		})
		w.Add(w.matrixOffset, w.stride)
	})
}

// sideBySide returns the vectors of columns that a step covers.
func sideBySide(s step, lanes int) []line {
	group := make([]line, s.vectors)
	for i := range group {
		at := place{step: s, elements: i * lanes}
		group[i] = line{origin: at, perLine: at}
	}
	return group
}

func (w *passWriter) visitColumns(group []line, s step) {
	if len(group) > 1 {
		w.prefetchColumns(group)
	}
	w.visit(group, step{vectors: 1, mode: s.mode, active: s.active})
}

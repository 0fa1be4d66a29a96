package vector

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// groupLimit is the most rows, or vectors of columns, that are worked on side by side.
const groupLimit = 4

// A passWriter writes a pass over lines. A row lies along the lanes, which are
// combined at its end; columns lie side by side, one to a lane.
type passWriter struct {
	*Function
	kernel decl.Pass
	roots  []ir.Expr // the stored values, and then the terms of the reductions
	light  bool

	inHalves bool // a whole step does not fit the registers, so it is written as two blocks

	stride       Reg // bytes from one row to the next
	matrixOffset Reg // bytes from the start of each matrix to the current lines
	lineOffset   Reg // bytes from the start of each per-line slice to the current lines

	// These are set while walking along the current lines.
	cursors cursors
	count   Reg
}

// A line is the state of one row, or of one vector of columns.
type line struct {
	origin  place // of its first element, from the cursors
	perLine place // of its number in each per-line slice
	roots   []ir.Expr
	states  [][]ir.Expr // of each reduction
}

func pass(isa *ISA, pool *Pool, name string, k decl.Pass) string {
	if k.Layout == decl.TinyRows {
		return tinyRows(isa, pool, name, k)
	}
	roots := lowered(isa, k.Body)
	limit, light := groupLimit, isLight(roots...)
	if k.Layout == decl.LongRows && !light {
		limit = isa.Unroll
	}
	if k.Format == ir.BFloat16 {
		copy(roots, mapped(roots[:len(k.Stores)], roundedToBFloat16))
	}
	perCall := slices.DeleteFunc(ir.Invariants(roots...), func(e ir.Expr) bool {
		return slices.ContainsFunc(k.Args(decl.PerLine, decl.Reduced), func(a decl.Arg) bool { return ir.Contains(a.Value, e) })
	})
	return Assemble(isa, pool, name, k.Format.Lane(), k.Signature(), limit, func(f *Function, unroll int) {
		w := &passWriter{Function: f, kernel: k, light: light, stride: f.NewReg(), matrixOffset: f.zero(), lineOffset: f.zero()}
		if k.FixedSums && k.Layout == decl.LongRows && unroll < limit {
			// The count of vectors in a step decides the order of a sum, so it stays.
			w.inHalves, unroll = true, limit
		}
		f.loadStride(w.stride, "stride", k.Format)
		f.prepareFormats(k.Signature())
		w.roots = f.hoist(perCall, f.scalars(k.Body), roots)
		switch lines := f.Word("lines"); k.Layout {
		case decl.LongRows:
			w.rows(lines, 1, unroll)
		case decl.ShortRows:
			w.rows(lines, unroll, 1)
		case decl.Columns:
			w.columns(lines, unroll)
		}
	})
}

// rows works on several rows at a time, or on several vectors of one.
func (w *passWriter) rows(lines Reg, together, unroll int) {
	multiples := w.multiplesOf(w.stride, together)
	for _, size := range slices.Compact([]int{together, 1}) {
		group := make([]line, size)
		for i := range group {
			group[i] = line{origin: place{index: multiples[i]}, perLine: place{step: step{mode: One}, elements: i}}
		}
		comment := "One row at a time."
		if size > 1 {
			comment = fmt.Sprintf("%d rows at a time.", size)
		}
		loop := func() { w.Loop(comment, lines, size, size, func() { w.rowGroup(group, unroll, multiples[size-1]) }) }
		if size > 1 && w.light {
			w.unlessLarge(loop) // memory would be the bound, and it is fastest when read in order
		} else {
			loop()
		}
	}
}

// multiplesOf returns registers that hold 0, stride, 2·stride and so on, for at least n rows.
func (f *Function) multiplesOf(stride Reg, n int) []Reg {
	multiples := []Reg{0, stride}
	for len(multiples) < n {
		r := f.NewReg()
		f.Move(r, multiples[len(multiples)-1])
		f.Add(r, stride)
		multiples = append(multiples, r)
	}
	return multiples
}

// rowGroup works on some rows. last holds the bytes from the first of them to the last.
func (w *passWriter) rowGroup(group []line, unroll int, last Reg) {
	w.group(group, func() {
		w.align(group)
		w.along(w.count, unroll, func(s step) {
			w.prefetchRows(group, s)
			if w.inHalves && s.vectors > 1 {
				w.visitInHalves(group[0], s)
			} else {
				w.visit(group, s)
			}
			w.cursors.advance(w.Function, s.elements)
		})
	})
	if len(group) > 1 {
		w.Add(w.matrixOffset, last)
	}
	w.Add(w.matrixOffset, w.stride)
	w.AddConstant(w.lineOffset, len(group)*w.Lane.Size())
}

// group writes the work on some lines: their setup, the loops that walk writes, and the results of their reductions.
func (w *passWriter) group(group []line, walk func()) {
	w.Scope(func() {
		w.borrowRegs(func() {
			perLine := w.openCursors(w.kernel.Args(decl.PerLine, decl.Reduced), w.roots...)
			perLine.advanceBy(w.Function, w.lineOffset)
			for i := range group {
				w.begin(&group[i], perLine)
			}
		})
		w.borrowRegs(func() {
			w.count = w.Word("length")
			w.openLines()
			walk()
		})
		w.borrowRegs(func() { w.finish(group) })
	})
}

// openLines points the cursors at the start of the current lines, and of the per-column vectors.
func (w *passWriter) openLines() {
	w.cursors = w.openCursors(w.kernel.Args(decl.Output, decl.Input), w.roots...)
	w.cursors.advanceBy(w.Function, w.matrixOffset)
	w.cursors = append(w.cursors, w.openCursors(w.kernel.Args(decl.PerColumn), w.roots...)...)
}

// begin computes what is the same all along a line, and starts its reductions.
func (w *passWriter) begin(l *line, perLine cursors) {
	params := w.scalars(w.kernel.Body)
	maps.Copy(params, perLine.loads(l.perLine))
	l.roots = w.hoist(ir.Invariants(w.roots...), params, w.roots)
	l.states = make([][]ir.Expr, len(w.kernel.Reductions))
	var resets []ir.Expr
	for i, r := range w.kernel.Reductions {
		for range decl.StateSize(r.Kind, w.ISA.Target(w.Lane)) {
			v := w.Variable()
			l.states[i] = append(l.states[i], v)
			resets = append(resets, Assign(v, decl.Neutral(r.Kind)))
		}
	}
	w.Block(nil, resets...)
}

// finish stores the results of the reductions.
func (w *passWriter) finish(group []line) {
	var results cursors
	for _, a := range w.kernel.Args(decl.Reduced) {
		results = append(results, cursor{a, w.Word(a.Name + "_base")})
	}
	results.advanceBy(w.Function, w.lineOffset)
	var stores []Strand
	for _, l := range group {
		for i, r := range w.kernel.Reductions {
			result := decl.Result(l.states[i])
			if w.kernel.Layout != decl.Columns {
				result = w.acrossLanes(r.Kind, result)
			}
			stores = append(stores, Strand{results.store(r.Name, l.perLine, result)})
		}
	}
	w.Block(stores)
}

// acrossLanes combines the lanes of a row's reduction, and leaves the result in each of them.
func (f *Function) acrossLanes(kind decl.ReductionKind, lanes ir.Expr) ir.Expr {
	for distance := f.ISA.Bytes / 2; distance >= f.Lane.Size(); distance /= 2 {
		lanes = decl.Combine(kind, lanes, ir.Make(ir.Node{Op: OpSwap, N: distance, Args: [3]ir.Expr{lanes}}))
	}
	return lanes
}

// visit writes one step along each line of a group.
func (w *passWriter) visit(group []line, s step) {
	var strands []Strand
	var statements []ir.Expr
	for _, l := range group {
		own, terms := w.work(l, s)
		strands, statements = append(strands, own...), append(statements, w.advance(l, terms)...)
	}
	w.Block(strands, statements...)
}

// visitInHalves is visit for one row, with the same arithmetic and about half the registers.
func (w *passWriter) visitInHalves(l line, s step) {
	w.Scope(func() {
		s.vectors /= 2
		strands, terms := w.work(l, s)
		held, statements := make([]ir.Expr, len(terms)), []ir.Expr(nil)
		for i, term := range terms {
			held[i] = w.Variable()
			statements = append(statements, Assign(held[i], term))
		}
		w.Block(strands, statements...)

		l.origin.elements += s.vectors * w.Lanes
		strands, terms = w.work(l, s)
		for i, r := range w.kernel.Reductions {
			terms[i] = decl.Combine(r.Kind, held[i], terms[i])
		}
		w.Block(strands, w.advance(l, terms)...)
	})
}

// work returns a strand for each vector of one step along a line, and for each reduction those vectors' terms, combined.
func (w *passWriter) work(l line, s step) (strands []Strand, combined []ir.Expr) {
	stores, places := w.kernel.Stores, make([]place, s.vectors)
	for k := range places {
		places[k] = place{step: s, elements: l.origin.elements + k*w.Lanes, index: l.origin.index}
		if len(stores) > 0 {
			strands = append(strands, w.cursors.strand(places[k], stores, l.roots))
		}
	}
	for i, r := range w.kernel.Reductions {
		var terms []ir.Expr
		for _, at := range places {
			term := ir.Substitute(l.roots[len(stores)+i], w.cursors.loads(at))
			if w.kernel.Layout != decl.Columns && s.mode != Whole {
				term = ir.If(s.active, term, decl.Neutral(r.Kind))
			}
			terms = append(terms, term)
			if len(stores) == 0 {
				strands = append(strands, Strand{term})
			}
		}
		combined = append(combined, combine(r.Kind, terms))
	}
	return strands, combined
}

// advance returns the statements that add a term to each reduction of a line.
func (w *passWriter) advance(l line, terms []ir.Expr) (statements []ir.Expr) {
	for i, r := range w.kernel.Reductions {
		// A sum's correction is assigned first, because it needs the old sum.
		for j, next := range slices.Backward(decl.Advance(r.Kind, l.states[i], terms[i])) {
			statements = append(statements, Assign(l.states[i][j], next))
		}
	}
	return statements
}

// combine merges terms pairwise. So few need no compensation.
func combine(kind decl.ReductionKind, terms []ir.Expr) ir.Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	half := len(terms) / 2
	return decl.Combine(kind, combine(kind, terms[:half]), combine(kind, terms[half:]))
}

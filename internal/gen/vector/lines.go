package vector

import (
	"slices"

	"github.com/ogive-go/ogive/internal/gen/formula"
	"github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/plan"
)

// groupLimit is the most lines, or vectors of columns, that are worked on side by side.
const groupLimit = 4

// A lineWriter writes a pass over lines. A row lies along the lanes, which are
// combined at its end; columns lie side by side, one to a lane.
type lineWriter struct {
	*Function
	kernel               plan.Lines
	roots                []ir.Expr
	light                bool
	start, cursor        streams // at the start of the current lines, and along them
	stats, count, stride Reg
}

// A line is the state of one row, or of one vector of columns.
type line struct {
	origin place // of its first element, from the cursor
	stats  place // of its first statistic
	roots  []ir.Expr
	states [][]ir.Expr // of each reduction
}

func lines(isa *ISA, pool *Pool, name string, k plan.Lines) string {
	roots := k.Roots()
	for i := range roots {
		roots[i] = ir.Lower(roots[i], isa.Target(k.Format.Lane()))
	}
	limit, light := groupLimit, isLight(roots...)
	if k.Layout == plan.LongRows && !light {
		limit = isa.Unroll
	}
	if last := len(roots) - 1; k.Format == ir.BFloat16 && k.Output.Exists() {
		roots[last] = formula.ForBFloat16(roots[last])
	}
	s := new(Signature).Slices("dst", "x", "y").Words("stats", "lines", "length", "stride").Flag("large")
	return Assemble(isa, pool, name, k.Format.Lane(), s, limit, func(f *Function, unroll int) {
		w := &lineWriter{Function: f, kernel: k, roots: roots, light: light, stats: f.Word("stats"), count: f.NewReg(), stride: f.NewReg()}
		f.loadStride(w.stride, "stride", k.Format)
		w.start = f.openStreams(k.Format, k.Format, k.Output.Exists() || !light, roots...) // heavy work has time to prefetch it
		w.cursor = w.start
		for _, r := range w.cursor.pointers() {
			*r = f.NewReg()
		}
		for i := range w.cursor.shared {
			if ir.Contains(formula.Shared(i), roots...) {
				w.cursor.shared[i] = f.NewReg()
			}
		}
		switch lines := f.Word("lines"); k.Layout {
		case plan.LongRows:
			w.rows(lines, 1, unroll)
		case plan.ShortRows:
			w.rows(lines, unroll, 1)
		case plan.Columns:
			w.columns(lines, unroll)
		}
	})
}

// rows works on several rows at a time, or on several vectors of one.
func (w *lineWriter) rows(lines Reg, together, unroll int) {
	multiples := []Reg{0, w.stride}
	for len(multiples) < together {
		r := w.NewReg()
		w.Move(r, multiples[len(multiples)-1])
		w.Add(r, w.stride)
		multiples = append(multiples, r)
	}
	for _, size := range slices.Compact([]int{together, 1}) {
		group := make([]line, size)
		for i := range group {
			group[i] = line{origin: place{index: multiples[i]}, stats: place{step: step{mode: One}, elements: i}}
		}
		loop := func() { w.Loop(lines, size, size, func() { w.rowGroup(group, unroll, multiples[size-1]) }) }
		if size > 1 && w.light {
			w.unlessLarge(loop) // memory would be the bound, and streams best in one order
		} else {
			loop()
		}
	}
}

// rowGroup works on some rows, of which the last starts so many bytes after the first.
func (w *lineWriter) rowGroup(group []line, unroll int, last Reg) {
	w.group(group, func() {
		w.align(group)
		w.along(w.count, unroll, func(s step) {
			w.prefetchRows(group, s)
			w.visit(group, s)
			w.cursor.advance(w.Function, s.elements)
		})
	})
	if len(group) > 1 {
		w.start.advanceBy(w.Function, last)
	}
	w.start.advanceBy(w.Function, w.stride)
	w.AddConstant(w.stats, len(group)*w.Lane.Size())
}

func (w *lineWriter) statistic(l line, i int) Access {
	l.stats.elements += i * plan.LinesPerCall
	return l.stats.access(w.stats, w.Lane)
}

// group writes the work on some lines, around the loops that walk writes.
func (w *lineWriter) group(group []line, walk func()) {
	w.Scope(func() {
		for i := range group {
			w.begin(&group[i])
		}
		w.LoadArgument(w.count, w.Argument("length"))
		w.rewind()
		walk()

		var stores []ir.Expr
		for _, l := range group {
			for i, r := range w.kernel.Reductions {
				stores = append(stores, Store(w.statistic(l, r.Statistic), w.result(r.Kind, plan.Result(l.states[i])), l.stats.active))
			}
		}
		w.Block(stores)
	})
}

// rewind puts the cursor at the start of the current lines, and of the rows that they share.
func (w *lineWriter) rewind() {
	for i, r := range w.start.pointers() {
		w.Move(*w.cursor.pointers()[i], *r)
	}
	first, second := w.cursor.shared[0], w.cursor.shared[1]
	if first != 0 {
		w.LoadArgument(first, w.Argument("y_base"))
	}
	if second != 0 {
		w.loadStride(second, "length", w.kernel.Format)
		w.Add(second, first)
	}
}

func (w *lineWriter) begin(l *line) {
	l.roots = w.hoist(func(i int) ir.Expr { return Load(w.statistic(*l, i), l.stats.active) }, w.roots...)
	l.states = make([][]ir.Expr, len(w.kernel.Reductions))
	var resets []ir.Expr
	for i, r := range w.kernel.Reductions {
		for range plan.StateSize(r.Kind, w.ISA.Target(w.Lane)) {
			v := w.Variable()
			l.states[i] = append(l.states[i], v)
			resets = append(resets, Assign(v, plan.Neutral(r.Kind)))
		}
	}
	w.Block(nil, resets...)
}

// result combines the lanes of a row's reduction.
func (w *lineWriter) result(kind formula.ReductionKind, lanes ir.Expr) ir.Expr {
	for distance := w.ISA.Bytes / 2; w.kernel.Layout != plan.Columns && distance >= w.Lane.Size(); distance /= 2 {
		lanes = plan.Combine(kind, lanes, ir.Make(ir.Node{Op: OpSwap, N: distance, Args: [3]ir.Expr{lanes}}))
	}
	return lanes
}

// visit writes one step along each line of a group.
func (w *lineWriter) visit(group []line, s step) {
	var outputs, terms, statements []ir.Expr
	for _, l := range group {
		places := make([]place, s.vectors)
		for k := range places {
			places[k] = place{step: s, elements: l.origin.elements + k*w.Lanes, index: l.origin.index}
			if w.kernel.Output.Exists() {
				outputs = append(outputs, w.cursor.store(places[k], w.cursor.read(places[k], l.roots[len(l.roots)-1])))
			}
		}
		for i, r := range w.kernel.Reductions {
			first := len(terms)
			for _, at := range places {
				term := w.cursor.read(at, l.roots[i])
				if w.kernel.Layout != plan.Columns && s.mode != Whole {
					term = ir.If(s.active, term, plan.Neutral(r.Kind))
				}
				terms = append(terms, term)
			}
			// The last part of the state is computed from the old value of the first.
			for j, next := range slices.Backward(plan.Advance(r.Kind, l.states[i], combine(r.Kind, terms[first:]))) {
				statements = append(statements, Assign(l.states[i][j], next))
			}
		}
	}
	if outputs == nil {
		outputs = terms
	}
	w.Block(outputs, statements...)
}

// combine merges terms in pairs. A few need no compensation.
func combine(kind formula.ReductionKind, terms []ir.Expr) ir.Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	half := len(terms) / 2
	return plan.Combine(kind, combine(kind, terms[:half]), combine(kind, terms[half:]))
}

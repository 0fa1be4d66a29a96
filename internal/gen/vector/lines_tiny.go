package vector

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// A tinyWriter writes a pass over decl.TinyRows. It loads a row, reduces it as often as
// the kernel asks, and stores it, all in registers.
type tinyWriter struct {
	*Function
	kernel    decl.Pass
	cursors   cursors
	stride    Reg
	multiples []Reg // the bytes to each row of a group
}

func tinyRows(isa *ISA, pool *Pool, name string, k decl.Pass) string {
	return Assemble(isa, pool, name, k.Format.Lane(), k.Signature(), 2*groupLimit, func(f *Function, together int) {
		w := &tinyWriter{Function: f, kernel: k, stride: f.NewReg()}
		f.loadStride(w.stride, "stride", k.Format)
		w.multiples = f.multiplesOf(w.stride, together)
		for _, a := range k.Args(decl.Output, decl.Input) {
			w.cursors = append(w.cursors, cursor{a, f.Word(a.Name + "_base")})
		}
		rows, rest := f.Word("lines"), f.Word("length") // rest counts the elements of the last vector
		vectors := decl.TinyRow / f.Lanes
		f.AddConstant(rest, f.Lanes-decl.TinyRow)
		f.skippable(func(end string) {
			f.JumpIfAtLeast(rest, f.Lanes, end)
			w.loops(rows, together, vectors, step{mode: Masked, active: active(rest)})
		})
		w.loops(rows, together, vectors, step{}) // if the masked loops ran, no row is left
	})
}

// loops covers rows of some vectors, of which only the last may be partial.
func (w *tinyWriter) loops(rows Reg, together, vectors int, last step) {
	for _, size := range slices.Compact([]int{together, 1}) {
		comment := fmt.Sprintf("Rows of up to %d elements in registers, %d at a time.", vectors*w.Lanes, size)
		w.Loop(comment, rows, size, size, func() {
			// A masked store would stall the load of the next row, if the pass is in place. So all stores come last.
			var strands []Strand
			var stores []ir.Expr
			for _, index := range w.multiples[:size] {
				places := make([]place, vectors)
				for i := range places {
					places[i] = place{elements: i * w.Lanes, index: index}
				}
				places[vectors-1].step = last
				values, rowStores := w.row(places)
				strands, stores = append(strands, values), append(stores, rowStores...)
			}
			w.Block(strands, stores...)
			if size > 1 {
				w.cursors.advanceBy(w.Function, w.multiples[size-1])
			}
			w.cursors.advanceBy(w.Function, w.stride)
		})
	}
}

// row returns the results of the row whose vectors lie at places, and the statements that store them.
func (w *tinyWriter) row(places []place) (values Strand, stores []ir.Expr) {
	known := w.scalars(w.kernel.Body)
	valueAt := func(at place, e ir.Expr) ir.Expr {
		maps.Copy(known, w.cursors.loads(at))
		return ir.Substitute(ir.Lower(e, w.ISA.Target(w.Lane)), known)
	}
	for _, r := range w.kernel.RowValues {
		var terms []ir.Expr
		for _, at := range places {
			term := valueAt(at, r.Term)
			if at.mode == Masked {
				term = ir.If(at.active, term, decl.Neutral(r.Kind))
			}
			terms = append(terms, term)
		}
		known[r.Value] = w.acrossLanes(r.Kind, combine(r.Kind, terms))
	}
	for _, at := range places {
		for _, s := range w.kernel.Stores {
			value := valueAt(at, s.Value)
			values, stores = append(values, value), append(stores, w.cursors.store(s.Name, at, value))
		}
	}
	return values, stores
}

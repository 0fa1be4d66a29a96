package vector

import (
	"fmt"
	"slices"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

const floatSize = 4

// A tileWriter writes the microkernel of a matrix product. It covers the tile in
// strips of columns, each as wide as there are registers for its sums.
type tileWriter struct {
	*Function
	kernel               decl.Tile
	sums                 [][]ir.Expr // by row and vector
	rows                 []Reg
	b, count, left, temp Reg // left counts the columns that remain, including this strip
	next, nextStep       Reg
	termStride           Reg // bytes between the columns of a transposed a
}

func tile(isa *ISA, pool *Pool, name string, k decl.Tile) string {
	return Assemble(isa, pool, name, ir.Float32, k.Signature(), 4, func(f *Function, unroll int) {
		w := &tileWriter{
			Function: f, kernel: k, b: f.NewReg(), count: f.NewReg(), left: f.NewReg(), temp: f.NewReg(),
			next: f.Word("next"), nextStep: f.Word("nextStep"),
		}
		width := k.Width(isa.Vectors*3/4, f.Lanes)
		for range k.Rows {
			w.rows, w.sums = append(w.rows, f.NewReg()), append(w.sums, f.variables(width))
		}
		if k.Transposed && k.Rows > 1 {
			w.termStride = w.rows[1] // one register serves all the rows of a
		} else if k.Transposed {
			w.termStride = f.NewReg()
		}
		f.ShiftLeft(w.nextStep, log2(width*f.Lanes/decl.NarrowColumns))
		f.LoadArgument(w.left, f.Argument("columns"))
		f.Loop(fmt.Sprintf("One strip of %d columns at a time, with its sums in registers.", width*f.Lanes), w.left, width*f.Lanes, width*f.Lanes, func() { w.strip(unroll) })
	})
}

func (f *Function) variables(n int) []ir.Expr {
	made := make([]ir.Expr, n)
	for i := range made {
		made[i] = f.Variable()
	}
	return made
}

func (w *tileWriter) strip(unroll int) {
	var resets []ir.Expr
	for _, sum := range slices.Concat(w.sums...) {
		resets = append(resets, Assign(sum, ir.Of(0)))
	}
	w.Block(nil, resets...)
	w.eachVector("dst", func(_ ir.Expr, at Access) {
		if at.Offset%CacheLine == 0 {
			w.Prefetch(at)
		}
	})

	w.pointAtStrip(w.b, "b", w.kernel.Stored.Size())
	w.LoadArgument(w.rows[0], w.Argument("a_base"))
	if w.kernel.Transposed {
		w.loadStride(w.termStride, "aStride", ir.Float32)
	} else {
		w.pointAtRows("a")
	}
	w.LoadArgument(w.count, w.Argument("depth"))
	w.loadStride(w.temp, "bStride", w.kernel.Stored)
	packed := len(w.kernel.Weights)
	for _, steps := range slices.Compact([]int{max(unroll/packed, 1) * packed, packed, 1}) {
		// A step that uses only some of an element's weights can only come last, when K is odd.
		w.Loop(fmt.Sprintf("Along K, in steps of %d.", steps), w.count, steps, steps, func() {
			for k := 0; k < steps; k += packed {
				w.step(k, w.kernel.Weights[:min(packed, steps)])
			}
			if !w.kernel.Transposed {
				for _, row := range w.rows {
					w.AddConstant(row, steps*floatSize)
				}
			}
		})
	}

	w.eachVector("addend", func(sum ir.Expr, at Access) { w.Block(nil, Assign(sum, ir.Add(sum, Load(at, ir.Expr{})))) })
	w.eachVector("dst", func(sum ir.Expr, at Access) { w.Block(nil, Store(at, sum, ir.Expr{})) })
}

// step adds the products of the columns of a from k on, and the weights in one row of b.
func (w *tileWriter) step(k int, weights []ir.Expr) {
	size := w.kernel.Stored.Size()
	var statements []ir.Expr
	for term, weight := range weights {
		products := make([]ir.Expr, len(w.rows)*len(w.sums[0]))
		for i, sums := range w.sums {
			a := Access{Base: w.rows[i], Offset: (k + term) * floatSize, Mode: One}
			if w.kernel.Transposed {
				a.Base, a.Offset = w.rows[0], i*floatSize
			}
			for j, sum := range sums {
				stored := Load(Access{Base: w.b, Offset: j * w.Lanes * size, Format: w.kernel.Stored}, ir.Expr{})
				at := i*len(sums) + j
				if len(sums) > len(w.rows) {
					at = j*len(w.rows) + i // loop over the rows innermost, so that the smaller set of operands stays in registers
				}
				b := ir.Substitute(weight, map[ir.Expr]ir.Expr{ir.Input(0): stored})
				products[at] = Accumulate(sum, Load(a, ir.Expr{}), b)
				if len(sums) == 1 && w.ISA.Broadcasts { // a is used once, so it need not have a register
					products[at] = ir.Make(ir.Node{Op: OpAccumulateOne, Ref: a, Args: [3]ir.Expr{b, sum}})
				}
			}
		}
		statements = append(statements, products...)
	}
	w.Block(nil, statements...)
	w.Add(w.b, w.temp)
	if w.kernel.Transposed {
		w.Add(w.rows[0], w.termStride)
	}

	fetched := CacheLine
	if len(w.rows) <= decl.FewRows {
		fetched = len(w.sums[0]) * w.Lanes * size
	}
	for offset := 0; offset < fetched; offset += CacheLine {
		w.Prefetch(Access{Base: w.next, Offset: offset})
	}
	w.Add(w.next, w.nextStep)
}

// pointAtStrip sets r to the strip's first column in the named slice.
func (w *tileWriter) pointAtStrip(r Reg, name string, size int) {
	w.LoadArgument(r, w.Argument(name+"_base"))
	w.LoadArgument(w.temp, w.Argument("columns"))
	w.Subtract(w.temp, w.left)
	w.ShiftLeft(w.temp, log2(size))
	w.Add(r, w.temp)
}

// pointAtRows sets the pointers to the other rows from that to the first, and the named matrix's stride.
func (w *tileWriter) pointAtRows(name string) {
	w.loadStride(w.temp, name+"Stride", ir.Float32)
	for i, row := range w.rows[1:] {
		w.Move(row, w.rows[i])
		w.Add(row, w.temp)
	}
}

// eachVector visits the sums, with their places in the named matrix.
func (w *tileWriter) eachVector(name string, visit func(sum ir.Expr, at Access)) {
	w.pointAtStrip(w.rows[0], name, floatSize)
	w.pointAtRows(name)
	for i, row := range w.rows {
		for j, sum := range w.sums[i] {
			visit(sum, Access{Base: row, Offset: j * w.ISA.Bytes})
		}
	}
}

func peak(isa *ISA, pool *Pool, name string, k decl.Peak) string {
	return Assemble(isa, pool, name, ir.Float32, k.Signature(), 1, func(f *Function, _ int) {
		sums, factor, dst := f.variables(decl.PeakChains), f.Variable(), f.Word("dst_base")
		each := func(statement func(sum ir.Expr) ir.Expr) {
			for _, sum := range sums {
				f.Block(nil, statement(sum))
			}
		}
		f.Block(nil, Assign(factor, ir.Of(1)))
		each(func(sum ir.Expr) ir.Expr { return Assign(sum, ir.Of(0)) })
		f.Loop("Independent multiply-adds, on registers alone.", f.Word("iterations"), 1, 1, func() {
			for range decl.PeakWork / decl.PeakChains / f.Lanes {
				each(func(sum ir.Expr) ir.Expr { return Accumulate(sum, factor, factor) })
			}
		})
		each(func(sum ir.Expr) ir.Expr { return Store(Access{Base: dst, Mode: One}, sum, ir.Expr{}) })
	})
}

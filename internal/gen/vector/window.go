package vector

import (
	"fmt"
	"slices"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

const wordSize = 8

// A windowWriter writes the microkernel of a convolution, whose sums all stay in registers.
// What it carries from tile to tile stays in its arguments, since the rows take most general registers.
type windowWriter struct {
	*Function
	termsPerLoad           int
	sums                   [][]ir.Expr // by row and vector
	rows                   []Reg
	b, table, count, index Reg
}

func window(isa *ISA, pool *Pool, name string, k decl.Window) string {
	return Assemble(isa, pool, name, ir.Float32, k.Signature(), 2, func(f *Function, unroll int) {
		w := &windowWriter{Function: f, termsPerLoad: 1, b: f.NewReg(), table: f.NewReg(), count: f.Word("tiles"), index: f.NewReg()}
		if k.Pairs {
			w.termsPerLoad = 2
		}
		for range k.Rows {
			w.rows, w.sums = append(w.rows, f.NewReg()), append(w.sums, f.variables(k.Vectors*w.termsPerLoad))
		}
		f.Loop("One tile at a time.", w.count, 1, 1, func() {
			f.StoreArgument(f.Argument("tiles"), w.count)
			w.prefetchNext()
			w.multiply(unroll)
			if k.Pairs {
				w.addPairs()
			}
			w.addAddend()
			w.pointAtRows("dst")
			w.eachSum(func(sum ir.Expr, row, offset int) {
				w.Block(nil, Store(Access{Base: w.rows[row], Offset: offset}, sum, ir.Expr{}))
			})
			f.LoadArgument(w.count, f.Argument("tiles"))
		})
	})
}

// prefetchNext prefetches nextLines cache lines from the argument next on, and moves that past them.
func (w *windowWriter) prefetchNext() {
	address, lines := w.index, w.count
	streamer, ok := w.Machine.(Streamer)
	if !ok {
		return
	}
	w.LoadArgument(address, w.Argument("next"))
	w.LoadArgument(lines, w.Argument("nextLines"))
	w.Loop("Prefetch a part of what comes next.", lines, 1, 1, func() {
		streamer.PrefetchFar(Access{Base: address})
		w.AddConstant(address, CacheLine)
	})
	w.StoreArgument(w.Argument("next"), address)
}

// pointAtRows points the registers at the tile's rows of the named matrix, and moves on in its table.
func (w *windowWriter) pointAtRows(name string) {
	table := w.Argument(name + "Rows_base")
	w.LoadArgument(w.table, table)
	w.LoadArgument(w.index, w.Argument(name+"_base"))
	for i, row := range w.rows {
		w.LoadWord(row, w.table, i*wordSize)
		w.Add(row, w.index)
	}
	w.AddConstant(w.table, len(w.rows)*wordSize)
	w.StoreArgument(table, w.table)
}

func (w *windowWriter) multiply(unroll int) {
	w.pointAtRows("a")
	w.eachSum(func(sum ir.Expr, _, _ int) { w.Block(nil, Assign(sum, ir.Of(0))) })
	w.LoadArgument(w.b, w.Argument("b_base"))
	w.LoadArgument(w.table, w.Argument("terms_base"))
	w.LoadArgument(w.count, w.Argument("terms_len"))
	rowSize := len(w.sums[0]) * w.ISA.Bytes
	for _, steps := range slices.Compact([]int{unroll, 1}) {
		terms := steps * w.termsPerLoad
		w.Loop(fmt.Sprintf("Through the terms, %d at a time.", terms), w.count, terms, terms, func() {
			for k := range steps {
				w.LoadWord(w.index, w.table, k*w.termsPerLoad*wordSize)
				w.addTerm(k * rowSize)
			}
			w.AddConstant(w.table, terms*wordSize)
			w.AddConstant(w.b, steps*rowSize)
		})
	}
}

// addTerm adds to each sum its row's element of a, times its part of the row of b at the given offset.
func (w *windowWriter) addTerm(bOffset int) {
	var products []ir.Expr
	w.eachSum(func(sum ir.Expr, row, offset int) {
		a, b := Access{Base: w.rows[row], Index: w.index, Mode: One}, Load(Access{Base: w.b, Offset: bOffset + offset}, ir.Expr{})
		if w.termsPerLoad == 2 {
			a.Format = ir.Float64
		}
		if len(w.sums[row]) == 1 && w.ISA.Broadcasts { // a is used once, so it need not have a register
			products = append(products, ir.Make(ir.Node{Op: OpAccumulateOne, Ref: a, Args: [3]ir.Expr{b, sum}}))
		} else {
			products = append(products, Accumulate(sum, Load(a, ir.Expr{}), b))
		}
	})
	w.Block(nil, products...)
}

// addPairs turns the two vectors of each row, which have separate sums for the even and the odd terms, into one.
func (w *windowWriter) addPairs() {
	for i, sums := range w.sums {
		half := func(op ir.Op) ir.Expr {
			return ir.Make(ir.Node{Op: op, N: floatSize, Args: [3]ir.Expr{sums[0], sums[1]}})
		}
		w.Block(nil, Assign(sums[0], ir.Add(half(OpEvens), half(OpOdds))))
		w.sums[i] = sums[:1]
	}
}

func (w *windowWriter) addAddend() {
	addend, stride := w.b, w.index
	w.LoadArgument(addend, w.Argument("addend_base"))
	w.loadStride(stride, "addendStride", ir.Float32)
	for _, sums := range w.sums {
		for j, sum := range sums {
			w.Block(nil, Assign(sum, ir.Add(sum, Load(Access{Base: addend, Offset: j * w.ISA.Bytes}, ir.Expr{}))))
		}
		w.Add(addend, stride)
	}
	w.StoreArgument(w.Argument("addend_base"), addend)
}

// eachSum visits the sums, with their row and their offset in it in bytes.
func (w *windowWriter) eachSum(visit func(sum ir.Expr, row, offset int)) {
	for i, sums := range w.sums {
		for j, sum := range sums {
			visit(sum, i, j*w.ISA.Bytes)
		}
	}
}

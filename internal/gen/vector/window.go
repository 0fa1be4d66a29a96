package vector

import (
	"fmt"
	"slices"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// A windowWriter writes the microkernel of a convolution, whose sums all stay in registers.
type windowWriter struct {
	*Function
	kernel         decl.Window
	sums           [][]ir.Expr // by row of the first line and then of the second, and by vector
	b, runs, count Reg
	temp           Reg
}

func window(isa *ISA, pool *Pool, name string, k decl.Window) string {
	return Assemble(isa, pool, name, ir.Float32, k.Signature(), 4, func(f *Function, unroll int) {
		w := &windowWriter{Function: f, kernel: k, b: f.Word("b_base"), runs: f.Word("runs"), count: f.Word("nextLines"), temp: f.Word("next")}
		for range k.Rows * k.Lines {
			w.sums = append(w.sums, f.variables(k.Columns/f.Lanes))
		}
		prefetch := f.Prefetch
		if s, ok := f.Machine.(Streamer); ok {
			prefetch = s.PrefetchFar
		}
		f.Loop("Prefetch a part of the next image.", w.count, 1, 1, func() {
			prefetch(Access{Base: w.temp})
			f.AddConstant(w.temp, CacheLine)
		})
		if k.Transposed {
			w.transposed(unroll)
		} else {
			w.plain(unroll)
		}
	})
}

func (w *windowWriter) plain(unroll int) {
	rows, secondLine := make([]Reg, w.kernel.Rows), w.NewReg()
	for i := range rows {
		rows[i] = w.NewReg()
	}
	// pointAt makes rows and secondLine lead to the pixels of the named image.
	pointAt := func(name string) {
		w.LoadArgument(rows[0], w.Argument(name+"_base"))
		w.loadStride(secondLine, name+"LineStride", ir.Float32)
		w.loadStride(w.temp, name+"Stride", ir.Float32)
		for i, row := range rows[1:] {
			w.Move(row, rows[i])
			w.Add(row, w.temp)
		}
	}
	pixel := func(i, offset int) Access {
		if i < len(rows) {
			return Access{Base: rows[i], Offset: offset}
		}
		return Access{Base: rows[i-len(rows)], Index: secondLine, Offset: offset}
	}

	pointAt("dst")
	w.LoadArgument(w.temp, w.Argument("bias_base"))
	var starts []ir.Expr
	w.eachSum(func(sum ir.Expr, i, offset int) {
		if offset%CacheLine == 0 {
			w.Prefetch(pixel(i, offset))
		}
		starts = append(starts, Assign(sum, Load(Access{Base: w.temp, Offset: offset}, ir.Expr{})))
	})
	w.Block(nil, starts...)

	pointAt("a")
	w.loadStride(w.temp, "aRunStride", ir.Float32)
	w.loadStride(w.count, "depth", ir.Float32)
	w.Subtract(w.temp, w.count) // from the end of a run to the start of the next
	w.Loop("One run of terms at a time.", w.runs, 1, 1, func() {
		w.alongRun(unroll, func(steps int) {
			for k := range steps {
				w.multiply(k*w.kernel.Columns*floatSize, func(i int) Access { return pixel(i, k*floatSize) })
			}
			w.AddConstant(w.b, steps*w.kernel.Columns*floatSize)
			for _, row := range rows {
				w.AddConstant(row, steps*floatSize)
			}
		})
		for _, row := range rows {
			w.Add(row, w.temp)
		}
	})

	pointAt("dst")
	w.eachSum(func(sum ir.Expr, i, offset int) { w.Block(nil, Store(pixel(i, offset), sum, ir.Expr{})) })
}

func (w *windowWriter) transposed(unroll int) {
	run, a, aStride, bStride := w.Word("a_base"), w.NewReg(), w.NewReg(), w.NewReg()
	w.eachSum(func(sum ir.Expr, _, _ int) { w.Block(nil, Assign(sum, ir.Of(0))) })
	w.loadStride(aStride, "aStride", ir.Float32)
	w.loadStride(bStride, "bStride", ir.Float32)
	w.loadStride(w.temp, "aRunStride", ir.Float32)
	w.Loop("One run of terms at a time.", w.runs, 1, 1, func() {
		w.Move(a, run)
		w.alongRun(unroll, func(steps int) {
			for range steps {
				w.multiply(0, func(i int) Access { return Access{Base: a, Offset: i * floatSize} })
				w.Add(a, aStride)
				w.Add(w.b, bStride)
			}
		})
		w.Add(run, w.temp)
	})

	dst := w.Word("dst_base")
	w.loadStride(w.temp, "dstStride", ir.Float32)
	w.eachSum(func(sum ir.Expr, i, offset int) {
		if i > 0 && offset == 0 {
			w.Add(dst, w.temp)
		}
		at := Access{Base: dst, Offset: offset}
		w.Block(nil, Store(at, ir.Add(sum, Load(at, ir.Expr{})), ir.Expr{}))
	})
}

// eachSum visits the sums, with their row and their offset in it in bytes.
func (w *windowWriter) eachSum(visit func(sum ir.Expr, row, offset int)) {
	for i, sums := range w.sums {
		for j, sum := range sums {
			visit(sum, i, j*w.ISA.Bytes)
		}
	}
}

// alongRun writes the loops over the terms of one run. body takes in some of them.
func (w *windowWriter) alongRun(unroll int, body func(steps int)) {
	w.LoadArgument(w.count, w.Argument("depth"))
	for _, steps := range slices.Compact([]int{unroll, 1}) {
		w.Loop(fmt.Sprintf("Along the run, in steps of %d.", steps), w.count, steps, steps, func() { body(steps) })
	}
}

// multiply adds one term to each sum: its row's element of a, times its part of the row of b at the given offset.
func (w *windowWriter) multiply(bOffset int, element func(row int) Access) {
	var products []ir.Expr
	w.eachSum(func(sum ir.Expr, i, offset int) {
		a, b := element(i), Load(Access{Base: w.b, Offset: bOffset + offset}, ir.Expr{})
		a.Mode = One
		if len(w.sums[i]) == 1 && w.ISA.Broadcasts { // a is used once, so it need not have a register
			products = append(products, ir.Make(ir.Node{Op: OpAccumulateOne, Ref: a, Args: [3]ir.Expr{b, sum}}))
		} else {
			products = append(products, Accumulate(sum, Load(a, ir.Expr{}), b))
		}
	})
	w.Block(nil, products...)
}

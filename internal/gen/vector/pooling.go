package vector

import (
	"fmt"
	"slices"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// The layout of a kernel.Tap.
const tapSize, tapNumberOffset = 2 * wordSize, wordSize

// A poolingWriter writes a pooling kernel. It works on a vector from each of a few windows at once,
// and then on a few vectors of each window that is left. Its slice arguments move on from window to window.
type poolingWriter struct {
	*Function
	kernel      decl.Pooling
	channels    Reg // the count of those that are left in the current windows
	done        Reg // bytes of channels before the current ones
	table, left Reg
	inputs      []Reg // at the current channels
	pointer     Reg
}

func pooling(isa *ISA, pool *Pool, name string, k decl.Pooling) string {
	return Assemble(isa, pool, name, ir.Float32, k.Signature(), groupLimit, func(f *Function, unroll int) {
		w := &poolingWriter{Function: f, kernel: k, channels: f.NewReg(), done: f.NewReg(), table: f.NewReg(), left: f.NewReg(), pointer: f.NewReg()}
		for range k.Inputs {
			w.inputs = append(w.inputs, f.NewReg())
		}
		windows, stride := f.Word("windows"), f.NewReg()
		f.loadStride(stride, "srcStride", ir.Float32)
		multiples := f.multiplesOf(stride, unroll)
		for _, together := range slices.Compact([]int{unroll, 1}) {
			f.Loop(fmt.Sprintf("The windows, %d at a time.", together), windows, together, together, func() {
				w.group(multiples[:together], unroll/together)
			})
		}
	})
}

// group works on the windows that lie at the given distances from the current one, and moves past them.
func (w *poolingWriter) group(distances []Reg, unroll int) {
	w.Subtract(w.done, w.done)
	w.LoadArgument(w.channels, w.Argument("channels"))
	w.along(w.channels, unroll, func(s step) {
		var places []place
		for _, distance := range distances {
			for v := range s.vectors {
				places = append(places, place{step: s, elements: v * w.Lanes, index: distance})
			}
		}
		w.Scope(func() { w.store(places, w.combine(places)) })
		w.AddConstant(w.done, s.elements*floatSize)
	})
	w.moveOn(w.kernel.Inputs, "srcStride", len(distances))
	w.moveOn(w.kernel.Outputs, "dstStride", len(distances))
}

// combine goes through the taps, and returns the states at each place.
func (w *poolingWriter) combine(places []place) (states [][]ir.Expr) {
	for range places {
		own := w.variables(len(w.kernel.Start))
		for i, start := range w.kernel.Start {
			w.Block(nil, Assign(own[i], ir.Of(start)))
		}
		states = append(states, own)
	}
	for i, name := range w.kernel.Inputs {
		w.pointAt(w.inputs[i], name)
	}
	w.LoadArgument(w.table, w.Argument("taps_base"))
	w.LoadArgument(w.left, w.Argument("taps_len"))
	w.Loop("One tap at a time.", w.left, 1, 1, func() {
		w.borrowRegs(func() { w.takeIn(places, states) })
		w.AddConstant(w.table, tapSize)
	})
	return states
}

// takeIn updates the states with the current tap.
func (w *poolingWriter) takeIn(places []place, states [][]ir.Expr) {
	pointers := []Reg{w.pointer}
	if len(w.inputs) > 1 {
		pointers = append(pointers, w.NewReg())
	}
	for i, pointer := range pointers {
		w.LoadWord(pointer, w.table, 0)
		w.Add(pointer, w.inputs[i])
	}
	number := Load(Access{Base: w.table, Offset: tapNumberOffset, Mode: One}, ir.Expr{})
	var statements []ir.Expr
	for i, at := range places {
		var elements []ir.Expr
		for _, pointer := range pointers {
			elements = append(elements, Load(at.access(cursor{reg: pointer}), at.active))
		}
		// The last state is assigned first, because it may need the old value of the one before.
		for j, next := range slices.Backward(w.kernel.Step(states[i], elements, number)) {
			statements = append(statements, Assign(states[i][j], ir.Lower(next, w.ISA.Target(w.Lane))))
		}
	}
	w.Block(nil, statements...)
}

func (w *poolingWriter) store(places []place, states [][]ir.Expr) {
	stride := w.left
	w.loadStride(stride, "dstStride", ir.Float32)
	for j, name := range w.kernel.Outputs {
		w.pointAt(w.pointer, name)
		for i, at := range places {
			if at.index != 0 {
				w.Add(w.pointer, stride)
				at.index = 0
			}
			result := states[i][j]
			if w.kernel.Scaled {
				result = ir.Mul(result, ir.Make(ir.Node{Op: OpArgument, Ref: w.Argument("scale")}))
			}
			w.Block(nil, Store(at.access(cursor{reg: w.pointer}), result, at.active))
		}
	}
}

// pointAt points r at the current channels of the named slice.
func (w *poolingWriter) pointAt(r Reg, name string) {
	w.LoadArgument(r, w.Argument(name+"_base"))
	w.Add(r, w.done)
}

// moveOn moves the named slices on by some windows.
func (w *poolingWriter) moveOn(names []string, strideName string, windows int) {
	stride := w.left
	w.loadStride(stride, strideName, ir.Float32)
	for _, name := range names {
		w.LoadArgument(w.pointer, w.Argument(name+"_base"))
		for range windows {
			w.Add(w.pointer, stride)
		}
		w.StoreArgument(w.Argument(name+"_base"), w.pointer)
	}
}

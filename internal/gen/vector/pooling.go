package vector

import (
	"fmt"
	"slices"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// The layout of a kernel.Tap.
const tapSize, tapNumberOffset = 2 * wordSize, wordSize

// A poolingWriter writes a pooling kernel. It works on a few vectors at once: of one window or,
// if that has too few channels, of several. Its slice arguments move on from window to window.
type poolingWriter struct {
	*Function
	kernel      decl.Pooling
	channels    Reg // the count of those that are left in the current windows
	done        Reg // bytes of channels before the current ones
	table, left Reg
	inputs      []Reg // at the current channels
	pointers    []Reg // at the current tap of those
}

func pooling(isa *ISA, pool *Pool, name string, k decl.Pooling) string {
	return Assemble(isa, pool, name, ir.Float32, k.Signature(), groupLimit, func(f *Function, unroll int) {
		w := &poolingWriter{Function: f, kernel: k, channels: f.NewReg(), done: f.NewReg(), table: f.NewReg(), left: f.NewReg()}
		for range k.Inputs {
			w.inputs, w.pointers = append(w.inputs, f.NewReg()), append(w.pointers, f.NewReg())
		}
		windows, stride := f.Word("windows"), f.NewReg()
		if k.Spread == nil {
			f.loadStride(stride, "srcStride", ir.Float32)
		} else {
			f.loadStride(stride, "dstStride", ir.Float32)
		}
		multiples := f.multiplesOf(stride, unroll)
		f.skippable(func(end string) {
			f.LoadArgument(w.channels, f.Argument("channels"))
			f.JumpIfAtLeast(w.channels, unroll*f.Lanes, end)
			f.Loop(fmt.Sprintf("%d narrow windows at a time.", unroll), windows, unroll, unroll, func() { w.group(multiples[:unroll], 1) })
		})
		f.Loop("One window at a time.", windows, 1, 1, func() { w.group(multiples[:1], unroll) })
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
		w.Scope(func() {
			if w.kernel.Spread == nil {
				w.store(places, w.combine(places))
			} else {
				w.spread(places)
			}
		})
		w.AddConstant(w.done, s.elements*floatSize)
	})
	w.moveOn(w.kernel.Inputs, "srcStride", len(distances))
	w.moveOn(w.kernel.Outputs, "dstStride", len(distances))
}

// combine goes through the taps, and returns the states at each place.
func (w *poolingWriter) combine(places []place) (states [][]ir.Expr) {
	for range places {
		states = append(states, w.variables(len(w.kernel.Outputs)))
	}
	for i, name := range w.kernel.Inputs {
		w.pointAt(w.inputs[i], name)
	}
	w.LoadArgument(w.table, w.Argument("taps_base"))
	w.LoadArgument(w.left, w.Argument("taps_len"))
	w.takeIn(places, states, func(_, elements []ir.Expr, number ir.Expr) []ir.Expr { return w.kernel.Start(elements, number) })
	w.Loop("One more tap at a time.", w.left, 2, 1, func() {
		w.AddConstant(w.table, tapSize)
		w.takeIn(places, states, w.kernel.Step)
	})
	return states
}

// takeIn updates the states with the current tap.
func (w *poolingWriter) takeIn(places []place, states [][]ir.Expr, update func(states, elements []ir.Expr, number ir.Expr) []ir.Expr) {
	for i, pointer := range w.pointers {
		w.LoadWord(pointer, w.table, 0)
		w.Add(pointer, w.inputs[i])
	}
	var statements []ir.Expr
	for i, at := range places {
		var elements []ir.Expr
		for _, pointer := range w.pointers {
			elements = append(elements, Load(at.access(cursor{reg: pointer}), at.active))
		}
		// The last state is assigned first, because it may need the old value of the one before.
		for j, next := range slices.Backward(update(states[i], elements, w.tapNumber())) {
			statements = append(statements, Assign(states[i][j], ir.Lower(next, w.ISA.Target(w.Lane))))
		}
	}
	w.Block(nil, statements...)
}

func (w *poolingWriter) tapNumber() ir.Expr {
	return Load(Access{Base: w.table, Offset: tapNumberOffset, Mode: One}, ir.Expr{})
}

func (w *poolingWriter) scaled(value ir.Expr) ir.Expr {
	if !w.kernel.Scaled {
		return value
	}
	return ir.Mul(value, ir.Make(ir.Node{Op: OpArgument, Ref: w.Argument("scale")}))
}

func (w *poolingWriter) store(places []place, states [][]ir.Expr) {
	w.eachPixel(w.kernel.Outputs, "dstStride", places, func(output, i int, at Access) {
		w.Block(nil, Store(at, w.scaled(states[i][output]), places[i].active))
	})
}

// spread loads the inputs at each place, and then goes through the taps of the output.
func (w *poolingWriter) spread(places []place) {
	elements := make([][]ir.Expr, len(places))
	w.eachPixel(w.kernel.Inputs, "srcStride", places, func(_, i int, at Access) {
		element := w.Variable()
		w.Block(nil, Assign(element, w.scaled(Load(at, places[i].active))))
		elements[i] = append(elements[i], element)
	})
	dst, pointer := w.inputs[0], w.pointers[0]
	w.pointAt(dst, w.kernel.Outputs[0])
	w.LoadArgument(w.table, w.Argument("taps_base"))
	w.LoadArgument(w.left, w.Argument("taps_len"))
	w.Loop("One tap at a time.", w.left, 1, 1, func() {
		w.LoadWord(pointer, w.table, 0)
		w.Add(pointer, dst)
		var stores []ir.Expr
		for i, at := range places {
			value := ir.Lower(w.kernel.Spread(elements[i], w.tapNumber()), w.ISA.Target(w.Lane))
			stores = append(stores, Store(at.access(cursor{reg: pointer}), value, at.active))
		}
		w.Block(nil, stores...)
		w.AddConstant(w.table, tapSize)
	})
}

// eachPixel visits each place in the named slices, which have one pixel for each window.
func (w *poolingWriter) eachPixel(names []string, strideName string, places []place, visit func(slice, place int, at Access)) {
	pointer, stride := w.table, w.left
	w.loadStride(stride, strideName, ir.Float32)
	for j, name := range names {
		w.pointAt(pointer, name)
		for i, at := range places {
			if at.index != 0 {
				w.Add(pointer, stride)
				at.index = 0
			}
			visit(j, i, at.access(cursor{reg: pointer}))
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
	pointer, stride := w.table, w.left
	w.loadStride(stride, strideName, ir.Float32)
	for _, name := range names {
		w.LoadArgument(pointer, w.Argument(name+"_base"))
		for range windows {
			w.Add(pointer, stride)
		}
		w.StoreArgument(w.Argument(name+"_base"), pointer)
	}
}

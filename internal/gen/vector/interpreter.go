package vector

import (
	"fmt"
	"strings"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// A Dispatcher is a Machine that can follow a list of steps. Its tables have entries of 8 bytes.
type Dispatcher interface {
	AddressOfArgument(dst Reg, a Argument)
	AddressOfSymbol(dst Reg, name string)
	LoadUint32(dst Reg, a Access)
	AddEntry(dst, table, index Reg)
	AddToEntry(table Reg, index, n int)
	JumpToEntry(table, index Reg)
}

// An interpreterWriter writes threaded code: each form of an operation has a handler, which ends by jumping to
// that of the next step. Go's assembler gives no label an address, so each handler is a function without a frame.
// The accumulator is the lower half of the vector registers.
type interpreterWriter struct {
	*Function
	Dispatcher
	vectors int // in a strip

	first, step, handlers, bases, temporary Reg
	count                                   Reg // of the elements that are left
	position, halfPosition                  Reg // of the strip, in bytes of lanes and of 16-bit data
}

func interpreter(isa *ISA, pool *Pool, name string, k decl.Interpreter) string {
	forms, table := k.Forms(), name+"Handlers<>"
	symbol := func(form decl.Form) string { return name + form.Identifier() + "<>" }
	var text strings.Builder
	text.WriteString(Assemble(isa, pool, name, k.Lane, k.Signature(), 1, func(f *Function, _ int) {
		w := newInterpreterWriter(f, table)
		for code, form := range forms {
			if !k.Has(form) {
				continue
			}
			fmt.Fprintf(&f.listing.text, "\nTEXT %s(SB), NOSPLIT|NOFRAME, $0\n", symbol(form))
			if w.handler(form); form.Repeats && code < len(forms)-1 { // Assemble writes the last return
				f.Return()
			}
		}
	}) + "\n")
	for code, form := range forms {
		if k.Has(form) {
			fmt.Fprintf(&text, "DATA %s+%d(SB)/8, $%s(SB)\n", table, 8*code, symbol(form))
		}
	}
	fmt.Fprintf(&text, "GLOBL %s(SB), RODATA|NOPTR, $%d\n", table, 8*len(forms))
	return text.String()
}

// newInterpreterWriter writes the function's entry, up to its jump to the first step.
func newInterpreterWriter(f *Function, table string) *interpreterWriter {
	w := &interpreterWriter{Function: f, Dispatcher: f.Machine.(Dispatcher), vectors: f.ISA.Vectors / 2}
	w.first, w.count, w.position, w.halfPosition = f.Word("steps"), f.Word("length"), f.zero(), f.zero()
	w.step, w.handlers, w.bases, w.temporary = f.NewReg(), f.NewReg(), f.NewReg(), f.NewReg()
	w.AddressOfSymbol(w.handlers, table)
	w.AddressOfArgument(w.bases, f.Argument(decl.Bases[0]))
	if f.Lane == ir.Float32 {
		f.prepareFormats(decl.Signature{{Format: ir.BFloat16}})
	}
	f.depth = 1 // the handlers are the body of a loop
	w.Move(w.step, w.first)
	w.dispatch()
	return w
}

func (w *interpreterWriter) dispatch() {
	w.LoadUint32(w.temporary, Access{Base: w.step})
	w.JumpToEntry(w.handlers, w.temporary)
}

func (w *interpreterWriter) handler(form decl.Form) {
	w.borrowRegs(func() { w.Scope(func() { w.work(form) }) })
	if !form.Repeats {
		w.AddConstant(w.step, decl.StepBytes)
		w.dispatch()
		return
	}
	w.skippable(func(end string) {
		bytes := w.vectors * w.ISA.Bytes
		w.AddConstant(w.count, -w.vectors*w.Lanes)
		w.JumpIfLess(w.count, 1, end)
		w.AddConstant(w.position, bytes)
		w.AddConstant(w.halfPosition, bytes/2)
		w.AddToEntry(w.bases, len(decl.Bases)-1, -bytes) // every operand adds the position, so this keeps the last base in place
		w.Move(w.step, w.first)
		w.dispatch()
	})
}

// work writes what a form does to one strip.
func (w *interpreterWriter) work(form decl.Form) {
	body := form.Body(w.Lane)
	roots := lowered(w.ISA, body)
	var memory cursors
	var work Strand
	numbers := map[ir.Expr]ir.Expr{}
	for i, place := range form.Places {
		field := Access{Base: w.step, Offset: 8 * (1 + i), Format: w.Lane, Mode: One}
		switch {
		case place == 'm':
			memory = append(memory, w.operand(body.Operand(i), field))
		case place == 'n' && ir.Contains(body.Operand(i).Value, roots...):
			variable := w.Variable()
			numbers[body.Operand(i).Value], work = variable, append(work, Assign(variable, Load(field, ir.Expr{})))
		}
	}

	streamer, canStream := w.Machine.(Streamer)
	var carries []ir.Expr
	for i := range w.vectors {
		at := place{step: step{streamed: canStream && form.Effect == decl.Streams}, elements: i * w.Lanes}
		if form.Effect == decl.Prefetches {
			memory.prefetch(w.Prefetch, at, 0, false)
		}
		if len(roots) == 0 {
			continue
		}
		accumulator, operands := ir.Make(ir.Node{Op: opCarried, N: i}), memory.loads(at)
		for _, a := range body.Args(decl.Output, decl.Input) {
			if a.Name == decl.Accumulator && a.Value.Exists() {
				operands[a.Value] = accumulator
			}
		}
		value := ir.Substitute(ir.Substitute(roots[0], numbers), operands)
		switch {
		case form.Value == nil:
			work = append(work, memory.store(body.Stores[0].Name, at, value))
		case value.Op() == OpLoad || value.Op() == opVariable:
			value = ir.Apply(OpCopy, value) // so that it gets a register
		}
		work, carries = append(work, value), append(carries, ir.Make(ir.Node{Op: opCarry, N: i, Args: [3]ir.Expr{value}}))
	}
	w.Block([]Strand{work}, carries...)
	if canStream && form.Effect == decl.Fences {
		streamer.Fence()
	}
}

// operand returns a cursor at the current strip of an operand. Its field in the step has the index of a base, and then an offset.
func (w *interpreterWriter) operand(a decl.Arg, field Access) cursor {
	c := cursor{a, w.NewReg()}
	w.LoadUint32(w.temporary, field)
	field.Offset += 4
	w.LoadUint32(c.reg, field)
	if a.Format == w.Lane {
		w.Add(c.reg, w.position)
	} else {
		w.Add(c.reg, w.halfPosition)
	}
	w.AddEntry(c.reg, w.bases, w.temporary)
	return c
}

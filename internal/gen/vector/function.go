package vector

import (
	"fmt"
	"math/bits"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// A Function is an assembly function that is being written.
type Function struct {
	Machine
	ISA   *ISA
	Lane  ir.Format
	Lanes int

	listing Listing
	frame   map[string]int // the offset of each argument
	regs    Reg
	labels  int
	depth   int // of the loops that are open

	reserved  uint32          // vector registers that hold variables and pinned constants
	keptMasks int             // how many of the last mask registers are reserved
	pinned    map[ir.Expr]int // constants that stay in a register

	// A trial writes no vector instructions. It only finds out the following.
	trial      bool
	constants  []ir.Expr // those that loops use, once for each use
	spare      int       // registers that nothing but constants ever needed
	overflowed bool      // registers ran out, and the text is useless
	traces     bool      // whether to fill trace
	trace      []microOp
}

// Argument returns the argument with the given name.
func (f *Function) Argument(name string) Argument {
	offset, ok := f.frame[name]
	if !ok {
		panic("vector: no argument " + name)
	}
	return Argument{name, offset}
}

// NewReg returns an unused general register.
func (f *Function) NewReg() Reg {
	if f.regs == Regs {
		f.overflowed = true
	} else {
		f.regs++
	}
	return f.regs
}

// borrowRegs runs body, and then frees the general registers that it took.
func (f *Function) borrowRegs(body func()) {
	before := f.regs
	body()
	f.regs = before
}

// zero returns a new general register that holds 0.
func (f *Function) zero() Reg {
	r := f.NewReg()
	f.Subtract(r, r)
	return r
}

// scalars maps each scalar argument of k to the expression that loads it into every lane.
func (f *Function) scalars(k *decl.Body) map[ir.Expr]ir.Expr {
	loads := map[ir.Expr]ir.Expr{}
	for _, a := range k.Args(decl.Scalar) {
		loads[a.Value] = ir.Make(ir.Node{Op: OpArgument, Ref: f.Argument(a.Name)})
	}
	return loads
}

// Comment writes a line of comment.
func (f *Function) Comment(text string) { f.listing.text.WriteString("\t// " + text + "\n") }

// Word loads an argument into a new general register.
func (f *Function) Word(name string) Reg {
	r := f.NewReg()
	f.LoadArgument(r, f.Argument(name))
	return r
}

// loadStride loads an argument that counts elements, and turns it into bytes.
func (f *Function) loadStride(r Reg, name string, element ir.Format) {
	f.LoadArgument(r, f.Argument(name))
	f.ShiftLeft(r, log2(element.Size()))
}

func log2(powerOf2 int) int { return bits.TrailingZeros(uint(powerOf2)) }

// Loop runs body for as long as count is at least need, and takes step off it each time.
// The comment says in the assembly what the loop does.
func (f *Function) Loop(comment string, count Reg, need, step int, body func()) {
	f.labels++
	top, end := fmt.Sprint("loop", f.labels), fmt.Sprint("done", f.labels)
	f.Comment(comment)
	f.JumpIfLess(count, need, end)
	f.listing.text.WriteString(top + ":\n")
	f.depth++
	body()
	f.depth--
	f.AddConstant(count, -step)
	if step <= need {
		f.JumpIfAtLeast(count, need, top)
	}
	f.listing.text.WriteString(end + ":\n")
}

// skippable runs body, which may jump to its own end.
func (f *Function) skippable(body func(end string)) {
	f.labels++
	end := fmt.Sprint("skip", f.labels)
	body(end)
	f.listing.text.WriteString(end + ":\n")
}

// Variable returns a vector that keeps its value from block to block.
func (f *Function) Variable() ir.Expr { return ir.Make(ir.Node{Op: opVariable, N: f.reserve()}) }

// Scope runs body and then forgets the variables that it made.
func (f *Function) Scope(body func()) {
	before := f.reserved
	body()
	f.reserved = before
}

func (f *Function) reserve() int {
	for r := f.ISA.Vectors - 1; r >= 0; r-- {
		if f.reserved&(1<<r) == 0 {
			f.reserved |= 1 << r
			return r
		}
	}
	f.overflowed = true
	return 0
}

func (f *Function) reserveMask() int {
	f.keptMasks++
	return f.ISA.Masks - f.keptMasks
}

// Assign is the statement variable = value.
func Assign(variable, value ir.Expr) ir.Expr {
	return ir.Make(ir.Node{Op: opAssign, N: variable.Node().N, Args: [3]ir.Expr{value}})
}

// Accumulate is the statement variable += a·b.
func Accumulate(variable, a, b ir.Expr) ir.Expr { return ir.Apply(opAccumulate, a, b, variable) }

// Load reads memory. mask is used only by a Masked access.
func Load(a Access, mask ir.Expr) ir.Expr {
	if a.Mode != Masked {
		mask = ir.Expr{}
	}
	return ir.Make(ir.Node{Op: OpLoad, Ref: a, Args: [3]ir.Expr{mask}})
}

// Store is the statement that writes value to memory. mask is used only by a Masked access.
func Store(a Access, value, mask ir.Expr) ir.Expr {
	if a.Mode != Masked {
		mask = ir.Expr{}
	}
	return ir.Make(ir.Node{Op: OpStore, Ref: a, Args: [3]ir.Expr{value, mask}})
}

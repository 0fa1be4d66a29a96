package vector

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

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
	depth   int // of loops

	reserved  uint32          // vector registers that hold variables and pinned constants
	keptMasks int             // the last few mask registers
	pinned    map[ir.Expr]int // constants that stay in a register

	// A trial writes no vector instructions. It only finds out the following.
	trial      bool
	constants  []ir.Expr // those that loops use, once for each use
	spare      int       // registers that nothing but constants ever needed
	overflowed bool      // registers ran out, and the text is useless
	traces     bool      // whether to fill trace
	trace      []microOp
}

// newFunction starts a function, with some constants in registers for good. Without a pool it is a trial.
func newFunction(isa *ISA, pool *Pool, lane ir.Format, s decl.Signature, pins []ir.Expr) *Function {
	f := &Function{ISA: isa, Lane: lane, Lanes: isa.Bytes / lane.Size(), pinned: map[ir.Expr]int{}, spare: isa.Vectors, trial: pool == nil}
	f.frame, _ = s.Frame()
	f.listing.Pool = cmp.Or(pool, new(Pool))
	f.Machine = isa.New(&f.listing, lane)
	f.Enter()
	for _, c := range pins {
		f.pinned[c] = f.reserve()
		f.emit(Instruction{Node: c.Node(), Dst: f.pinned[c]})
	}
	return f
}

func (f *Function) emit(in Instruction) {
	switch {
	case f.overflowed:
	case f.traces:
		f.trace = append(f.trace, f.microOps(in)...)
	case !f.trial:
		f.Emit(in)
	}
}

// Assemble returns the text of the function that body writes. It picks the most
// unrolling, up to limit, that fits the registers, and keeps constants in the rest.
func Assemble(isa *ISA, pool *Pool, name string, lane ir.Format, s decl.Signature, limit int, body func(f *Function, unroll int)) string {
	text, fits := assemble(isa, pool, name, lane, s, limit, body)
	if !fits {
		panic(tooFewRegisters(name))
	}
	return text
}

func tooFewRegisters(name string) string {
	return "vector: " + name + " needs more registers than there are"
}

func assemble(isa *ISA, pool *Pool, name string, lane ir.Format, s decl.Signature, limit int, body func(f *Function, unroll int)) (text string, fits bool) {
	for unroll := limit; unroll > 0; unroll-- {
		write := func(pool *Pool, pins []ir.Expr) *Function {
			f := newFunction(isa, pool, lane, s, pins)
			body(f, unroll)
			f.Return()
			return f
		}
		if trial, pins := withPins(write); !trial.overflowed {
			_, frameSize := s.Frame()
			return fmt.Sprintf("TEXT ·%s(SB), NOSPLIT, $0-%d\n%s", name, frameSize, &write(pool, pins).listing.text), true
		}
	}
	return "", false
}

// withPins finds which constants the function that write writes can keep in registers, and returns a trial with them.
func withPins(write func(pool *Pool, pins []ir.Expr) *Function) (trial *Function, pins []ir.Expr) {
	bare := write(nil, nil)
	if bare.overflowed {
		return bare, nil
	}
	if pins = commonestFirst(bare.constants); len(pins) > bare.spare {
		pins = pins[:max(bare.spare-1, 0)] // the others need a register to pass through
	}
	for ; len(pins) > 0; pins = pins[:len(pins)-1] {
		if trial = write(nil, pins); !trial.overflowed {
			return trial, pins
		}
	}
	return bare, nil
}

func commonestFirst(all []ir.Expr) []ir.Expr {
	var distinct []ir.Expr
	count := map[ir.Expr]int{}
	for _, e := range all {
		if count[e]++; count[e] == 1 {
			distinct = append(distinct, e)
		}
	}
	slices.SortStableFunc(distinct, func(a, b ir.Expr) int { return cmp.Compare(count[b], count[a]) })
	return distinct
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

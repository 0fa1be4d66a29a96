package decl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/gen/ir"
)

// An Interpreter runs a list of steps that is made at run time. It takes one strip of elements at a time through
// all the steps. Each step is one arithmetic operation on the accumulator: a strip that stays in vector registers.
// So a chain of light operations costs about what a compiled loop would, and needs no executable memory.
type Interpreter struct {
	Lane       ir.Format
	Operations []Operation
}

// The layout of kernel.Step: a word for the code of its form, and a word for each operand.
const (
	MaxOperands = 4
	StepBytes   = 8 * (1 + MaxOperands)
)

// StripBytes is the size of the longest accumulator. The others divide it.
const StripBytes = 1024

// Bases name the memory that operands lie in. From one strip to the next, all but the last move on.
var Bases = []string{"output", "secondOutput", "x", "dy", "up", "blocks", "strips"}

// InterpreterDoc is the doc comment of an Interpreter's function in package kernel.
const InterpreterDoc = `runs steps on one strip after another, until it has covered length elements. The last step must be one
that repeats. It may read and write up to the next multiple of StripBytes, or of half that in 16-bit data`

// Signature lists the first step, the count of elements, and the Bases.
func (Interpreter) Signature() Signature {
	return slices.Concat(args(Steps, 0, "steps"), args(Int, 0, "length"), args(Memory, 0, Bases...))
}

// An Operation is what a step can do.
type Operation struct {
	Name string
	Doc  string // continues a sentence that starts with Name, and calls the operands u, v, w and z

	// Places lists the forms of the operation, separated by spaces. Each has a letter for where each
	// operand is: 'a' in the accumulator, 'm' in memory, or 'n' for a number in the step itself.
	Places   string
	Commutes bool // its first two operands may change places

	Value   func(u, v, w, z ir.Expr) ir.Expr // what it leaves in the accumulator, unless it has an Effect
	Effect  Effect
	Half    ir.Format // the format of its memory, if that has 16 bits
	Repeats bool      // after it, the first step runs on the next strip
}

// An Effect is the work of an operation that leaves the accumulator as it is.
type Effect int

const (
	NoEffect   Effect = iota
	Stores            // u goes to the memory v
	Streams           // the same, past the caches; v must start a cache line
	Prefetches        // the memory u is fetched into the caches
	Fences            // what was streamed is ordered before all later stores
)

// A Form is an operation with a place for each operand. Its index in Interpreter.Forms is its code.
type Form struct {
	*Operation
	Places string
}

// Forms lists the forms of all operations.
func (k Interpreter) Forms() []Form {
	var forms []Form
	for i := range k.Operations {
		for places := range strings.SplitSeq(k.Operations[i].Places, " ") {
			forms = append(forms, Form{&k.Operations[i], places})
		}
	}
	return forms
}

// Has reports whether k can run a form: 16-bit data is computed in float32 only.
func (k Interpreter) Has(f Form) bool { return k.Lane == ir.Float32 || f.Half.Size() != 2 }

// Identifier returns a name for f's code, such as MulAddAMN.
func (f Form) Identifier() string { return f.Name + strings.ToUpper(f.Places) }

// Accumulator is the name of the accumulator in a form's Body.
const Accumulator = "a"

// OperandName returns the name that an operand in memory, or a number, has in a form's Body.
func OperandName(i int) string { return fmt.Sprintf("%c", "uvwz"[i]) }

// Body returns f as an elementwise kernel.
func (f Form) Body(lane ir.Format) *Body {
	k, format := &Body{Format: lane}, lane
	if f.Half.Size() == 2 {
		format = f.Half
	}
	var operands [MaxOperands]ir.Expr
	for i, place := range f.Places {
		switch place {
		case 'a':
			operands[i] = k.Input(Accumulator)
		case 'm':
			operands[i] = k.InputAs(OperandName(i), format)
		case 'n':
			operands[i] = k.Scalar(OperandName(i))
		}
	}
	switch {
	case f.Value != nil:
		k.Store(Accumulator, f.Value(operands[0], operands[1], operands[2], operands[3]))
	case f.Effect == Stores || f.Effect == Streams:
		k.StoreAs(OperandName(1), format, operands[0])
	}
	return k
}

// Operand returns the argument of a form's Body that is operand i, which must not be the accumulator.
func (k *Body) Operand(i int) Arg {
	return k.args[slices.IndexFunc(k.args, func(a Arg) bool { return a.Name == OperandName(i) })]
}

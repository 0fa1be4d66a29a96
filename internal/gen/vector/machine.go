// Package vector turns expressions into loops of vector instructions. It lays out the loops,
// schedules them and allocates registers. A Machine writes the result in one instruction set.
//
// A block is straight-line code. A strand is the work on one vector, and a block interleaves several.
// A variable is a vector register that keeps its value from block to block, and a cursor is a
// general register that walks through a slice.
package vector

import "github.com/ogive-go/ogive/internal/gen/ir"

// The operations that tie expressions to memory and registers. a, b and c are a node's operands.
const (
	OpLoad          = ir.FirstMachineOp + iota // load from the Access in Ref; if that is Masked, a is the mask
	OpStore                                    // store a to the Access in Ref, with b as the mask; the result's register is free as a temporary
	OpArgument                                 // the Argument in Ref, in every lane
	OpActive                                   // a mask of the lanes that a partial step covers; Reg N counts what is left
	OpSwap                                     // a, with lanes exchanged that lie N bytes apart
	OpEvens                                    // the even N-byte items of a, then of b; 4-byte items stay within their 16-byte block
	OpOdds                                     // the odd ones, likewise
	OpCopy                                     // a
	OpAccumulateOne                            // b += a·c, where b is a variable and c the element at the Access in Ref
	opVariable                                 // vector register N, which outlives blocks
	opAssign                                   // vector register N = a
	opCarried                                  // what the block before left in vector register N
	opCarry                                    // leave a in vector register N for the next block
	opAccumulate                               // c += a·b, where c is a variable
)

// A Reg is a general register, numbered from 1 to Regs. 0 stands for none.
type Reg int

// Regs is the count of general registers that a function may use.
const Regs = 12

// A Mode says which lanes a load or a store covers.
type Mode uint8

const (
	Whole    Mode = iota
	Masked        // the active lanes
	One           // one element: loaded into every lane, stored from the first
	Streamed      // a whole, aligned store that bypasses the caches
)

// An Access is a load or a store at Base + Index + Offset. On NEON it may have an Index or an Offset, but not both.
type Access struct {
	Base, Index Reg
	Offset      int
	Format      ir.Format
	Mode        Mode
	Count       Reg // holds the count of active lanes, if it is Masked
}

// An Argument is a value in a function's frame: a number, a flag, or one word of a slice.
type Argument struct {
	Name   string
	Offset int
}

// An ISA describes an instruction set.
type ISA struct {
	Name, Arch  string
	Bytes       int         // in a vector
	Vectors     int         // count of vector registers
	Masks       int         // count of mask registers; without any, masks are vectors
	Unroll      int         // the most vectors that a pass interleaves
	InFlight    int         // the most vectors that an elementwise loop works on at once
	Stages      int         // the most stages of its pipeline
	CanMask     bool        // it has Masked accesses
	Broadcasts  bool        // it has OpAccumulateOne
	Stagger     bool        // interleaved vectors start one after another, which takes more registers
	Fuse        bool        // even heavy activations get gated and 16-bit kernels, since a separate pass would be a large part of their time
	SlowCopies  bool        // copying a vector takes an arithmetic port, so loading a constant again is cheaper
	LoadsAtOnce int         // the most consecutive registers that one instruction can fill with a constant, if more than one
	Processors  []Processor // those that schedules are chosen for
	Target      func(lane ir.Format) ir.Target
	// Overwrites lists the operands whose register op's result may take, best first.
	Overwrites func(op ir.Op) []int
	// New returns a Machine that writes one function.
	New func(w *Listing, lane ir.Format) Machine
}

// A Machine writes instructions to a Listing.
type Machine interface {
	Enter()
	Return()

	LoadArgument(dst Reg, a Argument)
	StoreArgument(a Argument, src Reg)
	LoadWord(dst, base Reg, offset int)
	Move(dst, src Reg)
	Add(dst, src Reg)
	Subtract(dst, src Reg)
	AddConstant(dst Reg, n int)
	ShiftLeft(dst Reg, n int)
	JumpIfLess(r Reg, n int, label string)
	JumpIfAtLeast(r Reg, n int, label string)
	Prefetch(a Access)

	Emit(in Instruction)
}

// An Instruction is a vector operation, with the registers of its result and its operands.
type Instruction struct {
	ir.Node
	Dst  int
	Args []int
	// Registers, if not 0, says that a constant is loaded into so many, from Dst up. See ISA.LoadsAtOnce.
	Registers int

	// Only a Combiner is given these.
	Memory  ir.Node // the constant or load that stands where Args has InMemory
	Masking Masking
	Mask    int
}

// InMemory stands in an Instruction's Args for an operand that is in no register.
const InMemory = -1

// Negated, as the N of a comparison, asks a Combiner for the opposite mask.
const Negated = 1

// Masking says what becomes of the lanes outside an Instruction's Mask.
type Masking uint8

const (
	Unmasked Masking = iota
	Zeroing
	Merging // they keep what the result's register holds
)

// A Combiner is a Machine whose arithmetic instructions can also do a load or a selection.
type Combiner interface {
	// CanFold reports whether operand k of op can be this constant or load, read straight from memory.
	CanFold(op ir.Op, k int, operand ir.Node) bool
	// CanMask reports whether op has Zeroing and Merging forms.
	CanMask(op ir.Op) bool
}

// A Streamer is a Machine that is tuned for data in main memory. It has Streamed and Masked stores.
type Streamer interface {
	// ElementsToBoundary sets dst to the count of elements, of size bytes each, from an address up to the next aligned group of multiple elements.
	ElementsToBoundary(dst, address Reg, size, multiple int)
	JumpIfUnaligned(r Reg, label string) // unless r is the start of a cache line
	JumpIf(flag Argument, value bool, label string)
	PrefetchFar(a Access) // into the L2 cache, which can have more misses outstanding than L1
	Fence()               // orders the Streamed stores before all later ones
}

// A BFloat16Preparer is a Machine that keeps constants in registers of its own, to move BFloat16 data.
type BFloat16Preparer interface {
	PrepareBFloat16(reserveVector, reserveMask func() int)
}

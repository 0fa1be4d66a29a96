package kernel

import (
	"math"
	"unsafe"

	"github.com/ogive-go/ogive/internal/engine/memory"
)

// A Step is one instruction of Interpret, which keeps a strip of elements in an accumulator. The assembly reads its fields.
type Step struct {
	Code     uint64 // of a Form
	Operands [MaxOperands]Operand
}

// An Operation is what a Step does. Its value, if it has one, goes to the accumulator.
type Operation uint8

// A Form is an Operation with a place for each operand: 'a' in the accumulator, 'm' in memory, or 'n' for a number.
type Form struct {
	Code    uint64
	Places  string
	Swapped bool // it takes the operation's first two operands the other way round
}

// An Operand is a number, or says where one for each element lies in memory.
type Operand uint64

// A Base is one of the addresses that Interpret is given.
type Base uint8

// Bases holds an address for each Base.
type Bases = [StripsBase + 1]*byte

// InMemory returns the operand whose first strip lies some bytes past a base.
func InMemory(base Base, offset int) Operand { return Operand(offset)<<32 | Operand(base) }

// Number returns the operand for a number.
func Number[T Real](v T) Operand {
	if sizeOf[T]() == 4 {
		return Operand(math.Float32bits(float32(v)))
	}
	return Operand(math.Float64bits(float64(v)))
}

// Slice returns length elements of an operand in memory, from the given one on.
func Slice[T any](o Operand, bases *Bases, from, length int) []T {
	return unsafe.Slice((*T)(unsafe.Add(unsafe.Pointer(bases[Base(o)]), int(o>>32)+from*sizeOf[T]())), length)
}

// The rest is the portable interpreter, whose handlers are generated.

// A handler does one form's work, and reports whether that ends the strip.
type handler[T Real] func(accumulator []T, s strip) (repeats bool)

// A strip is where a handler finds its operands.
type strip struct {
	step  *Step
	bases Bases
	from  int
}

func interpret[T Real](handlers []handler[T], first *Step, length int, bases Bases) {
	scratch := memory.Borrow()
	accumulator := memory.Take[T](scratch, StripBytes/sizeOf[T]())
	for from := 0; from < length; from += len(accumulator) {
		s := strip{first, bases, from}
		for !handlers[s.step.Code](accumulator[:min(len(accumulator), length-from)], s) {
			s.step = (*Step)(unsafe.Add(unsafe.Pointer(s.step), unsafe.Sizeof(Step{})))
		}
	}
	scratch.Release()
}

func memoryOperand[T any](s strip, i, length int) []T {
	o := s.step.Operands[i]
	if Base(o) == StripsBase {
		s.from = 0
	}
	return Slice[T](o, &s.bases, s.from, length)
}

func numberOperand[T Real](s strip, i int) T {
	if sizeOf[T]() == 4 {
		return T(math.Float32frombits(uint32(s.step.Operands[i])))
	}
	return T(math.Float64frombits(uint64(s.step.Operands[i])))
}

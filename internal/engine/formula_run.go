package engine

import (
	"slices"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// An opcode names the kernel of an instruction.
type opcode uint8

const (
	// These are in the order of functionNames.
	opExp opcode = iota
	opExpm1
	opLog
	opLog1p
	opSqrt
	opAbs
	opSign
	opSin
	opCos
	opSinc
	opSincSlope
	opSinh
	opCosh
	opAsinh
	opAsinhSlope
	opAtan
	opErf
	opErfSlope
	opErfc
	opMin
	opMax

	opActivation
	opFill
	opAffine
	opCombine
	opMultiply
	opProductAffine
	opProductCombine
	opRectifiedSquare
	opRootCombine
	opCubic
	opRational
	opDivide
	opPow
	opChainMultiply
	opChainDivide
	opWhereLess
	opWhereLessEq
	opOfLarger
	opKeepNaN
	opGradient
)

var functionNames = [...]string{
	"exp", "expm1", "log", "log1p", "sqrt", "abs", "sign", "sin", "cos", "sinc", "sinc'",
	"sinh", "cosh", "asinh", "asinh'", "atan", "erf", "erf'", "erfc", "min", "max",
}

// needsSpare reports whether op uses a machine's spare buffers.
func (op opcode) needsSpare() bool { return op == opSin || op == opCos || op == opPow }

func opcodeOf(function string) opcode { return opcode(slices.Index(functionNames[:], function)) }

// blockLength returns how many elements of the given size p takes at a time: a power
// of two, so that blocks fill a task. A call costs as much as a light kernel does on 500
// elements, so blocks are as long as the L1 cache allows, and never very short.
func (p *program) blockLength(size int) int {
	const cacheBytes, callerSlices = 32 << 10, 2
	if p.registers == 0 && len(p.body) == 1 && !p.body[0].op.needsSpare() {
		return taskSize // nothing passes from one kernel to another
	}
	length := 2048
	for length > 512 && length*size*(p.registers+callerSlices) > cacheBytes {
		length /= 2
	}
	return length
}

// A machine runs a program's instructions on one block.
type machine[T kernel.Real] struct {
	slices    [firstRegister][]T
	registers []T
	stride    int    // from one register to the next
	length    int    // of the current block
	spare     [2][]T // for an instruction's own use
}

// newMachine returns a machine for blocks of up to the given length.
func newMachine[T kernel.Real](p *program, scratch *memory.Scratch, length int) machine[T] {
	// Registers start cache lines. With one line between them, they do not all fall into the same sets of the cache.
	line := 64 / sizeOf[T]()
	stride := (pieces(length, line) + 1) * line
	all := memory.Take[T](scratch, (p.registers+2)*stride)
	return machine[T]{registers: all[2*stride:], stride: stride, length: length, spare: [2][]T{all[:stride], all[stride:][:stride]}}
}

// point makes these slices the current block.
func (m *machine[T]) point(dst, x, dy []T) {
	m.slices[outputSlot], m.slices[xSlot], m.slices[dySlot], m.length = dst, x, dy, len(x)
}

func (m *machine[T]) block(s slot) []T {
	if s < firstRegister {
		return m.slices[s]
	}
	return m.registers[int(s-firstRegister)*m.stride:][:m.length]
}

func (m *machine[T]) run(instructions []instruction) {
	for i := range instructions {
		in := &instructions[i]
		dst, x, y, p, q := m.block(in.dst), m.block(in.in[0]), m.block(in.in[1]), T(in.p), T(in.q)
		switch in.op {
		case opExp:
			kernel.Exp(dst, x)
		case opExpm1:
			kernel.Expm1(dst, x)
		case opLog:
			kernel.Log(dst, x)
		case opLog1p:
			kernel.Log1p(dst, x)
		case opSqrt:
			kernel.Sqrt(dst, x)
		case opAbs:
			kernel.Abs(dst, x)
		case opSign:
			kernel.Sign(dst, x)
		case opSin:
			sine(dst, x, m.spare[0], 0)
		case opCos:
			sine(dst, x, m.spare[0], 1)
		case opSinc:
			kernel.Sinc(dst, x)
		case opSincSlope:
			kernel.SincSlope(dst, x)
		case opSinh:
			kernel.Sinh(dst, x)
		case opCosh:
			kernel.Cosh(dst, x)
		case opAsinh:
			kernel.Asinh(dst, x)
		case opAsinhSlope:
			kernel.AsinhSlope(dst, x)
		case opAtan:
			kernel.Atan(dst, x)
		case opErf:
			kernel.Erf(dst, x)
		case opErfSlope:
			kernel.ErfSlope(dst, x)
		case opErfc:
			kernel.Erfc(dst, x)
		case opMin:
			kernel.Minimum(dst, x, y)
		case opMax:
			kernel.Maximum(dst, x, y)
		case opActivation:
			kernel.FormOf[T](in.activation)(dst, x, y, p, q, false)
		case opFill:
			kernel.Fill(dst, p)
		case opAffine:
			kernel.Affine(dst, x, p, q, false)
		case opCombine:
			kernel.Combine(dst, x, y, p, q, false)
		case opMultiply:
			kernel.Multiply(dst, x, y, false)
		case opProductAffine:
			kernel.ProductAffine(dst, x, y, p, q)
		case opProductCombine:
			kernel.ProductCombine(dst, x, y, m.block(in.in[2]), p, q)
		case opRectifiedSquare:
			kernel.RectifiedSquare(dst, x, p, q)
		case opRootCombine:
			kernel.RootCombine(dst, x, y, T(in.more[0]), T(in.more[1]), p, q)
		case opCubic:
			kernel.Cubic(dst, x, T(in.more[0]), T(in.more[1]), T(in.more[2]), T(in.more[3]))
		case opRational:
			c := in.more
			kernel.Rational(dst, x, T(c[0]), T(c[1]), T(c[2]), T(c[3]), T(c[4]), T(c[5]), T(c[6]), T(c[7]))
		case opDivide:
			kernel.Divide(dst, x, y)
		case opPow:
			high, low := m.spare[0][:len(dst)], m.spare[1]
			kernel.LogDoubleWord(high, low, x)
			kernel.Pow(dst, x, y, high, low)
		case opChainMultiply:
			kernel.ChainMultiply(dst, x, y)
		case opChainDivide:
			kernel.ChainDivide(dst, x, y)
		case opWhereLess:
			kernel.WhereLess(dst, x, y, m.block(in.in[2]), m.block(in.in[3]))
		case opWhereLessEq:
			kernel.WhereLessEq(dst, x, y, m.block(in.in[2]), m.block(in.in[3]))
		case opOfLarger:
			kernel.OfLarger(dst, x, y, m.block(in.in[2]), m.block(in.in[3]))
		case opKeepNaN:
			kernel.KeepNaN(dst, x, y)
		case opGradient:
			kernel.Gradient(dst, x, y, m.block(xSlot), p)
		}
	}
}

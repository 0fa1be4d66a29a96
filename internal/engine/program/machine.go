package program

import (
	"unsafe"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

var jobInputs = [Jobs][]kernel.Base{
	Value: {kernel.XBase}, Gradient: {kernel.XBase, kernel.DyBase},
	Gated: {kernel.XBase, kernel.UpBase}, GatedGradients: {kernel.XBase, kernel.DyBase, kernel.UpBase},
	TrainingValue: {kernel.XBase}, TrainingGradients: {kernel.XBase, kernel.DyBase},
}

func (j Job) inputs() []kernel.Base { return jobInputs[j] }

// Address returns where s starts, or nil.
func Address[T any](s []T) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(s))) }

// CanStream reports whether an output starts a cache line.
func CanStream(output *byte) bool { return uintptr(unsafe.Pointer(output))%cacheLine == 0 }

// Run computes length elements, outside training. Slices that p's Job does not use may be nil, and an output may be any input.
func (p *Program) Run(length int, output, secondOutput, x, dy, up *byte) {
	var m Machine
	m.Start(p)
	m.Point(output, secondOutput, x, dy, up)
	m.SetUp(length)
	for from := 0; from < length; from += p.blockLength {
		m.RunBlock(from, min(p.blockLength, length-from))
	}
	m.Stop()
}

// BlockLength returns the most elements that RunBlock takes.
func (p *Program) BlockLength() int { return p.blockLength }

// A Machine is a program with memory for its registers. Its methods fill it in place, since copying it would be much of a short call.
type Machine struct {
	*Program
	scratch *memory.Scratch
	slices  [kernel.BlocksBase]*byte // the caller's
	padded  *byte                    // a strip for each of those
	bases   kernel.Bases
}

// Start takes memory for p's registers.
func (m *Machine) Start(p *Program) {
	m.Program = p
	m.bases[kernel.BlocksBase], m.bases[kernel.StripsBase] = m.take(p.blocksBytes), m.take(p.stripsBytes)
}

// take returns memory that lasts until Stop. The lightest programs need none, and borrowing would be a twentieth of their time.
func (m *Machine) take(bytes int) *byte {
	if bytes == 0 {
		return nil
	}
	if m.scratch == nil {
		m.scratch = memory.Borrow()
	}
	return &memory.Take[byte](m.scratch, bytes)[0]
}

// Stop makes the outputs visible to other threads, and gives the memory back.
func (m *Machine) Stop() {
	m.run(m.finish, 1)
	if m.scratch != nil {
		m.scratch.Release()
	}
}

// Point gives m the addresses of the caller's slices, as [Program.Run] takes them.
func (m *Machine) Point(output, secondOutput, x, dy, up *byte) {
	s := &m.slices
	s[kernel.OutputBase], s[kernel.SecondOutputBase], s[kernel.XBase], s[kernel.DyBase], s[kernel.UpBase] = output, secondOutput, x, dy, up
}

// Learned returns the first length elements of the block from which a program in training reads parameter i.
func (m *Machine) Learned(i, length int) []float32 {
	return kernel.Slice[float32](m.learned[i], &m.bases, 0, length)
}

// Sum is Learned for the block to which TrainingGradients adds the gradients of parameter i.
func (m *Machine) Sum(i, length int) []float32 {
	return kernel.Slice[float32](m.sums[i], &m.bases, 0, length)
}

// SetUp prepares for blocks of up to length elements. In training, the parameters must be in place.
func (m *Machine) SetUp(length int) { m.run(m.setup, min(length, m.setupLength)) }

// RunBlock computes length elements, from the given one on. It may add anything to the sums beyond that length.
func (m *Machine) RunBlock(from, length int) {
	rest := length & (m.stripLength - 1)
	if rest < length {
		for base := range m.slices {
			if m.slices[base] != nil {
				m.bases[base] = advance(m.slices[base], from*m.Format.size())
			}
		}
		m.run(m.body, length-rest)
	}
	if rest > 0 {
		m.runPadded(from+length-rest, length-rest, rest)
	}
}

// runPadded computes less than a strip, which starts at element from of the slices and inBlock of the block.
// The interpreter takes whole strips, so the elements go through copies.
func (m *Machine) runPadded(from, inBlock, length int) {
	if m.padded == nil {
		m.padded = m.take(len(m.slices) * kernel.StripBytes)
	}
	size := m.Format.size()
	callers := func(base kernel.Base) []byte { return unsafe.Slice(advance(m.slices[base], from*size), length*size) }
	padded := func(base kernel.Base) []byte { return unsafe.Slice(m.bases[base], length*size) }
	for base := range m.slices {
		m.bases[base] = advance(m.padded, base*kernel.StripBytes)
	}
	for _, base := range m.Job.inputs() {
		copy(padded(base), callers(base))
	}
	blocks := m.bases[kernel.BlocksBase]
	if blocks != nil {
		m.bases[kernel.BlocksBase] = advance(blocks, inBlock*m.Format.laneSize())
	}
	m.run(m.body, length)
	m.bases[kernel.BlocksBase] = blocks
	copy(callers(kernel.OutputBase), padded(kernel.OutputBase))
	if m.Job == GatedGradients {
		copy(callers(kernel.SecondOutputBase), padded(kernel.SecondOutputBase))
	}
}

func (m *Machine) run(instructions []instruction, length int) {
	for i := range instructions {
		switch in := &instructions[i]; {
		case in.steps != nil:
			m.interpret(in.steps, length)
		case m.Format == Float64:
			runCall[float64](in, m, length)
		default:
			runCall[float32](in, m, length)
		}
	}
}

func (m *Machine) interpret(steps []kernel.Step, length int) {
	if b := &m.bases; m.Format == Float64 {
		kernel.Interpret[float64](&steps[0], length, b[0], b[1], b[2], b[3], b[4], b[5], b[6])
	} else {
		kernel.Interpret[float32](&steps[0], length, b[0], b[1], b[2], b[3], b[4], b[5], b[6])
	}
}

func advance(address *byte, bytes int) *byte {
	return (*byte)(unsafe.Add(unsafe.Pointer(address), bytes))
}

func sizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

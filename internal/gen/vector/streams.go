package vector

import (
	"github.com/ogive-go/ogive/internal/gen/formula"
	"github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/plan"
)

// A step is one turn of a loop over contiguous elements.
type step struct {
	vectors  int
	elements int // how far to advance
	mode     Mode
	streamed bool    // its stores are Streamed
	active   ir.Expr // the lanes that count, unless the mode is Whole
}

// along covers count elements: unrolled, then by single vectors, then by a masked
// one or by single elements. Every step does the same arithmetic, so a result
// does not depend on its position.
func (f *Function) along(count Reg, unroll int, body func(step)) {
	loop := func(need int, s step) { f.Loop(count, need, s.elements, func() { body(s) }) }
	if unroll > 1 {
		loop(unroll*f.Lanes, step{vectors: unroll, elements: unroll * f.Lanes})
	}
	loop(f.Lanes, step{vectors: 1, elements: f.Lanes})

	partial := step{vectors: 1, elements: 1, mode: One, active: active(count)}
	if f.ISA.CanMask {
		partial.elements, partial.mode = f.Lanes, Masked
	}
	loop(1, partial)
}

func active(count Reg) ir.Expr { return ir.Make(ir.Node{Op: OpActive, N: int(count)}) }

// streams are the slices that a kernel walks through together.
type streams struct {
	dst      Reg // 0 if unused, as for inputs
	inputs   [len(plan.InputNames)]Reg
	shared   [formula.SharedRows]Reg
	from, to ir.Format
}

// A place is a position relative to the streams.
type place struct {
	step
	elements int
	index    Reg
	pairs    bool // each lane takes two 16-bit elements
}

func (f *Function) openStreams(from, to ir.Format, writes bool, roots ...ir.Expr) streams {
	s := streams{from: from, to: to}
	if m, ok := f.Machine.(Keeper); ok && (from == ir.BFloat16 || to == ir.BFloat16) {
		m.KeepForBFloat16(f.reserve, f.reserveMask)
	}
	if writes {
		s.dst = f.Word("dst_base")
	}
	for i, name := range plan.InputNames {
		if ir.Contains(ir.Input(i), roots...) {
			s.inputs[i] = f.Word(name + "_base")
		}
	}
	return s
}

// pointers lists where s keeps the registers that are in use.
func (s *streams) pointers() []*Reg {
	var used []*Reg
	for _, r := range []*Reg{&s.dst, &s.inputs[0], &s.inputs[1], &s.shared[0], &s.shared[1]} {
		if *r != 0 {
			used = append(used, r)
		}
	}
	return used
}

func (at place) access(base Reg, format ir.Format) Access {
	a := Access{Base: base, Index: at.index, Offset: at.elements * format.Size(), Format: format, Mode: at.mode}
	if at.mode == Masked {
		a.Count = Reg(at.active.Node().N)
	}
	if at.pairs {
		a.Format = ir.Float32
	}
	return a
}

// read returns e with its inputs loaded from a place.
func (s *streams) read(at place, e ir.Expr) ir.Expr {
	loads := map[ir.Expr]ir.Expr{}
	for i, base := range s.inputs {
		loads[ir.Input(i)] = Load(at.access(base, s.from), at.active)
	}
	at.index = 0
	for i, base := range s.shared {
		loads[formula.Shared(i)] = Load(at.access(base, s.from), at.active)
	}
	return ir.Substitute(e, loads)
}

func (s *streams) store(at place, value ir.Expr) ir.Expr {
	a := at.access(s.dst, s.to)
	if at.streamed {
		a.Mode = Streamed
	}
	return Store(a, value, at.active)
}

func (s *streams) format(pointer *Reg) ir.Format {
	if pointer == &s.dst {
		return s.to
	}
	return s.from
}

// CacheLine is the size of a cache line in bytes.
const CacheLine = 64

// prefetch asks for what lies some bytes ahead of a place, once for each cache line.
// Fetching the output too pays only where the hardware cannot follow the stride.
func (s *streams) prefetch(fetch func(Access), at place, ahead int, output bool) {
	for _, r := range []*Reg{&s.dst, &s.inputs[0], &s.inputs[1]} {
		if a := at.access(*r, s.format(r)); *r != 0 && a.Offset%CacheLine == 0 && (output || r != &s.dst) {
			a.Offset += ahead
			fetch(a)
		}
	}
}

func (s *streams) advance(f *Function, elements int) {
	for _, r := range s.pointers() {
		f.AddConstant(*r, elements*s.format(r).Size())
	}
}

func (s *streams) advanceBy(f *Function, bytes Reg) {
	for _, r := range s.pointers() {
		f.Add(*r, bytes)
	}
}

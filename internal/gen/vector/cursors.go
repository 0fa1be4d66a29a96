package vector

import (
	"fmt"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// A step is one iteration of a loop over contiguous elements.
type step struct {
	vectors  int
	elements int // how far to advance
	mode     Mode
	streamed bool    // its stores are Streamed
	active   ir.Expr // the lanes that count, unless the mode is Whole
}

// along writes the loops over count elements: an unrolled one, one for single vectors, and one for a masked
// vector or single elements. Every step does the same arithmetic, so a result
// does not depend on its position.
func (f *Function) along(count Reg, unroll int, body func(step)) {
	loop := func(comment string, need int, s step) { f.Loop(comment, count, need, s.elements, func() { body(s) }) }
	if unroll > 1 {
		loop(fmt.Sprintf("%d vectors at a time, interleaved.", unroll), unroll*f.Lanes, step{vectors: unroll, elements: unroll * f.Lanes})
	}
	loop("One vector at a time.", f.Lanes, step{vectors: 1, elements: f.Lanes})
	if f.ISA.CanMask {
		loop("The last, partial vector, under a mask.", 1, step{vectors: 1, elements: f.Lanes, mode: Masked, active: active(count)})
	} else {
		loop("The last elements, one at a time.", 1, step{vectors: 1, elements: 1, mode: One, active: active(count)})
	}
}

func active(count Reg) ir.Expr { return ir.Make(ir.Node{Op: OpActive, N: int(count)}) }

// A cursor is a slice argument, and the register that points into it.
type cursor struct {
	decl.Arg
	reg Reg
}

// cursors are the slices that a loop walks through together.
type cursors []cursor

// A place is a position relative to the cursors.
type place struct {
	step
	elements int
	index    Reg  // if not 0, holds the bytes to another row
	pairs    bool // each lane takes two 16-bit elements
}

// openCursors points a new register at the start of each output among args, and of each input that the roots read.
func (f *Function) openCursors(args decl.Signature, roots ...ir.Expr) cursors {
	var all cursors
	for _, a := range args {
		if a.Kind == decl.Output || ir.Contains(a.Value, roots...) {
			all = append(all, cursor{a, f.Word(a.Name + "_base")})
		}
	}
	return all
}

// prepareFormats lets the machine set up what it needs to load and store the arguments.
func (f *Function) prepareFormats(args decl.Signature) {
	for _, a := range args {
		if m, ok := f.Machine.(BFloat16Preparer); ok && a.Format == ir.BFloat16 {
			m.PrepareBFloat16(f.reserve, f.reserveMask)
			return
		}
	}
}

func (at place) access(c cursor) Access {
	a := Access{Base: c.reg, Index: at.index, Offset: at.elements * c.Format.Size(), Format: c.Format, Mode: at.mode}
	if c.Kind == decl.PerColumn {
		a.Index = 0
	}
	if at.mode == Masked {
		a.Count = Reg(at.active.Node().N)
	}
	if at.pairs {
		a.Format = ir.Float32
	}
	return a
}

// loads maps each argument that expressions read to its load from a place.
func (all cursors) loads(at place) map[ir.Expr]ir.Expr {
	loads := map[ir.Expr]ir.Expr{}
	for _, c := range all {
		if c.Value.Exists() {
			loads[c.Value] = Load(at.access(c), at.active)
		}
	}
	return loads
}

// store returns the statement that writes value to a place in the named output.
func (all cursors) store(name string, at place, value ir.Expr) ir.Expr {
	for _, c := range all {
		if c.Name == name {
			a := at.access(c)
			if at.streamed {
				a.Mode = Streamed
			}
			return Store(a, value, at.active)
		}
	}
	panic("vector: no output " + name)
}

// strand returns the work at one place: the first roots, which are the values of stores, and then the stores. The inputs
// of any further roots are loaded before the stores too, since an output may be an input.
func (all cursors) strand(at place, stores []decl.Store, roots []ir.Expr) Strand {
	var strand Strand
	loads := all.loads(at)
	for _, value := range roots[:len(stores)] {
		strand = append(strand, ir.Substitute(value, loads))
	}
	for _, c := range all {
		if ir.Contains(c.Value, roots[len(stores):]...) {
			strand = append(strand, loads[c.Value])
		}
	}
	for i, s := range stores {
		strand = append(strand, all.store(s.Name, at, strand[i]))
	}
	return strand
}

// CacheLine is the size of a cache line in bytes.
const CacheLine = 64

// prefetch asks for the data that lies some bytes ahead of a place, once for each cache line.
// Fetching the outputs too pays only where the hardware cannot follow the stride.
func (all cursors) prefetch(fetch func(Access), at place, ahead int, outputs bool) {
	for _, c := range all {
		wanted := c.Kind == decl.Input || c.Kind == decl.Output && (outputs || c.Value.Exists())
		if a := at.access(c); wanted && !c.Cached && a.Offset%CacheLine == 0 {
			a.Offset += ahead
			fetch(a)
		}
	}
}

func (all cursors) advance(f *Function, elements int) {
	for _, c := range all {
		f.AddConstant(c.reg, elements*c.Format.Size())
	}
}

func (all cursors) advanceBy(f *Function, bytes Reg) {
	for _, c := range all {
		f.Add(c.reg, bytes)
	}
}

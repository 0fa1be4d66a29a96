package vector

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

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

package vector

import (
	"github.com/ogive-go/ogive/internal/gen/formula"
	"github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/plan"
)

// Kernel returns the assembly text of k.
func Kernel(isa *ISA, pool *Pool, name string, k plan.Kernel) string {
	switch k := k.(type) {
	case plan.Map:
		value := k.Value
		if k.TimesY {
			value = ir.Mul(value, ir.Input(1))
		}
		s := new(Signature).Slices("dst", "x", "y").Floats(k.Format.Lane(), plan.ParamNames[:]...)
		return elementwise(isa, pool, name, s, value, k.Format, k.Format.Lane(), k.Format)
	case plan.Conversion:
		return elementwise(isa, pool, name, new(Signature).Slices("dst", "x"), k.Output, k.From, k.Lane, k.To)
	case plan.Tile:
		return tile(isa, pool, name, k)
	case plan.Transposition:
		return transposition(isa, pool, name)
	case plan.Peak:
		return peak(isa, pool, name)
	}
	return lines(isa, pool, name, k.(plan.Lines))
}

// isLight reports whether the roots are so little work that memory is the bound.
func isLight(roots ...ir.Expr) bool { return len(ir.Order(roots...)) < 20 }

// isHeavy reports whether value is so much work that even main memory is not the bound.
func isHeavy(value ir.Expr) bool { return len(ir.Order(value)) > 40 }

// streamAhead is how many bytes ahead to prefetch data that comes from main memory.
const streamAhead = 4096

func elementwise(isa *ISA, pool *Pool, name string, s *Signature, value ir.Expr, from, lane, to ir.Format) string {
	value = ir.Lower(value, isa.Target(lane))
	limit, lookups := isa.Unroll, 0
	for _, e := range ir.Order(value) {
		if e.Op() == ir.OpLookup {
			lookups++
		}
	}
	// Many tables want the registers.
	if isLight(value) || lookups > 4 {
		limit = min(limit, 4)
	}
	// Unrolled steps take bfloat16 numbers in pairs, which need not move between lanes.
	values, pairs := []ir.Expr{value}, from == ir.BFloat16 && to == from
	if pairs {
		values = []ir.Expr{formula.ForBFloat16(value), formula.OnPairs(value)}
		limit = min(limit, 4)
	}
	return Assemble(isa, pool, name, lane, s, limit, func(f *Function, unroll int) {
		count := f.Word("dst_len")
		st := f.openStreams(from, to, true, value)
		values := f.hoist(func(i int) ir.Expr {
			return ir.Make(ir.Node{Op: OpArgument, Ref: f.Argument(plan.ParamNames[i])})
		}, values...)

		body := func(s step) {
			var stores []ir.Expr
			vectors := min(len(values), s.vectors) // that go to each strand
			for k := 0; k < s.vectors; k += vectors {
				at := place{elements: k * f.Lanes, step: s, pairs: vectors == 2}
				if s.streamed {
					st.prefetch(f.Prefetch, at, streamAhead, false)
				}
				stores = append(stores, st.store(at, st.read(at, values[vectors-1])))
			}
			f.Block(stores)
			st.advance(f, s.elements)
		}
		if !isHeavy(value) {
			f.stream(count, st.dst, min(unroll*len(values), 4), body)
		}
		if isLight(value) && from == lane && to == lane && isa.Bytes == CacheLine {
			unroll = 1 // the hardware prefetches best for one line a turn
		}
		f.along(count, unroll*len(values), body)
	})
}

// stream takes what whole steps it can past the caches, if the caller asks for that: see
// kernel.StreamLength. An ordinary store would first read the line that it replaces.
func (f *Function) stream(count, dst Reg, vectors int, body func(step)) {
	m, ok := f.Machine.(Streamer)
	if !ok {
		return
	}
	f.skippable(func(end string) {
		excess, s := f.Word("x_len"), step{vectors: vectors, elements: vectors * f.Lanes, streamed: true}
		f.Subtract(excess, count)
		f.JumpIfLess(excess, plan.StreamLength, end)
		m.JumpIfUnaligned(dst, end)
		f.Loop(count, s.elements, s.elements, func() { body(s) })
		m.Fence()
	})
}

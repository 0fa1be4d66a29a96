package vector

import (
	"fmt"
	"slices"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// Kernel returns the assembly text of k.
func Kernel(isa *ISA, pool *Pool, name string, k decl.Function) string {
	switch k := k.(type) {
	case decl.Elementwise:
		return elementwise(isa, pool, name, k)
	case decl.Tile:
		return tile(isa, pool, name, k)
	case decl.Transpose:
		return transpose(isa, pool, name, k)
	case decl.Peak:
		return peak(isa, pool, name, k)
	}
	return pass(isa, pool, name, k.(decl.Pass))
}

// isLight reports whether the roots are so little work that memory is the bound.
func isLight(roots ...ir.Expr) bool { return len(ir.Order(roots...)) < 20 }

// isHeavy reports whether the roots are so much work that even main memory is not the bound.
func isHeavy(roots ...ir.Expr) bool { return len(ir.Order(roots...)) > 40 }

// streamAhead is how many bytes ahead to prefetch data that comes from main memory.
const streamAhead = 4096

func mapped(roots []ir.Expr, f func(ir.Expr) ir.Expr) []ir.Expr {
	results := make([]ir.Expr, len(roots))
	for i, root := range roots {
		results[i] = f(root)
	}
	return results
}

// lowered returns the roots of k in the operations of an instruction set.
func lowered(isa *ISA, k *decl.Body) []ir.Expr {
	return mapped(k.Roots(), func(root ir.Expr) ir.Expr { return ir.Lower(root, isa.Target(k.Format.Lane())) })
}

func elementwise(isa *ISA, pool *Pool, name string, k decl.Elementwise) string {
	roots, lane, data := lowered(isa, k.Body), k.Format.Lane(), k.Args(decl.Output, decl.Input)
	limit, lookups := isa.Unroll, 0
	for _, e := range ir.Order(roots...) {
		if e.Op() == ir.OpLookup {
			lookups++
		}
	}
	// Many tables need the registers for themselves.
	if isLight(roots...) || lookups > 4 {
		limit = min(limit, 4)
	}
	// Unrolled steps take bfloat16 numbers two to a lane, which saves moving them between lanes.
	values, vectorsPerStrand := roots, 1
	if k.Format == ir.BFloat16 {
		values, vectorsPerStrand = append(mapped(roots, roundedToBFloat16), mapped(roots, onBFloat16Pairs)...), 2
		limit = min(limit, 4)
	}
	converts := slices.ContainsFunc(data, func(a decl.Arg) bool { return a.Format != lane })

	return Assemble(isa, pool, name, lane, k.Signature(), limit, func(f *Function, unroll int) {
		count := f.Word(data[0].Name + "_len")
		f.prepareFormats(data)
		cursors := f.openCursors(data, roots...)
		values := f.hoist(ir.Invariants(values...), f.scalars(k.Body), values)

		body := func(s step) {
			var strands []Strand
			vectors := min(vectorsPerStrand, s.vectors)
			for v := 0; v < s.vectors; v += vectors {
				at := place{elements: v * f.Lanes, step: s, pairs: vectors == 2}
				if s.streamed {
					cursors.prefetch(f.Prefetch, at, streamAhead, false)
				}
				strands = append(strands, cursors.strand(at, k.Stores, values[(vectors-1)*len(roots):][:len(roots)]))
			}
			f.Block(strands)
			cursors.advance(f, s.elements)
		}
		if k.Streams && !isHeavy(roots...) {
			f.stream(count, cursors, min(unroll*vectorsPerStrand, 4), body)
		}
		if isLight(roots...) && !converts && isa.Bytes == CacheLine {
			unroll = 1 // the hardware prefetches best for one cache line an iteration
		}
		f.along(count, unroll*vectorsPerStrand, body)
	})
}

// stream writes a loop that stores past the caches, which runs if the caller's flag asks for it and the
// outputs are aligned. An ordinary store would first read the cache line that it replaces.
func (f *Function) stream(count Reg, all cursors, vectors int, body func(step)) {
	m, ok := f.Machine.(Streamer)
	if !ok {
		return
	}
	f.skippable(func(end string) {
		s := step{vectors: vectors, elements: vectors * f.Lanes, streamed: true}
		m.JumpIf(f.Argument("stream"), false, end)
		for _, c := range all {
			if c.Kind == decl.Output {
				m.JumpIfUnaligned(c.reg, end)
			}
		}
		f.Loop(fmt.Sprintf("Streaming: %d vectors at a time, stored past the caches.", vectors), count, s.elements, s.elements, func() { body(s) })
		m.Fence()
	})
}

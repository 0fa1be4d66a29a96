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
	case decl.Window:
		return window(isa, pool, name, k)
	case decl.Pooling:
		return pooling(isa, pool, name, k)
	case decl.Transpose:
		return transpose(isa, pool, name, k)
	case decl.Interpreter:
		return interpreter(isa, pool, name, k)
	case decl.Peak:
		return peak(isa, pool, name, k)
	}
	return pass(isa, pool, name, k.(decl.Pass))
}

// isLight reports whether the roots are so little work that the caches limit their speed.
func isLight(roots ...ir.Expr) bool { return len(ir.Order(roots...)) < 20 }

// isHeavy reports whether the roots are so much work that even main memory keeps up with them.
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

// An elementwiseWriter writes an elementwise kernel.
type elementwiseWriter struct {
	decl.Elementwise
	isa *ISA
	// values are what is stored. Unless paired is nil, unrolled loops store that instead: it takes
	// bfloat16 numbers two to a lane, which saves moving them between lanes.
	values, paired []ir.Expr
	light, heavy   bool
}

func elementwise(isa *ISA, pool *Pool, name string, k decl.Elementwise) string {
	w := newElementwiseWriter(isa, k)
	for _, s := range append(w.schedules(), schedule{width: 1, stages: 1}) {
		if text, fits := w.write(pool, name, s); fits {
			return text
		}
	}
	panic(tooFewRegisters(name))
}

func newElementwiseWriter(isa *ISA, k decl.Elementwise) *elementwiseWriter {
	roots := lowered(isa, k.Body)
	w := &elementwiseWriter{Elementwise: k, isa: isa, values: roots, light: isLight(roots...), heavy: isHeavy(roots...)}
	if k.Format == ir.BFloat16 {
		w.values, w.paired = mapped(roots, roundedToBFloat16), mapped(roots, onBFloat16Pairs)
	}
	return w
}

// write returns the text of the kernel, with the given schedule for its main loop.
func (w *elementwiseWriter) write(pool *Pool, name string, main schedule) (text string, fits bool) {
	k := w.Elementwise
	return assemble(w.isa, pool, name, k.Format.Lane(), k.Signature(), 4, func(f *Function, unroll int) {
		count := f.Word(k.Signature()[0].Name + "_len")
		cursors, values, unrolled := w.start(f)
		body := func(s step) {
			var strands []Strand
			for at := (place{step: s, pairs: w.paired != nil && s.vectors > 1}); at.elements < s.vectors*f.Lanes; at.elements += f.Lanes {
				if s.streamed {
					cursors.prefetch(f.Prefetch, at, streamAhead, false)
				}
				if at.pairs {
					strands, at.elements = append(strands, cursors.strand(at, k.Stores, unrolled)), at.elements+f.Lanes
				} else {
					strands = append(strands, cursors.strand(at, k.Stores, values))
				}
			}
			f.Block(strands)
			cursors.advance(f, s.elements)
		}
		if k.Streams && !w.heavy {
			if w.paired != nil {
				unroll += unroll % 2
			}
			f.stream(count, cursors, unroll, body)
		}
		if main.width*main.stages > 1 || w.paired != nil {
			w.pipeline(main, unrolled).write(f, cursors, count)
		}
		f.along(count, 1, body)
	})
}

// start opens the cursors, and computes what depends on the scalars alone.
// It returns what single vectors store, and what unrolled loops do.
func (w *elementwiseWriter) start(f *Function) (all cursors, values, unrolled []ir.Expr) {
	data, roots := w.Args(decl.Output, decl.Input), slices.Concat(w.values, w.paired)
	f.prepareFormats(data)
	all = f.openCursors(data, roots...)
	roots = f.hoist(ir.Invariants(roots...), f.scalars(w.Body), roots)
	return all, roots[:len(w.values)], roots[len(roots)-len(w.values):]
}

func (w *elementwiseWriter) pipeline(s schedule, roots []ir.Expr) *pipeline {
	return newPipeline(s, roots, w.Stores, w.isa.Masks == 0, w.paired != nil)
}

// schedules lists schedules for the main loop, best first.
func (w *elementwiseWriter) schedules() []schedule {
	converts := slices.ContainsFunc(w.Args(decl.Output, decl.Input), func(a decl.Arg) bool { return a.Format != w.Format.Lane() })
	switch {
	case w.light && !converts && w.isa.Bytes == CacheLine:
		return lockstep(1) // the hardware prefetches best for one cache line an iteration
	case w.light:
		return lockstep(4)
	case w.paired != nil:
		return rankSchedules(w.isa, w.isa.InFlight/2, w.trace)
	}
	return rankSchedules(w.isa, w.isa.InFlight, w.trace)
}

// trace is the kernel's tracer.
func (w *elementwiseWriter) trace(s schedule) *Function {
	trial, _ := withPins(func(pool *Pool, pins []ir.Expr) *Function {
		f := newFunction(w.isa, pool, w.Format.Lane(), w.Signature(), pins)
		cursors, _, roots := w.start(f)
		f.traces, f.depth = true, 1
		w.pipeline(s, roots).iteration(f, cursors)
		return f
	})
	return trial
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

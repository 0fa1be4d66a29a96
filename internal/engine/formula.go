package engine

import (
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/program"
	"github.com/ogive-go/ogive/internal/spec/expr"
)

// A formula is a user's activation. Its programs stand behind kernel.Activation values,
// so the code for threads, matrix products and norms runs it just as it runs the catalogue.
type formula struct {
	source     *expr.Formula
	simplified *expr.Node
	text       string

	forward, backward kernel.Activation

	programs [program.Jobs][program.Formats][2]atomic.Pointer[program.Program] // by job, format and streaming
}

// program returns a variant of f, which it compiles the first time.
func (f *formula) program(v program.Variant) *program.Program {
	slot := &f.programs[v.Job][v.Format][0]
	if v.Stream {
		slot = &f.programs[v.Job][v.Format][1]
	}
	p := slot.Load()
	if p == nil { // goroutines that meet here compile equal programs
		p = program.Compile(f.source, f.simplified, v, func(n *expr.Node) (forward, backward *kernel.Activation) {
			k := mustFunc(n).Kernels()
			return k.forward, k.backward
		})
		slot.Store(p)
	}
	return p
}

// A formulaRunner is [program.Program.Run] for any variant of a formula. It streams only if it is asked to and can.
type formulaRunner func(v program.Variant, length int, output, secondOutput, x, dy, up *byte)

func (f *formula) run(v program.Variant, length int, output, secondOutput, x, dy, up *byte) {
	if length > 0 {
		v.Stream = v.Stream && program.CanStream(output) && program.CanStream(secondOutput)
		f.program(v).Run(length, output, secondOutput, x, dy, up)
	}
}

// runGated runs one of a formula's programs for gated units on a run of the slices, and reports whether k is a formula.
func runGated[T Float](k *kernel.Activation, job program.Job, r run, output, secondOutput, gate, dy, up []T) bool {
	runFormula, isFormula := k.Formula.(formulaRunner)
	if isFormula {
		at := func(s []T) *byte { return program.Address(part(s, r)) }
		v := program.Variant{Job: job, Format: program.FormatOf[T](), Stream: r.stream}
		runFormula(v, r.to-r.from, at(output), at(secondOutput), at(gate), at(dy), at(up))
	}
	return isFormula
}

// formOf returns one of f's programs with the signature of an activation's kernel.
func formOf[S any, R kernel.Real](f *formula, job program.Job, format program.Format) kernel.ActivationFunc[S, R] {
	return func(dst, x, factor []S, _, _ R, stream bool) {
		dyOrUp := program.Address(factor)
		f.run(program.Variant{Job: job, Format: format, Stream: stream}, len(dst), program.Address(dst), nil, program.Address(x), dyOrUp, dyOrUp)
	}
}

// activation returns the forward or the backward pass of f.
func (f *formula) activation(job program.Job) kernel.Activation {
	return kernel.NewActivation(formulaRunner(f.run),
		formOf[float32, float32](f, job, program.Float32), formOf[float32, float32](f, program.Gated, program.Float32),
		formOf[float64, float64](f, job, program.Float64),
		formOf[uint16, float32](f, job, program.BFloat16), formOf[uint16, float32](f, job, program.Float16))
}

// formulas maps the text of each formula in use to a weak pointer to it. Equal
// texts share one formula, which makes Funcs comparable, and an entry goes when its last Func does.
var formulas sync.Map

// FormulaFunc returns the Func of a formula. If that is a function of the
// catalogue, and has neither a name nor learned parameters, it returns that function's Func.
func FormulaFunc(source *expr.Formula) Func {
	isPlain := source.Name == "" && len(source.Learned) == 0
	if root := source.Root; isPlain && root.Op == expr.Activation && root.Args[0].Op == expr.Input {
		return mustFunc(root) // as it is named: swish(1) does not become silu
	}
	text := source.String()
	if entry, ok := formulas.Load(text); ok {
		if f := entry.(weak.Pointer[formula]).Value(); f != nil {
			return Func{formula: f}
		}
	}
	simplified := program.Simplify(source)
	if name, params, ok := expr.AsActivation(simplified); ok && isPlain {
		if f, err := NewFunc(name, params...); err == nil {
			return f
		}
	}
	f := &formula{source: source, simplified: simplified, text: text}
	f.forward, f.backward = f.activation(program.Value), f.activation(program.Gradient)
	f.forward.Weight = weightOf(simplified)
	f.backward.Weight = f.forward.Weight
	return Func{formula: intern(f)}
}

// weightOf returns a low estimate of how many times as long as the fastest kernels a tree takes, so that a long formula gets threads sooner.
func weightOf(root *expr.Node) int {
	const stepsPerKernel = 12
	steps := 0
	for _, n := range root.Nodes() {
		switch {
		case program.IsHeavy(n):
			steps += stepsPerKernel
		case len(n.Args) > 0:
			steps++
		}
	}
	return steps / stepsPerKernel
}

// mustFunc returns the Func of an Activation or Slope node, whose parameters have been checked.
func mustFunc(n *expr.Node) Func {
	f := Func{index: uint8(catalogueIndex(n.Name))}
	if len(n.Args) > 1 {
		f.p = n.Args[1].Value
	}
	if len(n.Args) > 2 {
		f.q = n.Args[2].Value
	}
	return f
}

// intern returns the formula in use that has f's text, which is f unless another goroutine was quicker.
func intern(f *formula) *formula {
	pointer := weak.Make(f)
	for {
		entry, loaded := formulas.LoadOrStore(f.text, pointer)
		if !loaded {
			runtime.AddCleanup(f, func(text string) { formulas.CompareAndDelete(text, pointer) }, f.text)
			return f
		}
		if other := entry.(weak.Pointer[formula]).Value(); other != nil {
			return other
		}
		formulas.CompareAndDelete(f.text, entry) // it was collected, and its cleanup has yet to run
	}
}

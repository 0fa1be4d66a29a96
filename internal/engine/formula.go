package engine

import (
	"runtime"
	"sync"
	"weak"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/spec/expr"
)

// A formula is a user's activation, compiled. Its programs stand behind kernel.Activation
// values, so the code for threads, 16-bit types, gated units and matrix products
// runs it just as it runs the catalogue.
type formula struct {
	source *expr.Formula
	text   string

	forward, backward kernel.Activation

	// Each is compiled when it is first run. Those for training read the learned
	// parameters from slices; in the others they are constants.
	value, gradient, trainingValue, trainingGradients lazyProgram
}

type lazyProgram struct {
	once    sync.Once
	program *program
}

func (l *lazyProgram) get(compile func(*expr.Formula) *program, source *expr.Formula) *program {
	l.once.Do(func() { l.program = compile(source) })
	return l.program
}

// formulas maps the text of each formula in use to a weak pointer to it. Equal
// texts share one formula, which makes Funcs comparable, and an entry goes when its last Func does.
var formulas sync.Map

// FormulaFunc returns the Func of a formula. If that is a function of the
// catalogue, and has neither a name nor learned parameters, it returns that function's Func.
func FormulaFunc(source *expr.Formula) Func {
	if root := source.Root; root.Op == expr.Activation && root.Args[0].Op == expr.Input && source.Name == "" && len(source.Learned) == 0 {
		return mustFunc(root) // as it is named: swish(1) does not become silu
	}
	text := source.String()
	if entry, ok := formulas.Load(text); ok {
		if f := entry.(weak.Pointer[formula]).Value(); f != nil {
			return Func{formula: f}
		}
	}
	simplified := fixedTree(source)
	if name, params, ok := expr.AsActivation(simplified); ok && source.Name == "" && len(source.Learned) == 0 {
		if f, err := NewFunc(name, params...); err == nil {
			return f
		}
	}
	f := &formula{source: source, text: text}
	f.value.get(func(*expr.Formula) *program { return compileOutput(simplified) }, source)
	f.forward = kernel.NewActivation(runner[float32](&f.value, nil, source), runner[float64](&f.value, nil, source))
	f.backward = kernel.NewActivation(runner[float32](&f.gradient, compileGradient, source), runner[float64](&f.gradient, compileGradient, source))
	return Func{formula: intern(f)}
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

// runner returns a function that runs a program with the signature of an activation's kernel.
func runner[T kernel.Real](l *lazyProgram, compile func(*expr.Formula) *program, source *expr.Formula) kernel.ActivationFunc[T, T] {
	return func(dst, x, dy []T, _, _ T, stream bool) {
		if len(dst) == 0 {
			return
		}
		p, scratch := l.get(compile, source), memory.Borrow()
		block := p.blockLength(sizeOf[T]())
		m := newMachine[T](p, scratch, min(block, len(dst)))
		var results []T // of a block that is to be streamed, which most kernels cannot do themselves
		if stream {
			results = memory.Take[T](scratch, block)
		}
		m.run(p.setup)
		for i := range pieces(len(dst), block) {
			out := piece(dst, i, block)
			if stream {
				out = results[:len(out)]
			}
			m.point(out, piece(x, i, block), piece(dy, i, block))
			m.run(p.body)
			if stream {
				kernel.Affine(piece(dst, i, block), out, 1, T(negativeZero()), true)
			}
		}
		scratch.Release()
	}
}

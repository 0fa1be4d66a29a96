// Package program compiles users' formulas, and runs them on one thread.
//
// A formula's tree is lowered to a graph of what the kernels can do (lower.go), which is put in order (schedule.go) and
// given memory (layout.go). The result goes over the data a block at a time, and a block stays in the L1 cache.
// Each heavy function, such as exp, is a call of its kernel. All the light operations between two such calls are
// the steps of one call of [kernel.Interpret], which keeps their results in vector registers.
package program

import (
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/spec/expr"
)

// A Job is what a program computes from the inputs x, dy and up.
type Job uint8

const (
	Value          Job = iota // f(x)
	Gradient                  // dy·f′(x)
	Gated                     // f(x)·up
	GatedGradients            // (dy·up)·f′(x), and dy·f(x) as the second output

	// In training, the learned parameters are inputs too. Elsewhere they are constants.

	TrainingValue     // f(x)
	TrainingGradients // dy·f′(x), and it adds dy·∂f/∂a to a sum for each learned parameter a

	Jobs // their count
)

// A Format is the type of a program's inputs and outputs.
type Format uint8

const (
	Float32 Format = iota
	Float64
	BFloat16
	Float16

	Formats // their count
)

// FormatOf returns the Format of T.
func FormatOf[T kernel.Float]() Format {
	switch {
	case sizeOf[T]() == 4:
		return Float32
	case sizeOf[T]() == 8:
		return Float64
	case kernel.IsBFloat16[T]():
		return BFloat16
	}
	return Float16
}

// size returns the bytes of an element.
func (f Format) size() int { return formatSizes[f] }

var formatSizes = [Formats]int{Float32: 4, Float64: 8, BFloat16: 2, Float16: 2}

// laneSize returns the bytes of the numbers that it is computed in.
func (f Format) laneSize() int { return max(f.size(), 4) }

// A Variant says which of a formula's programs is meant. They all round alike, so Gated has the bits of Value times up.
type Variant struct {
	Job    Job
	Format Format
	Stream bool // the data is in main memory, and the outputs start cache lines
}

// A Catalogue returns the kernels of an Activation or a Slope node.
type Catalogue func(n *expr.Node) (forward, backward *kernel.Activation)

// A Program is a compiled formula. It is safe for concurrent use.
type Program struct {
	Variant
	setup  []instruction // computes what does not depend on the inputs, once for many blocks
	body   []instruction // writes the outputs last, so that they may be inputs
	finish []instruction // orders what was streamed before later stores

	blockLength int // in elements: a power of two, so that blocks fill a task
	stripLength int // of the longest strip, in elements
	setupLength int // the most elements that the setup must cover
	blocksBytes int // of all registers at kernel.BlocksBase
	stripsBytes int // and at kernel.StripsBase

	spare         [2]kernel.Operand // blocks for a call's own use
	learned, sums []kernel.Operand  // in training, blocks for each learned parameter
}

// An instruction is a call of one kernel: Interpret if it has steps, and otherwise a heavy function.
type instruction struct {
	steps []kernel.Step

	call
	dst, x, y kernel.Operand // y is x if the function has one input
}

// Compile returns a variant of f. simplified is what [Simplify] returned for f.
func Compile(f *expr.Formula, simplified *expr.Node, v Variant, catalogue Catalogue) *Program {
	b := expr.NewBuilder(f.Learned)
	if v.Job >= TrainingValue {
		b = expr.NewBuilder(nil)
	}
	if v.Job != Value && v.Job != Gated { // a derivative needs its own builder's nodes, and training the learned parameters
		simplified = b.Simplify(f.Root)
	}

	g := newGraph(v.Format, catalogue)
	var outputs, gradients []*node
	switch v.Job {
	case Value, TrainingValue:
		outputs = []*node{g.value(simplified)}
	case Gated:
		outputs = []*node{g.multiply(g.value(simplified), g.input(kernel.UpBase))}
	case GatedGradients:
		dy := g.input(kernel.DyBase)
		outputs = []*node{g.gradient(b.Derivative(simplified, b.Input()), g.multiply(dy, g.input(kernel.UpBase))), g.multiply(g.value(simplified), dy)}
	case TrainingGradients:
		for i, p := range f.Learned {
			gradients = append(gradients, g.addToSum(i, b.Derivative(simplified, b.Learned(p.Name, i))))
		}
		fallthrough
	case Gradient:
		outputs = []*node{g.gradient(b.Derivative(simplified, b.Input()), g.input(kernel.DyBase))}
	}

	var learned []*node
	if v.Job >= TrainingValue {
		for i := range f.Learned {
			learned = append(learned, g.learned(i))
		}
	}
	return schedule(v, outputs, gradients, learned).layOut()
}

// Simplify returns the tree that is computed outside training, with each learned parameter at its initial value.
func Simplify(f *expr.Formula) *expr.Node { return expr.NewBuilder(f.Learned).Simplify(f.Root) }

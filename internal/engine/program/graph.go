package program

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive/internal/engine/kernel"
)

// A node is a value with a number for each element, and says exactly how that is computed and rounded.
type node struct {
	definition
	varies bool // it depends on the caller's inputs
	height int  // of the longest chain of operations that leads to it

	// These belong to the scheduler.
	uses     int
	register *register // where it is in memory, once it is
}

// A definition is what makes two nodes the same.
type definition struct {
	kind      kind
	operation kernel.Operation // of a step
	args      [kernel.MaxOperands]*node
	bits      uint64 // of a number; the Base of an input; or the index of a learned parameter or its sum
	call
}

type kind uint8

const (
	aNumber kind = iota
	anInput
	aLearned
	aSum
	aStep // a light operation, which the interpreter runs
	aCall // a heavy function, which has a kernel
)

// A call names a heavy function.
type call struct {
	function   function
	activation *kernel.Activation // for callActivation, with the parameters p and q
	p, q       float64            // p is also the exponent of callWholePower
	cubics     *[2]cubic          // for callRational: the dividend and the divisor
}

func (n *node) number() float64 { return math.Float64frombits(n.bits) }

// A graph holds the nodes of one program, each once.
type graph struct {
	format    Format
	catalogue Catalogue
	nodes     map[definition]*node
}

func newGraph(format Format, catalogue Catalogue) *graph {
	return &graph{format, catalogue, map[definition]*node{}}
}

func (g *graph) intern(d definition) *node {
	n := g.nodes[d]
	if n == nil {
		n = &node{definition: d, varies: d.kind == anInput}
		for _, arg := range d.args {
			if arg != nil {
				n.varies, n.height = n.varies || arg.varies, max(n.height, arg.height+1)
			}
		}
		g.nodes[d] = n
	}
	return n
}

func (g *graph) number(v float64) *node {
	return g.intern(definition{kind: aNumber, bits: math.Float64bits(v)})
}

func (g *graph) learned(index int) *node {
	return g.intern(definition{kind: aLearned, bits: uint64(index)})
}

// input returns one of the caller's slices, widened if it has 16 bits.
func (g *graph) input(base kernel.Base) *node {
	n := g.intern(definition{kind: anInput, bits: uint64(base)})
	switch g.format {
	case BFloat16:
		return g.step(kernel.OpLoadBFloat16, n)
	case Float16:
		return g.step(kernel.OpLoadFloat16, n)
	}
	return n
}

func (g *graph) step(operation kernel.Operation, args ...*node) *node {
	d := definition{kind: aStep, operation: operation}
	copy(d.args[:], args)
	return g.intern(d)
}

// call returns a heavy function of x and, unless that is nil, y.
func (g *graph) call(c call, x, y *node) *node {
	return g.intern(definition{kind: aCall, call: c, args: [kernel.MaxOperands]*node{x, y}})
}

// negativeZero can be added to any number without changing it, even to −0.
func (g *graph) negativeZero() *node { return g.number(math.Copysign(0, -1)) }

func (g *graph) multiply(u, v *node) *node {
	switch one := g.number(1); {
	case u == one:
		return v
	case v == one:
		return u
	case u == v || u.kind == aNumber || v.kind == aNumber:
		return g.mulAdd(u, v, g.negativeZero())
	}
	return g.step(kernel.OpMultiply, u, v)
}

func (g *graph) add(u, v *node) *node {
	switch {
	case u == v:
		return g.multiply(u, g.number(2))
	case v.kind == aNumber:
		return g.mulAdd(u, g.number(1), v)
	}
	return g.step(kernel.OpAdd, u, v)
}

// mulAdd returns u·v + w. Two rounds of Horner's rule become one step.
func (g *graph) mulAdd(u, v, w *node) *node {
	if u == v {
		return g.step(kernel.OpSquareAdd, u, w)
	}
	for _, factors := range [][2]*node{{u, v}, {v, u}} {
		inner, variable := factors[0], factors[1]
		if w.kind != aNumber || variable.kind == aNumber || inner.kind != aStep || inner.operation != kernel.OpMulAdd || inner.args[2].kind != aNumber {
			continue
		}
		if i := slices.Index(inner.args[:2], variable); i >= 0 {
			return g.step(kernel.OpHorner, inner.args[1-i], variable, inner.args[2], w)
		}
	}
	return g.step(kernel.OpMulAdd, u, v, w)
}

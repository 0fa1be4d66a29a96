package engine

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/spec/expr"
)

// A program computes a formula as a list of kernel calls over one block of
// elements. What passes between the calls is held in registers: buffers of a block's
// length, few and short enough to stay in the L1 cache.
type program struct {
	setup     []instruction // fills the registers that do not depend on x, once for many blocks
	body      []instruction // its last instruction, and no other, writes the output
	registers int

	// In training: the register of each learned parameter, and the one in which its gradient adds up.
	learned, sums []slot
}

// An instruction is one call of a kernel.
type instruction struct {
	op         opcode
	dst        slot
	in         [4]slot
	p, q       float64
	more       []float64          // for the kernels that take more than two numbers
	activation *kernel.Activation // for opActivation
}

// A slot names a block: one of the caller's slices, or a register.
type slot int32

const (
	noSlot slot = iota
	outputSlot
	xSlot
	dySlot
	firstRegister
)

// fixedTree returns f simplified, with each learned parameter at its first value.
func fixedTree(f *expr.Formula) *expr.Node { return expr.NewBuilder(f.Learned).Simplify(f.Root) }

// compileOutput returns the program that stores a simplified tree.
func compileOutput(root *expr.Node) *program { return newCompiler(0, root).finish(root) }

// compileGradient returns the program that stores dy·f′(x).
func compileGradient(f *expr.Formula) *program {
	b := expr.NewBuilder(f.Learned)
	return compileOutput(timesDy(b.Derivative(b.Simplify(f.Root), b.Input())))
}

func compileTrainingValue(f *expr.Formula) *program {
	root := expr.NewBuilder(nil).Simplify(f.Root)
	return newCompiler(len(f.Learned), root).finish(root)
}

// compileTrainingGradients is compileGradient for a program that also adds dy·∂f/∂a to the sum of each learned parameter a.
func compileTrainingGradients(f *expr.Formula) *program {
	b := expr.NewBuilder(nil)
	root := b.Simplify(f.Root)
	var roots []*expr.Node
	for i, p := range f.Learned {
		roots = append(roots, b.Derivative(root, b.Learned(p.Name, i)))
	}
	dx := timesDy(b.Derivative(root, b.Input()))
	c := newCompiler(len(f.Learned), append(roots, dx)...)
	for _, derivative := range roots {
		sum := c.emit(instruction{op: opFill})
		k, rest := scaled(derivative)
		c.body = append(c.body, instruction{op: opProductCombine, dst: sum, in: [4]slot{c.value(rest), dySlot, sum}, p: k, q: 1})
		c.sums = append(c.sums, sum)
	}
	return c.finish(dx)
}

// opDy is the compiler's own kind of node, for the gradient that a backward pass is given.
const opDy = expr.OfLarger + 1

// timesDy returns dy·derivative, with the constant factor outside, where it merges with the product.
func timesDy(derivative *expr.Node) *expr.Node {
	dy := &expr.Node{Op: opDy}
	if k, rest := scaled(derivative); k != 1 {
		return expr.Apply(expr.Mul, expr.Num(k), expr.Apply(expr.Mul, rest, dy))
	}
	return expr.Apply(expr.Mul, derivative, dy)
}

// A compiler picks kernels for a simplified tree. At first every value gets a register of its own.
type compiler struct {
	program
	nodes     map[*expr.Node]*nodeState
	constants map[uint64]slot
	varies    []bool // for each slot: it depends on x or dy
}

type nodeState struct {
	uses     int
	keepsNaN bool // it is NaN wherever x is
	slot     slot
}

func newCompiler(learned int, roots ...*expr.Node) *compiler {
	c := &compiler{nodes: map[*expr.Node]*nodeState{}, constants: map[uint64]slot{}, varies: append(make([]bool, 0, 32), false, true, true, true)}
	for range learned {
		c.learned = append(c.learned, c.newRegister(false))
	}
	for _, root := range roots {
		c.visit(root)
	}
	return c
}

// visit counts a use of n.
func (c *compiler) visit(n *expr.Node) *nodeState {
	state := c.nodes[n]
	if state == nil {
		var keeps [4]bool
		for i, arg := range n.Args {
			keeps[i] = c.visit(arg).keepsNaN
		}
		state = &nodeState{keepsNaN: keepsNaN(n, keeps)}
		c.nodes[n] = state
	}
	state.uses++
	return state
}

// keepsNaN reports whether n is sure to be NaN, given which of its operands are.
func keepsNaN(n *expr.Node, args [4]bool) bool {
	switch {
	case n.Op == expr.Input:
		return true
	case n.Op == expr.Pow: // 1ʸ and x⁰ are 1 even for NaN
		return args[0] && (args[1] || n.Args[1].Op == expr.Number)
	case n.Op == expr.ChainMul:
		return args[0] && args[1]
	case n.Op == expr.ChainDiv:
		return args[0]
	case n.Op == expr.OfLarger:
		return (args[0] || args[1]) && (args[2] || args[3])
	case n.Op == expr.Call && n.Name == "where": // a comparison with NaN is false
		return (args[0] || args[1]) && args[2]
	}
	return args != [4]bool{}
}

func (c *compiler) newRegister(varies bool) slot {
	c.varies = append(c.varies, varies)
	return slot(len(c.varies) - 1)
}

// emit adds an instruction to the body, or to the setup if its inputs do not vary, and returns its result.
func (c *compiler) emit(in instruction) slot {
	varies := slices.ContainsFunc(in.in[:], func(s slot) bool { return c.varies[s] })
	in.dst = c.newRegister(varies)
	if varies {
		c.body = append(c.body, in)
	} else {
		c.setup = append(c.setup, in)
	}
	return in.dst
}

func (c *compiler) constant(v float64) slot {
	bits := math.Float64bits(v)
	if c.constants[bits] == noSlot {
		c.constants[bits] = c.emit(instruction{op: opFill, p: v})
	}
	return c.constants[bits]
}

// value returns the slot that holds n, and emits what computes it the first time.
func (c *compiler) value(n *expr.Node) slot {
	state := c.nodes[n]
	if state.slot == noSlot {
		state.slot = c.compute(n)
	}
	return state.slot
}

// call emits a kernel that takes whole blocks and no numbers.
func (c *compiler) call(op opcode, args ...*expr.Node) slot {
	in := instruction{op: op}
	for i, arg := range args {
		in.in[i] = c.value(arg)
	}
	return c.emit(in)
}

// negativeZero can be added to any number without changing it, even to −0.
func negativeZero() float64 { return math.Copysign(0, -1) }

func (c *compiler) compute(n *expr.Node) slot {
	if result := c.polynomial(n); result != noSlot {
		return result
	}
	switch n.Op {
	case expr.Input:
		return xSlot
	case opDy:
		return dySlot
	case expr.Number:
		return c.constant(n.Value)
	case expr.Learned:
		return c.learned[n.Index]
	case expr.Add:
		return c.sum(1, n)
	case expr.Mul:
		return c.product(n)
	case expr.Pow:
		return c.power(n)
	case expr.Div:
		if k, rest := scaled(n); rest != n {
			return c.affine(k, rest, negativeZero())
		}
		return c.call(opDivide, n.Args...)
	case expr.ChainMul:
		return c.call(opChainMultiply, n.Args...)
	case expr.ChainDiv:
		return c.call(opChainDivide, n.Args...)
	case expr.OfLarger:
		return c.call(opOfLarger, n.Args...)
	case expr.Activation:
		k := mustFunc(n).Kernels()
		return c.emit(instruction{op: opActivation, activation: k.forward, in: [4]slot{c.value(n.Args[0])}, p: k.p, q: k.q})
	case expr.Slope:
		if catalogueIndex(n.Name) < 0 {
			return c.call(opcodeOf(n.Name+"'"), n.Args[0])
		}
		return c.slopeTimes(n, c.constant(1))
	}
	if n.Name == "where" {
		condition, op := n.Args[0], opWhereLess
		if condition.Op == expr.LessEq {
			op = opWhereLessEq
		}
		return c.call(op, condition.Args[0], condition.Args[1], n.Args[1], n.Args[2])
	}
	return c.call(opcodeOf(n.Name), n.Args...)
}

// finish makes root the program's output, which is NaN wherever x is, and returns the program.
func (c *compiler) finish(root *expr.Node) *program {
	result := c.value(root)
	last := &instruction{}
	if len(c.body) > 0 {
		last = &c.body[len(c.body)-1]
	}
	switch keepsNaN := c.nodes[root].keepsNaN; {
	case !keepsNaN && last.dst == result && last.op == opMultiply:
		last.op, last.p = opGradient, 1
	case !keepsNaN && last.dst == result && last.op == opProductAffine && last.q == 0:
		last.op = opGradient
	case !keepsNaN:
		c.emit(instruction{op: opKeepNaN, in: [4]slot{xSlot, result}})
	case last.dst != result:
		c.emit(instruction{op: opAffine, in: [4]slot{result}, p: 1, q: negativeZero()})
	}
	c.body[len(c.body)-1].dst = outputSlot
	c.shareRegisters()
	p := c.program // without the compiler's maps
	return &p
}

// shareRegisters renumbers the registers, so that a value in the body takes over
// the register of one that is no longer needed, even one of its own inputs.
func (c *compiler) shareRegisters() {
	renamed, lastUse := make([]slot, len(c.varies)), make([]int, len(c.varies))
	fresh := func() slot {
		c.registers++
		return firstRegister + slot(c.registers-1)
	}
	for s, varies := range c.varies {
		if renamed[s] = slot(s); slot(s) >= firstRegister && !varies {
			renamed[s] = fresh()
		}
	}
	for i, in := range c.body {
		for _, s := range in.in {
			lastUse[s] = i
		}
	}
	var free []slot
	for i, in := range c.body {
		for j, s := range in.in {
			if s >= firstRegister && c.varies[s] && lastUse[s] == i && !slices.Contains(in.in[:j], s) {
				free = append(free, renamed[s])
			}
		}
		switch {
		case in.dst < firstRegister || !c.varies[in.dst]:
		case len(free) > 0:
			renamed[in.dst], free = free[len(free)-1], free[:len(free)-1]
		default:
			renamed[in.dst] = fresh()
		}
	}

	rename := func(slots []slot) {
		for i, s := range slots {
			slots[i] = renamed[s]
		}
	}
	rename(c.learned)
	rename(c.sums)
	for _, list := range [][]instruction{c.setup, c.body} {
		for i := range list {
			rename(list[i].in[:])
			list[i].dst = renamed[list[i].dst]
		}
	}
}

package vector

import (
	"math/bits"
	"slices"

	"github.com/ogive-go/ogive/internal/gen/ir"
)

// An allocator gives registers to the values of one block. When they run out, it
// drops a value that can be loaded again; it never spills to the stack.
type allocator struct {
	*Function
	order    []ir.Expr
	position int
	uses     map[ir.Expr][]int // positions, ascending
	stores   map[Access]int    // the position of the first store at each offset

	vectors, masks registerFile
}

// A registerFile holds the value in each register.
type registerFile struct {
	holds []ir.Expr
	free  uint32
}

func newAllocator(f *Function, order []ir.Expr) *allocator {
	a := &allocator{
		Function: f, order: order, uses: map[ir.Expr][]int{}, stores: map[Access]int{},
		vectors: registerFile{make([]ir.Expr, f.ISA.Vectors), uint32(1<<f.ISA.Vectors-1) &^ f.reserved},
		masks:   registerFile{make([]ir.Expr, f.ISA.Masks), 1<<(f.ISA.Masks-f.keptMasks) - 1},
	}
	for i, e := range slices.Backward(order) {
		n := e.Node()
		for _, arg := range n.Operands() {
			a.uses[arg] = slices.Insert(a.uses[arg], 0, i)
		}
		if n.Op == OpStore {
			a.stores[offsetOf(n)] = i
		}
	}
	for _, e := range order {
		if e.Op().IsConstant() && f.depth > 0 {
			f.constants = append(f.constants, e)
		}
	}
	return a
}

// offsetOf is what a load and a store have in common if they may meet, in place.
func offsetOf(n ir.Node) Access {
	access := n.Ref.(Access)
	return Access{Index: access.Index, Offset: access.Offset / access.Format.Size()}
}

// reloadable reports whether e can be had at any of its uses, from no other value.
func (a *allocator) reloadable(e ir.Expr) bool {
	n := e.Node()
	if n.Op != OpLoad || n.Args[0].Exists() {
		return n.Op.IsConstant() || n.Op == opVariable
	}
	store, stored := a.stores[offsetOf(n)]
	return !stored || slices.Max(a.uses[e]) <= store
}

// nextUse returns the first position after the current one that reads e, or -1.
func (a *allocator) nextUse(e ir.Expr) int {
	for _, position := range a.uses[e] {
		if position > a.position {
			return position
		}
	}
	return -1
}

func (a *allocator) file(e ir.Expr) *registerFile {
	if a.ISA.Masks > 0 && (e.Op().IsComparison() || e.Op() == OpActive) {
		return &a.masks
	}
	return &a.vectors
}

// operand returns the register of e, and loads it if need be.
func (a *allocator) operand(e ir.Expr) int {
	if r, ok := a.pinned[e]; ok {
		return r
	}
	if e.Op() == opVariable {
		return e.Node().N
	}
	r := slices.Index(a.file(e).holds, e)
	if r < 0 {
		r = a.take(e)
		a.Emit(e.Node(), r, nil)
	}
	return r
}

func (a *allocator) compute(e ir.Expr) {
	n := e.Node()
	var args []int
	for _, arg := range n.Operands() {
		if args = append(args, a.operand(arg)); a.spilled {
			return
		}
	}
	switch n.Op {
	case opAssign:
		a.Emit(ir.Node{Op: OpCopy}, n.N, args)
	case opAccumulate:
		a.Emit(ir.Node{Op: ir.OpMulAdd}, args[2], args)
	case OpAccumulateOne:
		a.Emit(n, args[1], args)
	default:
		a.Emit(n, a.result(e), args)
	}
	for _, v := range append([]ir.Expr{e}, n.Operands()...) {
		file := a.file(v)
		if r := slices.Index(file.holds, v); r >= 0 && a.nextUse(v) < 0 {
			file.holds[r] = ir.Expr{}
			file.free |= 1 << r
		}
	}
}

// result finds a register for e, best that of an operand that dies there.
func (a *allocator) result(e ir.Expr) int {
	file := a.file(e)
	for _, k := range a.ISA.Overwrites(e.Op()) {
		arg := e.Node().Args[k]
		if r := slices.Index(file.holds, arg); arg.Exists() && r >= 0 && a.nextUse(arg) < 0 {
			file.holds[r] = e
			return r
		}
	}
	return a.take(e)
}

// take puts e in a free register, or in that of the reloadable value needed last.
func (a *allocator) take(e ir.Expr) int {
	file := a.file(e)
	r := bits.TrailingZeros32(file.free)
	if file.free == 0 {
		r = -1
		for i, v := range file.holds {
			if v.Exists() && a.reloadable(v) && !slices.Contains(a.uses[v], a.position) &&
				(r < 0 || a.nextUse(v) > a.nextUse(file.holds[r])) {
				r = i
			}
		}
		if r < 0 {
			a.spilled = true
			return 0
		}
		a.reloads++
	}
	file.holds[r] = e
	file.free &^= 1 << r
	return r
}

package vector

import (
	"slices"

	"github.com/ogive-go/ogive/internal/gen/ir"
)

// A value is a node of a block, with what the register allocator needs to know of it.
type value struct {
	ir.Node
	expr     ir.Expr
	args     []*value
	position int
	uses     []int // the positions that are still to read it, ascending

	// If mask is set, the operation changes only those lanes. The others are those of fill, or 0 without one.
	mask, fill *value

	absorbed   bool // another value's instruction computes it
	reloadable bool // it can be had at any of its uses, from no other value
	register   int  // or noRegister
	hint       int  // the register in which the block must leave it, or what is computed from it; or noRegister
}

const noRegister = -1

// reads lists every value that v's instruction reads.
func (v *value) reads() []*value {
	all := slices.Clip(v.args)
	for _, extra := range []*value{v.mask, v.fill} {
		if extra != nil {
			all = append(all, extra)
		}
	}
	return all
}

func (v *value) isMask() bool { return v.Op.IsComparison() || v.Op == OpActive }

// newGraph links the nodes of a block, which are listed after their operands.
func newGraph(order []ir.Expr, combiner Combiner) []*value {
	values, byExpr := make([]*value, len(order)), make(map[ir.Expr]*value, len(order))
	for i, e := range order {
		v := &value{Node: e.Node(), expr: e, position: i, register: noRegister, hint: noRegister}
		for _, arg := range v.Operands() {
			v.args = append(v.args, byExpr[arg])
		}
		values[i], byExpr[e] = v, v
	}
	findUses(values)
	if combiner != nil {
		for _, v := range values {
			absorbIntoSelect(v, combiner)
		}
		findUses(values)
	}
	findReloadable(values)
	return values
}

func findUses(values []*value) {
	for _, v := range values {
		v.uses = v.uses[:0]
		if v.absorbed {
			continue
		}
		for _, arg := range v.reads() {
			arg.uses = append(arg.uses, v.position)
		}
	}
}

// absorbIntoSelect turns a selection of an operation's result into the masked form of that operation.
func absorbIntoSelect(v *value, c Combiner) {
	if v.Op != ir.OpSelect && v.Op != ir.OpZeroUnless && v.Op != ir.OpZeroIf {
		return
	}
	mask, fill := v.args[0], (*value)(nil)
	fits := func(result, fill *value) bool {
		// A fused multiply-add overwrites an operand, so only that can fill the other lanes.
		return c.CanMask(result.Op) && len(result.uses) == 1 && result.mask == nil &&
			(fill == nil || !isFused(result.Op) || slices.Contains(result.args, fill))
	}
	result, negate := v.args[1], v.Op == ir.OpZeroIf
	if v.Op == ir.OpSelect {
		if fill = v.args[2]; !fits(result, fill) {
			result, fill, negate = fill, result, true
		}
	}
	if !fits(result, fill) || negate && (!mask.Op.IsComparison() || len(mask.uses) > 1) {
		return
	}
	if negate {
		mask.N = Negated
	}
	v.Node, v.args, v.mask, v.fill, result.absorbed = result.Node, result.args, mask, fill, true
}

func isFused(op ir.Op) bool { return op == ir.OpMulAdd || op == ir.OpNegMulAdd }

// findReloadable marks the constants, the variables, and the loads that no store in place can overtake.
func findReloadable(values []*value) {
	firstStore := map[Access]int{}
	for _, v := range slices.Backward(values) {
		if v.Op == OpStore {
			firstStore[elementOf(v)] = v.position
		}
	}
	for _, v := range values {
		v.reloadable = v.Op.IsConstant() || v.Op == opVariable
		if v.Op == OpLoad && len(v.args) == 0 {
			store, stored := firstStore[elementOf(v)]
			v.reloadable = !stored || len(v.uses) == 0 || slices.Max(v.uses) <= store
		}
	}
}

// elementOf is what a load and a store have in common if an output is an input and they touch the same elements.
func elementOf(v *value) Access {
	access := v.Ref.(Access)
	return Access{Index: access.Index, Offset: access.Offset / access.Format.Size()}
}

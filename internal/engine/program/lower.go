package program

import (
	"math"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/spec/expr"
)

// value returns the node of a simplified tree, which is NaN wherever x is.
func (g *graph) value(root *expr.Node) *node {
	l := g.newLowering(root)
	return l.withNaN(root, l.lower(root))
}

// gradient returns derivative·dy, which is NaN wherever x is.
func (g *graph) gradient(derivative *expr.Node, dy *node) *node {
	l := g.newLowering(derivative)
	return l.withNaN(derivative, l.times(derivative, dy))
}

// addToSum returns the sum of a learned parameter's gradients, plus derivative·dy.
func (g *graph) addToSum(index int, derivative *expr.Node) *node {
	sum := g.intern(definition{kind: aSum, bits: uint64(index)})
	return g.step(kernel.OpMulAdd, g.newLowering(derivative).lower(derivative), g.input(kernel.DyBase), sum)
}

// A lowering turns one tree into nodes. Which products it fuses with sums depends on that tree alone,
// so a result has the same bits in every program. Trees still share the nodes that come out equal.
type lowering struct {
	*graph
	parts map[*expr.Node]*part
}

// A part is what a lowering knows of a node of the tree.
type part struct {
	uses     int
	keepsNaN bool // it is NaN wherever x is
	lowered  *node
}

func (g *graph) newLowering(root *expr.Node) lowering {
	l := lowering{g, map[*expr.Node]*part{}}
	l.countUse(root)
	return l
}

func (l lowering) countUse(n *expr.Node) *part {
	p := l.parts[n]
	if p == nil {
		var argsKeepNaN [4]bool
		for i, arg := range n.Args {
			argsKeepNaN[i] = l.countUse(arg).keepsNaN
		}
		p = &part{keepsNaN: keepsNaN(n, argsKeepNaN)}
		l.parts[n] = p
	}
	p.uses++
	return p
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

// withNaN returns a result that is computed from root, made NaN wherever x is.
func (l lowering) withNaN(root *expr.Node, result *node) *node {
	if l.parts[root].keepsNaN {
		return result
	}
	return l.step(kernel.OpKeepNaN, l.input(kernel.XBase), result)
}

func (l lowering) lower(n *expr.Node) *node {
	p := l.parts[n]
	if p.lowered == nil {
		p.lowered = l.translate(n)
	}
	return p.lowered
}

// stepOn returns an operation on parts of the tree.
func (l lowering) stepOn(operation kernel.Operation, args ...*expr.Node) *node {
	var lowered [kernel.MaxOperands]*node
	for i, arg := range args {
		lowered[i] = l.lower(arg)
	}
	return l.step(operation, lowered[:]...)
}

func (l lowering) translate(n *expr.Node) *node {
	if result := l.polynomial(n); result != nil {
		return result
	}
	switch {
	case n.Op == expr.Mul && l.isFusibleSlope(n.Args[1]):
		return l.times(n.Args[1], l.lower(n.Args[0]))
	case n.Op == expr.Mul && l.isFusibleSlope(n.Args[0]):
		return l.times(n.Args[0], l.lower(n.Args[1]))
	}
	if u, v := l.factors(n); u != nil {
		return l.multiply(u, v)
	}
	switch n.Op {
	case expr.Input:
		return l.input(kernel.XBase)
	case expr.Number:
		return l.number(n.Value)
	case expr.Learned:
		return l.learned(n.Index)
	case expr.Add:
		return l.sum(n.Args[0], n.Args[1])
	case expr.Div:
		return l.quotient(n.Args[0], n.Args[1])
	case expr.Pow:
		if power := wholePower(n, highestWidePower); power > 0 && l.format != Float64 {
			return l.call(call{function: callWholePower, p: float64(power)}, l.lower(n.Args[0]), nil)
		}
		return l.call(call{function: callPow}, l.lower(n.Args[0]), l.lower(n.Args[1]))
	case expr.ChainMul:
		return l.stepOn(kernel.OpChainMultiply, n.Args...)
	case expr.ChainDiv:
		return l.stepOn(kernel.OpChainDivide, n.Args...)
	case expr.OfLarger:
		u, v, ofU, ofV := n.Args[0], n.Args[1], n.Args[2], n.Args[3]
		if l.lower(ofU).height < l.lower(ofV).height { // only the third operand can be the accumulator
			u, v, ofU, ofV = v, u, ofV, ofU
		}
		return l.stepOn(kernel.OpOfLarger, u, v, ofU, ofV)
	case expr.Activation:
		return l.activation(n)
	case expr.Slope:
		return l.slope(n, l.number(1))
	}
	return l.elementary(n)
}

const (
	// mostFactors is the highest power that is a plain product. The rounding of a higher one could pass 4 ULP.
	mostFactors = 6
	// highestWidePower is the highest that is a product in float64. For a higher one, that can take as long as Pow.
	highestWidePower = 16
)

// factors returns two nodes whose product is n, or nil if it is not computed as one.
func (l lowering) factors(n *expr.Node) (u, v *node) {
	switch {
	case n.Op == expr.Mul && !l.isFusibleSlope(n.Args[0]) && !l.isFusibleSlope(n.Args[1]):
		return l.lower(n.Args[0]), l.lower(n.Args[1])
	case n.Op == expr.Div && n.Args[1].Op == expr.Number:
		if d := n.Args[1].Value; isRounded(d) && isModerate(d) {
			return l.lower(n.Args[0]), l.number(1 / d)
		}
	case wholePower(n, mostFactors) > 0:
		return l.factorsOfPower(l.lower(n.Args[0]), wholePower(n, mostFactors))
	case n.Op == expr.Activation && n.Name == "relu2":
		return l.factorsOfPower(l.relu(n.Args[0]), 2)
	}
	return nil, nil
}

func (l lowering) factorsOfPower(base *node, power int) (u, v *node) {
	switch {
	case power == 2:
		return base, base
	case power%2 == 1:
		return l.multiply(l.factorsOfPower(base, power-1)), base
	}
	return l.multiply(l.factorsOfPower(base, power-2)), l.multiply(base, base)
}

// isRounded reports whether a divisor is no float32, as π is not. Its reciprocal then does as well as it does.
func isRounded(d float64) bool { return d != float64(float32(d)) }

// isModerate reports whether k and its reciprocal are far from overflowing a float32.
func isModerate(k float64) bool { return 0x1p-60 < math.Abs(k) && math.Abs(k) < 0x1p60 }

// sum fuses a term that is a product with the addition, unless something else needs that product.
func (l lowering) sum(left, right *expr.Node) *node {
	var best [3]*node
	for _, terms := range [][2]*expr.Node{{left, right}, {right, left}} {
		product, other := terms[0], terms[1]
		isNegation := product.Op == expr.Mul && product.Args[0].Op == expr.Number && product.Args[0].Value == -1
		if l.parts[product].uses > 1 && !isNegation {
			continue
		}
		// Of two products, the one of simpler factors is more likely to find them in memory.
		if u, v := l.factors(product); u != nil && (best[0] == nil || u.height+v.height <= best[0].height+best[1].height) {
			best = [3]*node{u, v, l.lower(other)}
		}
	}
	if best[0] == nil {
		return l.add(l.lower(left), l.lower(right))
	}
	return l.mulAdd(best[0], best[1], best[2])
}

func (l lowering) quotient(dividend, divisor *expr.Node) *node {
	d := divisor.Value
	if divisor.Op != expr.Number || !isModerate(d) {
		return l.stepOn(kernel.OpDivide, dividend, divisor)
	}
	// 1/d is high + low. With high rounded towards 0, their products with an infinity cannot cancel.
	high := 1 / d
	if l.format != Float64 {
		high = float64(float32(high))
	}
	switch rest := math.FMA(-high, d, 1); {
	case rest == 0:
		return l.multiply(l.lower(dividend), l.number(high))
	case rest < 0 && l.format == Float64:
		high = math.Nextafter(high, 0)
	case rest < 0:
		high = float64(math.Nextafter32(float32(high), 0))
	}
	return l.step(kernel.OpDivideByNumber, l.lower(dividend), l.number(d), l.number(high), l.number(math.FMA(-high, d, 1)/d))
}

func (l lowering) elementary(n *expr.Node) *node {
	switch n.Name {
	case "sqrt":
		return l.stepOn(kernel.OpSqrt, n.Args...)
	case "abs":
		return l.stepOn(kernel.OpAbs, n.Args...)
	case "sign":
		return l.stepOn(kernel.OpSign, n.Args...)
	case "min", "max":
		return l.extreme(n.Name == "max", n.Args[0], n.Args[1])
	case "where":
		condition, where := n.Args[0], kernel.OpWhereLess
		if condition.Op == expr.LessEq {
			where = kernel.OpWhereLessEq
		}
		return l.stepOn(where, condition.Args[0], condition.Args[1], n.Args[1], n.Args[2])
	}
	f, _ := functionNamed(n.Name)
	return l.call(call{function: f}, l.lower(n.Args[0]), nil)
}

// extreme returns a minimum or a maximum. With a number for one side, that takes less care over NaN.
func (l lowering) extreme(isMaximum bool, u, v *expr.Node) *node {
	if u.Op == expr.Number {
		u, v = v, u
	}
	switch hasNumber := v.Op == expr.Number && !math.IsNaN(v.Value); {
	case hasNumber && isMaximum:
		return l.stepOn(kernel.OpAtLeast, u, v)
	case hasNumber:
		return l.step(kernel.OpClamp, l.lower(u), l.number(math.Inf(-1)), l.lower(v))
	case isMaximum:
		return l.stepOn(kernel.OpMaximum, u, v)
	}
	return l.stepOn(kernel.OpMinimum, u, v)
}

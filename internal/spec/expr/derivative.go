package expr

import "slices"

// Derivative returns the derivative of the simplified n with respect to
// variable, which is b's Input or one of its Learned.
//
// It applies the chain rule from the variable outwards (forward mode). The
// derivative of where then selects between the derivatives of the branches, so a
// NaN in the branch that is not taken cannot reach the result. Reverse mode would
// multiply that NaN by 0. At corners the derivative is PyTorch's.
func (b *Builder) Derivative(n, variable *Node) *Node {
	d := differentiator{b, b.number(0), map[*Node]*Node{variable: b.number(1)}}
	return d.of(n)
}

type differentiator struct {
	*Builder
	zero *Node
	done map[*Node]*Node
}

func (d differentiator) of(n *Node) *Node {
	if d.done[n] == nil {
		d.done[n] = d.zero
		for _, arg := range n.Args {
			if d.of(arg) != d.zero {
				d.done[n] = d.rule(n)
				break
			}
		}
	}
	return d.done[n]
}

// rule differentiates an operation on the variable.
func (d differentiator) rule(n *Node) *Node {
	u, v := n.Args[0], n.Args[min(1, len(n.Args)-1)]
	switch {
	case n.Op == Add:
		return d.add(d.of(u), d.of(v))
	case n.Op == Mul:
		return d.add(d.chain(d.of(u), v), d.chain(u, d.of(v)))
	case n.Op == Div: // (u′ − n·v′)/v has no v² to overflow
		return d.over(d.add(d.of(u), d.chain(d.scale(-1, n), d.of(v))), v)
	case n.Op == Pow:
		ofBase := d.chain(d.chain(v, d.pow(u, d.add(v, d.number(-1)))), d.of(u))
		if d.of(v) == d.zero {
			return ofBase
		}
		return d.add(ofBase, d.chain(d.chain(n, d.call("log", u)), d.of(v)))
	case n.Op.IsComparison():
		return d.zero
	case n.Op == Activation:
		slope := d.node(Slope, n.Name, n.Args...)
		slope.HasDefaults = n.HasDefaults
		return d.chain(slope, d.of(u))
	}
	one := d.number(1)
	switch n.Name {
	case "where":
		return d.where(u, d.of(v), d.of(n.Args[2]))
	case "max":
		return d.node(OfLarger, "", u, v, d.of(u), d.of(v))
	case "min":
		return d.node(OfLarger, "", u, v, d.of(v), d.of(u))
	case "log":
		return d.over(d.of(u), u)
	case "log1p":
		return d.over(d.of(u), d.node(Add, "", u, one))
	case "sqrt":
		return d.scale(0.5, d.over(d.of(u), n))
	case "atan":
		return d.over(d.of(u), d.node(Add, "", d.pow(u, d.number(2)), one))
	}
	return d.chain(d.slope(n), d.of(u))
}

// slope returns the derivative of an elementary function at its argument.
func (d differentiator) slope(n *Node) *Node {
	switch u := n.Args[0]; n.Name {
	case "exp":
		return n
	case "expm1":
		return d.call("exp", u)
	case "abs":
		return d.call("sign", u)
	case "sign":
		return d.zero
	case "sin":
		return d.call("cos", u)
	case "cos":
		return d.scale(-1, d.call("sin", u))
	case "sinh":
		return d.call("cosh", u)
	case "cosh":
		return d.call("sinh", u)
	case "erfc":
		return d.scale(-1, d.node(Slope, "erf", u))
	}
	// Written out, those of erf, sinc and asinh would lose digits or overflow, so they have kernels.
	return d.node(Slope, n.Name, n.Args[0])
}

// chain returns u·v, which is 0 wherever one of them is.
func (d differentiator) chain(u, v *Node) *Node {
	if u.equals(0) || v.equals(0) {
		return d.zero
	}
	if u.Op == Number || v.Op == Number || max(u.magnitude, v.magnitude) <= linear {
		return d.mul(u, v)
	}
	j, u := splitFactor(u)
	k, v := splitFactor(v)
	if (u.Op == Input || v.Op == Input) && max(u.magnitude, v.magnitude) == polynomial { // which is finite where x is 0
		return d.scale(j*k, d.mul(u, v))
	}
	return d.scale(j*k, d.node(ChainMul, "", u, v))
}

// over returns u/v, which is 0 wherever u is.
func (d differentiator) over(u, v *Node) *Node {
	switch {
	case u.equals(0):
		return d.zero
	case u.Op == Number || v.Op == Number:
		return d.div(u, v)
	}
	k, u := splitFactor(u)
	if v.Op == Learned && (u.Op == Mul || u.Op == ChainMul) { // g(a·x)/a is common, and its derivative is g′(a·x)
		if i := slices.Index(u.Args, v); i >= 0 {
			return d.scale(k, u.Args[1-i])
		}
	}
	return d.scale(k, d.node(ChainDiv, "", u, v))
}

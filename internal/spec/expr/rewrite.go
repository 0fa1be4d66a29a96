package expr

import (
	"cmp"
	"math"
)

// The identities here replace a form that overflows or cancels by one that does
// not, and a catalogue function that is written out by the function itself. Each
// rewrite function returns nil if none applies. A result is rewritten in turn, so it
// must never hold the form that it replaces.

// flatten appends the terms of a sum, or the factors of a product, to list.
func flatten(list []*Node, op Op, n *Node) []*Node {
	if n.Op != op {
		return append(list, n)
	}
	return flatten(flatten(list, op, n.Args[0]), op, n.Args[1])
}

// regroup is the reverse of flatten. It takes operands from the front of the list,
// leaves out those that are nil, and joins the rest with the parentheses of n.
func regroup(op Op, n *Node, operands *[]*Node, join func(a, b *Node) *Node) *Node {
	if n.Op != op {
		first := (*operands)[0]
		*operands = (*operands)[1:]
		return first
	}
	left := regroup(op, n.Args[0], operands, join)
	right := regroup(op, n.Args[1], operands, join)
	if left == nil || right == nil {
		return cmp.Or(left, right)
	}
	return join(left, right)
}

// rewritePair looks among the operands of u op v for two that rule merges into
// one, in either order, and joins the result with the others.
func rewritePair(op Op, u, v *Node, rule, join func(a, b *Node) *Node) *Node {
	operands := flatten(make([]*Node, 0, 8), op, u)
	fromU := len(operands) // pairs within u or within v have been tried
	operands = flatten(operands, op, v)
	for i := range fromU {
		for j := fromU; j < len(operands); j++ {
			merged := rule(operands[i], operands[j])
			if merged == nil {
				merged = rule(operands[j], operands[i])
			}
			if merged == nil {
				continue
			}
			operands[i], operands[j] = merged, nil
			return regroup(op, Apply(op, u, v), &operands, join)
		}
	}
	return nil
}

func (b *Builder) rewriteSum(u, v *Node) *Node {
	return rewritePair(Add, u, v, b.mergeTerms, b.add)
}

func (b *Builder) mergeTerms(term, other *Node) *Node {
	k, f := splitFactor(term)
	if other.Op == Number {
		return b.mergeWithConstant(k, f, other.Value)
	}
	j, g := splitFactor(other)
	switch {
	case f.is("exp") && g.is("exp") && math.Abs(j) == k && b.areOpposite(f.Args[0], g.Args[0]):
		if j < 0 {
			return b.scale(2*k, b.call("sinh", f.Args[0])) // eᵘ − e⁻ᵘ
		}
		return b.scale(2*k, b.call("cosh", f.Args[0])) // eᵘ + e⁻ᵘ
	case g.is("tanh") && g.Args[0] == f && j == -k:
		return b.scale(k, b.activation("tanhshrink", f)) // u − tanh u
	case f.Op == Mul && j == -k:
		for i, factor := range f.Args {
			if factor.is("exp") && f.Args[1-i] == g {
				return b.scale(k, b.mul(g, b.call("expm1", factor.Args[0]))) // g·eᵘ − g
			}
		}
	}
	return nil
}

// mergeWithConstant rewrites k·f + c.
func (b *Builder) mergeWithConstant(k float64, f *Node, c float64) *Node {
	if f.Op != Call && f.Op != Activation {
		return nil
	}
	switch u, ratio := f.Args[0], k/c; {
	case f.is("exp") && ratio == -1:
		return b.scale(k, b.call("expm1", u)) // eᵘ − 1
	case f.is("erf") && math.Abs(ratio) == 1:
		return b.scale(c, b.call("erfc", b.scale(-ratio, u))) // 1 ± erf u
	case f.is("tanh") && math.Abs(ratio) == 1:
		return b.scale(2*c, b.activation("sigmoid", b.scale(2*ratio, u))) // 1 ± tanh u
	case f.is("sigmoid") && ratio == -1:
		return b.scale(c, b.activation("sigmoid", b.scale(-1, u))) // 1 − σ(u)
	case f.is("sigmoid") && ratio == -2:
		return b.scale(-c, b.activation("tanh", b.scale(0.5, u))) // 2σ(u) − 1
	case f.is("cos") && ratio == -1:
		return b.scale(2*c, b.pow(b.call("sin", b.scale(0.5, u)), b.number(2))) // 1 − cos u
	case f.is("cosh") && ratio == -1:
		return b.scale(2*k, b.pow(b.call("sinh", b.scale(0.5, u)), b.number(2))) // cosh u − 1
	}
	return nil
}

func (b *Builder) areOpposite(u, v *Node) bool { return b.scale(-1, u) == v || b.scale(-1, v) == u }

func (b *Builder) rewriteProduct(u, v *Node) *Node {
	return rewritePair(Mul, u, v, b.mergeFactors, b.mul)
}

// mergeFactors rewrites f·u.
func (b *Builder) mergeFactors(f, u *Node) *Node {
	if f.Op != Call && f.Op != Activation {
		return nil
	}
	z := f.Args[0]
	switch f.Name {
	case "sigmoid":
		return b.mergeWithSigmoid(z, u)
	case "silu":
		return b.mergeWithSwish(z, 1, u)
	case "quick_gelu":
		return b.mergeWithSwish(z, 1.702, u)
	case "swish":
		return b.mergeWithSwish(z, f.Args[1].Value, u)
	case "tanh":
		if z.is("softplus") && z.Args[0] == u && z.Args[1].equals(1) {
			return b.activation("mish", u)
		}
	case "sin":
		if u.is("cos") && u.Args[0] == z {
			return b.scale(0.5, b.call("sin", b.scale(2, z))) // half the work, in the derivative of sin²
		}
	case "erfc":
		if cubicIn(u, z).isNear(cubic{0, -1 / math.Sqrt2}) {
			return b.scale(2, b.activation("gelu", u))
		}
	case "relu6":
		if cubicIn(u, z).isNear(cubic{3, 1}) {
			return b.scale(6, b.activation("hardswish", u))
		}
	case "hardsigmoid":
		if z == u && f.Args[1].equals(1.0/6) && f.Args[2].equals(0.5) {
			return b.activation("hardswish", u)
		}
	}
	return nil
}

// mergeWithSigmoid rewrites σ(z)·u.
func (b *Builder) mergeWithSigmoid(z, u *Node) *Node {
	const geluLinear = 2 * math.Sqrt2 / math.SqrtPi
	switch p := cubicIn(u, z); {
	case isModerate(p[1]) && p == cubic{0, p[1]}:
		return b.activation("swish", u, p[1])
	case p.isNear(cubic{0, geluLinear, 0, 0.044715 * geluLinear}):
		return b.activation("gelu_tanh", u)
	}
	return b.mergeWithExponential(z, u)
}

// mergeWithSwish rewrites v·σ(beta·v)·u, where the sigmoid has met v first, and belongs with
// the exponential u instead. x·eˣ/(1 + eˣ) would otherwise be 0 times infinity for a large x.
func (b *Builder) mergeWithSwish(v *Node, beta float64, u *Node) *Node {
	if merged := b.mergeWithExponential(b.scale(beta, v), u); merged != nil {
		return b.mul(v, merged)
	}
	return nil
}

// mergeWithExponential rewrites σ(z)·u, where u is e⁻ᶻ or e⁻ᶻ − 1.
func (b *Builder) mergeWithExponential(z, u *Node) *Node {
	switch {
	case u.is("exp") && b.areOpposite(u.Args[0], z):
		return b.activation("sigmoid", u.Args[0]) // eᵛ/(1 + eᵛ)
	case u.is("expm1") && b.areOpposite(u.Args[0], z):
		return b.activation("tanh", b.scale(0.5, u.Args[0])) // (eᵛ − 1)/(eᵛ + 1)
	}
	return nil
}

func (b *Builder) rewriteQuotient(u, v *Node) *Node {
	j, dividend := splitFactor(u)
	k, divisor := splitFactor(v)
	if dividend.is("sinh") && divisor.is("cosh") {
		if w := dividend.Args[0]; w == divisor.Args[0] || b.areOpposite(w, divisor.Args[0]) {
			return b.scale(j/k, b.activation("tanh", w))
		}
	}
	c, w := onePlus(divisor)
	switch {
	case w != nil && w.is("exp"): // 1/(1 + eᶻ) = σ(−z)
		return b.scale(1/(k*c), b.mul(u, b.activation("sigmoid", b.scale(-1, w.Args[0]))))
	case w != nil && w.is("abs") && w.Args[0] == dividend:
		return b.scale(j/(k*c), b.activation("softsign", dividend))
	case dividend.is("exp") && divisor.Op == Add && divisor.Args[1].Op == Number:
		if weight, term := splitFactor(divisor.Args[0]); term == dividend { // eᵘ/(c + eᵘ) = 1/(c·e⁻ᵘ + 1)
			decay := b.mul(divisor.Args[1], b.call("exp", b.scale(-1, dividend.Args[0])))
			return b.div(b.number(j/k), b.add(decay, b.number(weight)))
		}
	case divisor.Op == Pow && divisor.Args[1].equals(2):
		if _, w := onePlus(divisor.Args[0]); w != nil && w.is("exp") {
			return b.scale(1/k, b.div(b.div(u, divisor.Args[0]), divisor.Args[0]))
		}
	}
	return nil
}

// onePlus returns n as c·(1 + w), or a nil w.
func onePlus(n *Node) (c float64, w *Node) {
	if n.Op == Add {
		if k, rest := splitFactor(n.Args[0]); n.Args[1].equals(k) {
			return k, rest
		}
	}
	return 0, nil
}

// rewriteWhere finds the rectifiers of x itself. Any other argument might be NaN,
// which where hides and a rectifier does not. It also leaves where(x >= 0, x, 0),
// whose derivative at 0 is not relu's.
func (b *Builder) rewriteWhere(condition, above, below *Node) *Node {
	limit, u := condition.Args[0], condition.Args[1] // above is taken where u > limit
	if condition.Op == LessEq {
		limit, u, above, below = u, limit, below, above
	}
	if limit.Op != Number || u.Op != Input || above != u {
		return nil
	}
	switch k, f := splitFactor(below); {
	case below.Op == Number && max(math.Abs(limit.Value), math.Abs(below.Value)) <= math.MaxFloat32:
		return b.activation("threshold", u, limit.Value, below.Value)
	case limit.Value != 0:
	case f == u:
		return b.activation("leaky_relu", u, k)
	case f.is("expm1") && f.Args[0] == u:
		return b.activation("elu", u, k)
	}
	return nil
}

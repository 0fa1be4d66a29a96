package expr

import (
	"math"
	"slices"
)

// rewriteLogarithm rewrites the function name of u if that is log or log1p, and otherwise returns nil.
func (b *Builder) rewriteLogarithm(name string, u *Node) *Node {
	if name != "log" && name != "log1p" {
		return nil
	}
	terms := flatten(nil, Add, u)
	one := slices.IndexFunc(terms, func(term *Node) bool { return term.equals(1) })
	switch {
	case name == "log1p" && u.is("exp"):
		return b.activation("softplus", u.Args[0], 1)
	case name == "log1p":
	case u.is("exp"):
		return u.Args[0]
	case u.is("sigmoid"):
		return b.activation("log_sigmoid", u.Args[0])
	case u.is("cosh"):
		return b.withAsymptote(terms, b.node(Call, "log1p", b.add(u, b.number(-1))))
	case len(terms) == 2 && terms[0].is("exp") && terms[1].is("exp"): // ln(eᵛ + eʷ)
		v, w := terms[0].Args[0], terms[1].Args[0]
		gap := b.call("abs", b.add(v, b.scale(-1, w)))
		return b.add(b.node(Call, "max", v, w), b.activation("softplus", b.scale(-1, gap), 1))
	case len(terms) > 1 && one >= 0:
		terms[one] = nil
		return b.call("log1p", regroup(Add, u, &terms, b.add))
	}
	return b.withAsymptote(terms, b.node(Call, name, u))
}

// withAsymptote guards the logarithm of a sum in which one term grows like k·eᵛ, and the others cannot overflow. Just
// before that term would, the logarithm becomes v + ln k. It returns the logarithm as it is for any other sum.
func (b *Builder) withAsymptote(terms []*Node, logarithm *Node) *Node {
	var growing []*Node
	for _, term := range terms {
		if term.magnitude > linear || term.Op == Number && math.Abs(term.Value) > 0x1p32 {
			growing = append(growing, term)
		}
	}
	if len(growing) != 1 {
		return logarithm
	}
	var v *Node
	k, f := splitFactor(growing[0])
	switch {
	case k <= 0:
		return logarithm
	case f.is("exp"), f.is("expm1"):
		v = f.Args[0]
	case f.is("sinh"):
		k, v = k/2, f.Args[0]
	case f.is("cosh"):
		k, v = k/2, b.call("abs", f.Args[0])
	default:
		return logarithm
	}
	const largestExponent = 88 // of e in a float32
	limit := math.Floor(largestExponent - max(math.Log(k), 0))
	return b.where(b.node(Less, "", b.number(limit), v), b.add(v, b.number(math.Log(k))), logarithm)
}

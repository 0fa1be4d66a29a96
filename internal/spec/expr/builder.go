package expr

import (
	"math"
	"slices"
)

// A Builder simplifies and differentiates trees. Its results are in a normal form:
//
//   - Equal expressions are the same node, even if a sum or product is written the other way round.
//   - Constants are folded. A constant factor stands first, and a constant term last.
//   - Sub, Neg, Greater, GreaterEq and clamp are replaced by other operations.
//   - The identities of rewrite.go have been applied.
//
// Apart from constant factors, operations keep the order in which they were
// written, because another order would round and overflow differently.
type Builder struct {
	fixed      []Param
	nodes      map[nodeKey]*Node
	simplified map[*Node]*Node
}

type nodeKey struct {
	name string
	args [4]*Node
	bits uint64 // of a Number, or the Index of a learned parameter
	op   Op
}

// NewBuilder returns an empty Builder. If fixed is not nil, its values replace the learned parameters.
func NewBuilder(fixed []Param) *Builder {
	return &Builder{fixed: fixed, nodes: make(map[nodeKey]*Node, 24), simplified: map[*Node]*Node{}}
}

// Input returns b's node for x.
func (b *Builder) Input() *Node { return b.intern(nodeKey{op: Input}) }

// Learned returns b's node for a learned parameter.
func (b *Builder) Learned(name string, index int) *Node {
	return b.intern(nodeKey{op: Learned, name: name, bits: uint64(index)})
}

func (b *Builder) number(v float64) *Node {
	return b.intern(nodeKey{op: Number, bits: math.Float64bits(v)})
}

// node returns an operation as it is, or its value if the operands are numbers.
func (b *Builder) node(op Op, name string, args ...*Node) *Node {
	key, values, constant := nodeKey{op: op, name: name}, [4]float64{}, op <= Call && !op.IsComparison()
	for i, arg := range args {
		key.args[i], values[i], constant = arg, arg.Value, constant && arg.Op == Number
	}
	if constant {
		return b.number(Evaluate(&Node{Op: op, Name: name}, [3]float64(values[:3])))
	}
	if op == Add || op == Mul || op == ChainMul {
		if swapped := b.nodes[nodeKey{op: op, args: [4]*Node{args[1], args[0]}}]; swapped != nil {
			return swapped
		}
	}
	return b.intern(key)
}

func (b *Builder) intern(key nodeKey) *Node {
	if n := b.nodes[key]; n != nil {
		return n
	}
	n := &Node{Op: key.op, Name: key.name}
	switch key.op {
	case Number:
		n.Value = math.Float64frombits(key.bits)
	case Learned:
		n.Index = int(key.bits)
	}
	count := slices.Index(key.args[:], nil)
	if count < 0 {
		count = len(key.args)
	}
	n.Args = append(n.Args, key.args[:count]...)
	n.magnitude = magnitudeOf(n)
	b.nodes[key] = n
	return n
}

// Simplify returns the normal form of a tree that the parser made.
func (b *Builder) Simplify(n *Node) *Node {
	switch {
	case n.Op == Input:
		return b.Input()
	case n.Op == Number:
		return b.number(n.Value)
	case n.Op == Learned && b.fixed != nil:
		return b.number(b.fixed[n.Index].Value)
	case n.Op == Learned:
		return b.Learned(n.Name, n.Index)
	}
	if b.simplified[n] == nil {
		var args [3]*Node
		for i, arg := range n.Args {
			args[i] = b.Simplify(arg)
		}
		b.simplified[n] = b.rebuild(n, args[0], args[1], args[2])
	}
	return b.simplified[n]
}

// rebuild returns the operation of n on the simplified operands u, v and w.
func (b *Builder) rebuild(n, u, v, w *Node) *Node {
	switch n.Op {
	case Add:
		return b.add(u, v)
	case Sub:
		return b.add(u, b.scale(-1, v))
	case Mul:
		return b.mul(u, v)
	case Div:
		return b.div(u, v)
	case Pow:
		return b.pow(u, v)
	case Neg:
		return b.scale(-1, u)
	case Less, LessEq:
		return b.node(n.Op, "", u, v)
	case Greater, GreaterEq:
		return b.node(n.Op-Greater+Less, "", v, u)
	case Activation:
		result := b.activation(n.Name, u, n.Params()...)
		if n.HasDefaults && result.is(n.Name) {
			result.HasDefaults = true
		}
		return result
	}
	switch n.Name {
	case "min", "max":
		if u == v {
			return u
		}
		return b.node(Call, n.Name, u, v)
	case "where":
		return b.where(u, v, w)
	case "clamp":
		_, constantLow := Constant(n.Args[1])
		_, constantHigh := Constant(n.Args[2])
		return b.clamp(u, v, w, constantLow && constantHigh)
	}
	return b.call(n.Name, u)
}

// clamp follows PyTorch, in which the derivative at a corner is 0 if the bounds
// are numbers, and ½ if they are tensors.
func (b *Builder) clamp(u, low, high *Node, constantBounds bool) *Node {
	hasLow, hasHigh := !low.equals(math.Inf(-1)), !high.equals(math.Inf(1))
	switch {
	case !constantBounds || u.Op == Number:
		if hasLow {
			u = b.node(Call, "max", u, low)
		}
		if hasHigh {
			u = b.node(Call, "min", u, high)
		}
		return u
	case !hasLow:
		return b.where(b.node(LessEq, "", high, u), high, u)
	case !hasHigh:
		return b.activation("threshold", u, low.Value, low.Value)
	}
	return b.activation("hardtanh", u, low.Value, high.Value)
}

// isModerate reports whether a constant factor can move within a product without
// bringing overflow or underflow much nearer.
func isModerate(k float64) bool { return 0x1p-16 <= math.Abs(k) && math.Abs(k) <= 0x1p16 }

// splitFactor returns n as k·rest, with a moderate k.
func splitFactor(n *Node) (k float64, rest *Node) {
	switch {
	case n.Op == Mul && n.Args[0].Op == Number && isModerate(n.Args[0].Value):
		return n.Args[0].Value, n.Args[1]
	case n.Op == Div && n.Args[1].Op == Number && isModerate(n.Args[1].Value):
		return 1 / n.Args[1].Value, n.Args[0]
	}
	return 1, n
}

// scale returns k·u.
func (b *Builder) scale(k float64, u *Node) *Node {
	if k == 1 {
		return u
	}
	if inner, rest := splitFactor(u); inner != 1 && isModerate(k) {
		switch {
		case u.Op == Mul:
			return b.scale(k*inner, rest)
		case k == -1:
			return b.node(Div, "", rest, b.number(-u.Args[1].Value))
		}
		return b.scale(k/u.Args[1].Value, rest)
	}
	return b.node(Mul, "", b.number(k), u)
}

func (b *Builder) add(u, v *Node) *Node {
	if u.Op == Number {
		u, v = v, u
	}
	if v.equals(0) {
		return u
	}
	if rewritten := b.rewriteSum(u, v); rewritten != nil {
		return rewritten
	}
	return b.node(Add, "", u, v)
}

func (b *Builder) mul(u, v *Node) *Node {
	if v.Op == Number {
		u, v = v, u
	}
	if u.Op == Number {
		return b.scale(u.Value, v)
	}
	j, u := splitFactor(u)
	k, v := splitFactor(v)
	product := b.rewriteProduct(u, v)
	switch {
	case product != nil:
	case u == v:
		product = b.pow(u, b.number(2))
	default:
		product = b.node(Mul, "", u, v)
	}
	return b.scale(j*k, product)
}

func (b *Builder) div(u, v *Node) *Node {
	if v.Op == Number {
		k, rest := splitFactor(u)
		fraction, _ := math.Frexp(v.Value)
		switch {
		case !isModerate(v.Value):
		case k != 1:
			return b.scale(k/v.Value, rest)
		case math.Abs(fraction) == 0.5:
			return b.scale(1/v.Value, u)
		}
		// A true division keeps x/3 exactly 1 at 3.
		return b.node(Div, "", u, v)
	}
	if rewritten := b.rewriteQuotient(u, v); rewritten != nil {
		return rewritten
	}
	return b.node(Div, "", u, v)
}

func (b *Builder) pow(u, exponent *Node) *Node {
	one := b.number(1)
	switch {
	case u.equals(math.E):
		return b.call("exp", exponent)
	case exponent.equals(0):
		return one
	case exponent.equals(1):
		return u
	case exponent.equals(0.5):
		return b.call("sqrt", u)
	case exponent.equals(-0.5), exponent.equals(-1), exponent.equals(-2):
		return b.div(one, b.pow(u, b.number(-exponent.Value)))
	case exponent.equals(2) && u.is("relu"):
		return b.activation("relu2", u.Args[0])
	}
	return b.node(Pow, "", u, exponent)
}

// call applies an elementary function of one argument.
func (b *Builder) call(name string, u *Node) *Node {
	if rewritten := b.rewriteLogarithm(name, u); rewritten != nil {
		return rewritten
	}
	return b.node(Call, name, u)
}

// activation applies a function of the catalogue, by its plainest name.
func (b *Builder) activation(name string, u *Node, params ...float64) *Node {
	has := func(general string, values ...float64) bool { return name == general && slices.Equal(params, values) }
	switch {
	case name == "identity":
		return u
	case has("swish", 1):
		return b.activation("silu", u)
	case has("swish", 1.702):
		return b.activation("quick_gelu", u)
	case has("threshold", 0, 0), has("leaky_relu", 0):
		return b.activation("relu", u)
	case has("hardtanh", 0, 6):
		return b.activation("relu6", u)
	}
	args := append(make([]*Node, 0, 3), u)
	for _, p := range params {
		args = append(args, b.number(p))
	}
	n := b.node(Activation, name, args...)
	n.HasDefaults = n.HasDefaults || has("softplus", 1) || has("elu", 1)
	return n
}

func (b *Builder) where(condition, then, otherwise *Node) *Node {
	if left, right := condition.Args[0], condition.Args[1]; left.Op == Number && right.Op == Number {
		if Evaluate(condition, [3]float64{left.Value, right.Value}) == 0 {
			return otherwise
		}
		return then
	}
	if then == otherwise {
		return then
	}
	if rewritten := b.rewriteWhere(condition, then, otherwise); rewritten != nil {
		return rewritten
	}
	return b.node(Call, "where", condition, then, otherwise)
}

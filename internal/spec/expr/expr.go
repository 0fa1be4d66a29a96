// Package expr is the algebra of formulas: their syntax tree, how it prints, the
// rewrites that keep it from overflowing or cancelling, and its derivatives.
//
// Package spec parses text into a tree, and package engine compiles a tree into
// kernel calls. This package knows neither framework names nor kernels.
package expr

import "math"

// An Op is a kind of node.
type Op uint8

const (
	Input   Op = iota // the variable x
	Number            // Value; Name is "pi" or "e" if it was written so
	Learned           // the learned parameter Name, which is Formula.Learned[Index]

	Add
	Sub
	Mul
	Div
	Pow
	Neg

	// A comparison stands only as the first argument of where.
	Less
	LessEq
	Greater
	GreaterEq

	// Call is the elementary function Name: see [Arity]. The missing bound of a
	// clamp is an infinite Number.
	Call
	// Activation is the catalogue's function Name at Args[0]. The other Args are
	// all its parameters, as Numbers.
	Activation
	// Slope is the derivative of the function Name, with the Args of an Activation.
	Slope

	// The rest stand only in the derivatives of a [Builder].

	// ChainMul is a product that is 0 if either factor is, even if the other is
	// infinite. So sqrt(relu(x)) has derivative 0 for negative x, and
	// tanh(exp(x)) has derivative 0 where exp overflows.
	ChainMul
	// ChainDiv is a quotient that is 0 if the dividend is.
	ChainDiv
	// OfLarger is Args[2] where Args[0] > Args[1], Args[3] where it is less, and
	// their mean where the two are equal.
	OfLarger
)

// A Node is an operation with its operands. Nodes are never changed, and may be shared.
type Node struct {
	Op    Op
	Name  string
	Value float64
	Index int
	Args  []*Node

	// HasDefaults says that the parameters of an Activation or a Slope are its defaults, and need not be printed.
	HasDefaults bool

	magnitude magnitude // set by a Builder
}

// Num returns the node of a number.
func Num(v float64) *Node { return &Node{Op: Number, Value: v} }

// Apply returns the node of an operator.
func Apply(op Op, args ...*Node) *Node { return &Node{Op: op, Args: args} }

// Function returns the node of an elementary function.
func Function(name string, args ...*Node) *Node { return &Node{Op: Call, Name: name, Args: args} }

// IsComparison reports whether op compares its two operands.
func (op Op) IsComparison() bool { return Less <= op && op <= GreaterEq }

// Params returns the parameters of an Activation or a Slope.
func (n *Node) Params() []float64 {
	var params []float64
	for _, arg := range n.Args[1:] {
		params = append(params, arg.Value)
	}
	return params
}

// is reports whether n applies the elementary or catalogue function name.
func (n *Node) is(name string) bool { return (n.Op == Call || n.Op == Activation) && n.Name == name }

func (n *Node) equals(v float64) bool { return n.Op == Number && n.Value == v }

// Elementary lists the names of the elementary functions, separated by spaces.
const Elementary = "exp expm1 log log1p sqrt abs sign sin cos sinc sinh cosh asinh atan erf erfc min max clamp where"

// Arity returns how many arguments an elementary function takes, or 0 if name is not one.
func Arity(name string) int {
	switch {
	case name == "min" || name == "max":
		return 2
	case name == "clamp" || name == "where":
		return 3
	case scalarFunction(name) != nil:
		return 1
	}
	return 0
}

// scalarFunction returns the elementary function of one argument that has this name, or nil.
func scalarFunction(name string) func(float64) float64 {
	switch name {
	case "exp":
		return math.Exp
	case "expm1":
		return math.Expm1
	case "log":
		return math.Log
	case "log1p":
		return math.Log1p
	case "sqrt":
		return math.Sqrt
	case "abs":
		return math.Abs
	case "sign":
		return sign
	case "sin":
		return math.Sin
	case "cos":
		return math.Cos
	case "sinc":
		return sinc
	case "sinh":
		return math.Sinh
	case "cosh":
		return math.Cosh
	case "asinh":
		return math.Asinh
	case "atan":
		return math.Atan
	case "erf":
		return math.Erf
	case "erfc":
		return math.Erfc
	}
	return nil
}

func sign(v float64) float64 {
	if v == 0 || math.IsNaN(v) {
		return v
	}
	return math.Copysign(1, v)
}

// sinc is the normalised one of PyTorch and NumPy, sin(πv)/(πv).
func sinc(v float64) float64 {
	if v == 0 {
		return 1
	}
	whole := math.Round(v)
	return (1 - 2*math.Abs(math.Mod(whole, 2))) * math.Sin(math.Pi*(v-whole)) / (math.Pi * v)
}

// Constant returns the value of n if it is made of numbers, operators and
// elementary functions alone. A comparison is 1 or 0.
func Constant(n *Node) (value float64, ok bool) {
	if n.Op == Number {
		return n.Value, true
	}
	if n.Op < Add || n.Op > Call {
		return 0, false
	}
	var args [3]float64
	for i, arg := range n.Args {
		if args[i], ok = Constant(arg); !ok {
			return 0, false
		}
	}
	return Evaluate(n, args), true
}

// Evaluate applies the operator or elementary function at the root of n to numbers.
func Evaluate(n *Node, args [3]float64) float64 {
	a, b, c := args[0], args[1], args[2]
	switch n.Op {
	case Add:
		return a + b
	case Sub:
		return a - b
	case Mul:
		return a * b
	case Div:
		return a / b
	case Pow:
		return math.Pow(a, b)
	case Neg:
		return -a
	case Less, LessEq, Greater, GreaterEq:
		if a < b && n.Op <= LessEq || a > b && n.Op >= Greater || a == b && (n.Op == LessEq || n.Op == GreaterEq) {
			return 1
		}
		return 0
	}
	switch n.Name {
	case "min":
		return min(a, b)
	case "max":
		return max(a, b)
	case "clamp":
		return min(max(a, b), c)
	case "where":
		if a != 0 {
			return b
		}
		return c
	}
	return scalarFunction(n.Name)(a)
}

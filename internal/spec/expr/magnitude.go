package expr

import "math"

// A magnitude says how large a value can be, for a finite x. Values that cannot
// be infinite need no ChainMul, and an ordinary product can merge with other operations.
type magnitude uint8

const (
	bounded    magnitude = iota // whatever x is
	linear                      // at most a multiple of |x|
	polynomial                  // at most a multiple of a power of |x|, so it overflows only for a large x
	unlimited                   // it may overflow, or have a pole
)

func magnitudeOf(n *Node) magnitude {
	largest := bounded
	for _, arg := range n.Args {
		largest = max(largest, arg.magnitude)
	}
	switch n.Op {
	case Input:
		return linear
	case Number, Learned:
		return bounded
	case Mul, ChainMul:
		return max(largest, min(n.Args[0].magnitude+n.Args[1].magnitude, polynomial))
	case Pow, Div, ChainDiv:
		switch v := n.Args[1].Value; {
		case n.Args[1].Op != Number:
		case n.Op == Div || largest == bounded && v > 0:
			return largest
		case n.Op == Pow && v > 0 && v == math.Trunc(v):
			return max(largest, polynomial)
		}
		return unlimited
	case Slope:
		if n.Name != "relu2" && n.Name != "celu" {
			return bounded
		}
	}
	switch n.Name {
	case "sigmoid", "tanh", "softsign", "hardsigmoid", "hardtanh", "relu6", "sin", "cos", "sinc", "atan", "erf", "erfc", "sign":
		return bounded
	case "exp", "expm1", "log", "log1p", "sqrt", "sinh", "cosh", "relu2", "celu":
		return unlimited
	}
	return largest
}

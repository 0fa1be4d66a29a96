package expr

import "math"

// AsActivation returns the catalogue function that the simplified n is, if it is one.
// Beyond a single Activation of x, it knows those that are a multiple of another.
func AsActivation(n *Node) (name string, params []float64, ok bool) {
	if n.Op == Input {
		return "identity", nil, true
	}
	k, f := splitFactor(n)
	if f.Op != Activation {
		return "", nil, false
	}
	x := f.Args[0]
	for x.Op != Input && len(x.Args) == 2 {
		if x.Args[0].Op == Number {
			x = x.Args[1]
		} else {
			x = x.Args[0]
		}
	}
	if x.Op != Input {
		return "", nil, false
	}
	argument := cubicIn(x, f.Args[0])
	switch rate := argument[1]; {
	case k == 1 && f.Args[0] == x:
		return f.Name, f.Params(), true
	case f.is("softplus") && f.Args[1].equals(1) && argument.isNear(cubic{0, 1 / k}):
		if rate == -1 {
			return "log_sigmoid", nil, true
		}
		return "softplus", []float64{rate}, true
	case f.is("relu6") && math.Abs(6*k-1) < 0x1p-50 && argument == cubic{3, 1}:
		return "hardsigmoid", nil, true
	case f.is("elu") && f.Args[0] == x:
		return "selu", []float64{f.Args[1].Value, k}, true
	}
	return "", nil, false
}

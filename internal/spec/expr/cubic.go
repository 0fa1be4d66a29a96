package expr

import "math"

// A cubic holds the coefficients of a polynomial, constant term first.
type cubic [4]float64

// cubicIn returns n as a polynomial in u. If it is none of degree 3 or less, some coefficient is NaN.
func cubicIn(u, n *Node) cubic {
	k, rest := splitFactor(n)
	switch {
	case n == u:
		return cubic{0, 1}
	case n.Op == Number:
		return cubic{n.Value}
	case rest != n:
		return cubicIn(u, rest).times(cubic{k})
	case n.Op == Add:
		p, q := cubicIn(u, n.Args[0]), cubicIn(u, n.Args[1])
		return cubic{p[0] + q[0], p[1] + q[1], p[2] + q[2], p[3] + q[3]}
	case n.Op == Mul:
		return cubicIn(u, n.Args[0]).times(cubicIn(u, n.Args[1]))
	case n.Op == Pow && n.Args[0] == u && n.Args[1].equals(2):
		return cubic{2: 1}
	case n.Op == Pow && n.Args[0] == u && n.Args[1].equals(3):
		return cubic{3: 1}
	}
	return cubic{math.NaN()}
}

func (p cubic) times(q cubic) (product cubic) {
	for i := range p {
		for j := range q {
			if term := float64(p[i] * q[j]); i+j < len(product) {
				product[i+j] += term
			} else if term != 0 {
				return cubic{math.NaN()}
			}
		}
	}
	return product
}

// isNear reports whether p and q differ only by the rounding of a few float64 operations.
func (p cubic) isNear(q cubic) bool {
	for i := range p {
		if math.IsNaN(p[i]) || math.Abs(p[i]-q[i]) > 0x1p-50*math.Abs(q[i]) {
			return false
		}
	}
	return true
}

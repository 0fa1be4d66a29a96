package properties

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/ogive-go/ogive"
)

const (
	panelNodes = 16
	maxNormal  = 38 // beyond it the normal density underflows
	rareNormal = 8  // a standard normal lies beyond it once in 10¹⁵ draws
)

var legendre = sync.OnceValues(func() (nodes, weights []float64) {
	nodes, weights = make([]float64, panelNodes), make([]float64, panelNodes)
	quad.Legendre{}.FixedLocations(nodes, weights, 0, 1)
	return nodes, weights
})

// A normalRule computes expectations over a standard normal input, as sums over
// the nodes z. It uses a Gauss–Legendre rule on each of many panels.
type normalRule struct {
	z, weights []float64
	poles      []float64 // where the function or its derivative is infinite
}

// newNormalRule returns a rule that suits f. Its panels end at the breaks of f. They
// narrow towards each pole, and towards 0, where a parameter such as swish's may
// squeeze the whole bend.
func newNormalRule(f ogive.Func) normalRule {
	var rule normalRule
	edges := []float64{0}
	for x := 0x1p-20; x <= maxNormal; x += min(x, 1) {
		edges = append(edges, -x, x)
	}
	for x := 1.0 / 16; f.IsFormula() && x < rareNormal; x += 1.0 / 16 { // it may oscillate
		edges = append(edges, -x, x)
	}
	for _, b := range newGraph(f).breaks() {
		if math.Abs(b.X) < maxNormal {
			edges = append(edges, b.X)
		}
		if math.Abs(b.X) < rareNormal && (b.IsPole() || math.IsInf(b.Derivative[0], 0) || math.IsInf(b.Derivative[1], 0)) {
			rule.poles = append(rule.poles, b.X)
			for h := 0x1p-40; h < 1; h *= 4 {
				edges = append(edges, b.X-h, b.X+h)
			}
		}
	}
	edges = sortedSet(edges)
	nodes, shares := legendre()
	rule.z, rule.weights = make([]float64, 0, panelNodes*len(edges)), make([]float64, 0, panelNodes*len(edges))
	for i, from := range edges[:len(edges)-1] {
		width := edges[i+1] - from
		for j, node := range nodes {
			z := from + width*node
			rule.z = append(rule.z, z)
			rule.weights = append(rule.weights, width*shares[j]*math.Exp(-z*z/2)/(math.Sqrt2*math.SqrtPi))
		}
	}
	return rule
}

// expect returns the expectation of a quantity, given its value at each node. It
// ignores a NaN at an input too rare to occur.
func (r normalRule) expect(at func(node int) float64) float64 {
	sum := 0.0
	for i, weight := range r.weights {
		if value := at(i); isNumber(value) || math.Abs(r.z[i]) < rareNormal {
			sum += weight * value
		}
	}
	return sum
}

// expectSquare returns E[y²], given y at each node, or +Inf if the integral diverges.
// It does if much of the sum comes from right beside a pole, or from the far tails.
func (r normalRule) expectSquare(y []float64) float64 {
	total := r.expect(func(i int) float64 { return y[i] * y[i] })
	suspect := r.expect(func(i int) float64 {
		z := r.z[i]
		if math.Abs(z) > 32 && total > 1 || slices.ContainsFunc(r.poles, func(pole float64) bool { return math.Abs(z-pole) < 0x1p-30 }) {
			return y[i] * y[i]
		}
		return 0
	})
	if suspect > 0.05*total {
		return math.Inf(1)
	}
	return total
}

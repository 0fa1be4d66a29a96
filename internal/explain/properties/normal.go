package properties

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/ogive-go/ogive"
)

// Gain returns 1/√E[f(z)²] for a standard normal z. Weights of variance
// gain²/fan-in then take a variance of 1 before f to a variance of 1 before the
// next layer's f. It is +Inf if f is 0 wherever z may fall.
func Gain(f ogive.Func) float64 { return Propagate(f).Gain }

// A Propagation says what f does to a standard normal input z, and to a signal
// in a wide network whose weights have f's gain.
type Propagation struct {
	Mean float64 // E[f(z)]
	Gain float64 // see [Gain]

	// VarianceSlope is the factor by which a layer multiplies a small departure
	// of the variance from 1.
	VarianceSlope float64
	// GradientFactor is the factor by which a layer multiplies the gradient's
	// norm while the variance is 1.
	GradientFactor float64
}

// Propagate integrates f against the normal density.
func Propagate(f ogive.Func) Propagation {
	z, weights := normalRule(joints(f))
	y, slopes := Values(f, z), Derivatives(f, z)
	var mean, square, spread, steepness float64
	for i, w := range weights {
		mean += w * y[i]
		square += w * y[i] * y[i]
		// Differentiating the density, not f, holds across jumps too.
		spread += w * y[i] * y[i] * (z[i]*z[i] - 1) / 2
		steepness += w * slopes[i] * slopes[i]
	}
	if math.Abs(mean) < 1e-14*math.Sqrt(square) { // what rounding leaves of an odd function
		mean = 0
	}
	return Propagation{mean, 1 / math.Sqrt(square), spread / square, math.Sqrt(steepness / square)}
}

// BatchNormFactor is the GradientFactor when batch normalisation comes before
// each f, and so removes the mean of the last. It is never below 1.
func (p Propagation) BatchNormFactor() float64 {
	return p.GradientFactor / math.Sqrt(1-p.Mean*p.Gain*p.Mean*p.Gain)
}

// Gated returns the propagation of the gated unit f(gate)·up, given that of f.
// gate and up are independent standard normals.
func (p Propagation) Gated() Propagation {
	return Propagation{0, p.Gain, p.VarianceSlope + 1, math.Hypot(p.GradientFactor, 1)}
}

// A gradient whose norm grows or shrinks by more than a factor of Drift through
// a whole network explodes or vanishes. Beyond MarginalDrift it is close to that.
const (
	Drift         = 1000.0
	MarginalDrift = 100.0
)

// Stability says what becomes of a variance that strays from 1.
type Stability string

// The kinds of stability.
const (
	Stable   Stability = "stable"   // it returns
	Neutral  Stability = "neutral"  // it stays where it is
	Unstable Stability = "unstable" // it strays further
	NoSignal Stability = "none"     // f passes nothing, so there is no gain
)

// Stability classifies the VarianceSlope.
func (p Propagation) Stability() Stability {
	switch {
	case math.IsInf(p.Gain, 0):
		return NoSignal
	case math.Abs(p.VarianceSlope-1) < 1e-6:
		return Neutral
	case p.VarianceSlope < 1:
		return Stable
	}
	return Unstable
}

const (
	panelNodes = 16
	normalEdge = 38 // beyond it the density underflows
)

var legendre = sync.OnceValues(func() (nodes, weights []float64) {
	nodes, weights = make([]float64, panelNodes), make([]float64, panelNodes)
	quad.Legendre{}.FixedLocations(nodes, weights, 0, 1)
	return nodes, weights
})

// normalRule returns a quadrature rule for the standard normal density. Its
// panels end at the joints, and narrow towards 0, where a parameter such as
// swish's may squeeze the whole bend.
func normalRule(joints []float64) (z, weights []float64) {
	edges := slices.DeleteFunc(slices.Clone(joints), func(x float64) bool { return math.Abs(x) > normalEdge })
	for x := 0x1p-20; x <= normalEdge; x += min(x, 1) {
		edges = append(edges, -x, x)
	}
	slices.Sort(edges)
	nodes, shares := legendre()
	for i, from := range edges[:len(edges)-1] {
		width := edges[i+1] - from
		for j, node := range nodes {
			x := from + width*node
			z = append(z, x)
			weights = append(weights, width*shares[j]*math.Exp(-x*x/2)/(math.Sqrt2*math.SqrtPi))
		}
	}
	return z, weights
}

package properties

import (
	"math"

	"github.com/ogive-go/ogive"
)

// Gain returns 1/√E[f(z)²] for a standard normal z. With weights of variance
// gain²/fan-in, an input to f of variance 1 gives the next layer's f the same.
//
// It is +Inf if f is 0 wherever z is likely to fall. It is NaN if f(z) has no
// finite variance, as for 1/x, or may be undefined, as for log(x).
func Gain(f ogive.Func) float64 { return gains.get(f, gain) }

var gains cache[float64]

// gain does no more than it must, because a search asks for thousands.
func gain(f ogive.Func) float64 {
	rule := newNormalRule(f)
	return gainFor(rule.expectSquare(Values(f, rule.z)))
}

func gainFor(meanSquare float64) float64 {
	if !IsFinite(meanSquare) {
		return math.NaN()
	}
	return 1 / math.Sqrt(meanSquare)
}

// A Propagation says what f does to a standard normal input z, and to a signal
// in a wide network whose weights have f's gain. If the gain is NaN, so is the rest.
type Propagation struct {
	Mean float64 // E[f(z)]
	Gain float64 // see [Gain]

	// VarianceSlope is the factor by which a small drift of the variance from 1
	// grows in each layer.
	VarianceSlope float64
	// GradientFactor is the factor by which each layer multiplies the gradient's
	// norm, while the variance is 1.
	GradientFactor float64
}

// Propagate integrates f against the normal density.
func Propagate(f ogive.Func) Propagation {
	rule := newNormalRule(f)
	y, d := Values(f, rule.z), Derivatives(f, rule.z)
	square := rule.expectSquare(y)
	if !IsFinite(square) {
		return Propagation{math.NaN(), math.NaN(), math.NaN(), math.NaN()}
	}
	mean := rule.expect(func(i int) float64 { return y[i] })
	if math.Abs(mean) < 1e-14*math.Sqrt(square) { // an odd function, apart from rounding
		mean = 0
	}
	// This is the derivative of E[f(z)²] by the variance of z. Differentiating the
	// density rather than f gives the right answer even if f jumps.
	squareSlope := rule.expect(func(i int) float64 { return y[i] * y[i] * (rule.z[i]*rule.z[i] - 1) / 2 })
	return Propagation{mean, gainFor(square), squareSlope / square, math.Sqrt(rule.expectSquare(d) / square)}
}

// BatchNormFactor is the GradientFactor when batch normalisation comes before
// each f, and so removes the mean of the previous layer. It is never below 1.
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

// Stability says what happens, layer by layer, to a variance that has drifted from 1.
type Stability string

// The kinds of stability.
const (
	Stable     Stability = "stable"    // it returns to 1
	Neutral    Stability = "neutral"   // it stays where it is
	Unstable   Stability = "unstable"  // it drifts further
	NoSignal   Stability = "none"      // f outputs only 0, so there is no gain
	NoVariance Stability = "undefined" // the output has no finite variance, so there is no gain
)

// Stability classifies the VarianceSlope.
func (p Propagation) Stability() Stability {
	switch {
	case math.IsNaN(p.Gain):
		return NoVariance
	case math.IsInf(p.Gain, 0):
		return NoSignal
	case math.Abs(p.VarianceSlope-1) < 1e-6:
		return Neutral
	case math.Abs(p.VarianceSlope) < 1:
		return Stable
	}
	return Unstable
}

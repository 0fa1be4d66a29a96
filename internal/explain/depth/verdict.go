package depth

import (
	"fmt"
	"math"

	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/render/console"
)

// A Verdict says whether a signal and a gradient survive a network.
type Verdict string

// The verdicts.
const (
	Stable    Verdict = "stable"
	Vanishing Verdict = "vanishing"
	Exploding Verdict = "exploding"
)

// In a stable network the gradient's norm changes at most [properties.Drift]
// times from end to end, and the last variance lies between these. The floor is
// the further from 1, since a healthy sigmoid's or tanh's variance may be 0.01.
const leastVariance, mostVariance = 1e-3, 100

func (r *Result) judge(c Config) {
	r.Verdict, r.Finding = r.verdict()
	if r.Verdict != Stable || r.spoilsSELU(c) {
		r.Remedy = r.remedy(c)
	}
}

func (r *Result) verdict() (v Verdict, finding string) {
	if r.Overflowed {
		return Exploding, fmt.Sprintf("The signal overflows float32 in layer %d.", len(r.Layers)+1)
	}
	variance, gradient := r.Layers[len(r.Layers)-1].Variance, r.Layers[0].Gradient
	finding = fmt.Sprintf("The variance goes from 1 to %s, and the gradient from 1 to %s.",
		console.Number(variance, 2), console.Number(gradient, 2))
	switch {
	case variance > mostVariance || gradient > properties.Drift:
		return Exploding, finding
	case variance < leastVariance || gradient < 1/properties.Drift:
		return Vanishing, finding
	case r.MedianVariance < leastVariance:
		return Vanishing, fmt.Sprintf("%s But a few rows carry it all: the median row's variance is %s.",
			finding, console.Number(r.MedianVariance, 2))
	}
	return Stable, finding
}

func (r *Result) spoilsSELU(c Config) bool { return r.Func.String() == "selu" && c.Dropout > 0 }

// remedy names the first cause that applies.
func (r *Result) remedy(c Config) string {
	const shortcuts = "add residual connections, or use fewer layers."
	p := properties.Propagate(r.Func)
	throughout := func(factor float64) float64 { return math.Pow(factor, float64(c.Depth)) }
	starves := p.Stability() == properties.NoSignal || throughout(p.GradientFactor) < 1/properties.Drift
	swells := throughout(p.GradientFactor) > properties.Drift
	shape := properties.Describe(r.Func)
	isOddAndBounded := p.Mean == 0 && !math.IsInf(shape.Max.Value, 0)
	wanted := p.Gain * math.Sqrt(1-c.Dropout) // dropout divides the variance by what it keeps
	switch {
	case r.spoilsSELU(c):
		return fmt.Sprintf("Plain dropout pulls selu away from a variance of 1. In its place, use --alpha-dropout %v.", c.Dropout)
	case c.AlphaDropout > 0 && r.Func.String() != "selu":
		return "Alpha dropout is made for selu alone. Leave it out, or use selu with --init lecun."
	case c.Norm == "batch" && r.Verdict == Exploding && !starves:
		return "Batch normalisation holds the signal, but makes the gradient grow at every layer of a plain stack. " +
			"Use --norm layer, " + shortcuts
	case starves && c.Norm != "batch" && throughout(p.BatchNormFactor()) <= properties.Drift:
		return fmt.Sprintf("Most of the output of %v is a constant offset, which leaves little for the gradient. "+
			"Remove the offset with --norm batch, or use relu with --init he.", r.Func)
	case swells && c.Norm == "none" && isOddAndBounded && math.Abs(r.Gain*shape.Steepest.Value-1) > 0.01:
		return fmt.Sprintf("Over this depth the gradient matters more than a variance of 1, so keep %v in its linear part. "+
			"Use --init lecun --gain %s.", r.Func, console.Number(1/shape.Steepest.Value, 4))
	case starves || swells:
		return fmt.Sprintf("Even with the variance held at 1, %v does not keep the gradient's size over this depth. "+
			"Use relu with --init he, %s", r.Func, shortcuts)
	case c.Norm == "none" && p.Stability() == properties.Unstable:
		return fmt.Sprintf("No gain holds the variance of %v steady: any departure from 1 grows. Normalise, with --norm layer.", r.Func)
	case c.Norm == "none" && math.Abs(r.Gain/wanted-1) > 0.01,
		max(r.Gain/wanted, wanted/r.Gain) > 100: // more than normalisation makes up for
		return fmt.Sprintf("The weights have a gain of %s, where this network needs %s. Use --init lecun --gain %[2]s.",
			console.Number(r.Gain, 4), console.Number(wanted, 4))
	case c.AlphaDropout > 0:
		return "Alpha dropout holds the variance, but weakens the gradient at every layer. Lower its rate, or use fewer layers."
	}
	return "Small changes add up over this many layers. Widen them, " + shortcuts
}

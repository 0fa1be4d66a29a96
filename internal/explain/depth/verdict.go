package depth

import (
	"fmt"
	"math"

	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/render/console"
)

// A Verdict says whether a signal and a gradient survive a network.
type Verdict string

// The verdicts.
const (
	Stable    Verdict = "stable"
	Marginal  Verdict = "marginal" // close to vanishing or exploding
	Vanishing Verdict = "vanishing"
	Exploding Verdict = "exploding"
	Undefined Verdict = "undefined" // the activation gave NaN
)

// limits are the bounds within which a network earns a verdict.
type limits struct {
	gradientChange           float64 // the factor by which its norm may grow or shrink, from end to end
	minVariance, maxVariance float64 // of the last output
}

// The lower bounds of the variance are further from 1 than the upper ones,
// because a healthy sigmoid or tanh network may end with a variance of 0.01.
var (
	stableLimits   = limits{properties.MarginalDrift, 3e-3, 30}
	marginalLimits = limits{properties.Drift, 1e-3, 100}
)

func (r *Result) judge(c Config) {
	r.Verdict, r.Finding = r.verdict()
	if r.Verdict != Stable || r.isSELUWithPlainDropout(c) {
		r.Remedy = r.remedy(c)
	}
}

func (r *Result) verdict() (v Verdict, finding string) {
	switch failed := len(r.Layers) + 1; {
	case r.Overflowed:
		return Exploding, fmt.Sprintf("The signal overflows float32 in layer %d.", failed)
	case r.Undefined:
		return Undefined, fmt.Sprintf("The activation gives NaN for some of its inputs in layer %d.", failed)
	}
	finding = fmt.Sprintf("The variance goes from 1 to %s, and the gradient from 1 to %s.",
		console.Number(r.last().Variance, 2), console.Number(r.Layers[0].Gradient, 2))
	if v, detail := r.within(marginalLimits); v != Stable {
		return v, finding + detail
	}
	if v, detail := r.within(stableLimits); v != Stable {
		return Marginal, fmt.Sprintf("%s%s That is close to %s.", finding, detail, v)
	}
	return Stable, finding
}

func (r *Result) last() Layer { return r.Layers[len(r.Layers)-1] }

// within returns Stable if the network keeps within l, and otherwise the way in which it leaves them.
func (r *Result) within(l limits) (v Verdict, detail string) {
	switch variance, gradient := r.last().Variance, r.Layers[0].Gradient; {
	case variance > l.maxVariance || gradient > l.gradientChange:
		return Exploding, ""
	case variance < l.minVariance || gradient < 1/l.gradientChange:
		return Vanishing, ""
	case r.MedianVariance < l.minVariance:
		return Vanishing, fmt.Sprintf(" Most of that variance is in a few rows: the median row's is %s.", console.Number(r.MedianVariance, 2))
	}
	return Stable, ""
}

func (r *Result) isSELUWithPlainDropout(c Config) bool {
	return r.Activation.Name == "selu" && c.Dropout > 0 && !c.Residual
}

// remedy finds the first cause that applies, and says what to do about it.
func (r *Result) remedy(c Config) string {
	const shortcuts = "add residual connections with --residual, or use fewer layers."
	name, shape, p := r.Activation.Name, properties.Describe(r.Activation.Func), properties.Propagate(r.Activation.Func)
	if r.Activation.Kind == explain.Gated {
		p = p.Gated()
	}
	allowed := marginalLimits.gradientChange
	if r.Verdict == Marginal {
		allowed = stableLimits.gradientChange
	}
	overAllLayers := func(factor float64) float64 { return math.Pow(factor, float64(c.Depth)) }
	// What theory predicts for the gradient when the variance is held at 1.
	shrinks := p.Stability() == properties.NoSignal || overAllLayers(p.GradientFactor) < 1/allowed
	grows := overAllLayers(p.GradientFactor) > allowed
	isOddAndBounded := p.Mean == 0 && !math.IsInf(shape.Max.Value, 0) && r.Activation.Kind != explain.Gated
	neededGain := p.Gain * math.Sqrt(1-c.Dropout) // dropout divides the variance by the share that it keeps
	switch {
	case r.Undefined:
		return `An activation must have a value for every input. "ogive show" says where this one has none.`
	case shape.Min.Value == shape.Max.Value:
		return fmt.Sprintf("%s is constant, so neither a signal nor a gradient passes through it.", name)
	case math.IsNaN(p.Gain):
		return fmt.Sprintf("The output of %s has no finite variance for a normal input, so no gain suits it. Bound it, as with clamp or tanh.", name)
	case c.Residual && c.Norm == "none":
		return "The residual branches grow with the signal, and so feed their own growth. Normalise them, with --norm layer."
	case c.Residual:
		return "The residual branches start too large beside the signal that bypasses them. Use --init auto, or a lower --gain."
	case r.isSELUWithPlainDropout(c):
		return fmt.Sprintf("Plain dropout pulls selu away from a variance of 1. Use --alpha-dropout %v instead.", c.Dropout)
	case c.AlphaDropout > 0 && name != "selu":
		return "Alpha dropout is made for selu alone. Leave it out, or use selu with --init lecun."
	case c.Norm == "batch" && r.Layers != nil && r.Layers[0].Gradient > allowed && !shrinks && !grows:
		return "Batch normalisation keeps the signal steady, but without residual connections it makes the gradient grow at every layer. " +
			"Use --norm layer, " + shortcuts
	case shrinks && c.Norm != "batch" && overAllLayers(p.BatchNormFactor()) <= properties.Drift:
		return fmt.Sprintf("Most of the output of %s is a constant offset, which carries no gradient. "+
			"Remove the offset with --norm batch, or use relu with --init he.", name)
	case grows && c.Norm == "none" && isOddAndBounded && math.Abs(r.Gain*shape.Steepest.Value-1) > 0.01:
		return fmt.Sprintf("At this depth a steady gradient matters more than a variance of 1, so keep %s in its linear part. "+
			"Use --init lecun --gain %s.", name, console.Number(1/shape.Steepest.Value, 4))
	case shrinks || grows:
		return fmt.Sprintf("Even with the variance held at 1, %s changes the gradient's size too much for this depth. "+
			"Use relu with --init he, %s", name, shortcuts)
	case c.Norm == "none" && p.Stability() == properties.Unstable:
		return fmt.Sprintf("No gain keeps the variance of %s steady: once it drifts from 1, the drift grows. Normalise, with --norm layer.", name)
	case c.Norm == "none" && math.Abs(r.Gain/neededGain-1) > 0.01,
		max(r.Gain/neededGain, neededGain/r.Gain) > 100: // too far off for normalisation to correct
		return fmt.Sprintf("The weights have a gain of %s, and this network needs %s. Use --init lecun --gain %[2]s.",
			console.Number(r.Gain, 4), console.Number(neededGain, 4))
	case c.AlphaDropout > 0:
		return "Alpha dropout keeps the variance steady, but weakens the gradient at every layer. Lower its rate, or use fewer layers."
	}
	return "Small random changes add up over this many layers. Widen the layers, " + shortcuts
}

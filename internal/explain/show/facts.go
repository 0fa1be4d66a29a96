package show

import (
	"fmt"
	"math"

	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/render/console"
)

// A fact is one property, explained in words.
type fact struct{ label, text string }

func number(x float64) string { return console.Number(x, 5) }

// facts puts a function's properties into words.
func facts(profile properties.Profile) []fact {
	s, p := profile.Shape, profile.Propagation
	var list []fact
	if len(s.Undefined) > 0 {
		list = append(list, fact{"Undefined", "for " + properties.DescribeInputs(s.Undefined)})
	}
	if s.IsEmpty() {
		return list
	}
	list = append(list, []fact{
		{"Range", s.Range(5) + either(s.HasGaps(), ", except the values that it jumps over", "")},
		{"Minimum", describeExtreme(s.Min, 5)},
		{"Smoothness", smoothness(s)},
		{"Mean", mean(p)},
		{"Left tail", tail(s, s.Left, "below")},
		{"Right tail", tail(s, s.Right, "above")},
		{"Can die", either(s.CanDie,
			"yes: a unit stops learning if all its inputs fall where f′ is exactly 0",
			"no: f′ is not exactly 0 over any interval")},
		{"Monotonic", either(s.Monotonic, "yes", "no: it both falls and rises")},
		{"Largest |f′|", steepest(s)},
		{"Cost", console.Number(profile.Cost, 2) + " ns per float32 value, on one core of this machine"},
	}...)
	switch p.Stability() {
	case properties.NoSignal:
		return append(list, fact{"Gain", "none: it outputs 0 for a standard normal input, so no signal or gradient passes"})
	case properties.NoVariance:
		return append(list, fact{"Gain", "none: on a standard normal input, its output is sometimes undefined or has infinite variance"})
	default:
		gain := number(p.Gain) + " = 1/√E[f(z)²]: weights with standard deviation gain/√fan-in keep the variance at 1"
		return append(list, fact{"Gain", gain}, fact{"Variance", variance(p)}, fact{"Gradient", gradient(p)})
	}
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// describeExtreme gives the value of an extreme and where it lies.
func describeExtreme(e properties.Extreme, digits int) string {
	value, from, to := console.Number(e.Value, digits), number(e.From), number(e.To)
	switch {
	case math.IsNaN(e.Value):
		return "undefined"
	case math.IsInf(e.Value, 0):
		return "unbounded as x → " + from
	case !e.Reached:
		return value + ", approached as x → " + from
	case e.From == e.To:
		return value + " at x = " + from
	case math.IsInf(e.From, 0) && math.IsInf(e.To, 0):
		return value + " everywhere"
	}
	return value + " for x from " + from + " to " + to
}

// describeGap is [describeExtreme] for the largest distance between two curves.
func describeGap(e properties.Extreme) string {
	if e.Value == 0 {
		return "none"
	}
	return describeExtreme(e, 2)
}

func smoothness(s properties.Shape) string {
	var roughest []properties.Interval
	onlyPoles, jump := true, 0.0
	for _, b := range s.Breaks {
		if b.Smoothness == s.Smoothness && !b.EndsDomain {
			roughest, onlyPoles = append(roughest, properties.Interval{From: b.X, To: b.X}), onlyPoles && b.IsPole()
			jump = max(jump, math.Abs(b.Value[1]-b.Value[0]))
		}
	}
	if len(roughest) == 0 {
		return "C∞: every derivative is continuous" + either(len(s.Undefined) > 0, " inside its domain", "")
	}
	jumps := "the value jumps"
	if jump > 0 && properties.IsFinite(jump) {
		jumps += either(len(roughest) > 1, " by up to ", " by ") + console.Number(jump, 3)
	}
	what := map[properties.Smoothness]string{
		properties.Discontinuous: either(onlyPoles, "it has a pole", jumps),
		properties.C0:            "its derivative is not continuous",
		properties.C1:            "its second derivative is not continuous",
		properties.C2:            "its third derivative may not be continuous",
	}
	return fmt.Sprintf("%v: %s at %s", s.Smoothness, what[s.Smoothness], properties.DescribeInputs(roughest))
}

func mean(p properties.Propagation) string {
	meaning := "not zero-centred"
	switch offset := math.Abs(p.Mean) * p.Gain; { // relative to the root mean square of the output
	case math.IsNaN(p.Mean):
		return "undefined for a standard normal input"
	case p.Mean == 0 || offset < 0.01:
		meaning = "zero-centred"
	case offset < 0.25:
		meaning = "nearly zero-centred"
	}
	return number(p.Mean) + " on a standard normal input: " + meaning
}

func tail(s properties.Shape, t properties.Tail, side string) string {
	fades := "f′ slowly fades to 0"
	if !math.IsInf(t.Edge, 0) {
		fades = fmt.Sprintf("%s x = %s, |f′| is under %s", side, console.Number(t.Edge, 3), either(properties.IsFinite(s.Steepest.Value), console.Percent(properties.FlatShare)+" of its largest", number(properties.FlatShare)))
	}
	switch {
	case t.Saturation == properties.OutOfDomain:
		return "undefined"
	case t.Saturation == properties.Hard:
		return fmt.Sprintf("saturates hard at %s: f′ becomes exactly 0", number(t.Limit))
	case t.Saturation == properties.Soft && math.IsInf(t.Limit, 0):
		return "flattens, although it has no bound: " + fades
	case t.Saturation == properties.Soft:
		return fmt.Sprintf("saturates softly towards %s: %s", number(t.Limit), fades)
	case math.IsNaN(t.Limit):
		return "does not saturate: it oscillates"
	}
	return "does not saturate: the gradient passes however far out x is"
}

func steepest(s properties.Shape) string {
	if math.IsInf(s.Steepest.Value, 0) {
		return describeExtreme(s.Steepest, 5)
	}
	return number(s.Steepest.Value) + ": the largest factor by which it multiplies a gradient"
}

func variance(p properties.Propagation) string {
	change := console.Number(100*math.Abs(math.Abs(p.VarianceSlope)-1), 2) + "% a layer"
	switch p.Stability() {
	case properties.Stable:
		return "stable at that gain: if the variance drifts from 1, the drift shrinks by " + change
	case properties.Unstable:
		return "unstable at that gain: if the variance drifts from 1, the drift grows by " + change + ", so a deep network needs normalisation"
	default:
		return "neutral at that gain: if the variance drifts from 1, the drift neither grows nor shrinks"
	}
}

func gradient(p properties.Propagation) string {
	const layers = 50
	if !properties.IsFinite(p.GradientFactor) {
		return "explodes: the derivative has infinite variance"
	}
	total := math.Pow(p.GradientFactor, layers)
	text := fmt.Sprintf("×%s a layer at that gain and a variance of 1, so ×%s through %d layers",
		console.Number(p.GradientFactor, 3), console.Number(total, 2), layers)
	switch {
	case total < 1/properties.Drift:
		return text + ": it vanishes"
	case total > properties.Drift:
		return text + ": it explodes"
	case total < 1/properties.MarginalDrift || total > properties.MarginalDrift:
		return text + ": that is marginal"
	}
	return text
}

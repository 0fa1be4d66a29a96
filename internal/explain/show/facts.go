package show

import (
	"fmt"
	"math"
	"strings"

	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/render/console"
)

// A fact is one property, explained in words.
type fact struct{ label, text string }

func number(x float64) string { return console.Number(x, 5) }

// facts puts a function's properties into words.
func facts(profile properties.Profile) []fact {
	s, p := profile.Shape, profile.Propagation
	span := s.Range(5)
	if s.HasGaps() {
		span += ", less the values that it jumps over"
	}
	return []fact{
		{"Range", span},
		{"Minimum", describeExtreme(s.Min, 5)},
		{"Smoothness", smoothness(s)},
		{"Mean", mean(p)},
		{"Left tail", tail(s.Left, "below")},
		{"Right tail", tail(s.Right, "above")},
		{"Can die", either(s.CanDie,
			"yes: a unit whose inputs all fall where f′ is exactly 0 stops learning",
			"no: f′ is not exactly 0 over any interval")},
		{"Monotonic", either(s.Monotonic, "yes", "no: it both falls and rises")},
		{"Largest |f′|", steepest(s)},
		{"Cost", console.Number(profile.Cost, 2) + " ns per float32 value, on one core of this machine"},
		{"Gain", gain(p)},
		{"Variance", variance(p)},
		{"Gradient", gradient(p)},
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

func smoothness(s properties.Shape) string {
	var at []string
	for _, b := range s.Breaks {
		if b.Smoothness == s.Smoothness {
			at = append(at, number(b.X))
		}
	}
	if len(at) == 0 {
		return "C∞: every derivative is continuous"
	}
	what := [...]string{"the value jumps", "continuous, but the derivative jumps", "the derivative is continuous, but its own jumps"}
	return fmt.Sprintf("%v: %s at x = %s", s.Smoothness, what[s.Smoothness], strings.Join(at, " and "))
}

func mean(p properties.Propagation) string {
	meaning := "not zero-centred"
	switch offset := math.Abs(p.Mean) * p.Gain; { // against the size of the output
	case p.Mean == 0 || offset < 0.01:
		meaning = "zero-centred"
	case offset < 0.25:
		meaning = "near zero-centred"
	}
	return number(p.Mean) + " on a standard normal input: " + meaning
}

func tail(t properties.Tail, side string) string {
	switch t.Saturation {
	case properties.Hard:
		return fmt.Sprintf("saturates hard at %s: f′ becomes exactly 0", number(t.Limit))
	case properties.Soft:
		return fmt.Sprintf("saturates softly towards %s: %s x = %s, |f′| is under %s of its largest",
			number(t.Limit), side, console.Number(t.Edge, 3), console.Percent(properties.FlatShare))
	}
	return "does not saturate: the gradient passes however far out x is"
}

func steepest(s properties.Shape) string {
	if math.IsInf(s.Steepest.Value, 0) {
		return "none: the derivative has no bound"
	}
	return number(s.Steepest.Value) + ": the most by which it multiplies a gradient"
}

func gain(p properties.Propagation) string {
	if p.Stability() == properties.NoSignal {
		return "none: it passes no signal from a standard normal input"
	}
	return number(p.Gain) + " = 1/√E[f(z)²]: weights of deviation gain/√fan-in keep a variance of 1"
}

func variance(p properties.Propagation) string {
	slope := console.Number(p.VarianceSlope, 3)
	switch p.Stability() {
	case properties.Stable:
		return "stable at that gain: each layer multiplies a departure from 1 by " + slope + ", so it fades"
	case properties.Neutral:
		return "neutral at that gain: a departure from 1 neither grows nor fades"
	case properties.Unstable:
		return "unstable at that gain: each layer multiplies a departure from 1 by " + slope +
			", so a deep network needs normalisation"
	}
	return "0 at any gain"
}

func gradient(p properties.Propagation) string {
	const layers = 50
	if p.Stability() == properties.NoSignal {
		return "0 at any gain"
	}
	far := math.Pow(p.GradientFactor, layers)
	text := fmt.Sprintf("×%s per layer at that gain and a variance of 1, so ×%s through %d",
		console.Number(p.GradientFactor, 3), console.Number(far, 2), layers)
	switch {
	case far < 1/properties.Drift:
		return text + ": it vanishes"
	case far > properties.Drift:
		return text + ": it explodes"
	}
	return text
}

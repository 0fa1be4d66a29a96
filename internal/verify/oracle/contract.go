package oracle

import (
	"fmt"
	"math"
)

// A Measure is a way to count an error.
type Measure int

// The dip is where a curve such as gelu's goes below zero on the left (see docs/accuracy.md).
// Outside it only ULP applies. Inside it the other two apply instead, wherever they allow more.
const (
	ULP      Measure = iota // in units in the last place of the truth
	Absolute                // the plain difference from the truth
	Tail                    // as a share of 2⁻⁹·|truth| + 2⁻⁴⁰; float32 below −2 only
)

// Errors holds a figure for each Measure, and 0 for one that does not apply.
type Errors [Tail + 1]float64

// The dip lies below dipStart, and its tail below tailStart.
const dipStart, tailStart = -0.5, -2

// Bounds returns the largest errors that the contract allows.
func (c *Curve) Bounds() Errors {
	return Errors{
		ULP:      pick(c.direction == Value, 4.0, 8),
		Absolute: pick(c.format == Float32, 0x1p-23, 0x1p-50),
		Tail:     1,
	}
}

// Slack returns the input slack: how many ULP from x the input may be at which the error is measured.
func (c *Curve) Slack() float64 { return c.slack }

// Range returns the least and the greatest output allowed at x.
func (c *Curve) Range(x float64) (lo, hi float64) {
	if c.inTail(x) {
		return c.outputs.lo, 0 // every curve with a dip is negative there
	}
	return c.outputs.lo, c.outputs.hi
}

func (c *Curve) inTail(x float64) bool {
	return c.dips && c.format == Float32 && c.rate*x < tailStart
}

// Units returns the distance from the truth at x that counts as an error of 1
// in each measure, or 0 for a measure that does not apply there.
func (c *Curve) Units(x, truth float64) Errors {
	// For Float32 the truth is computed in float64, whose rounding must not push a power of two into the binade below.
	ulp := c.format.ULP(truth * pick(c.format == Float32, 1+0x1p-50, 1))
	bounds, z := c.Bounds(), c.rate*x
	switch {
	case c.inTail(x):
		return Errors{Absolute: 1, Tail: 0x1p-9*math.Abs(truth) + 0x1p-40}
	case c.dips && tailStart <= z && z < dipStart && bounds[Absolute] > bounds[ULP]*ulp:
		return Errors{Absolute: 1}
	}
	return Errors{ULP: ulp}
}

// An Expectation is what the contract asks of the result for one input.
type Expectation struct {
	curve *Curve
	x     float64
	// The truth at x and, if the curve has input slack, at both ends of it.
	truths [3]extended
	// Whether the curve takes every value between those, with no jump.
	continuous bool
}

// At returns the expectation for the input x.
func (c *Curve) At(x float64) Expectation {
	e := Expectation{curve: c, x: x}
	if math.IsNaN(x) {
		return e
	}
	e.truths[0] = c.truthNear(x, 0)
	if c.slack > 0 && isFinite(x) {
		reach := c.slack * c.format.ULP(x)
		// The slack ends at the largest input, or it would excuse an overflow.
		e.truths[1] = c.truthNear(x, -min(reach, c.format.Max()+x))
		e.truths[2] = c.truthNear(x, min(reach, c.format.Max()-x))
		e.continuous = !c.jumps || !c.HasCorner(x-reach, x+reach)
	}
	return e
}

// Judge measures the result got, and returns an error if it breaks the contract.
// An error that has no size, such as a stray NaN, is reported with all figures 0.
func (e *Expectation) Judge(got float64) (Errors, error) {
	c := e.curve
	switch {
	case math.IsNaN(e.x) && math.IsNaN(got):
		return Errors{}, nil
	case math.IsNaN(e.x) || math.IsNaN(got):
		return Errors{}, e.breach(got, "NaN must give NaN, and nothing else may")
	case math.IsInf(e.x, 0):
		if limit := c.format.Round(c.Truth(e.x)); c.format.distance(got, extend(limit)).hi != 0 {
			return Errors{}, e.breach(got, "an infinite input must give the limit exactly")
		}
		return Errors{}, nil
	}

	errors := e.measure(got)
	if math.IsInf(errors[ULP]+errors[Absolute], 0) {
		return Errors{}, e.breach(got, "the error is infinite")
	}
	for m, bound := range c.Bounds() {
		if errors[m] > bound {
			unit := [...]string{ULP: "ULP", Absolute: "absolute", Tail: "of the tail's allowance"}[m]
			return errors, e.breach(got, fmt.Sprintf("error %.4g %s, above %.4g", errors[m], unit, bound))
		}
	}
	if lo, hi := c.Range(e.x); got < lo || got > hi {
		return errors, e.breach(got, fmt.Sprintf("outside [%v, %v]", lo, hi))
	}
	return errors, nil
}

// measure returns the errors of got from the truth at the most favourable input within the slack.
func (e *Expectation) measure(got float64) (errors Errors) {
	c := e.curve
	best := e.truths[0]
	distance := c.format.distance(got, best)
	if c.slack > 0 {
		result := extend(got)
		for _, other := range e.truths[1:] {
			if e.continuous && isFinite(got) && result.compare(other) != result.compare(e.truths[0]) {
				return Errors{}
			}
			if d := c.format.distance(got, other); d.compare(distance) < 0 {
				best, distance = other, d
			}
		}
	}
	for m, unit := range c.Units(e.x, best.float64()) {
		if unit > 0 {
			errors[m] = distance.div(extend(unit)).float64()
		}
	}
	return errors
}

func (e *Expectation) breach(got float64, why string) error {
	c := e.curve
	return fmt.Errorf("%v at %s is %s, want %s: %s",
		c.direction, c.format.Text(e.x), c.format.Text(got), c.format.Text(c.Truth(e.x)), why)
}

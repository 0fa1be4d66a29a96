// Package oracle says what the right answers are: the true value and derivative
// of every activation, and the accuracy contract that results are judged by.
// It shares no code with the kernels.
package oracle

import (
	"fmt"
	"math"
	"slices"
)

// A Direction is one of the two curves of an activation.
type Direction int

// The directions. The derivative is the backward pass for dy = 1.
const (
	Value Direction = iota
	Derivative
)

// Directions lists both directions.
var Directions = []Direction{Value, Derivative}

func (d Direction) String() string { return pick(d == Value, "value", "derivative") }

// Names lists the activations that the oracle knows.
func Names() []string {
	var names []string
	for _, d := range extendedCatalogue {
		names = append(names, d.name)
	}
	return names
}

// A Curve is an activation's value or derivative, with its parameters, and what
// the contract asks of it in one format.
type Curve struct {
	format    Format
	direction Direction
	double    func(double) double
	extended  func(extended) extended

	outputs interval
	corners []float64
	jumps   bool    // whether the curve is discontinuous at the corners
	rate    float64 // the parameter that multiplies x, or 1
	slack   float64 // in ULP of x
	dips    bool
}

// New returns a curve of the named activation. Missing trailing parameters
// take their defaults.
func New(format Format, direction Direction, name string, params ...float64) (*Curve, error) {
	i := slices.Index(Names(), name)
	if i < 0 {
		return nil, fmt.Errorf("oracle: no activation is named %q", name)
	}
	def := extendedCatalogue[i]
	if len(params) > len(def.defaults) {
		return nil, fmt.Errorf("oracle: %s takes %d parameters, not %d", name, len(def.defaults), len(params))
	}
	params = slices.Concat(params, def.defaults[len(params):], def.fixed)
	for j, p := range params {
		if params[j] = format.Round(p); !isFinite(params[j]) {
			return nil, fmt.Errorf("oracle: parameter %d of %s is missing or not a finite %v", j+1, name, format)
		}
	}

	t, value := def.traits(params), direction == Value
	c := &Curve{
		format: format, direction: direction,
		double:   doubleCatalogue[i].bind(direction, params),
		extended: def.bind(direction, params),
		outputs:  interval{-inf, inf},
		corners:  t.corners,
		jumps:    t.valueJumps || !value,
		rate:     pick(t.scaled, t.rate, 1),
		slack:    pick(format == Float64, 2, pick(t.scaled, 1.0, 0)),
		dips:     pick(value, t.valueDips && format == Float32, t.derivativeDips),
	}
	if r := pick(value, t.valueRange, t.derivativeRange); r != nil {
		c.outputs = interval{format.Round(r.lo), format.Round(r.hi)}
	}
	return c, nil
}

func (d definition[N]) bind(direction Direction, params []float64) func(N) N {
	formula := pick(direction == Value, d.value, d.derivative)
	var p []N
	for _, v := range params {
		p = append(p, num[N](v))
	}
	return func(x N) N { return formula(x, p) }
}

// Truth returns the curve at x, or its limit if x is infinite. For Float32 the
// result has some 20 bits more than the format; for Float64 it is rounded from
// more than 70.
func (c *Curve) Truth(x float64) float64 {
	switch {
	case math.IsNaN(x):
		return x
	case c.format == Float32 && isFinite(x):
		return float64(c.double(double(x)))
	}
	return c.extended(extend(x)).float64()
}

// truthNear returns the curve at x+offset, a sum that need not fit the format.
func (c *Curve) truthNear(x, offset float64) extended {
	if c.format == Float32 {
		return extend(c.Truth(x + offset))
	}
	return c.extended(extend(x).add(extend(offset)))
}

// Corners returns the inputs at which the activation is not smooth.
func (c *Curve) Corners() []float64 { return slices.Clone(c.corners) }

// HasCorner reports whether a corner lies in [lo, hi].
func (c *Curve) HasCorner(lo, hi float64) bool {
	return slices.ContainsFunc(c.corners, func(corner float64) bool { return lo <= corner && corner <= hi })
}

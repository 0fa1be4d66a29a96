package properties

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ogive-go/ogive"
)

// An Extreme is the least or the greatest that a curve gets.
type Extreme struct {
	Value float64
	// From and To enclose the inputs where it lies. They are equal at a single
	// point, and both infinite for a limit.
	From, To float64
	Reached  bool // or only approached
}

type curve func(x []float64) []float64

// summit finds the greatest of a curve, starting from the best of the inputs x.
// Of equal values it takes an infinite input first, and then a joint.
func summit(c curve, x, joints []float64) Extreme {
	y := c(x)
	best := floats.MaxIdx(y)
	at, value := x[best], y[best]
	if best > 1 && best < len(x)-2 {
		for from, to, pass := x[best-1], x[best+1], 0; pass < 8; pass++ {
			near := floats.Span(make([]float64, 17), from, to)
			heights := c(near)
			i := floats.MaxIdx(heights)
			if heights[i] > value {
				at, value = near[i], heights[i]
			}
			from, to = near[max(i-1, 0)], near[min(i+1, len(near)-1)]
		}
	}
	plain := append([]float64{math.Inf(1), math.Inf(-1)}, joints...)
	for i, height := range c(plain) {
		if height >= value || value-height <= 1e-13*math.Abs(height) && !math.IsInf(height, 0) {
			return Extreme{height, plain[i], plain[i], i >= 2}
		}
	}
	for _, joint := range joints { // the limit on one side of a jump
		if math.Abs(at-joint) <= 2*beside(joint) {
			return Extreme{value, joint, joint, false}
		}
	}
	return Extreme{value, at, at, true}
}

// bound finds the greatest value of f for sign 1, and the least for sign −1.
func bound(f ogive.Func, x []float64, sign float64, breaks []Break, flat []bool) Extreme {
	e := summit(func(x []float64) []float64 {
		y := Values(f, x)
		floats.Scale(sign, y)
		return y
	}, x, joints(f))
	if e.Value = sign*e.Value + 0; math.Abs(e.Value) < negligible {
		e.Value = 0
	}
	edges, levels := []float64{math.Inf(-1)}, Values(f, x[:1])
	for _, b := range breaks {
		edges, levels = append(edges, b.X), append(levels, b.Value[1])
	}
	edges = append(edges, math.Inf(1))
	for i, level := range levels {
		if flat[i] && math.Abs(level-e.Value) <= 1e-13*math.Abs(level) {
			return Extreme{level + 0, edges[i], edges[i+1], true}
		}
	}
	return e
}

func steepest(f ogive.Func, x []float64) Extreme {
	return summit(func(x []float64) []float64 {
		d := Derivatives(f, x)
		for i := range d {
			d[i] = math.Abs(d[i])
		}
		return d
	}, x, joints(f))
}

// Gaps returns the largest distance between the values of f and g, and between
// their derivatives. Where several inputs tie it gives one of them.
func Gaps(f, g ogive.Func) (value, derivative Extreme) {
	x := slices.Concat(grid(f), grid(g))
	slices.Sort(x)
	x = slices.Compact(x)
	far := x[len(x)-2]
	gap := func(of func(ogive.Func, []float64) []float64) Extreme {
		distance := func(x []float64) []float64 {
			// Inf − Inf says nothing, so go far out: a gap that still grows there has no bound.
			finite := slices.Clone(x)
			for i := range finite {
				finite[i] = min(max(x[i], -far), far)
			}
			a, b := of(f, finite), of(g, finite)
			for i := range a {
				a[i] = math.Abs(a[i] - b[i])
			}
			return a
		}
		e := summit(distance, x, slices.Concat(joints(f), joints(g)))
		for _, side := range []float64{1, -1} {
			if d := distance([]float64{side * far / 4, side * far}); d[1] > 2*d[0] && d[0] > 0 {
				return Extreme{math.Inf(1), side * math.Inf(1), side * math.Inf(1), false}
			}
		}
		return e
	}
	return gap(Values), gap(Derivatives)
}

package properties

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ogive-go/ogive"
)

// An Extreme is the lowest or the highest value of a curve. Its Value is NaN if
// the curve is undefined everywhere.
type Extreme struct {
	Value float64
	// From and To enclose the inputs at which it lies. They are equal for a single
	// point, and both infinite for a limit at infinity.
	From, To float64
	Reached  bool // false if the curve only approaches it
}

func mapCurve(c curve, change func(float64) float64) curve {
	return func(x []float64) []float64 {
		y := c(x)
		for i := range y {
			y[i] = change(y[i])
		}
		return y
	}
}

// highest finds the highest value of c, or its upper limit.
func (g *graph) highest(c curve) Extreme {
	var x, y []float64
	for i, height := range c(g.x) {
		if isNumber(height) {
			x, y = append(x, g.x[i]), append(y, height)
		}
	}
	noise := negligible // heights closer together than noise + 1e-13 of their size are equal
	if g.isFormula {
		noise = 1e-12 * min(largestFinite(y...), 1)
	}
	tolerance := func(height float64) float64 { return noise + 1e-13*largestFinite(height) }

	// First the limits, which c may approach without reaching them.
	approached := Extreme{Value: math.NaN()}
	consider := func(l limit, at float64) {
		isBetter := l.high > approached.Value || math.IsNaN(approached.Value) ||
			l.high == approached.Value && IsFinite(approached.From) && math.Abs(at) < math.Abs(approached.From)
		if isBetter && (!l.oscillates() || math.IsInf(l.high, 1)) {
			approached = Extreme{l.high, at, at, false}
		}
	}
	right, left := g.limitAtInfinity(c, 1), g.limitAtInfinity(c, -1)
	consider(right, math.Inf(1))
	consider(left, math.Inf(-1))
	for i, at := range g.joints {
		consider(g.limitAtJoint(c, i, -1), at)
		consider(g.limitAtJoint(c, i, 1), at)
	}
	// Far out, tanh rounds to 1. Those samples do not show that it reaches 1.
	roundsTo := func(l limit, height float64) bool {
		return height == l.value() || math.Abs(height-l.value()) <= tolerance(height)
	}
	for len(x) > 0 && roundsTo(left, y[0]) {
		x, y = x[1:], y[1:]
	}
	for len(x) > 0 && roundsTo(right, y[len(y)-1]) {
		x, y = x[:len(x)-1], y[:len(y)-1]
	}
	if len(x) == 0 || math.IsInf(approached.Value, 1) {
		return approached
	}

	best := summit(c, x, y)
	// Of equal peaks, as in a periodic curve, prefer one near 0.
	for _, reach := range []float64{16, 4} {
		from, _ := slices.BinarySearch(x, -reach)
		if to, _ := slices.BinarySearch(x, reach); g.isFormula && from < to {
			if near := summit(c, x[from:to], y[from:to]); near.Value >= best.Value-tolerance(best.Value) {
				best = near
			}
		}
	}
	// exp(1/x) underflows to 0 well before it gets to the joint where that is its limit.
	if l := (limit{approached.Value, approached.Value}); IsFinite(approached.From) &&
		roundsTo(l, best.Value) && roundsTo(l, c([]float64{(best.From + approached.From) / 2})[0]) {
		best.From = approached.From
	}
	if i := g.jointNear(best.From); i >= 0 {
		at := g.joints[i]
		sides := []float64{g.limitAtJoint(c, i, -1).value(), g.limitAtJoint(c, i, 1).value(), best.Value}
		best = Extreme{slices.Max(slices.DeleteFunc(sides, math.IsNaN)), at, at, false}
		if taken := c([]float64{at})[0]; taken >= best.Value-1e3*tolerance(best.Value) {
			best.Value, best.Reached = taken, true
		}
	}
	if approached.Value > best.Value+tolerance(best.Value)/2 && approached.From != best.From {
		best = approached
	}
	if math.Abs(best.Value) < noise {
		best.Value = 0
	}
	best.Reached = best.Reached && IsFinite(best.Value)
	return best
}

// summit zooms in on the highest of the samples y = c(x).
func summit(c curve, x, y []float64) Extreme {
	best := floats.MaxIdx(y)
	at, value := x[best], y[best]
	from, to := x[max(best-1, 0)], x[min(best+1, len(x)-1)]
	for range 8 {
		near := floats.Span(make([]float64, 17), from, to)
		heights := c(near)
		i := floats.MaxIdx(heights)
		if heights[i] > value {
			at, value = near[i], heights[i]
		}
		from, to = near[max(i-1, 0)], near[min(i+1, len(near)-1)]
	}
	return Extreme{value, at, at, true}
}

// bound finds the highest value of f for sign 1, and the lowest for sign −1.
func (g *graph) bound(sign float64, pieces []piece) Extreme {
	e := g.highest(mapCurve(g.values, func(y float64) float64 { return sign * y }))
	e.Value = sign*e.Value + 0 // + 0 turns −0 into 0
	nearest := math.Inf(1)
	for _, p := range pieces { // f may take that value over whole intervals
		distance := max(p.from, -p.to, 0)
		isExtreme := p.level == e.Value || math.Abs(p.level-e.Value) <= 1e-13*largestFinite(p.level)
		if p.flat && isExtreme && distance < nearest {
			e, nearest = Extreme{p.level + 0, p.from, p.to, IsFinite(p.level)}, distance
		}
	}
	return e
}

// Gaps returns the largest distance between the values of f and g, and between
// their derivatives, where both are defined. If several inputs tie, it gives one of them.
func Gaps(f, g ogive.Func) (value, derivative Extreme) {
	a, b := newGraph(f), newGraph(g)
	both := &graph{
		isFormula: a.isFormula || b.isFormula,
		joints:    sortedSet(slices.Concat(a.joints, b.joints)),
		x:         sortedSet(slices.Concat(a.x, b.x)),
		stretch:   max(a.stretch, b.stretch),
	}
	return both.highest(mapCurve(difference(Values, f, g), math.Abs)), both.highest(mapCurve(difference(Derivatives, f, g), math.Abs))
}

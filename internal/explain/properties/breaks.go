package properties

import (
	"cmp"
	"math"
	"slices"

	"github.com/ogive-go/ogive/internal/engine"
)

// Smoothness says how many of a function's derivatives are continuous.
type Smoothness int

// The classes of smoothness, from the roughest.
const (
	Discontinuous Smoothness = iota
	C0
	C1
	// C2 means at least C²: higher derivatives are not examined. Only formulas get
	// it. In the catalogue, pieces that agree in curvature are the same expression.
	C2
	CInfinity
)

func (s Smoothness) String() string {
	return [...]string{"discontinuous", "C⁰", "C¹", "C²", "C∞"}[s]
}

// ASCII spells the class for JSON and CSV.
func (s Smoothness) ASCII() string { return [...]string{"discontinuous", "C0", "C1", "C2", "Cinf"}[s] }

// A Break is an input at which a function is less than C∞.
type Break struct {
	X          float64
	Smoothness Smoothness
	// These are the limits from the left and from the right. They are infinite at
	// a pole, and NaN on a side where the function is undefined or oscillates.
	Value, Derivative [2]float64
	EndsDomain        bool // the function is undefined on one side; Smoothness is then Discontinuous
}

// IsPole reports whether the function is unbounded beside b.
func (b Break) IsPole() bool { return math.IsInf(b.Value[0], 0) || math.IsInf(b.Value[1], 0) }

// limitsAt returns the break at joint i, without its Smoothness.
func (g *graph) limitsAt(i int) Break {
	b := Break{X: g.joints[i]}
	for s, side := range []float64{-1, 1} {
		value := g.limitAtJoint(g.values, i, side)
		b.Value[s], b.Derivative[s] = value.value(), g.limitAtJoint(g.derivatives, i, side).value()
		b.EndsDomain = b.EndsDomain || math.IsNaN(value.low)
	}
	return b
}

// breaks returns the breaks from left to right.
func (g *graph) breaks() []Break {
	if g.isFormula {
		return g.formulaBreaks()
	}
	return g.catalogueBreaks()
}

func (g *graph) catalogueBreaks() []Break {
	var breaks []Break
	room := 0x1p300 // between 0 and the nearest break
	for i := range g.joints {
		b := g.limitsAt(i)
		y, d := b.Value, b.Derivative
		steepest := max(math.Abs(d[0]), math.Abs(d[1]))
		switch {
		case math.Abs(y[1]-y[0]) > 4*g.step(i)*steepest+1e-12*math.Abs(y[0])+negligible:
			b.Smoothness = Discontinuous
		case math.Abs(d[1]-d[0]) > 1e-9*steepest+negligible:
			b.Smoothness = C0
		default:
			continue
		}
		breaks, room = append(breaks, b), min(room, math.Abs(b.X))
	}
	if g.curvatureJumpsAtZero(room) { // in the catalogue, it jumps nowhere else unless f′ does
		b := g.limitsAt(slices.Index(g.joints, 0))
		b.Smoothness = C1
		breaks = append(breaks, b)
		slices.SortFunc(breaks, func(a, b Break) int { return cmp.Compare(a.X, b.X) })
	}
	return breaks
}

// curvatureJumpsAtZero reports whether f″ jumps at 0, looking no further out than room.
//
// It finds the shortest step over which f′ changes by much more than its rounding
// error. If f″ jumps, the changes to the left and right of 0 differ, and that
// difference grows in proportion to the step. For a smooth f it grows faster.
func (g *graph) curvatureJumpsAtZero(room float64) bool {
	changes := func(h float64) (left, right, noise float64) {
		d := g.derivatives([]float64{-2 * h, -h, h, 2 * h})
		return d[1] - d[0], d[3] - d[2], 1e-9*math.Abs(d[1]) + negligible
	}
	for h := 0x1p-200; 8*h < room; h *= 16 {
		left, right, noise := changes(h)
		if change := max(math.Abs(left), math.Abs(right)); change > noise {
			longLeft, longRight, _ := changes(4 * h)
			return math.Abs(right-left) > 1e-3*change && math.Abs(longRight-longLeft) < 8*math.Abs(right-left)
		}
	}
	return false
}

func (g *graph) formulaBreaks() []Break {
	// Jumps far below the formula's usual size are errors of extrapolation.
	usualSize := min(largestFinite(g.derivatives([]float64{-2.1, -0.7, 0.6, 1.9})...), 1)
	agree := func(sides [2]float64, tolerance float64) bool {
		gap := math.Abs(sides[1] - sides[0])
		return IsFinite(gap) && gap <= tolerance*max(largestFinite(sides[:]...), usualSize)
	}
	var breaks []Break
	for i, at := range g.joints {
		b := g.limitsAt(i)
		taken := g.values([]float64{at})[0]
		switch {
		case b.EndsDomain && !slices.ContainsFunc(g.values([]float64{at - g.step(i), at + g.step(i)}), isNumber):
			continue // it lies inside an interval where f is undefined
		case !agree(b.Value, 1e-7), IsFinite(taken) && !agree([2]float64{b.Value[0], taken}, 1e-6):
			b.Smoothness = Discontinuous
		case !agree(b.Derivative, 1e-6):
			b.Smoothness = C0
		case !agree(g.curvatures(i), 1e-3):
			b.Smoothness = C1
		case engine.Func(g.f).Formula().Name != "":
			continue // a named formula such as squareplus is one smooth function, split only for accuracy
		default:
			b.Smoothness = C2
		}
		breaks = append(breaks, b)
	}
	return breaks
}

// curvatures estimates f″ on each side of joint i, by differences of f′ over shrinking steps.
func (g *graph) curvatures(i int) (sides [2]float64) {
	for s, h := range []float64{-16 * g.step(i), 16 * g.step(i)} {
		var t trend
		for k := range t {
			d := g.derivatives([]float64{g.joints[i] + h, g.joints[i] + 2*h})
			t[k], h = (d[1]-d[0])/h, h/8
		}
		if sides[s] = t.converged(); t.diverges() {
			sides[s] = math.Inf(1)
		}
	}
	return sides
}

package properties

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/spec/expr"
)

// negligible is far below the smallest float32, and far above the value of a
// function that is 0 at a joint, one [graph.step] away.
const negligible = 0x1p-400

// A curve evaluates a function, or something derived from it, at each x.
type curve func(x []float64) []float64

// A graph is a function with the inputs at which to sample it.
//
// The catalogue's functions are accurate for every input, so their limits are
// simply their values at ±∞ and right beside a joint. A formula may cancel or give
// NaN there, so its limits are extrapolated from inputs of moderate size.
type graph struct {
	f         ogive.Func
	isFormula bool
	// joints are the inputs, in order, at which f may switch from one expression
	// to another, or have a pole. A joint at which nothing happens does no harm.
	joints []float64
	// x holds finite inputs in order. They cover every scale at which f may have
	// a feature, and include each joint and its two neighbours.
	x []float64
	// stretch is how much narrower or wider than usual a formula's constants may
	// make its features. It is 1 for constants between 1/64 and 64.
	stretch float64
}

func newGraph(f ogive.Func) *graph {
	g := &graph{f: f, isFormula: f.IsFormula(), stretch: 1}
	if formula := engine.Func(f).Formula(); g.isFormula {
		g.stretch = stretchOf(formula)
		g.x = geometricInputs(0x1p12 * g.stretch)
		// A formula may have any number of features, so sample evenly too.
		for i := -16 * 128; i <= 16*128; i++ {
			g.x = append(g.x, float64(i)/128)
		}
		g.x = withoutIsolatedPoints(f, sortedSet(g.x))
		g.joints = formulaJoints(formula, g.x)
	} else {
		reach := 0x1p12
		for _, p := range f.Params() {
			if p != 0 {
				reach = max(reach, 0x1p12*math.Abs(p), min(0x1p12/math.Abs(p), 0x1p1000))
			}
		}
		g.x, g.joints = geometricInputs(reach), catalogueJoints(f)
	}
	for i, at := range g.joints {
		g.x = append(g.x, at-g.step(i), at, at+g.step(i))
	}
	g.x = sortedSet(g.x)
	return g
}

func (g *graph) values(x []float64) []float64 { return Values(g.f, x) }

func (g *graph) derivatives(x []float64) []float64 { return Derivatives(g.f, x) }

// step returns the distance from joint i to the inputs that stand for its two sides.
func (g *graph) step(i int) float64 {
	at := g.joints[i]
	if !g.isFormula {
		return max(math.Abs(at)*0x1p-48, 0x1p-500) // a few ULP, since a computed joint is rounded
	}
	room := 1 / g.stretch
	for _, other := range g.joints[max(i-1, 0):min(i+2, len(g.joints))] {
		if other != at {
			room = min(room, math.Abs(other-at))
		}
	}
	return max(room, math.Abs(at)*0x1p-16) * 0x1p-12
}

// jointNear returns the index of the joint that x is at or right beside, or −1.
func (g *graph) jointNear(x float64) int {
	for i, at := range g.joints {
		if math.Abs(x-at) <= 1.5*g.step(i) {
			return i
		}
	}
	return -1
}

// geometricInputs returns inputs of both signs, 4% apart, with sizes from 1/reach to reach.
func geometricInputs(reach float64) []float64 {
	var x []float64
	for v := 1 / reach; v < reach; v *= 1.04 {
		x = append(x, -v, v)
	}
	return x
}

// withoutIsolatedPoints drops the inputs at which f has a value while its neighbours
// in x have none. x^x, for example, has one at each negative whole number.
func withoutIsolatedPoints(f ogive.Func, x []float64) []float64 {
	y, kept := Values(f, x), x[:0]
	for i := range x {
		if !isNumber(y[i]) || i == 0 || i == len(x)-1 || isNumber(y[i-1]) || isNumber(y[i+1]) {
			kept = append(kept, x[i])
		}
	}
	return kept
}

func sortedSet(x []float64) []float64 {
	for i := range x {
		x[i] += 0 // turns −0 into 0
	}
	slices.Sort(x)
	return slices.Compact(x)
}

func stretchOf(f *expr.Formula) float64 {
	stretch := 1.0
	consider := func(constant float64) {
		if size := math.Abs(constant); size != 0 && !math.IsInf(size, 0) {
			stretch = max(stretch, size/64, 1/size/64)
		}
	}
	for _, p := range f.Learned {
		consider(p.Value)
	}
	for _, n := range f.Root.Nodes() {
		consider(n.Value)
	}
	return min(stretch, 0x1p100)
}

// IsFinite reports whether x is neither infinite nor NaN.
func IsFinite(x float64) bool { return !math.IsInf(x, 0) && !math.IsNaN(x) }

func isNumber(x float64) bool { return !math.IsNaN(x) }

// largestFinite returns the largest finite |y|, or 0.
func largestFinite(y ...float64) float64 {
	largest := 0.0
	for _, v := range y {
		if IsFinite(v) {
			largest = max(largest, math.Abs(v))
		}
	}
	return largest
}

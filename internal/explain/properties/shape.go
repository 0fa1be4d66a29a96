package properties

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/render/console"
)

// A Shape describes the graph of a function, where it is defined.
type Shape struct {
	Min, Max    Extreme
	Steepest    Extreme // of |f′|
	Smoothness  Smoothness
	Breaks      []Break
	Undefined   []Interval // the inputs for which a formula such as log(x) has no value
	Left, Right Tail
	Monotonic   bool
	CanDie      bool // f′ is exactly 0 over an interval, where a unit gets no gradient
}

// IsEmpty reports whether the function has no value for any input.
func (s Shape) IsEmpty() bool { return math.IsNaN(s.Min.Value) }

// Range writes the interval of the function's values, rounded to that many digits.
func (s Shape) Range(digits int) string {
	if s.IsEmpty() {
		return "empty"
	}
	left, right := "(", ")"
	if s.Min.Reached {
		left = "["
	}
	if s.Max.Reached {
		right = "]"
	}
	return left + console.Number(s.Min.Value, digits) + ", " + console.Number(s.Max.Value, digits) + right
}

// HasGaps reports whether a jump certainly leaves out values between Min and Max.
func (s Shape) HasGaps() bool { return s.Monotonic && s.Smoothness == Discontinuous }

// A Tail describes a function far from 0, on one side.
type Tail struct {
	Saturation Saturation
	Limit      float64 // of the function; NaN if it has none
	// Edge is the input beyond which |f′| stays below [FlatShare] of its largest, or
	// of 1 if it is unbounded. It is infinite if the tail does not saturate.
	Edge float64
}

// Saturation says whether the derivative fades in a tail.
type Saturation string

// The kinds of saturation.
const (
	None        Saturation = "none"
	Soft        Saturation = "soft"      // f′ tends to 0
	Hard        Saturation = "hard"      // f′ is exactly 0
	OutOfDomain Saturation = "undefined" // f has no value there
)

// FlatShare is the share of the largest derivative below which a tail is flat.
const FlatShare = 0.05

var shapes cache[Shape]

// Describe finds the shape of f. The result is shared, so do not change its slices.
func Describe(f ogive.Func) Shape { return shapes.get(f, describe) }

func describe(f ogive.Func) Shape {
	g := newGraph(f)
	y, d := g.values(g.x), g.derivatives(g.x)
	s := Shape{Smoothness: CInfinity, Breaks: g.breaks(), Undefined: g.undefinedIntervals(y)}
	for _, b := range s.Breaks {
		if !b.EndsDomain {
			s.Smoothness = min(s.Smoothness, b.Smoothness)
		}
	}
	pieces := g.pieces(s.Breaks, y, d)
	s.CanDie = slices.ContainsFunc(pieces, func(p piece) bool { return p.flat })
	s.Monotonic = g.isMonotonic(d, s.Breaks)
	s.Min, s.Max = g.bound(-1, pieces), g.bound(1, pieces)
	s.Steepest = g.highest(mapCurve(g.derivatives, math.Abs))

	flatBelow := FlatShare * s.Steepest.Value
	if math.IsInf(flatBelow, 0) {
		flatBelow = FlatShare
	}
	s.Left, s.Right = g.tail(-1, d, flatBelow, pieces[0]), g.tail(1, d, flatBelow, pieces[len(pieces)-1])
	return s
}

// undefinedIntervals finds the runs of NaN in y, the values at g.x. A run that ends
// at no joint is left out: it is an overflow, not a gap in the domain.
func (g *graph) undefinedIntervals(y []float64) []Interval {
	end := func(i int) (at float64, isJoint bool) {
		if j := g.jointNear(g.x[i]); j >= 0 {
			return g.joints[j], true
		}
		if i == 0 || i == len(y)-1 {
			return math.Copysign(math.Inf(1), g.x[i]), false
		}
		return g.x[i], false
	}
	var intervals []Interval
	for first := 0; first < len(y); first++ {
		if isNumber(y[first]) {
			continue
		}
		last := first
		for last+1 < len(y) && !isNumber(y[last+1]) {
			last++
		}
		from, fromJoint := end(first)
		to, toJoint := end(last)
		if fromJoint || toJoint || last-first == len(y)-1 {
			ends := g.values([]float64{from, to})
			intervals = append(intervals, Interval{from, to, isNumber(ends[0]), isNumber(ends[1])})
		}
		first = last
	}
	return intervals
}

// A piece is the part of a function between two neighbouring breaks.
type piece struct {
	from, to float64
	flat     bool    // f′ is 0 throughout
	level    float64 // the value of f, if it is flat
}

// pieces cuts f at its breaks, given its values y and derivatives d at g.x. A tail
// that merely fades is not flat, although it underflows to 0 far enough out.
func (g *graph) pieces(breaks []Break, y, d []float64) []piece {
	edges := []float64{math.Inf(-1)}
	for _, b := range breaks {
		edges = append(edges, b.X)
	}
	edges = append(edges, math.Inf(1))
	var pieces []piece
	for i, from := range edges[:len(edges)-1] {
		p := piece{from: from, to: edges[i+1]}
		first, _ := slices.BinarySearch(g.x, math.Nextafter(p.from, p.to))
		if end, _ := slices.BinarySearch(g.x, p.to); first < end {
			p.level = y[first]
			p.flat = !slices.ContainsFunc(d[first:end], func(d float64) bool { return d != 0 })
		}
		pieces = append(pieces, p)
	}
	return pieces
}

// isMonotonic reports whether f never falls or never rises, given its derivatives at g.x.
func (g *graph) isMonotonic(derivatives []float64, breaks []Break) bool {
	noise := 0.0
	if g.isFormula { // 1 + sin(2x) may round to just below 0
		noise = 1e-9 * min(largestFinite(derivatives...), 1)
	}
	changes := slices.Clone(derivatives)
	for i, b := range breaks {
		if i > 0 && b.EndsDomain && math.IsNaN(b.Value[0]) { // across a gap in the domain
			changes = append(changes, b.Value[1]-breaks[i-1].Value[0])
		}
		if at, found := slices.BinarySearch(g.x, b.X); found {
			changes[at] = 0 // the derivative exactly at a break is only a convention
		}
		if b.Smoothness == Discontinuous {
			changes = append(changes, b.Value[1]-b.Value[0])
		}
	}
	rises := slices.ContainsFunc(changes, func(d float64) bool { return d > noise })
	falls := slices.ContainsFunc(changes, func(d float64) bool { return d < -noise })
	return !rises || !falls
}

// tail describes the left end of f for side −1, and the right end for 1. d holds
// the derivatives at g.x, and outermost is the piece on that side.
func (g *graph) tail(side float64, d []float64, flatBelow float64, outermost piece) Tail {
	value := g.limitAtInfinity(g.values, side)
	t := Tail{None, value.value() + 0, side * math.Inf(1)}
	switch {
	case math.IsNaN(value.low):
		t.Saturation = OutOfDomain
		return t
	case value.oscillates() || g.limitAtInfinity(g.derivatives, side).value() != 0:
		return t
	case outermost.flat:
		t.Saturation = Hard
	default:
		t.Saturation = Soft
	}
	x := outward(g.x, -side)
	isSteep := func(d float64) bool { return math.Abs(d) > flatBelow }
	switch i := slices.IndexFunc(outward(d, -side), isSteep); {
	case i < 0: // f is constant between its jumps
		t.Edge = 0
	case i > 0:
		outer, inner := x[i-1], x[i]
		for range 40 {
			if middle := (outer + inner) / 2; isSteep(g.derivatives([]float64{middle})[0]) {
				inner = middle
			} else {
				outer = middle
			}
		}
		t.Edge = outer
	}
	return t
}

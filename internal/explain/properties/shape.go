// Package properties works out what an activation is like by evaluating it, so
// the answers hold for any parameters.
package properties

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/render/console"
)

// A Profile holds all the properties of a function.
type Profile struct {
	Name string // the spec to print
	Func ogive.Func
	Shape
	Propagation
	Cost float64 // see [Cost]
}

// Of returns the profile of f.
func Of(f ogive.Func) Profile { return Profile{f.String(), f, Describe(f), Propagate(f), Cost(f)} }

// Values returns f at each x.
func Values(f ogive.Func, x []float64) []float64 {
	y := make([]float64, len(x))
	ogive.Forward(f, y, x)
	return y
}

// Derivatives returns f′ at each x.
func Derivatives(f ogive.Func, x []float64) []float64 {
	d := slices.Repeat([]float64{1}, len(x))
	ogive.Backward(f, d, d, x)
	return d
}

// A Shape describes the graph of a function.
type Shape struct {
	Min, Max    Extreme
	Steepest    Extreme // of |f′|
	Smoothness  Smoothness
	Breaks      []Break
	Left, Right Tail
	Monotonic   bool
	CanDie      bool // f′ is exactly 0 over an interval, where a unit gets no gradient
}

// Range writes the interval of the function's values, rounded to that many digits.
func (s Shape) Range(digits int) string {
	left, right := "(", ")"
	if s.Min.Reached {
		left = "["
	}
	if s.Max.Reached {
		right = "]"
	}
	return left + console.Number(s.Min.Value, digits) + ", " + console.Number(s.Max.Value, digits) + right
}

// HasGaps reports whether a jump leaves out values between Min and Max.
func (s Shape) HasGaps() bool { return s.Monotonic && s.Smoothness == Discontinuous }

// A Tail describes a function far from 0, on one side.
type Tail struct {
	Saturation Saturation
	Limit      float64 // of the function
	// Edge is the input beyond which |f′| stays below [FlatShare] of its
	// largest. It is infinite if the tail does not saturate.
	Edge float64
}

// Saturation says whether the derivative fades in a tail.
type Saturation string

// The kinds of saturation.
const (
	None Saturation = "none"
	Soft Saturation = "soft" // f′ tends to 0
	Hard Saturation = "hard" // f′ is exactly 0
)

// FlatShare is the share of the largest derivative below which a tail is flat.
const FlatShare = 0.05

// Describe finds the shape of f.
func Describe(f ogive.Func) Shape {
	s := Shape{Smoothness: CInfinity, Breaks: Breaks(f)}
	for _, b := range s.Breaks {
		s.Smoothness = min(s.Smoothness, b.Smoothness)
	}
	x := grid(f)
	y, d := Values(f, x), Derivatives(f, x)
	flat := flatPieces(f, s.Breaks)
	s.CanDie = slices.Contains(flat, true)
	s.Monotonic = monotonic(d, s.Breaks)
	s.Min, s.Max = bound(f, x, -1, s.Breaks, flat), bound(f, x, 1, s.Breaks, flat)
	s.Steepest = steepest(f, x)

	low := FlatShare * s.Steepest.Value
	if math.IsInf(low, 0) {
		low = FlatShare
	}
	s.Left = tail(f, x, y, d, low, flat[0])
	slices.Reverse(x)
	slices.Reverse(y)
	slices.Reverse(d)
	s.Right = tail(f, x, y, d, low, flat[len(flat)-1])
	return s
}

// Same reports whether f and g are one function under two names.
func Same(f, g ogive.Func) bool {
	agree := func(x []float64) bool {
		return slices.EqualFunc(Values(f, x), Values(g, x), func(a, b float64) bool {
			return a == b || math.Abs(a-b) <= 1e-12*min(math.Abs(a), math.Abs(b))+negligible
		})
	}
	return f == g || agree([]float64{-0.7, 1.3}) && agree(grid(f)) && agree(grid(g))
}

// Catalogue returns every activation with its default parameters, or with 1 and
// 0 if it has none.
func Catalogue() []ogive.Func {
	var funcs []ogive.Func
	for _, name := range ogive.Names() {
		f, err := ogive.New(name)
		if err != nil {
			f = ogive.MustParse(name + "(1,0)")
		}
		funcs = append(funcs, f)
	}
	return funcs
}

// grid returns inputs from −Inf to +Inf, dense at every scale that a parameter
// may give f, with each joint and its neighbours.
func grid(f ogive.Func) []float64 {
	reach := 0x1p12
	for _, p := range f.Params() {
		if p != 0 {
			reach = max(reach, 0x1p12*math.Abs(p), min(0x1p12/math.Abs(p), 0x1p1000))
		}
	}
	x := []float64{math.Inf(-1), math.Inf(1)}
	for v := 1 / reach; v < reach; v *= 1.04 {
		x = append(x, -v, v)
	}
	for _, at := range joints(f) {
		x = append(x, at-beside(at), at, at+beside(at))
	}
	slices.Sort(x)
	return slices.Compact(x)
}

// flatPieces reports whether f is constant before, between and after its breaks.
// It looks right beside a break, since a tail that only fades underflows too.
func flatPieces(f ogive.Func, breaks []Break) []bool {
	if len(breaks) == 0 {
		return []bool{!slices.ContainsFunc(Derivatives(f, grid(f)), func(d float64) bool { return d != 0 })}
	}
	flat := []bool{breaks[0].Derivative[0] == 0}
	for _, b := range breaks {
		flat = append(flat, b.Derivative[1] == 0)
	}
	return flat
}

func monotonic(derivatives []float64, breaks []Break) bool {
	steps := slices.Clone(derivatives)
	for _, b := range breaks {
		if b.Smoothness == Discontinuous {
			steps = append(steps, b.Value[1]-b.Value[0])
		}
	}
	return slices.Min(steps) >= 0 || slices.Max(steps) <= 0
}

// tail describes the end of f at x[0], which is infinite.
func tail(f ogive.Func, x, y, d []float64, low float64, flat bool) Tail {
	t := Tail{Saturation: Soft, Limit: y[0] + 0}
	switch {
	case d[0] != 0:
		return Tail{None, y[0], x[0]}
	case flat:
		t.Saturation = Hard
	}
	i := slices.IndexFunc(d, func(d float64) bool { return math.Abs(d) > low })
	if i < 0 { // a constant
		return t
	}
	outer, inner := x[i-1], x[i]
	for range 40 {
		if middle := (outer + inner) / 2; math.Abs(Derivatives(f, []float64{middle})[0]) > low {
			inner = middle
		} else {
			outer = middle
		}
	}
	t.Edge = outer
	return t
}

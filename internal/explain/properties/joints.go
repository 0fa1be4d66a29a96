package properties

import (
	"cmp"
	"math"
	"slices"

	"github.com/ogive-go/ogive"
)

// negligible is far below anything that float32 holds, and far above what
// [beside] leaves of a 0.
const negligible = 0x1p-400

// joints returns, in order, the inputs at which f may change from one formula
// to another. Whether anything happens there is left to [Breaks], so an input
// too many does no harm.
func joints(f ogive.Func) []float64 {
	x, params := []float64{0}, f.Params()
	for _, p := range params {
		if math.Abs(p) > negligible {
			x = append(x, -p, p)
		}
	}
	switch f.Name() {
	case "hardswish":
		x = append(x, -3, 3)
	case "relu6":
		x = append(x, 6)
	case "hardsigmoid":
		slope, offset := params[0], params[1]
		x = append(x, -offset/slope, (1-offset)/slope)
	}
	for i := range x {
		x[i] += 0 // −0 becomes 0
	}
	slices.Sort(x)
	return slices.Compact(x)
}

// Smoothness counts how many of a function's value, derivative and second
// derivative are continuous.
type Smoothness int

// The classes of smoothness, from the roughest.
const (
	Discontinuous Smoothness = iota
	C0
	C1
	CInfinity // no activation's pieces agree in curvature unless they are one formula
)

func (s Smoothness) String() string { return [...]string{"discontinuous", "C⁰", "C¹", "C∞"}[s] }

// ASCII spells the class for JSON and CSV.
func (s Smoothness) ASCII() string { return [...]string{"discontinuous", "C0", "C1", "Cinf"}[s] }

// A Break is an input at which a function is less than C∞. Its pairs are the
// limits from the left and from the right.
type Break struct {
	X                 float64
	Smoothness        Smoothness
	Value, Derivative [2]float64
}

// Breaks returns the breaks of f, from left to right.
func Breaks(f ogive.Func) []Break {
	var breaks []Break
	room := 0x1p300 // between 0 and the nearest break
	for _, at := range joints(f) {
		if b := limits(f, at); b.Smoothness < C1 {
			breaks, room = append(breaks, b), min(room, math.Abs(at))
		}
	}
	if curvatureJumps(f, room) {
		breaks = append(breaks, limits(f, 0))
		slices.SortFunc(breaks, func(a, b Break) int { return cmp.Compare(a.X, b.X) })
	}
	return breaks
}

// beside is how far from a joint its limits are taken: a few ULP, since a
// computed joint is rounded.
func beside(joint float64) float64 { return max(math.Abs(joint)*0x1p-48, 0x1p-500) }

// limits compares the two sides of a joint, and calls it C¹ if they agree.
func limits(f ogive.Func, at float64) Break {
	x := []float64{at - beside(at), at + beside(at)}
	y, d := Values(f, x), Derivatives(f, x)
	b := Break{at, C1, [2]float64(y), [2]float64(d)}
	steepest := max(math.Abs(d[0]), math.Abs(d[1]))
	switch {
	case math.Abs(y[1]-y[0]) > 4*beside(at)*steepest+1e-12*math.Abs(y[0])+negligible:
		b.Smoothness = Discontinuous
	case math.Abs(d[1]-d[0]) > 1e-9*steepest+negligible:
		b.Smoothness = C0
	}
	return b
}

// curvatureJumps reports whether the second derivative jumps at 0. It takes the
// shortest step over which f′ changes by well more than its rounding. Across a
// jump the changes on the two sides differ, in proportion to the step.
func curvatureJumps(f ogive.Func, room float64) bool {
	bends := func(h float64) (left, right, noise float64) {
		d := Derivatives(f, []float64{-2 * h, -h, h, 2 * h})
		return d[1] - d[0], d[3] - d[2], 1e-9*math.Abs(d[1]) + negligible
	}
	for h := 0x1p-200; 8*h < room; h *= 16 {
		left, right, noise := bends(h)
		if bend := max(math.Abs(left), math.Abs(right)); bend > noise {
			longLeft, longRight, _ := bends(4 * h)
			return math.Abs(right-left) > 1e-3*bend && math.Abs(longRight-longLeft) < 8*math.Abs(right-left)
		}
	}
	return false
}

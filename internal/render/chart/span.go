package chart

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/plotter"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/eval"
	"github.com/ogive-go/ogive/internal/explain/properties"
)

// A Span is the interval of x that is drawn.
type Span struct{ From, To float64 }

// farthest limits the ends of a span.
const farthest = 1e9

// ParseSpan reads FROM:TO.
func ParseSpan(text string) (Span, error) {
	from, to, ok := strings.Cut(text, ":")
	if !ok || strings.Contains(to, ":") {
		return Span{}, errors.New("want FROM:TO, such as -4:4")
	}
	var s Span
	var err error
	if s.From, err = eval.ParseNumber(from); err != nil {
		return Span{}, err
	}
	if s.To, err = eval.ParseNumber(to); err != nil {
		return Span{}, err
	}
	switch size := max(math.Abs(s.From), math.Abs(s.To)); {
	case math.IsNaN(size) || size > farthest:
		return Span{}, errors.New("FROM and TO must lie between -1e9 and 1e9")
	case s.From >= s.To:
		return Span{}, errors.New("FROM must be below TO")
	case s.To-s.From < 1e-6*max(size, 1e-3):
		return Span{}, errors.New("FROM and TO are too close to draw")
	}
	return s, nil
}

// DefaultSpan is −4 to 4, widened to take in each function's breaks and dip.
func DefaultSpan(funcs ...ogive.Func) Span {
	reach := 4.0
	for _, f := range funcs {
		shape := properties.Describe(f)
		features := []float64{2 * shape.Min.From, 2 * shape.Max.From}
		if shape.Monotonic {
			features = nil
		}
		for _, b := range shape.Breaks {
			features = append(features, b.X)
		}
		for _, x := range features {
			if far := math.Ceil(1.25 * math.Abs(x)); far <= farthest {
				reach = max(reach, far)
			}
		}
	}
	return Span{-reach, reach}
}

// inputs spreads points evenly, and adds more towards 0, where a bend may be
// narrower than their spacing.
func (s Span) inputs(points int) []float64 {
	x := floats.Span(make([]float64, points), s.From, s.To)
	for near, i := 4*(x[1]-x[0]), 0; i < 50; near, i = 0.75*near, i+1 {
		x = append(x, -near, near)
	}
	slices.Sort(x)
	return slices.DeleteFunc(x, func(x float64) bool { return x < s.From || x > s.To })
}

// A side is the value or the derivative of activations.
type side struct {
	label    string
	at       func(ogive.Func, []float64) []float64
	limits   func(properties.Break) [2]float64
	unbroken properties.Smoothness // the least at which it does not jump
}

var sides = [...]side{
	{"value f(x)", properties.Values, func(b properties.Break) [2]float64 { return b.Value }, properties.C0},
	{"derivative f'(x)", properties.Derivatives, func(b properties.Break) [2]float64 { return b.Derivative }, properties.C1},
}

// A trace is a curve in pieces, which end where it jumps.
type trace struct {
	pieces       []plotter.XYs
	open, closed plotter.XYs // the ends at each jump: left out, and taken
}

func (s side) trace(f ogive.Func, span Span, points int) (trace, error) {
	x := span.inputs(points)
	y := s.at(f, x)
	if slices.ContainsFunc(y, func(y float64) bool { return math.Abs(y) > 1e100 }) {
		return trace{}, fmt.Errorf("%v grows too large to draw between %v and %v", f, span.From, span.To)
	}
	var t trace
	var piece plotter.XYs
	next := 0
	for _, b := range properties.Breaks(f) {
		if b.X < span.From || b.X > span.To {
			continue
		}
		for ; next < len(x) && x[next] <= b.X; next++ {
			if x[next] < b.X {
				piece = append(piece, plotter.XY{X: x[next], Y: y[next]})
			}
		}
		limits := s.limits(b)
		left, right := plotter.XY{X: b.X, Y: limits[0]}, plotter.XY{X: b.X, Y: limits[1]}
		piece = append(piece, left)
		if b.Smoothness >= s.unbroken || math.Abs(left.Y-right.Y) < 1e-9*math.Abs(left.Y) {
			continue
		}
		t.pieces, piece = append(t.pieces, piece), plotter.XYs{right}
		if taken := s.at(f, []float64{b.X})[0]; math.Abs(taken-left.Y) < math.Abs(taken-right.Y) {
			left, right = right, left
		}
		t.open, t.closed = append(t.open, left), append(t.closed, right)
	}
	for ; next < len(x); next++ {
		piece = append(piece, plotter.XY{X: x[next], Y: y[next]})
	}
	t.pieces = append(t.pieces, piece)
	return t, nil
}

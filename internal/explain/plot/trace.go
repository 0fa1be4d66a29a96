package plot

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/render/chart"
)

// A quantity is what a curve shows of an activation: its value or its derivative.
type quantity struct {
	label      string
	at         func(ogive.Func, []float64) []float64
	limits     func(properties.Break) [2]float64
	continuous properties.Smoothness // the roughest break at which it does not jump
}

var quantities = [...]quantity{
	{"value f(x)", properties.Values, func(b properties.Break) [2]float64 { return b.Value }, properties.C0},
	{"derivative f′(x)", properties.Derivatives, func(b properties.Break) [2]float64 { return b.Derivative }, properties.C1},
}

const (
	evenPoints = 801
	maxHeight  = 1e100
)

// inputs spreads points evenly over a span. It adds more around 0, where a bend
// may be narrower than their spacing.
func inputs(span chart.Interval) []float64 {
	x := floats.Span(make([]float64, evenPoints), span.Min, span.Max)
	for near, i := 4*(x[1]-x[0]), 0; i < 50; near, i = 0.75*near, i+1 {
		x = append(x, -near, near)
	}
	slices.Sort(x)
	return slices.DeleteFunc(x, func(x float64) bool { return x < span.Min || x > span.Max })
}

// Curve returns the graph of f over a span, and the range of y that shows it.
func Curve(f ogive.Func, span chart.Interval) (chart.Curve, chart.Interval, error) {
	return quantities[0].trace(f, span)
}

// trace returns the curve of a quantity of f, and the range of y that shows it.
// The line is broken at each jump and pole, and wherever f is undefined.
func (q quantity) trace(f ogive.Func, span chart.Interval) (chart.Curve, chart.Interval, error) {
	var curve chart.Curve
	var piece []chart.Point
	endPiece := func() {
		if len(piece) > 0 {
			curve.Pieces, piece = append(curve.Pieces, piece), nil
		}
	}
	add := func(p chart.Point) {
		if properties.IsFinite(p.Y) {
			p.Y = min(max(p.Y, -2*maxHeight), 2*maxHeight) // so that scaling it to the page cannot overflow
			piece = append(piece, p)
		} else {
			endPiece()
		}
	}

	x := inputs(span)
	y := q.at(f, x)
	next := 0
	addInputsUpTo := func(end float64) {
		for ; next < len(x) && x[next] <= end; next++ {
			if x[next] < end {
				add(chart.Point{X: x[next], Y: y[next]})
			}
		}
	}

	unbounded := false
	for _, b := range properties.Describe(f).Breaks {
		if b.X < span.Min || b.X > span.Max {
			continue
		}
		addInputsUpTo(b.X)
		limits := q.limits(b)
		left, right := chart.Point{X: b.X, Y: limits[0]}, chart.Point{X: b.X, Y: limits[1]}
		add(left)
		oscillates := math.IsNaN(left.Y) && math.IsNaN(right.Y) // as the derivative of sin(1/x) does, without bound
		unbounded = unbounded || oscillates || math.IsInf(left.Y, 0) || math.IsInf(right.Y, 0)
		if b.Smoothness >= q.continuous || math.Abs(left.Y-right.Y) < 1e-9*math.Abs(left.Y) {
			continue
		}
		endPiece()
		add(right)
		markJump(&curve, left, right, q.at(f, []float64{b.X})[0])
	}
	addInputsUpTo(math.Inf(1))
	endPiece()
	visible := chart.YRange(curve)
	if unbounded {
		visible = q.usualRange(f, span)
	}
	for _, dot := range curve.FilledDots {
		visible = visible.Union(chart.Interval{Min: dot.Y, Max: dot.Y})
	}
	if max(-visible.Min, visible.Max) > maxHeight {
		return chart.Curve{}, chart.Interval{}, fmt.Errorf("%v grows too large to draw between %v and %v", f, span.Min, span.Max)
	}
	return curve, visible, nil
}

// markJump puts a filled dot on the value taken at a jump, and a hollow one on each limit that differs from it.
func markJump(curve *chart.Curve, left, right chart.Point, taken float64) {
	filled := chart.Point{X: left.X, Y: taken}
	for _, end := range []chart.Point{left, right} {
		switch {
		case !properties.IsFinite(end.Y):
		case properties.IsFinite(taken) && math.Abs(end.Y-taken) <= 1e-6*max(math.Abs(taken), 1):
			filled = end
		default:
			curve.HollowDots = append(curve.HollowDots, end)
		}
	}
	if properties.IsFinite(taken) && (properties.IsFinite(left.Y) || properties.IsFinite(right.Y)) {
		curve.FilledDots = append(curve.FilledDots, filled)
	}
}

// usualRange returns the range of most of a quantity's values, with room to spare. It
// is the y axis for a curve with a pole, where the curve then leaves the panel.
func (q quantity) usualRange(f ogive.Func, span chart.Interval) chart.Interval {
	y := q.at(f, floats.Span(make([]float64, evenPoints), span.Min, span.Max))
	if y = slices.DeleteFunc(y, func(y float64) bool { return !properties.IsFinite(y) }); len(y) == 0 {
		return chart.Interval{}
	}
	slices.Sort(y)
	outliers := len(y) / 10 // at each end
	low, high := y[outliers], y[len(y)-1-outliers]
	return chart.Interval{Min: max(low-(high-low), y[0]), Max: min(high+(high-low), y[len(y)-1])}
}

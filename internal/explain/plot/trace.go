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
	// poleMargin is the share of the span, on each side of a pole, that does not
	// count towards the y axis. The curve leaves the panel there.
	poleMargin = 0.03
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

func isFinite(y float64) bool { return !math.IsInf(y, 0) && !math.IsNaN(y) }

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
		if isFinite(p.Y) {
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

	var poles []float64
	for _, b := range properties.Describe(f).Breaks {
		if b.X < span.Min || b.X > span.Max {
			continue
		}
		addInputsUpTo(b.X)
		limits := q.limits(b)
		left, right := chart.Point{X: b.X, Y: limits[0]}, chart.Point{X: b.X, Y: limits[1]}
		if add(left); math.IsInf(left.Y, 0) || math.IsInf(right.Y, 0) {
			poles = append(poles, b.X)
		}
		if b.Smoothness >= q.continuous || math.Abs(left.Y-right.Y) < 1e-9*math.Abs(left.Y) {
			continue
		}
		endPiece()
		add(right)
		markJump(&curve, left, right, q.at(f, []float64{b.X})[0])
	}
	addInputsUpTo(math.Inf(1))
	endPiece()
	margin := poleMargin * (span.Max - span.Min) / float64(max(len(poles)/2, 1))
	visible := yRangeAwayFrom(poles, margin, curve)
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
		case !isFinite(end.Y):
		case math.Abs(end.Y-taken) <= 1e-6*max(math.Abs(taken), 1):
			filled = end
		default:
			curve.HollowDots = append(curve.HollowDots, end)
		}
	}
	if isFinite(taken) && (isFinite(left.Y) || isFinite(right.Y)) {
		curve.FilledDots = append(curve.FilledDots, filled)
	}
}

func yRangeAwayFrom(poles []float64, margin float64, curve chart.Curve) chart.Interval {
	points := slices.DeleteFunc(slices.Concat(curve.Pieces...), func(p chart.Point) bool {
		return slices.ContainsFunc(poles, func(pole float64) bool { return math.Abs(p.X-pole) < margin })
	})
	return chart.YRange(chart.Curve{Pieces: [][]chart.Point{points, curve.FilledDots}})
}

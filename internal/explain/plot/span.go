package plot

import (
	"cmp"
	"errors"
	"math"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/render/chart"
	"github.com/ogive-go/ogive/internal/render/console"
)

// maxInput limits the ends of a span.
const maxInput = 1e9

// ParseSpan reads the interval of x to draw, written FROM:TO.
func ParseSpan(text string) (chart.Interval, error) {
	fromText, toText, ok := strings.Cut(text, ":")
	if !ok || strings.Contains(toText, ":") {
		return chart.Interval{}, errors.New("want FROM:TO, such as -4:4")
	}
	from, fromErr := console.ParseNumber(fromText)
	to, toErr := console.ParseNumber(toText)
	switch size, err := max(math.Abs(from), math.Abs(to)), cmp.Or(fromErr, toErr); {
	case err != nil:
		return chart.Interval{}, err
	case math.IsNaN(size) || size > maxInput:
		return chart.Interval{}, errors.New("FROM and TO must lie between -1e9 and 1e9")
	case from >= to:
		return chart.Interval{}, errors.New("FROM must be below TO")
	case to-from < 1e-6*max(size, 1e-3):
		return chart.Interval{}, errors.New("FROM and TO are too close to draw")
	}
	return chart.Interval{Min: from, Max: to}, nil
}

// defaultSpan is −4 to 4, widened to take in the corners of f, its dip, and where it levels off.
func defaultSpan(f ogive.Func) chart.Interval {
	const usualReach = 4.0
	shape := properties.Describe(f)
	var features []float64
	isWave := math.IsNaN(shape.Left.Limit) || math.IsNaN(shape.Right.Limit)
	for _, e := range []properties.Extreme{shape.Min, shape.Max} {
		if !shape.Monotonic && !isWave && e.From == e.To {
			features = append(features, 2*e.From)
		}
	}
	for _, tail := range []properties.Tail{shape.Left, shape.Right} {
		if shape.Monotonic && properties.IsFinite(tail.Limit) && math.Abs(tail.Edge) > 2*usualReach { // or softcap would look like x
			features = append(features, tail.Edge)
		}
	}
	const manyBreaks = 8 // as in a periodic formula, which needs no wider span
	for _, b := range shape.Breaks {
		if len(shape.Breaks) <= manyBreaks && b.Smoothness < properties.C2 {
			features = append(features, b.X)
		}
	}
	reach := usualReach
	for _, x := range features {
		if far := math.Ceil(1.25 * math.Abs(x)); far <= maxInput {
			reach = max(reach, far)
		}
	}
	return chart.Interval{Min: -reach, Max: reach}
}

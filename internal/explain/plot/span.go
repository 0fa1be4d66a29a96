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

// defaultSpan is −4 to 4, widened to take in the corners of f and its dip.
func defaultSpan(f ogive.Func) chart.Interval {
	shape := properties.Describe(f)
	var features []float64
	if !shape.Monotonic && !math.IsNaN(shape.Left.Limit) && !math.IsNaN(shape.Right.Limit) { // a dip, and not a wave
		features = []float64{2 * shape.Min.From, 2 * shape.Max.From}
	}
	const manyBreaks = 8 // as in a periodic formula, which needs no wider span
	for _, b := range shape.Breaks {
		if len(shape.Breaks) <= manyBreaks && b.Smoothness < properties.C2 {
			features = append(features, b.X)
		}
	}
	reach := 4.0
	for _, x := range features {
		if far := math.Ceil(1.25 * math.Abs(x)); far <= maxInput {
			reach = max(reach, far)
		}
	}
	return chart.Interval{Min: -reach, Max: reach}
}

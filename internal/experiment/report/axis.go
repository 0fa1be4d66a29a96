package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"

	"github.com/ogive-go/ogive/internal/render/console"
)

// An axis maps values to percentages of a figure's side.
type axis struct{ low, high float64 }

// newAxis spans the values, with a margin.
func newAxis(values []float64) axis {
	low, high := slices.Min(values), slices.Max(values)
	margin := max((high-low)/20, math.Abs(low)*1e-4)
	if margin == 0 {
		margin = 0.01
	}
	return axis{low - margin, high + margin}
}

func (a axis) at(value float64) float64 { return math.Round(1e4*(value-a.low)/(a.high-a.low)) / 100 }

type tick struct {
	At    float64
	Label string
}

// labelled returns the values of a ticker's major ticks from low to high.
func labelled(ticker plot.Ticker, low, high float64) (values []float64) {
	for _, t := range ticker.Ticks(low, high) {
		if !t.IsMinor() && low <= t.Value && t.Value <= high {
			values = append(values, t.Value)
		}
	}
	return values
}

// ticks marks round values, whose labels are multiplied by scale.
func (a axis) ticks(scale float64) (ticks []tick) {
	for _, value := range labelled(plot.DefaultTicks{}, a.low, a.high) {
		ticks = append(ticks, tick{a.at(value), console.Number(value*scale, 6)})
	}
	return ticks
}

// logTicks marks round values on an axis of their logarithms: powers of ten, if it spans two of them.
func (a axis) logTicks() (ticks []tick) {
	low, high := math.Pow(10, a.low), math.Pow(10, a.high)
	values := labelled(plot.LogTicks{}, low, high)
	if len(values) < 2 {
		values = labelled(plot.DefaultTicks{}, low, high)
	}
	for _, value := range values {
		ticks = append(ticks, tick{a.at(math.Log10(value)), console.Number(value, 4)})
	}
	return ticks
}

func logs(losses []float64) []float64 {
	const floor = 1e-6
	logs := make([]float64, len(losses))
	for i, loss := range losses {
		logs[i] = math.Log10(max(loss, floor))
	}
	return logs
}

// points lays a curve out in a square of side 100, whose width stands for the given epochs. That axis is
// logarithmic, since one training may be many times as long as another. It keeps at most 200 points.
func (a axis) points(curve []float64, epochs int) string {
	if epochs == 1 {
		curve, epochs = slices.Repeat(curve, 2), 2
	}
	var text strings.Builder
	next := 0.0
	for i, y := range curve {
		if x := 100 * math.Log(float64(i+1)) / math.Log(float64(epochs)); x >= next || i == len(curve)-1 {
			fmt.Fprintf(&text, "%.1f,%.1f ", x, 100-min(max(a.at(y), -1000), 1000))
			next = x + 0.5
		}
	}
	return text.String()
}

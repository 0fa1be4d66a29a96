package depth

import (
	"fmt"
	"math"

	"github.com/ogive-go/ogive/internal/render/chart"
)

// CheckFigure returns an error if a figure of that many networks cannot be saved to path.
func CheckFigure(path string, networks int) error {
	if networks > chart.MaxStyles {
		return fmt.Errorf("a figure holds at most %d activations, not %d", chart.MaxStyles, networks)
	}
	return chart.Check(path)
}

// Figure draws each measure of each network, layer by layer.
func (r Report) Figure() chart.Figure {
	logarithmic := chart.Axis{Unit: chart.Exponent, MinLength: 2.2}
	linear := chart.Axis{MinLength: 0.5}
	share := chart.Axis{Unit: chart.Percent, Interval: chart.Interval{Min: 0, Max: 1}}
	var keys []chart.Key
	for i, result := range r.Results {
		keys = append(keys, chart.Key{Label: result.Activation.Name + ": " + string(result.Verdict), Style: i})
	}
	return chart.Figure{Rows: [][]chart.Panel{{
		r.panel("variance of the output", logarithmic, func(l Layer) float64 { return math.Log10(l.Variance) }),
		r.panel("gradient norm (1 at the output)", logarithmic, func(l Layer) float64 { return math.Log10(l.Gradient) }),
		r.panel("mean of the output", linear, func(l Layer) float64 { return l.Mean }),
	}, {
		r.panel("dead units", share, func(l Layer) float64 { return l.Dead }),
		r.panel("saturated values", share, func(l Layer) float64 { return l.Saturated }),
		r.panel("weight gradients of one sign", share, func(l Layer) float64 { return l.SameSign }),
	}}, Legends: [][]chart.Key{keys}, Width: 1000}
}

// panel draws one measure of every network, leaving out the layers where it is not finite.
func (r Report) panel(label string, y chart.Axis, measure func(Layer) float64) chart.Panel {
	p := chart.Panel{X: chart.Axis{Label: "layer", Unit: chart.Count, Interval: chart.Interval{Min: 0, Max: 2}}, Y: y}
	for i, result := range r.Results {
		var points []chart.Point
		for l, layer := range result.Layers {
			if height := measure(layer); !math.IsInf(height, 0) && !math.IsNaN(height) {
				points = append(points, chart.Point{X: float64(l + 1), Y: height})
			}
		}
		curve := chart.Curve{Style: i, Pieces: [][]chart.Point{points}}
		if len(points) == 1 { // a line of one point is invisible
			curve.FilledDots = points
		}
		p.Curves, p.X.Max = append(p.Curves, curve), max(p.X.Max, float64(len(result.Layers)))
	}
	if p.Y.Label = label; y.Unit != chart.Percent {
		p.Y.Interval = chart.YRange(p.Curves...)
	}
	return p
}

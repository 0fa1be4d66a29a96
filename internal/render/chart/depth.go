package chart

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/ogive-go/ogive/internal/explain/depth"
	"github.com/ogive-go/ogive/internal/render/console"
)

// A scale is how a panel of the depth figure shows its numbers.
type scale struct {
	place func(float64) float64
	ticks roundTicks
	span  float64 // the least that the axis covers
}

// Depth draws each measure of each network, layer by layer.
func Depth(results []depth.Result) *Figure {
	same := func(y float64) float64 { return y }
	linear, share := scale{same, roundTicks{}, 0.5}, scale{same, roundTicks{label: console.Percent}, 0}
	log := scale{math.Log10, roundTicks{1, powerOfTen}, 2.2}
	panel := func(label string, s scale, measure func(depth.Layer) float64) *plot.Plot {
		p, layers := newPanel("layer", label), 2
		for i, r := range results {
			var points plotter.XYs
			for l, layer := range r.Layers {
				if y := s.place(measure(layer)); !math.IsInf(y, 0) && !math.IsNaN(y) {
					points = append(points, plotter.XY{X: float64(l + 1), Y: y})
				}
			}
			if addLine(p, points, lineStyle(i)); len(points) == 1 {
				p.Add(dots(points, lineStyle(i).Color, 3))
			}
			layers = max(layers, len(r.Layers))
		}
		if s.span == 0 {
			p.Y.Min, p.Y.Max = 0, 1
		}
		loosen(&p.Y, s.span)
		p.X.Min, p.X.Max = 0, float64(layers)
		p.X.Tick.Marker, p.Y.Tick.Marker = roundTicks{leastStep: 1}, s.ticks
		return p
	}
	var keys []key
	for i, r := range results {
		keys = append(keys, key{r.Func.String() + ": " + string(r.Verdict), lineStyle(i)})
	}
	return &Figure{[][]*plot.Plot{{
		panel("variance of the output", log, func(l depth.Layer) float64 { return l.Variance }),
		panel("gradient norm (1 at the output)", log, func(l depth.Layer) float64 { return l.Gradient }),
		panel("mean of the output", linear, func(l depth.Layer) float64 { return l.Mean }),
	}, {
		panel("dead units", share, func(l depth.Layer) float64 { return l.Dead }),
		panel("saturated values", share, func(l depth.Layer) float64 { return l.Saturated }),
		panel("weight gradients of one sign", share, func(l depth.Layer) float64 { return l.SameSign }),
	}}, [][]key{keys}, 1000}
}

func powerOfTen(exponent float64) string {
	if math.Abs(exponent) <= 2 {
		return console.Number(math.Pow(10, exponent), 1)
	}
	return "1e" + strconv.Itoa(int(math.Round(exponent)))
}

package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ogive-go/ogive/internal/render/console"
)

// maxCurves is the most curves that a panel can tell apart.
const maxCurves = 12

// palette is Okabe and Ito's, less the yellow and black.
var palette = [...]color.RGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}, {230, 159, 0, 255}, {86, 180, 233, 255},
}

// Dashes tell curves apart without colour, and show one that lies under another.
var dashes = [...][]vg.Length{nil, {8, 4}, {2.5, 3}, {10, 3, 2.5, 3}, {4, 6}}

func lineStyle(i int) draw.LineStyle {
	return draw.LineStyle{Color: palette[i%len(palette)], Width: 2.25, Dashes: dashes[i%len(dashes)]}
}

// newPanel returns a plot with a grid. Its labels must be ASCII, for the PDF's sake.
func newPanel(xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = xLabel, yLabel
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans(14), sans(12)
		axis.Label.Padding = 4
		axis.Tick.Marker = roundTicks{}
		axis.Tick.Length = 4
	}
	faint := draw.LineStyle{Color: color.Gray{Y: 228}, Width: 0.5}
	p.Add(&plotter.Grid{Vertical: faint, Horizontal: faint})
	return p
}

// addLine is plotter.NewLine for points known to be finite.
func addLine(p *plot.Plot, points plotter.XYs, style draw.LineStyle) {
	if len(points) > 0 {
		p.Add(&plotter.Line{XYs: points, LineStyle: style})
	}
}

// loosen leaves room beyond the curves, and gives an axis at least a span.
func loosen(axis *plot.Axis, span float64) {
	if axis.Min > axis.Max { // nothing was drawn
		axis.Min, axis.Max = 0, 0
	}
	room := max(0.05*(axis.Max-axis.Min), (span-(axis.Max-axis.Min))/2, 1e-4*math.Abs(axis.Max))
	if room < 1e-300 {
		room = 1
	}
	axis.Min, axis.Max = axis.Min-room, axis.Max+room
}

// roundTicks marks multiples of 1, 2 or 5 times a power of ten.
type roundTicks struct {
	leastStep float64
	label     func(float64) string // if not the number itself
}

func (r roundTicks) Ticks(from, to float64) []plot.Tick {
	rough := max((to-from)/8, r.leastStep)
	unit := math.Pow(10, math.Floor(math.Log10(rough)))
	step := 10 * unit
	for _, multiple := range []float64{5, 2, 1} {
		if multiple*unit >= rough {
			step = multiple * unit
		}
	}
	var ticks []plot.Tick
	for i := math.Ceil(from / step); i*step <= to+1e-9*step; i++ {
		tick := plot.Tick{Value: i * step, Label: console.Number(i*step, 10)}
		if r.label != nil {
			tick.Label = r.label(tick.Value)
		}
		ticks = append(ticks, tick)
	}
	return ticks
}

package inspect

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine/headroom"
	"github.com/ogive-go/ogive/internal/explain/plot"
	"github.com/ogive-go/ogive/internal/render/chart"
)

// The styles of a figure. The swaps take the others, in order.
const (
	activationStyle = 0
	histogramStyle  = 5
)

// CheckFigure returns an error if a figure with that many swaps cannot be saved to path.
func CheckFigure(path string, swaps int) error {
	if most := chart.MaxStyles - 2; swaps > most {
		return fmt.Errorf("a figure holds at most %d swaps, not %d", most, swaps)
	}
	return chart.Check(path)
}

func swapStyle(i int) int {
	if i+1 >= histogramStyle {
		return i + 2
	}
	return i + 1
}

// Figure has a panel for each layer, with the histogram of its activation's inputs under the curve, and the curves of any swaps.
func (r *Report) Figure() (chart.Figure, error) {
	const bytesPerPanel = 3 << 20 // as pixels
	if err := headroom.Check("a figure of "+counted(len(r.Layers), "layer"), float64(len(r.Layers))*bytesPerPanel); err != nil {
		return chart.Figure{}, err
	}
	name := r.Layers[0].Activation
	if !r.sharesActivation() {
		name = "the layer's activation"
	}
	keys := []chart.Key{{Label: name, Style: activationStyle}, {Label: "its inputs, scaled to fit", Style: histogramStyle}}
	for i, s := range r.Swaps {
		keys = append(keys, chart.Key{Label: s.label(i), Style: swapStyle(i)})
	}
	var span chart.Interval // the same in every panel, so that layers can be compared
	for _, l := range r.Layers {
		span = span.Union(chart.Interval{Min: l.Histogram.From, Max: l.Histogram.To})
	}
	var panels []chart.Panel
	for _, l := range r.Layers {
		p, err := r.panel(l, span)
		if err != nil {
			return chart.Figure{}, err
		}
		panels = append(panels, p)
	}
	const panelWidth = 330
	columns := min(len(panels), 3)
	if len(panels) == 4 || len(panels) > 9 {
		columns = 4
	}
	return chart.Figure{Rows: slices.Collect(slices.Chunk(panels, columns)), Legends: [][]chart.Key{keys}, Width: vg.Length(panelWidth * max(columns, 2))}, nil
}

func (r *Report) panel(l Layer, span chart.Interval) (chart.Panel, error) {
	p := chart.Panel{
		Title: fmt.Sprintf("layer %d: %s dead, %s sparse", l.Layer, percent(l.Dead), percent(l.Sparsity)),
		X:     chart.Axis{Label: "input", Interval: span}, ZeroLines: true,
	}
	add := func(f ogive.Func, style int) (chart.Interval, error) {
		curve, visible, err := plot.Curve(f, span)
		curve.Style = style
		p.Curves = append(p.Curves, curve)
		return visible, err
	}
	visible, err := add(l.f, activationStyle)
	if err != nil {
		return p, err
	}
	if r.SwappedLayers == nil || slices.Contains(r.SwappedLayers, l.Layer) {
		for i, s := range r.Swaps {
			if _, err := add(s.f, swapStyle(i)); err != nil {
				return p, err
			}
		}
	}
	p.Y.Interval = visible.Union(chart.Interval{Min: 0, Max: 1})
	p.Areas = []chart.Area{{Style: histogramStyle, Outline: l.Histogram.outline(p.Y.Max)}}
	return p, nil
}

// outline returns the edge of the histogram's bars, which stand on y = 0. The tallest has the given height.
func (h Histogram) outline(height float64) []chart.Point {
	width, scale := (h.To-h.From)/float64(len(h.Shares)), height/max(slices.Max(h.Shares), 1e-9)
	points := []chart.Point{{X: h.From}}
	for i, share := range h.Shares {
		left := h.From + float64(i)*width
		points = append(points, chart.Point{X: left, Y: share * scale}, chart.Point{X: left + width, Y: share * scale})
	}
	return append(points, chart.Point{X: h.To})
}

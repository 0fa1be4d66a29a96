// Package plot draws activations and their derivatives, for "ogive plot" and "ogive show".
package plot

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/render/chart"
)

// MaxOverlaid is the number of activations beyond which a grid is the clearer figure.
const MaxOverlaid = 4

// Options are the user's choices. A nil field is chosen to suit the activations.
type Options struct {
	Span *chart.Interval // the inputs to draw
	Grid *bool           // give each activation a panel of its own
}

// Figure draws the activations. Given none, it draws an overview of the best
// known ones, or all of them if a grid is asked for.
func Figure(activations []explain.Activation, o Options) (chart.Figure, error) {
	grid := len(activations) > MaxOverlaid
	if o.Grid != nil {
		grid = *o.Grid
	}
	switch {
	case grid && len(activations) == 0:
		return o.grid(explain.All())
	case grid:
		return o.grid(activations)
	case len(activations) == 0:
		return o.overview()
	case len(activations) > chart.MaxStyles:
		return chart.Figure{}, fmt.Errorf("one pair of axes holds at most %d activations, not %d: use --grid", chart.MaxStyles, len(activations))
	}
	panels, keys, err := o.overlay(activations)
	return chart.Figure{Rows: [][]chart.Panel{panels}, Legends: [][]chart.Key{keys}, Width: 800}, err
}

// Text draws the value and the derivative of f side by side, for a terminal.
func Text(f ogive.Func) ([]string, error) {
	panels, _, err := Options{}.overlay([]explain.Activation{explain.FromFunc(f)})
	if err != nil {
		return nil, err
	}
	return chart.Text(panels...), nil
}

// label names a curve, and says which case it shows of an activation with several inputs.
func label(a explain.Activation) string {
	switch a.Kind {
	case explain.Softmax, explain.LogSoftmax:
		return a.Name + " of (x, 0), first output"
	case explain.Gated:
		return a.Name + ", gate = x, up = 1"
	default:
		return a.Name
	}
}

func (o Options) span(activations ...explain.Activation) chart.Interval {
	if o.Span != nil {
		return *o.Span
	}
	span := chart.Interval{}
	for _, a := range activations {
		span = span.Union(defaultSpan(a.Func))
	}
	return span
}

func newPanel(span chart.Interval, yLabel string) chart.Panel {
	return chart.Panel{
		X:         chart.Axis{Label: "x", Interval: span},
		Y:         chart.Axis{Label: yLabel, Interval: chart.Interval{Min: math.Inf(1), Max: math.Inf(-1)}},
		ZeroLines: true,
	}
}

// addCurve traces a quantity of f across the panel, and widens the y axis to show it.
func addCurve(p *chart.Panel, q quantity, f ogive.Func) error {
	curve, y, err := q.trace(f, p.X.Interval)
	curve.Style = len(p.Curves)
	p.Curves, p.Y.Interval = append(p.Curves, curve), p.Y.Union(y)
	return err
}

// overlay returns a panel with all the values and one with all the derivatives.
func (o Options) overlay(activations []explain.Activation) (panels []chart.Panel, keys []chart.Key, err error) {
	for i, a := range activations {
		keys = append(keys, chart.Key{Label: label(a), Style: i})
	}
	for _, q := range quantities {
		panel := newPanel(o.span(activations...), q.label)
		for _, a := range activations {
			if err := addCurve(&panel, q, a.Func); err != nil {
				return nil, nil, err
			}
		}
		panels = append(panels, panel)
	}
	return panels, keys, nil
}

// grid gives each activation a panel that holds its value and its derivative.
func (o Options) grid(activations []explain.Activation) (chart.Figure, error) {
	var panels []chart.Panel
	for _, a := range activations {
		panel := newPanel(o.span(a), "")
		panel.Title, panel.X.Label = label(a), ""
		for _, q := range quantities {
			if err := addCurve(&panel, q, a.Func); err != nil {
				return chart.Figure{}, err
			}
		}
		panels = append(panels, panel)
	}
	var keys []chart.Key
	for i, q := range quantities {
		keys = append(keys, chart.Key{Label: q.label, Style: i})
	}
	// About half as many rows as columns suits a screen. Then even out the rows.
	rows := max(int(math.Round(math.Sqrt(float64(len(panels))/2))), (len(panels)+5)/6)
	columns := (len(panels) + rows - 1) / rows
	return chart.Figure{
		Rows:    slices.Collect(slices.Chunk(panels, columns)),
		Legends: [][]chart.Key{keys},
		Width:   vg.Length(max(270*columns, 400)),
	}, nil
}

// families are the columns of the overview. With its usual slope of 0.01,
// leaky_relu would be hidden under relu.
var families = [...][]string{
	{"sigmoid", "tanh"},
	{"relu", "leaky_relu(0.1)"},
	{"elu", "selu"},
	{"gelu", "silu"},
}

// overview draws the best-known activations in pairs, with their derivatives below.
func (o Options) overview() (chart.Figure, error) {
	figure := chart.Figure{Rows: make([][]chart.Panel, len(quantities)), Width: 1000}
	for column, specs := range families {
		activations, err := explain.ParseAll(specs)
		if err != nil {
			return chart.Figure{}, err
		}
		panels, keys, err := o.overlay(activations)
		if err != nil {
			return chart.Figure{}, err
		}
		panels[0].X.Label = ""
		for row, p := range panels {
			if column > 0 {
				p.Y.Label = ""
			}
			figure.Rows[row] = append(figure.Rows[row], p)
		}
		figure.Legends = append(figure.Legends, keys)
	}
	shareYAxis(figure.Rows[0][1:]) // sigmoid and tanh would look flat on the others' scale
	shareYAxis(figure.Rows[1])
	return figure, nil
}

func shareYAxis(panels []chart.Panel) {
	for i := range panels {
		for _, other := range panels {
			panels[i].Y.Interval = panels[i].Y.Union(other.Y.Interval)
		}
	}
}

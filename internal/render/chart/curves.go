package chart

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ogive-go/ogive"
)

// Curves draws the values of funcs beside their derivatives.
func Curves(funcs []ogive.Func, span Span) (*Figure, error) {
	panels, keys, err := curvePanels(funcs, span)
	return &Figure{[][]*plot.Plot{panels}, [][]key{keys}, 800}, err
}

// families are the columns of the overview. The usual slope of 0.01 would hide
// leaky_relu under relu.
var families = [...][]string{
	{"sigmoid", "tanh"},
	{"relu", "leaky_relu(0.1)"},
	{"elu", "selu"},
	{"gelu", "silu"},
}

// Overview draws the best-known activations, with their derivatives below.
func Overview(span Span) (*Figure, error) {
	figure := &Figure{panels: make([][]*plot.Plot, len(sides)), width: 1000}
	for column, specs := range families {
		var funcs []ogive.Func
		for _, spec := range specs {
			funcs = append(funcs, ogive.MustParse(spec))
		}
		panels, keys, err := curvePanels(funcs, span)
		if err != nil {
			return nil, err
		}
		panels[0].X.Label.Text = ""
		for row, p := range panels {
			if column > 0 {
				p.Y.Label.Text = ""
			}
			figure.panels[row] = append(figure.panels[row], p)
		}
		figure.legends = append(figure.legends, keys)
	}
	shareScale(figure.panels[0][1:]) // the S-shaped pair would be lost on the others' scale
	shareScale(figure.panels[1])
	return figure, nil
}

func shareScale(panels []*plot.Plot) {
	for _, p := range panels {
		for _, other := range panels {
			p.Y.Min, p.Y.Max = min(p.Y.Min, other.Y.Min), max(p.Y.Max, other.Y.Max)
		}
	}
}

func curvePanels(funcs []ogive.Func, span Span) (panels []*plot.Plot, keys []key, err error) {
	for i, f := range funcs {
		keys = append(keys, key{f.String(), lineStyle(i)})
	}
	for _, s := range sides {
		p := newPanel("x", s.label)
		p.Add(zeroLines{})
		var ends []plot.Plotter // drawn last, over every line
		for i, f := range funcs {
			t, err := s.trace(f, span, 401)
			if err != nil {
				return nil, nil, err
			}
			for _, piece := range t.pieces {
				addLine(p, piece, lineStyle(i))
			}
			ink := lineStyle(i).Color
			ends = append(ends, dots(t.open, ink, 4), dots(t.open, color.White, 2.5), dots(t.closed, ink, 4))
		}
		p.Add(ends...)
		p.X.Min, p.X.Max = span.From, span.To
		loosen(&p.Y, 0)
		panels = append(panels, p)
	}
	return panels, keys, nil
}

func dots(at plotter.XYs, ink color.Color, radius vg.Length) plot.Plotter {
	return &plotter.Scatter{XYs: at, GlyphStyle: draw.GlyphStyle{Color: ink, Radius: radius, Shape: draw.CircleGlyph{}}}
}

// zeroLines draws x = 0 and y = 0, where they are in view.
type zeroLines struct{}

func (zeroLines) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	style := draw.LineStyle{Color: color.Gray{Y: 150}, Width: 0.6}
	if x := toX(0); c.ContainsX(x) {
		c.StrokeLine2(style, x, c.Min.Y, x, c.Max.Y)
	}
	if y := toY(0); c.ContainsY(y) {
		c.StrokeLine2(style, c.Min.X, y, c.Max.X, y)
	}
}

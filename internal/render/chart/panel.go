package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Panel is a pair of axes with curves on them.
type Panel struct {
	Title     string
	X, Y      Axis
	Curves    []Curve
	Areas     []Area // they lie under the curves
	ZeroLines bool   // draw x = 0 and y = 0
}

// A Point is a finite point of a curve.
type Point = plotter.XY

// A Curve is a line in pieces, with optional dots. What lies outside the axes is clipped.
type Curve struct {
	Style                  int // picks the colour and the dashes; from 0 to MaxStyles − 1
	Pieces                 [][]Point
	HollowDots, FilledDots []Point
}

// An Area is a polygon, filled with a pale form of a style's colour.
type Area struct {
	Style   int
	Outline []Point
}

// MaxStyles is the number of curve styles, each with a colour of its own.
const MaxStyles = len(palette)

// The first six colours are from Okabe and Ito's colour-blind-safe palette. The
// rest are darker or greyer, so that they differ from those in lightness too.
var palette = [...]color.RGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}, {230, 159, 0, 255}, {86, 180, 233, 255},
	{0, 0, 0, 255}, {130, 30, 80, 255}, {150, 150, 150, 255}, {60, 30, 140, 255}, {130, 135, 30, 255}, {110, 65, 20, 255},
}

// Dashes tell curves apart without colour, and show a curve that lies under another.
var dashes = [...][]vg.Length{nil, {8, 4}, {2.5, 3}, {10, 3, 2.5, 3}, {4, 6}}

func lineStyle(style int) draw.LineStyle {
	return draw.LineStyle{Color: palette[style], Width: 2.25, Dashes: dashes[style%len(dashes)]}
}

// YRange returns the smallest interval that holds the y of every point. It is
// [0, 0] if there are none.
func YRange(curves ...Curve) Interval {
	y := Interval{math.Inf(1), math.Inf(-1)}
	for _, c := range curves {
		for _, piece := range c.Pieces {
			for _, p := range piece {
				y = y.Union(Interval{p.Y, p.Y})
			}
		}
	}
	if y.Min > y.Max {
		return Interval{}
	}
	return y
}

// plot converts the panel to gonum's form. Its title is cut to fit titleWidth.
func (p Panel) plot(titleWidth vg.Length) *plot.Plot {
	out := plot.New()
	out.Title.TextStyle.Font, out.Title.Padding = sans(14), 6
	out.Title.Text = shorten(p.Title, out.Title.TextStyle, titleWidth)
	faint := draw.LineStyle{Color: color.Gray{Y: 228}, Width: 0.5}
	out.Add(&plotter.Grid{Vertical: faint, Horizontal: faint})
	for _, a := range p.Areas {
		ink := palette[a.Style]
		out.Add(&plotter.Polygon{XYs: []plotter.XYs{a.Outline}, Color: color.NRGBA{ink.R, ink.G, ink.B, 130}})
	}
	if p.ZeroLines {
		out.Add(zeroLines{})
	}
	for _, c := range p.Curves {
		for _, piece := range c.Pieces {
			out.Add(&plotter.Line{XYs: piece, LineStyle: lineStyle(c.Style)})
		}
	}
	for _, c := range p.Curves { // dots go last, on top of every line
		ink := palette[c.Style]
		out.Add(dots(c.HollowDots, ink, 4), dots(c.HollowDots, color.White, 2.5), dots(c.FilledDots, ink, 4))
	}
	p.Y.Interval = p.Y.padded()
	p.X.apply(&out.X)
	p.Y.apply(&out.Y)
	return out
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

package chart

import (
	"context"
	"image/color"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Bar is a ratio, with a label before it and a note after it.
type Bar struct {
	Label, Note string
	Ratio       float64
}

// A BarGroup is bars of one colour under a heading.
type BarGroup struct {
	Heading string
	Bars    []Bar
}

// Bars is a chart of horizontal bars on one scale, with a line at the ratio 1.
type Bars struct {
	Title, Footnote string
	Groups          []BarGroup
}

// Sizes, in points.
const (
	barsWidth     = 640
	titleHeight   = 26 // of the title, the line's label and the footnote
	headingHeight = 28
	barPitch      = 18
	barThickness  = 13
	barGap        = 6 // between a bar and its texts
)

// Save writes the chart, whole or not at all, in the format of path's extension.
func (b Bars) Save(ctx context.Context, path string) error {
	height := vg.Length(2*margin + 3*titleHeight)
	for _, g := range b.Groups {
		height += headingHeight + barPitch*vg.Length(len(g.Bars))
	}
	return savePage(ctx, path, barsWidth, height, b.paint)
}

// scale returns where the bars start, and the length of a bar of ratio 1. That
// length is chosen so that every bar and its note fit in width.
func (b Bars) scale(width vg.Length, style text.Style) (start, unit vg.Length) {
	for _, g := range b.Groups {
		for _, bar := range g.Bars {
			start = max(start, style.Width(bar.Label)+barGap)
		}
	}
	unit = (width - start) / 2
	for _, g := range b.Groups {
		for _, bar := range g.Bars {
			unit = min(unit, (width-start-barGap-style.Width(bar.Note))/vg.Length(max(bar.Ratio, 1)))
		}
	}
	return start, unit
}

func (b Bars) paint(page draw.Canvas) {
	note, label, centred := plainText(12), plainText(12), plainText(12)
	label.XAlign, centred.XAlign = text.XRight, text.XCenter
	start, unit := b.scale(page.Size().X, note)
	zero, one, y := page.Min.X+start, page.Min.X+start+unit, page.Max.Y
	// write puts a text in the middle of a line that starts at y.
	write := func(style text.Style, x, height vg.Length, s string) {
		page.FillText(style, vg.Point{X: x, Y: y - height/2}, s)
	}

	write(plainText(17), page.Min.X, titleHeight, b.Title)
	y -= titleHeight
	for i, g := range b.Groups {
		y -= barGap
		write(plainText(14), page.Min.X, headingHeight-barGap, g.Heading)
		y -= headingHeight - barGap
		first := y
		for _, bar := range g.Bars {
			end, top := zero+unit*vg.Length(bar.Ratio), y-(barPitch-barThickness)/2.0
			page.SetColor(palette[i%len(palette)])
			page.Fill(vg.Rectangle{Min: vg.Point{X: zero, Y: top - barThickness}, Max: vg.Point{X: end, Y: top}}.Path())
			write(label, zero-barGap, barPitch, bar.Label)
			write(note, max(end, one)+barGap, barPitch, bar.Note)
			y -= barPitch
		}
		page.StrokeLine2(draw.LineStyle{Color: color.Black, Width: 1.25}, one, first, one, y)
	}
	write(centred, one, barPitch, "1×")
	y -= titleHeight
	write(plainText(10), page.Min.X, titleHeight, b.Footnote)
}

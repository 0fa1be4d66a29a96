package report

import (
	"fmt"
	"strings"
)

// A Chart is some lines on one pair of axes.
type Chart struct {
	Title string // says what the vertical axis shows
	X, Y  Axis
	Lines []Line
}

// A Line goes through points from left to right. It has a gap wherever Y is NaN, or leaves the vertical axis.
type Line struct {
	Label string // in the key, which is that of a section's first chart; may be empty
	Style LineStyle
	X, Y  []float64
	Dots  bool // mark each point
}

// A LineStyle is a class of the page's style sheet.
type LineStyle string

// The styles of lines.
const (
	Solid  LineStyle = "solid"
	Dashed LineStyle = "dashed"
	Faint  LineStyle = "faint"
)

// A drawnChart is a chart laid out in a square of side 100, whose y runs upwards.
type drawnChart struct {
	Title string
	X, Y  markedAxis
	Lines []drawnLine
}

// A drawnLine has SVG paths for its strokes and its dots.
type drawnLine struct {
	Label         string
	Style         LineStyle
	Strokes, Dots string
}

// Drawn lays the chart out, for the page's template.
func (c Chart) Drawn() drawnChart {
	d := drawnChart{Title: c.Title, Y: c.Y.upward()}
	const usualChars = 5 // so that neighbouring charts mostly get the same ticks
	d.X = c.X.across(leastChartWidth - charWidth*float64(max(d.Y.Chars, usualChars)+1))
	for _, line := range c.Lines {
		d.Lines = append(d.Lines, d.draw(line))
	}
	return d
}

type point struct{ x, y float64 }

func (p point) String() string { return fmt.Sprintf("%v,%v", percent(p.x), percent(p.y)) }

func (p point) isInside() bool { return p.y >= 0 && p.y <= 100 }

// movedInside returns p or, if that is above or below the chart, the point at which a line from there to another enters the chart.
func (p point) movedInside(towards point) point {
	if p.isInside() {
		return p
	}
	edge := min(max(p.y, 0), 100)
	return point{p.x + (towards.x-p.x)*(edge-p.y)/(towards.y-p.y), edge}
}

func (d drawnChart) draw(line Line) drawnLine {
	var strokes, dots strings.Builder
	var last point
	isDrawing := false // the path ends at last
	for i := range line.X {
		p := point{d.X.at(line.X[i]), d.Y.at(line.Y[i])}
		if line.Dots && p.isInside() {
			fmt.Fprintf(&dots, "M%vh0", p)
		}
		isVisible := i > 0 && isFinite(last.y+p.y) && max(last.y, p.y) >= 0 && min(last.y, p.y) <= 100
		if isVisible && !isDrawing {
			fmt.Fprintf(&strokes, "M%v", last.movedInside(p))
		}
		if isVisible {
			fmt.Fprintf(&strokes, "L%v", p.movedInside(last))
		}
		last, isDrawing = p, isVisible && p.isInside()
	}
	return drawnLine{line.Label, line.Style, strokes.String(), dots.String()}
}

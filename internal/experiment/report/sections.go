package report

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
)

//go:embed sections.html
var sectionsSource string

// A Section is a further part of the web page, which follows the ranking. Any of its fields may be empty.
type Section struct {
	Title, Subtitle, Note string
	Table                 [][]string // the first row holds the headings
	Charts                []Chart
	Facts, Code           []Fact
}

// A Chart is some lines on one pair of axes. The horizontal one is labelled at its ends and in its middle.
type Chart struct {
	Title               string
	Left, Middle, Right string
	Lines               []Line
}

// A Line goes through finite points. X runs from 0 to 1.
type Line struct {
	Label string
	Style LineStyle
	X, Y  []float64
}

// A LineStyle is a class of the page's style sheet.
type LineStyle string

// The styles of lines.
const (
	Solid  LineStyle = ""
	Dashed LineStyle = "train"
	Faint  LineStyle = "baseline"
)

// A drawnChart is a chart laid out in a square of side 100.
type drawnChart struct {
	Ticks  []tick
	Points []string // by line
}

// Drawn lays the chart out, for the page's template.
func (c Chart) Drawn() (d drawnChart) {
	var values []float64
	for _, line := range c.Lines {
		values = slices.Concat(values, line.Y)
	}
	a := newAxis(values)
	for _, line := range c.Lines {
		var points strings.Builder
		for i, y := range line.Y {
			fmt.Fprintf(&points, "%.1f,%.1f ", 100*line.X[i], 100-a.at(y))
		}
		d.Points = append(d.Points, points.String())
	}
	d.Ticks = a.ticks(1)
	return d
}

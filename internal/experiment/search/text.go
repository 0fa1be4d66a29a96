package search

import (
	"io"
	"math"

	"github.com/ogive-go/ogive/internal/experiment/report"
	"github.com/ogive-go/ogive/internal/render/chart"
	"github.com/ogive-go/ogive/internal/render/console"
)

const indent = 12

// WriteText writes the stage's leaders. plan is the report of the search.
func (s Stage) WriteText(w io.Writer, plan *report.Report) error {
	page := console.NewPage(w)
	page.Line("")
	page.Paragraph(page.Paint(console.Bold, s.title()+".") + " " + s.describe())
	page.Table("rrrll", placeRows(s.Leaders, plan))
	return page.Flush()
}

// WriteText writes the finalists, and then the final test.
func (r Report) WriteText(w io.Writer) error {
	page := console.NewPage(w)
	page.Line("")
	page.Field(page.Paint(console.Faint, "Searched"), indent, r.search.overview())
	for _, f := range r.search.Finalists {
		page.Line("")
		page.Verbatim(page.Paint(console.Bold, "Finalist"), indent, f.Activation)
		for _, fact := range r.search.facts(f) {
			page.Verbatim(page.Paint(console.Faint, fact.Label), indent, fact.Text)
		}
		var panels []chart.Panel
		for _, kind := range curveKinds {
			var points []chart.Point
			x, y := kind.curve(f.Activation)
			for i := range x {
				if !math.IsNaN(y[i]) {
					points = append(points, chart.Point{X: x[i], Y: y[i]})
				}
			}
			c := chart.Curve{Pieces: [][]chart.Point{points}}
			panels = append(panels, chart.Panel{
				X: chart.Axis{Interval: chart.Interval{Min: -curveReach, Max: curveReach}}, Y: chart.Axis{Label: kind.title, Interval: chart.YRange(c)}, Curves: []chart.Curve{c},
			})
		}
		for _, line := range chart.Text(panels...) {
			page.Line(line)
		}
		for _, snippet := range f.Code {
			page.Verbatim(page.Paint(console.Faint, snippet.Target), indent, snippet.Text)
		}
	}
	if err := page.Flush(); err != nil {
		return err
	}
	return r.Report.WriteText(w)
}

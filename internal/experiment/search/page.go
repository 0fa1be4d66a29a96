package search

import (
	"math"
	"slices"
	"strconv"

	"github.com/ogive-go/ogive/internal/experiment/report"
)

// sections returns the parts of the web page that compare's lacks.
func (r Report) sections() (sections []report.Section) {
	for i, f := range r.search.Finalists {
		section := report.Section{Subtitle: f.Activation, Charts: finalistCharts(f), Facts: r.search.facts(f)}
		if i == 0 {
			section.Title = "The finalists"
		}
		for _, snippet := range f.Code {
			section.Code = append(section.Code, report.Fact{Label: snippet.Target, Text: snippet.Text})
		}
		sections = append(sections, section)
	}
	sections = append(sections, report.Section{
		Title: "How the search went", Charts: r.search.recordCharts(),
		Note: r.search.overview() + " The figures in this part are on validation data, which chose the leaders and so flatters them.",
	})
	table := func(places []Place) [][]string {
		rows := placeRows(places, r.Report)
		for i, row := range rows { // the page wraps only the first column
			rows[i] = slices.Concat(row[len(row)-1:], row[:len(row)-1])
		}
		return rows
	}
	for _, stage := range r.search.Course.Stages {
		sections = append(sections, report.Section{Subtitle: stage.title(), Note: stage.describe(), Table: table(stage.Leaders)})
	}
	return append(sections, report.Section{Subtitle: "The starting points, by their short trainings", Table: table(r.search.Course.Starts)})
}

func finalistCharts(f Finalist) (charts []report.Chart) {
	const mostLayers = 8
	for _, kind := range curveKinds {
		c := report.Chart{Title: kind.title, Left: strconv.Itoa(-curveReach), Middle: "0", Right: strconv.Itoa(curveReach)}
		for i, spec := range append([]string{f.Activation}, f.Trained[:min(len(f.Trained), mostLayers)]...) {
			var line report.Line
			line.X, line.Y = curve(spec, kind.of)
			for k, x := range line.X {
				line.X[k] = (x/curveReach + 1) / 2
			}
			switch {
			case i == 0 && len(f.Trained) > 0:
				line.Label = "at the start"
			case i == 1:
				line.Label, line.Style = "as each layer learned it", report.Dashed
			case i > 1:
				line.Style = report.Dashed
			}
			c.Lines = append(c.Lines, line)
		}
		charts = append(charts, c)
	}
	return charts
}

// recordCharts draws the lowest loss so far against the number of formulas trained.
func (r *Result) recordCharts() []report.Chart {
	records := r.Course.Records
	best := slices.IndexFunc(r.Course.Starts, func(p Place) bool { return p.Origin == Catalogue && !p.Diverged })
	if len(records) == 0 || best < 0 {
		return nil
	}
	// The first few formulas may be so bad that they would flatten the rest.
	ceiling := 2 * math.Max(r.Course.Starts[best].Loss, records[len(records)-1].Loss)
	line := report.Line{Label: "the best formula so far"}
	for i, record := range records {
		until := r.Searched
		if i+1 < len(records) {
			until = records[i+1].After
		}
		if record.Loss <= ceiling {
			line.X = append(line.X, float64(record.After)/float64(r.Searched), float64(until)/float64(r.Searched))
			line.Y = append(line.Y, record.Loss, record.Loss)
		}
	}
	start := r.Course.Starts[best]
	baseline := report.Line{Label: start.Activation, Style: report.Faint, X: []float64{0, 1}, Y: []float64{start.Loss, start.Loss}}
	return []report.Chart{{
		Title: "Validation loss after a short training", Left: "0", Middle: "formulas trained", Right: report.Count(r.Searched),
		Lines: []report.Line{baseline, line},
	}}
}

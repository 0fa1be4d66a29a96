package search

import (
	"slices"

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
	for _, stage := range r.search.Course.Stages {
		sections = append(sections, report.Section{Subtitle: stage.title(), Note: stage.describe(), Places: placeRows(stage.Leaders, r.Report)})
	}
	return append(sections, report.Section{
		Subtitle: "The starting points", Note: "These are the ranks of the catalogue, and of any formulas of --from, among all the short trainings.",
		Places: placeRows(r.search.Course.Starts, r.Report),
	})
}

func finalistCharts(f Finalist) (charts []report.Chart) {
	const mostLayers = 8
	for _, kind := range curveKinds {
		c := report.Chart{Title: kind.title, X: report.Axis{Title: "x", Low: -curveReach, High: curveReach}}
		var values []float64
		for i, spec := range append([]string{f.Activation}, f.Trained[:min(len(f.Trained), mostLayers)]...) {
			line := report.Line{Style: report.Dashed}
			switch line.X, line.Y = kind.curve(spec); {
			case len(f.Trained) == 0:
				line.Style = report.Solid
			case i == 0:
				line.Label, line.Style = "before training", report.Solid
			case i == 1:
				line.Label = "as each layer learned it"
			}
			c.Lines, values = append(c.Lines, line), append(values, line.Y...)
		}
		c.Y = c.Y.Fit(values)
		charts = append(charts, c)
	}
	return charts
}

// recordCharts draws the lowest loss so far against the number of formulas trained.
func (r *Result) recordCharts() []report.Chart {
	records, searched := r.Course.Records, float64(r.Searched)
	best := slices.IndexFunc(r.Course.Starts, func(p Place) bool { return p.Origin == Catalogue && !p.Diverged })
	if len(records) == 0 || best < 0 {
		return nil
	}
	start := r.Course.Starts[best]
	catalogue := report.Line{Label: start.Activation + ", the leader of the catalogue", Style: report.Faint, X: []float64{0, searched}, Y: []float64{start.Loss, start.Loss}}
	formulas := report.Line{Label: "the best formula so far", Style: report.Solid}
	for i, record := range records {
		until := searched
		if i+1 < len(records) {
			until = float64(records[i+1].After)
		}
		formulas.X, formulas.Y = append(formulas.X, float64(record.After), until), append(formulas.Y, record.Loss, record.Loss)
	}
	// The first few formulas may be so bad that they would flatten the rest.
	lowest := records[len(records)-1].Loss
	highest := min(records[0].Loss, 2*max(start.Loss, lowest))
	return []report.Chart{{
		Title: "Validation loss after a short training", Lines: []report.Line{catalogue, formulas},
		X: report.Axis{Title: "formulas trained", High: searched, Whole: true}, Y: report.Axis{}.Fit([]float64{start.Loss, lowest, highest}),
	}}
}

package report

import (
	"io"
	"strings"

	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/render/console"
)

const indent = 12

// WritePlan says how the data was read and what will be done with it.
func (r *Report) WritePlan(w io.Writer) error {
	page := console.NewPage(w)
	for _, f := range r.facts() {
		page.Field(page.Paint(console.Faint, f.Label), indent, f.Text)
	}
	if r.Forecast != nil {
		page.Field(page.Paint(console.Faint, "Estimate"), indent, r.describeForecast())
	}
	return page.Flush()
}

// WriteText writes the diagnostics, the learned values, the ranked table and the verdict.
func (r *Report) WriteText(w io.Writer) error {
	const diagnosticLayers, learnedLayers = 4, 8 // as many as fit a terminal
	page, verdict := console.NewPage(w), r.verdict()
	r = r.withShortNames(page)
	addLayerTable(page, r.diagnostics(diagnosticLayers))
	if t := r.learned(learnedLayers); t != nil {
		addLayerTable(page, t)
	}

	page.Line("")
	rows := [][]string{{"", "activation", r.Metric.Name, "interval", "against " + r.Result.Baseline, "interval", ""}}
	styles := map[trial.Finding]console.Style{trial.Better: console.Good, trial.Worse: console.Notice}
	for _, row := range r.ranking() {
		if style, ok := styles[trial.Finding(row.Finding)]; ok {
			row.Finding = page.Paint(style, row.Finding)
		}
		rows = append(rows, []string{row.Rank, row.Activation, row.Score, row.Interval, row.Difference, row.DifferenceInterval, row.Finding})
	}
	page.Table("rlrrrrl", rows)
	page.Paragraph(r.method())

	page.Line("")
	label := page.Paint(console.Bold, "Verdict")
	for _, paragraph := range verdict {
		page.Field(label, indent, paragraph)
		label = ""
	}
	return page.Flush()
}

// withShortNames replaces the names that would make the tables too wide with numbered ones, and adds a key to the page.
func (r *Report) withShortNames(page *console.Page) *Report {
	for i, s := range r.armsWhere(func(s trial.Standing) bool { return isLong(s.Activation) }) {
		if i == 0 {
			page.Line("")
		}
		page.Field(page.Paint(console.Faint, r.shortName(s.Activation)), indent, s.Activation)
	}
	return r.renamed(r.shortName)
}

func addLayerTable(page *console.Page, t *layerTable) {
	page.Line("")
	page.Table("l"+strings.Repeat("r", len(t.Rows[0])-1), t.Rows, t.Groups...)
	page.Paragraph(t.Legend)
}

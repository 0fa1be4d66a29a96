package report

import (
	"io"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/explain/health"
	"github.com/ogive-go/ogive/internal/render/console"
)

const indent = 12

// WritePlan says how the table was read and what will be done with it.
func (r *Report) WritePlan(w io.Writer) error {
	page := console.NewPage(w)
	for _, f := range r.facts() {
		page.Field(page.Paint(console.Faint, f.Label), indent, f.Text)
	}
	return page.Flush()
}

// WriteText writes the diagnostics, the ranked table and the verdict.
func (r *Report) WriteText(w io.Writer) error {
	page := console.NewPage(w)
	page.Line("")
	checkups := [][]string{{"activation", "lr", "time", "dead", "saturated", "gradient norm"}}
	for _, c := range r.checkups() {
		checkups = append(checkups, []string{c.Activation, c.Rate, c.Time, byLayer(c.Dead), byLayer(c.Saturated), byLayer(c.Gradients)})
	}
	page.Table("lrrlll", checkups)
	page.Paragraph(checkupLegend + health.Definitions)

	page.Line("")
	ranking := [][]string{{"", "activation", r.metric().Name, "interval", "against " + r.Result.Baseline, "interval", ""}}
	for _, l := range r.lines() {
		switch trial.Finding(l.Finding) {
		case trial.Better:
			l.Finding = page.Paint(console.Good, l.Finding)
		case trial.Worse:
			l.Finding = page.Paint(console.Notice, l.Finding)
		default:
		}
		ranking = append(ranking, []string{l.Rank, l.Activation, l.Score, l.Interval, l.Difference, l.DifferenceInterval, l.Finding})
	}
	page.Table("rlrrrrl", ranking)
	page.Paragraph(r.method())

	page.Line("")
	page.Field(page.Paint(console.Bold, "Verdict"), indent, r.Verdict())
	return page.Flush()
}

// byLayer joins a figure for each layer, without the middle of a deep network.
func byLayer(figures []string) string {
	if n := len(figures); n > 5 {
		figures = slices.Concat(figures[:2], []string{"…"}, figures[n-2:])
	}
	return strings.Join(figures, " ")
}

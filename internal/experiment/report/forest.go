package report

import (
	"github.com/ogive-go/ogive/internal/experiment/stats"
	"github.com/ogive-go/ogive/internal/experiment/trial"
)

// A forest is the ranked table, with forest plots of the scores and of the differences from the baseline.
type forest struct {
	Rows                []forestRow
	Scores, Differences *forestPlot // nil if there are none
}

type forestRow struct {
	rankingRow
	Note                    string // under the name
	Class                   trial.Finding
	ScoreBar, DifferenceBar *forestBar // nil if the row has no such estimate
}

// A forestPlot is the axis that a column of intervals shares.
type forestPlot struct {
	markedAxis
	Zero   *percent    // if the intervals are of differences
	Margin *forestBand // of equivalence, if it is shown
}

type forestBand struct{ Left, Width percent }

// A forestBar is an estimate's place on an axis.
type forestBar struct{ Low, Mean, High percent }

func (r *Report) forest() (f forest) {
	rows := r.ranking()
	scores, differences := make([]*trial.Estimate, len(rows)), make([]*trial.Estimate, len(rows))
	for i, s := range r.Result.Arms {
		if differences[i] = s.Difference; s.Diverged == 0 {
			scores[i] = &trial.Estimate{Mean: *s.Score, Interval: s.Interval}
		}
	}
	f.Scores, f.Differences = r.forestPlot(scores), r.differencePlot(differences)
	for i, row := range rows {
		f.Rows = append(f.Rows, forestRow{row, "", trial.Finding(row.Finding), r.forestBar(f.Scores, scores[i]), r.forestBar(f.Differences, differences[i])})
	}
	guess := &f.Rows[len(rows)-1]
	guess.Note, guess.Finding, guess.Class = guess.Finding, "", ""
	return f
}

// ends returns an estimate's interval, which is a point if there was only one split.
func ends(e *trial.Estimate) stats.Interval {
	if e.Interval == nil {
		return stats.Interval{Low: e.Mean, High: e.Mean}
	}
	return *e.Interval
}

// forestPlot returns an axis that spans the estimates that are not nil, and the extra values.
func (r *Report) forestPlot(estimates []*trial.Estimate, extra ...float64) *forestPlot {
	var values []float64
	for _, e := range estimates {
		if e != nil {
			values = append(values, ends(e).Low*r.scale(), ends(e).High*r.scale())
		}
	}
	if values == nil {
		return nil
	}
	return &forestPlot{markedAxis: Axis{}.Fit(append(values, extra...)).across(leastChartWidth)}
}

// differencePlot returns an axis that also spans 0 and the margin of equivalence, unless the margin would dwarf the differences.
func (r *Report) differencePlot(differences []*trial.Estimate) *forestPlot {
	p, margin := r.forestPlot(differences, 0), r.Result.Margin*r.scale()
	if p == nil {
		return nil
	}
	if margin < 2*(p.High-p.Low) {
		p = r.forestPlot(differences, -margin, margin)
		p.Margin = &forestBand{percent(p.at(-margin)), percent(p.at(margin) - p.at(-margin))}
	}
	p.Zero = new(percent(p.at(0)))
	return p
}

func (r *Report) forestBar(p *forestPlot, e *trial.Estimate) *forestBar {
	if e == nil {
		return nil
	}
	at := func(value float64) percent { return percent(p.at(value * r.scale())) }
	return &forestBar{at(ends(e).Low), at(e.Mean), at(ends(e).High)}
}

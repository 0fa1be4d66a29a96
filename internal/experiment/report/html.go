package report

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/experiment/stats"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/render/console"
)

//go:embed page.html
var pageSource string

// WriteHTML writes one page that needs no other file, and no script. Its figures are
// laid out in percentages, so that they fit any screen while their text keeps its size.
func (r *Report) WriteHTML(w io.Writer) error {
	page, err := template.New("page").Parse(pageSource + sectionsSource)
	if err != nil {
		return err
	}
	const everyLayer = 1000
	return page.Execute(w, map[string]any{
		"Name": strings.ToValidUTF8(r.Name, "?"), "Command": strings.SplitAfter(strings.ToValidUTF8(r.Command, "?"), " "), "Version": r.Version,
		"Heading": cmp.Or(r.Heading, "Activations compared on"), "Sections": r.Sections, "Repeat": r.repeat(),
		"Verdict": r.verdict(), "Method": r.method(), "Metric": r.Metric.Name, "Baseline": r.Result.Baseline,
		"Ranking": r.rankingFigure(), "Curves": r.curvesFigure(), "Diagnostics": r.diagnostics(everyLayer), "Learned": r.learned(everyLayer),
		"Facts": r.facts(), "Seconds": console.Number(r.Result.Seconds, 2),
	})
}

// A rankingFigure is the ranked table, with its intervals drawn on two axes.
type rankingFigure struct {
	Rows                        []drawnRow
	ScoreTicks, DifferenceTicks []tick
}

type drawnRow struct {
	rankingRow
	Class                   string
	ScoreBar, DifferenceBar *bar
}

// A bar is an estimate's place on an axis, and that of 0.
type bar struct{ Low, Mean, High, Zero float64 }

func (r *Report) rankingFigure() (f rankingFigure) {
	rows := r.ranking()
	scores, differences := make([]*trial.Estimate, len(rows)), make([]*trial.Estimate, len(rows))
	for i, s := range r.Result.Arms {
		if differences[i] = s.Difference; s.Diverged == 0 {
			scores[i] = &trial.Estimate{Mean: *s.Score, Interval: s.Interval}
		}
	}
	scoreBars, scoreTicks := r.bars(scores)
	differenceBars, differenceTicks := r.bars(differences, 0)
	classes := map[trial.Finding]string{trial.Better: "better", trial.Worse: "worse"}
	for i, row := range rows {
		f.Rows = append(f.Rows, drawnRow{row, classes[trial.Finding(row.Finding)], scoreBars[i], differenceBars[i]})
	}
	f.ScoreTicks, f.DifferenceTicks = scoreTicks, differenceTicks
	return f
}

// bars draws the estimates that are not nil on one axis, which also spans the extra values.
func (r *Report) bars(estimates []*trial.Estimate, extra ...float64) ([]*bar, []tick) {
	bars, values := make([]*bar, len(estimates)), []float64(nil)
	for i, e := range estimates {
		if e != nil {
			ends := stats.Interval{Low: e.Mean, High: e.Mean}
			if e.Interval != nil {
				ends = *e.Interval
			}
			bars[i], values = &bar{Low: ends.Low, Mean: e.Mean, High: ends.High}, append(values, ends.Low, ends.High)
		}
	}
	if values == nil {
		return bars, nil
	}
	a := newAxis(append(values, extra...))
	for _, b := range bars {
		if b != nil {
			*b = bar{a.at(b.Low), a.at(b.Mean), a.at(b.High), a.at(0)}
		}
	}
	return bars, a.ticks(r.scale())
}

// A curvesFigure holds a panel of learning curves for each arm, on axes that they all share.
type curvesFigure struct {
	Panels                []panel
	ScoreTicks, LossTicks []tick
	Points                int    // of the longest curve
	Unit                  string // of the horizontal axis
	First, Last           int    // its ends
}

// A panel holds the points of an arm's curves, and of the baseline's.
type panel struct {
	Activation                              string
	Score, BaselineScore                    string
	TrainLoss, ValidationLoss, BaselineLoss string
}

func (r *Report) curvesFigure() *curvesFigure {
	var scores, losses []float64
	var baseline trial.Curves
	f, arms := new(curvesFigure), r.armsWhere(func(s trial.Standing) bool { return s.Score != nil })
	if len(arms) == 0 {
		return nil
	}
	for _, s := range arms {
		// Fitting the axis to the first epochs too would squeeze the rest, where the arms differ, into a line.
		epochs := len(s.Curves.ValidationScore)
		scores, f.Points = append(scores, s.Curves.ValidationScore[epochs/16:]...), max(f.Points, epochs)
		losses = slices.Concat(losses, logs(s.Curves.TrainLoss), logs(s.Curves.ValidationLoss))
		if s.Activation == r.Result.Baseline {
			baseline = s.Curves
		}
	}
	if f.Unit, f.First, f.Last = "epoch", 1, f.Points; r.Config.Steps > 0 {
		f.Unit, f.First, f.Last = "step", arms[0].Curves.Steps[0], r.Config.Steps
	}
	scoreAxis, lossAxis := newAxis(scores), newAxis(losses)
	f.ScoreTicks, f.LossTicks = scoreAxis.ticks(r.scale()), lossAxis.logTicks()
	score := func(curve []float64) string { return scoreAxis.points(curve, f.Points) }
	loss := func(curve []float64) string { return lossAxis.points(logs(curve), f.Points) }
	for _, s := range arms {
		f.Panels = append(f.Panels, panel{
			s.Activation, score(s.Curves.ValidationScore), score(baseline.ValidationScore),
			loss(s.Curves.TrainLoss), loss(s.Curves.ValidationLoss), loss(baseline.ValidationLoss),
		})
	}
	return f
}

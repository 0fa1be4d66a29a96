package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive/internal/experiment/stats"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/explain/health"
	"github.com/ogive-go/ogive/internal/render/console"
)

//go:embed page.html
var pageSource string

// WriteHTML writes one page that needs no other file, and no script. Its figures are
// laid out in percentages, so that they fit any screen while their text keeps its size.
func (r *Report) WriteHTML(w io.Writer) error {
	page, err := template.New("page").Parse(pageSource)
	if err != nil {
		return err
	}
	rows, scores, differences := r.ranking()
	return page.Execute(w, map[string]any{
		"Name": strings.ToValidUTF8(r.Data.Name, "?"), "Command": strings.SplitAfter(strings.ToValidUTF8(r.Command, "?"), " "), "Version": r.Version,
		"Verdict": r.Verdict(), "Method": r.method(), "Metric": r.metric().Name, "Baseline": r.Result.Baseline,
		"Rows": rows, "Scores": scores, "Differences": differences,
		"Panels": r.panels(), "Epochs": r.Config.Epochs,
		"Checkups": r.checkups(), "Legend": checkupLegend + health.Definitions,
		"Facts": r.facts(), "Seconds": console.Number(r.Result.Seconds, 2),
	})
}

// An axis maps values to percentages of a figure's side.
type axis struct{ low, high float64 }

// newAxis spans the values, with a margin.
func newAxis(values []float64) axis {
	low, high := slices.Min(values), slices.Max(values)
	margin := max((high-low)/20, 1e-4, math.Abs(low)*1e-6)
	return axis{low - margin, high + margin}
}

func (a axis) at(value float64) float64 { return math.Round(1e4*(value-a.low)/(a.high-a.low)) / 100 }

type tick struct {
	At    float64
	Label string
}

// round returns the multiples of a round step, of which two to five lie on the axis.
func (a axis) round() (values []float64) {
	least := (a.high - a.low) / 5
	step := math.Pow(10, math.Ceil(math.Log10(least)))
	if step/5 >= least {
		step /= 5
	} else if step/2 >= least {
		step /= 2
	}
	for i := math.Ceil(a.low / step); i*step <= a.high; i++ {
		values = append(values, i*step)
	}
	return values
}

func (a axis) ticks(m metric) (ticks []tick) {
	for _, value := range a.round() {
		ticks = append(ticks, tick{a.at(value), console.Number(value*m.factor, 6)})
	}
	return ticks
}

// A bar is an estimate on an axis.
type bar struct{ Low, Mean, High, Zero float64 }

type rankedRow struct {
	line
	Class                   string
	ScoreBar, DifferenceBar *bar
}

func (r *Report) ranking() (rows []rankedRow, scoreTicks, differenceTicks []tick) {
	ends := func(mean float64, i *stats.Interval) []float64 {
		if i == nil {
			return []float64{mean, mean, mean}
		}
		return []float64{i.Low, mean, i.High}
	}
	arms := r.Result.Arms
	scores, differences := make([][]float64, len(arms)), make([][]float64, len(arms))
	for i, s := range arms {
		if s.Diverged == 0 {
			scores[i] = ends(*s.Score, s.Interval)
		}
		if s.Difference != nil {
			differences[i] = ends(s.Difference.Mean, s.Difference.Interval)
		}
	}
	for _, l := range r.lines() {
		rows = append(rows, rankedRow{line: l, Class: map[trial.Finding]string{trial.Better: "better", trial.Worse: "worse"}[trial.Finding(l.Finding)]})
	}
	draw := func(estimates [][]float64, also []float64, field func(*rankedRow) **bar) []tick {
		values := slices.Concat(estimates...)
		if len(values) == 0 {
			return nil
		}
		a := newAxis(append(values, also...))
		for i, e := range estimates {
			if e != nil {
				*field(&rows[i]) = &bar{a.at(e[0]), a.at(e[1]), a.at(e[2]), a.at(0)}
			}
		}
		return a.ticks(r.metric())
	}
	scoreTicks = draw(scores, nil, func(row *rankedRow) **bar { return &row.ScoreBar })
	differenceTicks = draw(differences, []float64{0}, func(row *rankedRow) **bar { return &row.DifferenceBar })
	return rows, scoreTicks, differenceTicks
}

// A panel holds an arm's learning curves, on the axes that all arms share.
type panel struct {
	Activation                              string
	Score, BaselineScore                    string // the points of polylines
	TrainLoss, ValidationLoss, BaselineLoss string
	ScoreTicks, LossTicks                   []tick
}

func (r *Report) panels() (panels []panel) {
	var scores, losses []float64
	var baseline trial.Curves
	for _, s := range r.Result.Arms {
		// The first epochs would squeeze the rest, where the arms differ, into a line.
		scores = append(scores, s.Curves.ValidationScore[len(s.Curves.ValidationScore)/8:]...)
		losses = slices.Concat(losses, logs(s.Curves.TrainLoss), logs(s.Curves.ValidationLoss))
		if s.Activation == r.Result.Baseline {
			baseline = s.Curves
		}
	}
	if len(scores) == 0 {
		return nil
	}
	scoreAxis, lossAxis := newAxis(scores), newAxis(losses)
	scoreTicks, lossTicks := scoreAxis.ticks(r.metric()), lossAxis.logTicks()
	for _, s := range r.Result.Arms {
		if c := s.Curves; c.TrainLoss != nil {
			panels = append(panels, panel{
				s.Activation, scoreAxis.points(c.ValidationScore), scoreAxis.points(baseline.ValidationScore),
				lossAxis.points(logs(c.TrainLoss)), lossAxis.points(logs(c.ValidationLoss)), lossAxis.points(logs(baseline.ValidationLoss)),
				scoreTicks, lossTicks,
			})
		}
	}
	return panels
}

func logs(losses []float64) []float64 {
	const least = 1e-6
	logs := make([]float64, len(losses))
	for i, loss := range losses {
		logs[i] = math.Log10(max(loss, least))
	}
	return logs
}

// logTicks marks round values on an axis of their logarithms.
func (a axis) logTicks() (ticks []tick) {
	var values []float64
	if decades := a.high - a.low; decades < 1.5 {
		values = axis{math.Pow(10, a.low), math.Pow(10, a.high)}.round()
	} else {
		for power := math.Ceil(a.low); power <= a.high; power += math.Ceil(decades / 5) {
			values = append(values, math.Pow(10, power))
		}
	}
	for _, value := range values {
		ticks = append(ticks, tick{a.at(math.Log10(value)), console.Number(value, 4)})
	}
	return ticks
}

// points lays a curve across a square of side 100, with at most a few hundred points.
func (a axis) points(curve []float64) string {
	if len(curve) == 1 {
		curve = []float64{curve[0], curve[0]}
	}
	var text strings.Builder
	for i, y := range curve {
		if i%(len(curve)/200+1) == 0 || i == len(curve)-1 {
			x := 100 * float64(i) / float64(len(curve)-1)
			fmt.Fprintf(&text, "%.1f,%s ", x, strconv.FormatFloat(100-max(a.at(y), -1000), 'f', 1, 64))
		}
	}
	return text.String()
}

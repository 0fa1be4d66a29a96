package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/ogive-go/ogive/internal/experiment/trial"
)

// fewPoints is the most points of a learning curve that get a dot each, on a linear axis.
const fewPoints = 20

// learningCurves returns a section for each arm, with charts of its score and its loss on axes that all arms share.
func (r *Report) learningCurves() (sections []Section) {
	arms := r.armsWhere(func(s trial.Standing) bool { return s.Score != nil })
	if len(arms) == 0 {
		return nil
	}
	var baseline trial.Curves
	for _, s := range arms {
		if s.Activation == r.Result.Baseline {
			baseline = s.Curves
		}
	}
	x := r.timeAxis(arms)
	scoreAxis, lossAxis := r.curveAxes(arms)
	for _, s := range arms {
		line := func(style LineStyle, c trial.Curves, values []float64, scale float64) Line {
			l := r.curve(x, c, values, scale)
			l.Style, l.Dots = style, len(values) <= fewPoints && !x.Log
			return l
		}
		score, loss := Chart{Title: "Validation " + r.scoreTitle(), X: x, Y: scoreAxis}, Chart{Title: "Loss (log scale)", X: x, Y: lossAxis}
		if s.Activation != r.Result.Baseline && baseline.Steps != nil {
			score.Lines = []Line{line(Faint, baseline, baseline.ValidationScore, r.scale())}
			loss.Lines = []Line{line(Faint, baseline, baseline.ValidationLoss, 1)}
		}
		c := s.Curves
		score.Lines = append(score.Lines, line(Solid, c, c.ValidationScore, r.scale()))
		loss.Lines = append(loss.Lines, line(Dashed, c, c.TrainLoss, 1), line(Solid, c, c.ValidationLoss, 1))
		sections = append(sections, Section{Subtitle: s.Activation, Charts: []Chart{score, loss}})
	}
	return sections
}

// timeAxis counts steps or epochs. One training may take many times the epochs of another, so those are on a logarithmic scale unless they are few.
func (r *Report) timeAxis(arms []trial.Standing) Axis {
	epochs, steps := 0, 0
	for _, s := range arms {
		epochs, steps = max(epochs, len(s.Curves.Steps)), max(steps, slices.Max(s.Curves.Steps))
	}
	switch {
	case r.Config.Steps > 0:
		return Axis{Title: "step", High: float64(steps), Whole: true}
	case epochs <= fewPoints:
		return Axis{Title: "epoch", High: float64(epochs), Whole: true}
	}
	return Axis{Title: "epoch (log scale)", Low: 1, High: float64(epochs), Whole: true, Log: true}
}

// curveAxes returns the axes of the scores and the losses. Fitting them to the start of a long training, or to scores
// far worse than guessing, would squeeze the part where the arms differ into a line. Each arm's best score is always on the axis.
func (r *Report) curveAxes(arms []trial.Standing) (score, loss Axis) {
	const leastLoss = 1e-6
	var scores, losses []float64
	for _, s := range arms {
		c, start := s.Curves, 0
		if len(c.Steps) > fewPoints {
			start = int(math.Pow(float64(len(c.Steps)), 0.25)) // the first quarter of the axis
		}
		best := slices.MaxFunc(c.ValidationScore, func(a, b float64) int { return cmp.Compare(r.Metric.Merit(a), r.Metric.Merit(b)) })
		for i, value := range c.ValidationScore {
			if value == best || i >= start && r.Metric.Shortfall(value) <= 2*r.Metric.Shortfall(r.Result.Guess.Mean) {
				scores = append(scores, value*r.scale())
			}
		}
		for _, value := range slices.Concat(c.TrainLoss, c.ValidationLoss) {
			losses = append(losses, max(value, leastLoss))
		}
	}
	return Axis{}.Fit(scores), Axis{Log: true}.Fit(losses)
}

// curve returns the points of one of the curves, without those that lie too close together for a screen to show.
func (r *Report) curve(x Axis, c trial.Curves, values []float64, scale float64) (line Line) {
	const spacing = 0.5 // percent of the axis
	next := 0.0
	for i, value := range values {
		time := float64(i + 1)
		if r.Config.Steps > 0 {
			time = float64(c.Steps[i])
		}
		if x.at(time) >= next || i == len(values)-1 {
			line.X, line.Y, next = append(line.X, time), append(line.Y, value*scale), x.at(time)+spacing
		}
	}
	return line
}

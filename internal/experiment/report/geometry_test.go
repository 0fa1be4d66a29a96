package report_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive/internal/experiment/report"
	"github.com/ogive-go/ogive/internal/experiment/trial"
)

// An inspection reads a page as a person would, by the labels of its axes, and compares what it reads with the report's data.
type inspection struct {
	*report.Report
	faults []string
}

func (in *inspection) fault(format string, args ...any) {
	in.faults = append(in.faults, fmt.Sprintf(format, args...))
}

// inspect returns all that is wrong with the layout of a report.
func inspect(r *report.Report, l layout, width int) (faults []string) {
	in := &inspection{Report: r}
	in.checkText(l, width)
	scores := in.checkForest(l.Scores, func(s trial.Standing) *trial.Estimate {
		if s.Diverged > 0 {
			return nil
		}
		return &trial.Estimate{Mean: *s.Score, Interval: s.Interval}
	})
	differences := in.checkForest(l.Differences, func(s trial.Standing) *trial.Estimate { return s.Difference })
	compares := slices.ContainsFunc(r.Result.Arms, func(s trial.Standing) bool { return s.Difference != nil })
	if hasScores := r.Result.Arms[0].Diverged == 0; differences != compares || scores != (hasScores && (width == wide || !compares)) {
		in.fault("the plot of scores is shown: %t; that of differences: %t", scores, differences)
	}
	if want := in.chartLines(); len(want) != len(l.Charts) {
		in.fault("there are %d charts, want %d", len(l.Charts), len(want))
	} else {
		for i, c := range l.Charts {
			in.checkChart(c, want[i])
		}
	}
	return in.faults
}

func (in *inspection) checkText(l layout, width int) {
	if l.ScrollWidth > width {
		in.fault("the page scrolls sideways, to %d pixels", l.ScrollWidth)
	}
	var frames []box
	for _, c := range l.Charts {
		frames = append(frames, c.Frame)
	}
	for _, row := range slices.Concat(l.Scores.Rows, l.Differences.Rows) {
		if row != nil {
			frames = append(frames, row.Frame)
		}
	}
	slices.SortFunc(l.Texts, func(a, b text) int { return cmp.Compare(a.Box.Top, b.Box.Top) })
	for i, t := range l.Texts {
		switch {
		case t.Size < 12:
			in.fault("%q is too small, at %g pixels", t.Text, t.Size)
		case !t.Holder.holds(t.Box) || t.Box.Left < 0 || t.Box.Right > float64(width):
			in.fault("%q sticks out: it is at %v, in %v", t.Text, t.Box, t.Holder)
		case slices.ContainsFunc(frames, t.Box.overlaps):
			in.fault("%q overlaps a plot", t.Text)
		}
		for j := i + 1; j < len(l.Texts) && l.Texts[j].Box.Top < t.Box.Bottom; j++ {
			if t.Box.overlaps(l.Texts[j].Box) {
				in.fault("%q overlaps %q", t.Text, l.Texts[j].Text)
			}
		}
	}
}

// ruler returns the pixel at which the labels of an axis say that a value lies. It checks that all the labels agree, and their grid lines too.
func (in *inspection) ruler(ticks []text, grid []box, place func(box) float64, isLog bool) func(value float64) float64 {
	if len(ticks) < 2 || len(grid) != len(ticks) {
		in.fault("an axis has %d labels and %d grid lines", len(ticks), len(grid))
		return func(float64) float64 { return math.NaN() }
	}
	scaled := func(value float64) float64 { return value }
	if isLog {
		scaled = math.Log
	}
	read := func(t text) float64 {
		value, err := strconv.ParseFloat(strings.ReplaceAll(t.Text, ",", ""), 64)
		if err != nil {
			in.fault("a label is no number: %v", err)
		}
		return value
	}
	last := len(ticks) - 1
	from, to := scaled(read(ticks[0])), scaled(read(ticks[last]))
	at := func(value float64) float64 {
		return place(grid[0]) + (place(grid[last])-place(grid[0]))*(scaled(value)-from)/(to-from)
	}
	for i, t := range ticks {
		in.checkPlace("the label "+t.Text, place(t.Box), at(read(t)))
		in.checkPlace("the grid line of "+t.Text, place(grid[i]), at(read(t)))
	}
	return at
}

func isNear(got, want float64) bool { return math.Abs(got-want) <= slack }

func (in *inspection) checkPlace(what string, got, want float64) {
	if !isNear(got, want) {
		in.fault("%s is misplaced: it is at %.1f, and belongs at %.1f", what, got, want)
	}
}

// scale is the factor from a score to the unit of its axis.
func (in *inspection) scale() float64 {
	if in.Metric.Percent {
		return 100
	}
	return 1
}

// checkForest checks a column of intervals, and reports whether it is shown.
func (in *inspection) checkForest(f drawnForest, estimate func(trial.Standing) *trial.Estimate) (isShown bool) {
	if len(f.Axes) == 0 {
		return false
	}
	for i, s := range in.Result.Arms {
		row, e := f.Rows[i], estimate(s)
		if isDrawn := row != nil && row.Mean != nil; !isDrawn || e == nil {
			if isDrawn != (e != nil) {
				in.fault("%s has the estimate %v, and the plot %+v", s.Activation, e, row)
			}
			continue
		}
		low, high := e.Mean, e.Mean
		if e.Interval != nil {
			low, high = e.Interval.Low, e.Interval.High
		}
		for _, axis := range f.Axes { // above the rows, and perhaps below them
			ruler := in.ruler(axis, row.Grid, box.x, false)
			at := func(value float64) float64 { return ruler(value * in.scale()) }
			in.checkPlace("the mean of "+s.Activation, row.Mean.x(), at(e.Mean))
			in.checkPlace("the low end of "+s.Activation, row.Range.Left, at(low))
			in.checkPlace("the high end of "+s.Activation, row.Range.Right, at(high))
			if row.Zero != nil {
				in.checkPlace("zero", row.Zero.x(), at(0))
			}
			if row.Margin != nil {
				in.checkPlace("the margin", row.Margin.Left, at(-in.Result.Margin))
				in.checkPlace("the margin", row.Margin.Right, at(in.Result.Margin))
			}
		}
		for _, part := range []*box{row.Range, row.Mean, row.Zero, row.Margin} {
			if part != nil && !row.Frame.holds(*part) {
				in.fault("the plot of %s leaves its frame", s.Activation)
			}
		}
	}
	return true
}

// chartLines returns the data of each chart on the page: those of the sections, and then two for each arm.
func (in *inspection) chartLines() (charts [][]report.Line) {
	for _, section := range in.Sections {
		for _, c := range section.Charts {
			charts = append(charts, c.Lines)
		}
	}
	line := func(c trial.Curves, values []float64, scale float64) (l report.Line) {
		for i, value := range values {
			if l.X, l.Y = append(l.X, float64(i+1)), append(l.Y, value*scale); in.Config.Steps > 0 {
				l.X[i] = float64(c.Steps[i])
			}
		}
		return l
	}
	for _, s := range in.Result.Arms {
		var score, loss []report.Line
		for _, b := range in.Result.Arms {
			if b.Finding == trial.IsBaseline && b.Activation != s.Activation {
				score, loss = append(score, line(b.Curves, b.Curves.ValidationScore, in.scale())), append(loss, line(b.Curves, b.Curves.ValidationLoss, 1))
			}
		}
		if c := s.Curves; s.Score != nil {
			charts = append(charts, append(score, line(c, c.ValidationScore, in.scale())), append(loss, line(c, c.TrainLoss, 1), line(c, c.ValidationLoss, 1)))
		}
	}
	return charts
}

// checkChart checks that each vertex is a point of the data or lies where a line leaves the frame, and that each point in the frame has a vertex close by.
func (in *inspection) checkChart(c drawnChart, want []report.Line) {
	const thinning = 3 // pixels
	x, y := in.ruler(c.XTicks, c.XGrid, box.x, strings.Contains(c.XTitle, "log scale")), in.ruler(c.YTicks, c.YGrid, box.y, strings.Contains(c.Title, "log scale"))
	if len(c.Lines) != len(want) || len(c.Lines[len(want)-1]) == 0 {
		in.fault("%s has %d lines, want %d, of which the last is not empty", c.Title, len(c.Lines), len(want))
		return
	}
	for i, vertices := range c.Lines {
		var points []box
		for k := range want[i].X {
			px, py := x(want[i].X[k]), y(want[i].Y[k])
			points = append(points, box{px, px, py, py})
		}
		for _, v := range vertices {
			isData := slices.ContainsFunc(points, func(p box) bool { return isNear(v.X, p.Left) && isNear(v.Y, p.Top) })
			isExit := (isNear(v.Y, c.Frame.Top) || isNear(v.Y, c.Frame.Bottom)) && slices.ContainsFunc(points, func(p box) bool { return !c.Frame.holds(p) || isNear(p.Top, v.Y) })
			if !c.Frame.holds(box{v.X, v.X, v.Y, v.Y}) {
				in.fault("line %d of %s leaves its frame", i, c.Title)
			} else if !isData && !isExit {
				in.fault("line %d of %s has a vertex at %v that is not in the data", i, c.Title, v)
			}
		}
		inner := box{c.Frame.Left, c.Frame.Right, c.Frame.Top + 2*slack, c.Frame.Bottom - 2*slack}
		missed := 0
		for _, p := range points {
			if inner.holds(p) && !slices.ContainsFunc(vertices, func(v struct{ X, Y float64 }) bool { return math.Abs(v.X-p.Left) < thinning }) {
				missed++
			}
		}
		if missed > 0 {
			in.fault("line %d of %s lacks %d of its points", i, c.Title, missed)
		}
	}
}

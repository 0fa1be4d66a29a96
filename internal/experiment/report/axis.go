package report

import (
	"math"
	"slices"
	"strconv"

	"github.com/ogive-go/ogive/internal/render/chart"
	"github.com/ogive-go/ogive/internal/render/console"
)

// An Axis is the range of one side of a chart.
type Axis struct {
	Title     string
	Low, High float64
	Log       bool // Low must then be above 0
	Whole     bool // it counts something
}

// Fit returns the axis with a range that holds the finite values, and a margin. On a logarithmic axis they must be above 0.
func (a Axis) Fit(values []float64) Axis {
	low, high := math.Inf(1), math.Inf(-1)
	for _, value := range values {
		if x := a.scaled(value); isFinite(x) {
			low, high = min(low, x), max(high, x)
		}
	}
	if low > high {
		low, high = 0, 0
	}
	margin := max((high-low)/20, math.Abs(low)*1e-4)
	if low == high || margin < 1e-100 {
		margin = max(margin, 0.01)
	}
	if a.Low, a.High = low-margin, high+margin; a.Log {
		a.Low, a.High = math.Pow(10, a.Low-0.001), math.Pow(10, a.High+0.001)
	}
	return a
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func (a Axis) scaled(value float64) float64 {
	if a.Log {
		return math.Log10(value)
	}
	return value
}

// at returns the place of a value, as a percentage of the axis's length.
func (a Axis) at(value float64) float64 {
	return 100 * (a.scaled(value) - a.scaled(a.Low)) / (a.scaled(a.High) - a.scaled(a.Low))
}

// A percent is a place on an axis. It is written with no more digits than a screen can show.
type percent float64

func (p percent) String() string {
	return strconv.FormatFloat(math.Round(100*float64(p))/100+0, 'f', -1, 64) // + 0 drops the sign of −0
}

// A markedAxis is an axis with its ticks.
type markedAxis struct {
	Axis
	Ticks []tick
	Chars int // in the longest label
}

type tick struct {
	At    percent
	Label string
}

// The page has no script that could measure it, so ticks are spaced for the least room that its style sheet leaves. These are in pixels.
const (
	leastChartWidth = 240 // with the labels
	chartHeight     = 128
	charWidth       = 7.7 // of a digit in a label, in a wide font
	labelGap        = 8
	labelPitch      = 24 // up a vertical axis
)

// across marks a horizontal axis that has width pixels for itself and the overhang of its labels.
func (a Axis) across(width float64) markedAxis {
	return a.marked(func(chars int) float64 {
		label := charWidth * float64(chars)
		return min(100*(label+labelGap)/(width-label), 100)
	})
}

// upward marks the vertical axis of a chart.
func (a Axis) upward() markedAxis {
	return a.marked(func(int) float64 { return 100.0 * labelPitch / chartHeight })
}

// marked gives the axis as many round ticks as fit. It widens the axis if that would leave fewer than two.
// pitch returns the percentage of the axis that a label of so many characters needs.
func (a Axis) marked(pitch func(chars int) float64) markedAxis {
	const mostTicks = 9
	fits := func(m markedAxis) bool {
		for i := 1; i < len(m.Ticks); i++ {
			if float64(m.Ticks[i].At-m.Ticks[i-1].At) < pitch(m.Chars) {
				return false
			}
		}
		return len(m.Ticks) <= mostTicks
	}
	if a.Log && a.High >= 10*a.Low {
		return a.markedByDecades(fits)
	}
	step := chart.RoundStep((a.High - a.Low) / mostTicks)
	if a.Whole {
		step = max(step, 1)
	}
	for !fits(a.markedEvery(step)) {
		step = chart.RoundStep(1.5 * step)
	}
	for len(chart.Multiples(step, a.Low, a.High)) < 2 {
		ticks := chart.Multiples(step, a.Low-step, a.High+step)
		if below, above := ticks[0], ticks[len(ticks)-1]; a.Low-below < above-a.High && (below > 0 || !a.Log) {
			a.Low = below
		} else {
			a.High = above
		}
	}
	return a.markedEvery(step)
}

// markedEvery labels the multiples of a step, all with the same precision.
func (a Axis) markedEvery(step float64) markedAxis {
	power := func(x float64) int { return int(math.Floor(math.Log10(x) + 1e-9)) }
	largest := max(math.Abs(a.Low), math.Abs(a.High))
	return a.markedAt(chart.Multiples(step, a.Low, a.High), func(value float64) string {
		switch {
		case largest >= 1e6 || step < 1e-5 || value == 0:
			return console.Number(value, max(power(largest)-power(step), 0)+1)
		case a.Whole:
			return console.Count(int(math.Round(value)))
		}
		return strconv.FormatFloat(value, 'f', max(-power(step), 0), 64)
	})
}

// markedByDecades marks a logarithmic axis that spans a factor of ten or more.
func (a Axis) markedByDecades(fits func(markedAxis) bool) markedAxis {
	marked := func(decades float64, multiples ...float64) markedAxis {
		var values []float64
		for _, power := range chart.Multiples(decades, math.Floor(math.Log10(a.Low)), math.Log10(a.High)) {
			for _, multiple := range multiples {
				values = append(values, multiple*math.Pow(10, power))
			}
		}
		values = slices.DeleteFunc(values, func(value float64) bool { return value < a.Low || value > a.High })
		return a.markedAt(values, func(value float64) string { return console.Number(value, 1) })
	}
	for _, multiples := range [][]float64{{1, 2, 5}, {1, 3}} {
		if m := marked(1, multiples...); fits(m) {
			return m
		}
	}
	for decades := 1.0; ; decades++ {
		for len(marked(decades, 1).Ticks) < 2 {
			a.Low, a.High = a.Low/1.2, a.High*1.2
		}
		if m := marked(decades, 1); fits(m) {
			return m
		}
	}
}

func (a Axis) markedAt(values []float64, label func(float64) string) markedAxis {
	m := markedAxis{Axis: a}
	for _, value := range values {
		t := tick{percent(a.at(value)), label(value)}
		m.Ticks, m.Chars = append(m.Ticks, t), max(m.Chars, len(t.Label))
	}
	return m
}

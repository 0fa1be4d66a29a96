package chart

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"

	"github.com/ogive-go/ogive/internal/render/console"
)

// An Interval is a range of numbers.
type Interval struct{ Min, Max float64 }

// Union returns the smallest interval that holds both.
func (a Interval) Union(b Interval) Interval { return Interval{min(a.Min, b.Min), max(a.Max, b.Max)} }

// An Axis is a labelled range. A panel widens its y axis a little, to leave room around the curves.
type Axis struct {
	Label string
	Interval
	MinLength float64 // a shorter y axis is widened to this length, so that noise is not magnified
	Unit      Unit
}

// A Unit says how the ticks of an axis are labelled.
type Unit int

// The units.
const (
	Plain    Unit = iota
	Count         // whole numbers only
	Percent       // 0.5 is labelled 50%
	Exponent      // the points are logarithms to base 10, and 3 is labelled 1e3
)

func (a Axis) padded() Interval {
	length := a.Max - a.Min
	room := max(0.05*length, (a.MinLength-length)/2, 1e-4*math.Abs(a.Max))
	if room < 1e-300 {
		room = 1
	}
	return Interval{a.Min - room, a.Max + room}
}

func (a Axis) apply(to *plot.Axis) {
	to.Min, to.Max = a.Min, a.Max
	to.Label.Text, to.Label.TextStyle.Font, to.Label.Padding = a.Label, sans(14), 4
	to.Tick.Marker, to.Tick.Label.Font, to.Tick.Length = a.Unit, sans(12), 4
}

// Ticks implements [plot.Ticker].
func (u Unit) Ticks(from, to float64) (ticks []plot.Tick) {
	minStep := (to - from) / 8
	if u == Count || u == Exponent {
		minStep = max(minStep, 1)
	}
	for _, value := range Multiples(RoundStep(minStep), from, to) {
		ticks = append(ticks, plot.Tick{Value: value, Label: u.label(value)})
	}
	return ticks
}

// RoundStep returns the smallest step of at least the given size that is 1, 2 or 5 times a power of ten.
func RoundStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*power >= least {
			return multiple * power
		}
	}
	return 10 * power
}

// Multiples returns the multiples of step within a range.
func Multiples(step, from, to float64) (values []float64) {
	const rounding = 1e-9
	for i := math.Ceil(from/step - rounding); i*step <= to+rounding*step; i++ {
		values = append(values, i*step)
	}
	return values
}

func (u Unit) label(value float64) string {
	switch {
	case u == Percent:
		return console.Percent(value)
	case u == Exponent && math.Abs(value) <= 2:
		return console.Number(math.Pow(10, value), 1)
	case u == Exponent:
		return "1e" + strconv.Itoa(int(math.Round(value)))
	}
	return console.Number(value, 10)
}

package report

import (
	"math"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive/internal/experiment/stats"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/render/console"
)

func capitalise(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// scale is what scores are multiplied by when they are shown.
func (r *Report) scale() float64 {
	if r.Metric.Percent {
		return 100
	}
	return 1
}

// decimals returns how many decimals every score and difference gets, so that columns line up.
func (r *Report) decimals() int {
	// digitsOf returns the decimals that show so many digits of x.
	digitsOf := func(x float64, digits int) int { return max(digits-1-int(math.Floor(math.Log10(x))), 0) }
	decimals := 4
	switch guess := r.Result.Guess.Mean; {
	case r.Metric.Percent:
		decimals = 2
	case r.Metric.LowerIsBetter && guess > 0: // a loss may have any scale
		decimals = digitsOf(guess, 4)
	}
	for _, s := range r.Result.Arms { // near a perfect score, a clear difference could round to 0
		if s.Difference != nil && s.Finding != trial.Equivalent {
			if i := ends(s.Difference); i.Low < i.High {
				decimals = max(decimals, min(digitsOf(max(-i.Low, i.High)*r.scale(), 2), maxDecimals))
			}
		}
	}
	return decimals
}

// maxDecimals is the most that a number gets before it takes an exponent.
const maxDecimals = 8

// number writes a score or a difference without its unit.
func (r *Report) number(x float64) string {
	decimals := r.decimals()
	switch x *= r.scale(); {
	case math.Abs(x) >= 1e7 || decimals > maxDecimals:
		return console.Number(x, 4)
	case math.Abs(x) < math.Pow10(-decimals)/2:
		x = 0 // without a sign
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

// Score writes a score with its unit.
func (r *Report) Score(x float64) string {
	if r.Metric.Percent {
		return r.number(x) + "%"
	}
	return r.number(x)
}

func (r *Report) signed(x float64) string {
	if text := r.number(x); text[0] == '-' {
		return text
	}
	return "+" + r.number(x)
}

// withUnit puts the unit of a difference after its number, for a sentence.
func (r *Report) withUnit(number string) string {
	switch {
	case !r.Metric.Percent:
		return number + " in " + r.Metric.Name
	case strings.TrimPrefix(number, "±") == "1":
		return number + " point"
	}
	return number + " points"
}

func (r *Report) margin() string {
	return r.withUnit("±" + console.Number(r.Result.Margin*r.scale(), 4))
}

func interval(i *stats.Interval, format func(float64) string) string {
	if i == nil {
		return ""
	}
	return format(i.Low) + " to " + format(i.High)
}

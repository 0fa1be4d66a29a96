// Package report words the result of an experiment, for a terminal, a web page and other programs.
package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/stats"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/render/console"
)

// A Report is an experiment. All but its result can be told before it runs.
type Report struct {
	Data    *dataset.Data
	Config  trial.Config
	Command string // that reproduces it
	Version string // of the program, with its instruction set
	Result  *trial.Result
}

// A fact is a labelled paragraph.
type fact struct{ Label, Text string }

// facts says how the table was read, and what is done with it. Names from the file are
// always quoted, which keeps control characters and stray bytes out.
func (r *Report) facts() []fact {
	d := r.Data
	table := fmt.Sprintf("%q: %s", d.Name, plural(d.Rows(), "row"))
	if d.NoTarget > 0 {
		table += fmt.Sprintf(", after leaving out %s without a target", plural(d.NoTarget, "row"))
	}
	if d.Credit != "" {
		table += ". " + d.Credit
	}
	target := fmt.Sprintf("%.40q: %s, %s", d.Target.Name, d.Task, d.Reason)
	if classes := d.Target.Categories; classes != nil {
		target += fmt.Sprintf(". %d classes: %s", len(classes), dataset.List(slices.Sorted(slices.Values(classes))))
	}
	facts := slices.Concat([]fact{{"Table", table}, {"Target", target}}, r.columnFacts())
	if t := d.Test; t != nil {
		facts = append(facts, fact{"Test file", fmt.Sprintf("%s; %s left out without a target; %s imputed",
			plural(t.Rows(), "row"), plural(t.NoTarget, "row"), plural(t.Missing, "cell"))})
	}
	facts = append(facts, r.designFacts()...)
	for i := range facts {
		facts[i].Text += "."
	}
	return facts
}

func (r *Report) columnFacts() (facts []fact) {
	var numbers, dates, categories, missing, leftOut []string
	for _, c := range r.Data.Features {
		switch {
		case c.Categories != nil:
			categories = append(categories, fmt.Sprintf("%.40q (%d)", c.Name, len(c.Categories)))
		case c.Dates:
			dates = append(dates, c.Name)
		default:
			numbers = append(numbers, c.Name)
		}
		if c.Missing > 0 {
			missing = append(missing, fmt.Sprintf("%.40q (%s)", c.Name, grouped(c.Missing)))
		}
	}
	for _, c := range r.Data.LeftOut {
		leftOut = append(leftOut, fmt.Sprintf("%.40q (%s)", c.Name, c.Reason))
	}
	add := func(label string, n int, text string) {
		if n > 0 {
			facts = append(facts, fact{label, text})
		}
	}
	add("Numbers", len(numbers), plural(len(numbers), "column")+": "+dataset.List(numbers))
	add("Dates", len(dates), "As numbers of days: "+dataset.List(dates))
	add("Categories", len(categories), "An input for each value of "+abridged(categories))
	add("Missing", len(missing), fmt.Sprintf("%s imputed, a number by the training rows' mean and a category as one more value: %s",
		plural(r.Data.Missing, "cell"), abridged(missing)))
	add("Left out", len(leftOut), abridged(leftOut))
	return facts
}

func (r *Report) designFacts() []fact {
	c, sizes := r.Config, trial.Sizes(r.Data)
	network := strconv.Itoa(r.Data.Inputs())
	for _, width := range append(slices.Clip(c.Hidden), max(len(r.Data.Target.Categories), 1)) {
		network += " → " + strconv.Itoa(width)
	}
	if c.Norm != "none" {
		network += ", with " + c.Norm + " normalisation"
	}
	if c.Dropout > 0 {
		network += fmt.Sprintf(", with dropout %g (alpha dropout for selu)", c.Dropout)
	}
	training := fmt.Sprintf("%s in batches of %d, by %s", plural(c.Epochs, "epoch"), c.Batch, map[string]string{"adam": "Adam", "sgd": "SGD with momentum"}[c.Optimizer])
	if c.Clip > 0 {
		training += fmt.Sprintf(", with gradients clipped to %g", c.Clip)
	}
	if c.Rate > 0 {
		training += fmt.Sprintf(", at a learning rate of %g. Validation rows choose the epoch", c.Rate)
	} else {
		training += ". Validation rows choose the epoch, and each activation's learning rate"
	}
	splits := fmt.Sprintf("%d, stratified, the same for every activation: %s rows to train, %s to validate and %s to test",
		c.Seeds, grouped(sizes.Train), grouped(sizes.Validation), grouped(sizes.Test))
	return []fact{{"Network", network + ". Each activation starts from weights of its own gain"}, {"Training", training}, {"Splits", splits}}
}

func abridged(items []string) string {
	const most = 20
	if len(items) > most+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return grouped(n) + " " + noun + "s"
}

func grouped(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

// A metric formats scores.
type metric struct {
	Name, key, guess string
	factor           float64
	decimals         int
	suffix, unit     string // after a score, and after a difference in a sentence
}

func (r *Report) metric() metric {
	if r.Data.Task == dataset.Regression {
		return metric{"R²", "r2", "the mean", 1, 4, "", " of R²"}
	}
	return metric{"accuracy", "accuracy", "the commonest class", 100, 2, "%", " points"}
}

func (m metric) number(x float64) string {
	switch x *= m.factor; {
	case math.Abs(x) >= 1e4:
		return console.Number(x, 3)
	case math.Abs(x) < math.Pow10(-m.decimals)/2:
		x = 0 // without a sign
	}
	return strconv.FormatFloat(x, 'f', m.decimals, 64)
}

func (m metric) score(x float64) string { return m.number(x) + m.suffix }

func (m metric) signed(x float64) string {
	if text := m.number(x); text[0] == '-' {
		return text
	}
	return "+" + m.number(x)
}

func interval(i *stats.Interval, format func(float64) string) string {
	if i == nil {
		return ""
	}
	return format(i.Low) + " to " + format(i.High)
}

// A line is a row of the ranked table.
type line struct {
	Rank, Activation, Score, Interval, Difference, DifferenceInterval, Finding string
}

func (r *Report) lines() (lines []line) {
	m := r.metric()
	for i, s := range r.Result.Arms {
		l := line{Rank: strconv.Itoa(i + 1), Activation: s.Activation, Interval: interval(s.Interval, m.number), Finding: string(s.Finding)}
		if s.Score != nil {
			l.Score = m.score(*s.Score)
		}
		if s.Difference != nil {
			l.Difference, l.DifferenceInterval = m.signed(s.Difference.Mean), interval(s.Difference.Interval, m.signed)
		}
		if s.Diverged > 0 {
			l.Rank, l.Finding = "", fmt.Sprintf("diverged on %d of %d", s.Diverged, len(s.Runs))
		}
		lines = append(lines, l)
	}
	guess := r.Result.Guess
	return append(lines, line{Activation: "guessing", Score: m.score(guess.Mean), Interval: interval(guess.Interval, m.number), Finding: "always " + m.guess})
}

// method says what the intervals mean.
func (r *Report) method() string {
	text := fmt.Sprintf("Scores are means on test rows, over %s.", plural(r.Result.Splits, "split"))
	if r.Result.Splits < 2 {
		return text
	}
	allowance := "the overlap between splits"
	if r.Data.Test != nil {
		allowance = "the luck of both the trainings and the test file's rows"
	}
	text += fmt.Sprintf(" Intervals are at %g%%, and allow for %s.", 100*stats.Level, allowance)
	if len(r.Config.Arms) > 2 {
		text += " Differences are paired, and their intervals are widened so that they all hold together."
	}
	return text
}

// A checkup is a row of the table of diagnostics.
type checkup struct {
	Activation, Rate, Time     string
	Dead, Saturated, Gradients []string // by layer
}

func (r *Report) checkups() (rows []checkup) {
	for _, s := range r.Result.Arms {
		c := checkup{Activation: s.Activation, Rate: console.Number(s.UsualRate(), 3), Time: console.Number(s.Seconds, 2) + " s"}
		for i, layer := range s.Layers {
			if c.Gradients = append(c.Gradients, console.Number(layer.GradientNorm, 2)); i < len(s.Layers)-1 {
				c.Dead, c.Saturated = append(c.Dead, console.Percent(layer.Dead)), append(c.Saturated, console.Percent(layer.Saturated))
			}
		}
		rows = append(rows, c)
	}
	return rows
}

const checkupLegend = "Figures go from the first layer to the last. The learning rate is the median over splits, the time that of " +
	"one training, and the gradient that of a layer's weights, averaged over training. "

// Package report words the result of an experiment, for a terminal, a web page and other programs.
// It knows nothing of the kind of data or of network: whoever sets the experiment up describes those.
package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ogive-go/ogive/internal/experiment/metric"
	"github.com/ogive-go/ogive/internal/experiment/stats"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/render/console"
)

// A Report describes an experiment. Everything but its result can be written before it runs.
// Text from the user's files must be quoted, which keeps control characters and stray bytes out.
type Report struct {
	Name           string // of the data
	Task           string
	Metric         *metric.Metric
	MetricReason   string // a clause that says why it was chosen, if that needs saying
	Config         trial.Config
	Design         trial.Design
	Facts          []Fact    // about the data, the splits and the network
	Warnings       []string  // sentences about the data that the verdict must include
	PartOfData     []string  // a sentence that says so, if a training uses only part of the data
	SplitsAreSeeds bool      // every split has the same data, and only the seed differs
	Forecast       *Forecast // nil without one
	Data           any       // for JSON
	Settings       any       // for JSON
	Command        string    // that reproduces it
	Version        string    // of the program, with its instruction set
	Heading        string    // of the web page, before Name; empty for that of a comparison
	Sections       []Section // more for the web page
	Result         *trial.Result
}

// A Fact is a labelled paragraph.
type Fact struct{ Label, Text string }

// isLong reports whether an activation's name is too long for a column of a terminal, or to be repeated in a sentence.
func isLong(name string) bool {
	const maxLength = 20
	return utf8.RuneCountInString(strings.Trim(name, `"`)) > maxLength
}

// shortName returns an activation's name or, if that is long, one that gives its place in the ranking.
func (r *Report) shortName(name string) string {
	if i := slices.IndexFunc(r.Result.Arms, func(s trial.Standing) bool { return s.Activation == name }); i >= 0 && isLong(name) {
		return fmt.Sprint("formula ", i+1)
	}
	return name
}

// renamed returns a copy of the report in which every activation has another name.
func (r *Report) renamed(rename func(string) string) *Report {
	report, result := *r, *r.Result
	result.Arms = slices.Clone(result.Arms)
	for i := range result.Arms {
		result.Arms[i].Activation = rename(result.Arms[i].Activation)
	}
	result.Baseline, report.Config.Baseline, report.Result = rename(result.Baseline), rename(r.Config.Baseline), &result
	return &report
}

// facts returns all that is known before training.
func (r *Report) facts() []Fact {
	return append(slices.Clip(r.Facts), Fact{"Training", r.describeTraining()}, Fact{"Metric", r.describeMetric()})
}

func (r *Report) describeTraining() string {
	c := r.Config
	text := "Adam"
	switch {
	case c.Optimizer == "sgd":
		text = "SGD with momentum"
	case c.WeightDecay > 0:
		text = "AdamW"
	}
	text += fmt.Sprintf(", in batches of %d", c.Batch)
	if c.WeightDecay > 0 {
		text += fmt.Sprintf(", with a weight decay of %g", c.WeightDecay)
	}
	if c.Clip > 0 {
		text += fmt.Sprintf(", with gradients clipped to a norm of %g", c.Clip)
	}
	rate := "The learning rate, chosen for each activation on validation data,"
	if c.Rate > 0 {
		rate = fmt.Sprintf("The learning rate of %g", c.Rate)
	}
	if c.Steps > 0 {
		course := "warms up, and then falls along a cosine to a tenth, over"
		if c.Schedule == trial.Constant {
			course = "stays constant for"
		}
		text += fmt.Sprintf(". %s %s %s. Of the checkpoints on the way, the one with the best validation score is tested.", rate, course, console.Plural(c.Steps, "step"))
		return strings.Join(append([]string{text}, r.PartOfData...), " ")
	}
	if c.Schedule == trial.Constant {
		text += fmt.Sprintf(". %s stays constant for %s.", rate, console.Plural(c.Epochs, "epoch"))
	} else {
		text += fmt.Sprintf(". %s is cut whenever the validation score stops improving, until that no longer helps (at most %s).", rate, console.Plural(c.Epochs, "epoch"))
	}
	return text + " The epoch with the best validation score is the one tested."
}

func (r *Report) describeMetric() string {
	text := capitalise(r.Metric.Name)
	if r.Metric == metric.MAE {
		text += ", the mean absolute error"
	}
	if r.Metric.LowerIsBetter {
		text += " (lower is better)"
	}
	if r.MetricReason != "" {
		text += ", " + r.MetricReason
	}
	return text + "."
}

// repeat returns the word for one repetition of the experiment.
func (r *Report) repeat() string {
	if r.SplitsAreSeeds {
		return "seed"
	}
	return "split"
}

// method says what the intervals and the findings mean.
func (r *Report) method() string {
	text := fmt.Sprintf("Scores are means on test data, over %s.", console.Plural(r.Result.Splits, r.repeat()))
	if r.Result.Splits < 2 {
		return text
	}
	allowance := "the overlap between splits"
	if r.Design.SharedTest {
		allowance = "the luck of both the trainings and the test set"
	}
	text += fmt.Sprintf(" Intervals are at %g%%, and allow for %s.", 100*stats.Level, allowance)
	if len(r.Config.Arms) > 2 {
		text += " Differences are paired, and their intervals are widened so that they all hold together."
	}
	if len(r.Result.RunnersUp) > 0 {
		text += fmt.Sprintf(" The baseline was the best of %d, and the intervals of differences hold whichever of those is truly the best.", len(r.Result.RunnersUp)+1)
	}
	if len(r.Config.Arms) > 1 {
		text += fmt.Sprintf(" Equivalent means that the whole interval lies within %s.", r.margin())
	}
	return text
}

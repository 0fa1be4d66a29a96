package tabular

import (
	"fmt"
	"strconv"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/report"
	"github.com/ogive-go/ogive/internal/render/console"
)

// Report returns the report of the experiment, as yet without its result.
func (e *Experiment) Report() *report.Report {
	r := &report.Report{
		Name: e.data.Name, Task: string(e.data.Task), Metric: e.Problem.Metric, MetricReason: e.metricReason,
		Config: e.Config.Config, Design: e.Problem.Design, Warnings: e.warnings(), Data: e.jsonData(), Settings: e.Config,
	}
	for _, note := range e.data.Notes() {
		r.Facts = append(r.Facts, report.Fact(note))
	}
	r.Facts = append(r.Facts, report.Fact{Label: "Splits", Text: e.describeSplits()}, report.Fact{Label: "Network", Text: e.describeNetwork()})
	return r
}

func (e *Experiment) describeSplits() string {
	text := fmt.Sprintf("%d, the same for every activation: about %s rows to train, %s to validate and %s to test. ",
		e.Config.Seeds, report.Count(e.sizes.Train), report.Count(e.sizes.Validation), report.Count(e.sizes.Test))
	switch time := e.data.Time; {
	case e.Config.Split == Time && time == nil:
		return text + "Whole blocks of time are held out, taking the rows to be in time order."
	case e.Config.Split == Time && time.Series:
		return text + fmt.Sprintf("Whole blocks of time are held out, because rows that are neighbours by %.40q have similar targets "+
			"(--split random overrides this).", time.Column)
	case e.Config.Split == Time:
		return text + fmt.Sprintf("Whole blocks of time are held out, in the order of %.40q.", time.Column)
	}
	return text + "They are random and stratified."
}

func (e *Experiment) describeNetwork() string {
	c, text := e.Config, strconv.Itoa(e.shape.Inputs)
	for _, width := range c.Hidden {
		text += " → " + strconv.Itoa(width)
	}
	text += " → " + strconv.Itoa(e.shape.Outputs)
	if c.Norm != "none" {
		text += ", with " + c.Norm + " normalisation"
	}
	if c.Dropout > 0 {
		text += fmt.Sprintf(", with dropout %g (alpha dropout for selu)", c.Dropout)
	}
	if c.Init == "auto" {
		return text + ". Initial weights are scaled to suit each activation."
	}
	return text + ". Every activation starts from the same weights, drawn by --init " + c.Init + "."
}

// warnings returns what a reader of the verdict must know about the table.
func (e *Experiment) warnings() (sentences []string) {
	d := e.data
	if len(d.Leaks) > 0 {
		var columns []string
		for _, leak := range d.Leaks {
			columns = append(columns, fmt.Sprintf("%.40q", leak.Column))
		}
		subject, pronoun := "The column "+columns[0]+" gives", "it"
		if len(columns) > 1 {
			subject, pronoun = "The columns "+console.List(report.Abridge(columns))+" each give", "them"
		}
		sentences = append(sentences, fmt.Sprintf("%s the target away, so the scores say little about activations. "+
			"Unless you will really know %s when you predict, leave %[2]s out with --ignore.", subject, pronoun))
	}
	if d.TestCopies > 0 {
		sentences = append(sentences, fmt.Sprintf("The training file also holds %s of the %s test rows, so the scores may reward memorising.",
			report.Count(d.TestCopies), report.Count(d.Test.Rows())))
	}
	if needsTimeSplit(d) && e.Config.Split == Random && d.Test == nil {
		sentences = append(sentences, fmt.Sprintf("Rows that are neighbours by %.40q have similar targets, so random splits flatter every score.", d.Time.Column))
	}
	return sentences
}

type jsonColumn struct {
	Name       string `json:"name"`
	Categories int    `json:"categories,omitzero"`
	Missing    int    `json:"missing"`
}

type jsonData struct {
	Name       string            `json:"name"`
	Credit     string            `json:"credit,omitzero"`
	Rows       int               `json:"rows"`
	NoTarget   int               `json:"rows_without_target"`
	Missing    int               `json:"imputed_cells"`
	Target     string            `json:"target"`
	Classes    []string          `json:"classes,omitzero"`
	Features   []jsonColumn      `json:"features"`
	LeftOut    []dataset.LeftOut `json:"left_out"`
	Split      Sizes             `json:"split"`
	Copies     int               `json:"copies"`
	TestCopies int               `json:"test_copies"`
	Groups     int               `json:"groups,omitzero"`
	Leaks      []dataset.Leak    `json:"leaks"`
	Outliers   []dataset.Outlier `json:"outliers"`
	Notes      []dataset.Note    `json:"notes"`
}

func (e *Experiment) jsonData() jsonData {
	d := e.data
	data := jsonData{
		Name: d.Name, Credit: d.Credit, Rows: d.Rows(), NoTarget: d.NoTarget, Missing: d.Missing,
		Target: d.Target.Name, Classes: d.Target.Categories, LeftOut: notNil(d.LeftOut), Split: e.sizes,
		Copies: d.Copies, TestCopies: d.TestCopies, Leaks: notNil(d.Leaks), Outliers: notNil(d.Outliers), Notes: d.Notes(),
	}
	if d.Groups != nil {
		data.Groups = d.Groups.Count
	}
	for _, c := range d.Features {
		data.Features = append(data.Features, jsonColumn{c.Name, len(c.Categories), c.Missing})
	}
	return data
}

// notNil makes an empty list appear in JSON as [], not null.
func notNil[T any](list []T) []T { return append([]T{}, list...) }

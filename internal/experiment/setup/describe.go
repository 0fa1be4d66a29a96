package setup

import (
	"fmt"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/report"
	"github.com/ogive-go/ogive/internal/render/console"
)

// describeRows fills in what a report says of the data and its splits.
func (e *rowExperiment) describeRows(r *report.Report) {
	r.Name, r.Task, r.MetricReason, r.Warnings, r.Data = e.data.Name, string(e.data.Task), e.metricReason, e.warnings(), e.jsonData()
	for _, note := range e.data.Notes() {
		r.Facts = append(r.Facts, report.Fact(note))
	}
	r.Facts = append(r.Facts, report.Fact{Label: "Splits", Text: e.describeSplits()})
	r.SplitsAreSeeds = e.heldOut
	r.PartOfData = e.partOfData(e.data.RowNoun()+"s", 1)
}

func (e *rowExperiment) describeSplits() string {
	count := fmt.Sprintf("%d, the same for every activation: about", e.Config.Seeds)
	if e.heldOut {
		count = "One, for every training:"
	}
	text := fmt.Sprintf("%s %s %ss to train, %s to validate and %s to test. ",
		count, console.Count(e.sizes.Train), e.data.RowNoun(), console.Count(e.sizes.Validation), console.Count(e.sizes.Test))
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

// warnings returns what a reader of the verdict must know about the table.
func (e *rowExperiment) warnings() (sentences []string) {
	d := e.data
	if len(d.Leaks) > 0 {
		var columns []string
		for _, leak := range d.Leaks {
			columns = append(columns, fmt.Sprintf("%.40q", leak.Column))
		}
		subject, pronoun := "The column "+columns[0]+" gives", "it"
		if len(columns) > 1 {
			subject, pronoun = "The columns "+console.List(console.Abridge(columns))+" each give", "them"
		}
		sentences = append(sentences, fmt.Sprintf("%s the target away, so the scores say little about activations. "+
			"Unless you will really know %s when you predict, leave %[2]s out with --ignore.", subject, pronoun))
	}
	if d.TestCopies > 0 {
		sentences = append(sentences, fmt.Sprintf("The training file also holds %s of the %s test %ss, so the scores may reward memorising.",
			console.Count(d.TestCopies), console.Count(d.Test.Rows()), d.RowNoun()))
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
	Name       string              `json:"name"`
	Credit     string              `json:"credit,omitzero"`
	Rows       int                 `json:"rows"`
	NoTarget   int                 `json:"rows_without_target"`
	Missing    int                 `json:"imputed_cells"`
	Target     string              `json:"target"`
	Classes    []string            `json:"classes,omitzero"`
	Image      *dataset.ImageShape `json:"image,omitzero"`
	Features   []jsonColumn        `json:"features"`
	LeftOut    []dataset.LeftOut   `json:"left_out"`
	Split      Sizes               `json:"split"`
	Copies     int                 `json:"copies"`
	TestCopies int                 `json:"test_copies"`
	Groups     int                 `json:"groups,omitzero"`
	Leaks      []dataset.Leak      `json:"leaks"`
	Outliers   []dataset.Outlier   `json:"outliers"`
	Notes      []dataset.Note      `json:"notes"`
}

func (e *rowExperiment) jsonData() jsonData {
	d := e.data
	data := jsonData{
		Name: d.Name, Image: d.Image, Features: []jsonColumn{}, Credit: d.Credit, Rows: d.Rows(), NoTarget: d.NoTarget, Missing: d.Missing,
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

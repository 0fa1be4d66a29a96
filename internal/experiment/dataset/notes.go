package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/render/console"
)

// A Note is a labelled paragraph on how the data was read.
type Note struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

const imagesLabel = "Images"

// RowNoun returns what to call a row: "row" or "image".
func (d *Data) RowNoun() string {
	if d.Image != nil {
		return "image"
	}
	return "row"
}

// Notes says how the data was read, and what was found in it. Names from the
// file are always quoted, which keeps control characters out of a terminal.
func (d *Data) Notes() []Note {
	var notes []Note
	add := func(label string, sentences ...string) {
		for _, remark := range d.remarks {
			if remark.Label == label {
				sentences = append(sentences, remark.Text)
			}
		}
		if sentences = slices.DeleteFunc(sentences, func(s string) bool { return s == "" }); len(sentences) > 0 {
			notes = append(notes, Note{label, strings.Join(sentences, ". ") + "."})
		}
	}
	label, table := "Table", fmt.Sprintf("%q: %s", d.Name, console.Plural(d.Rows(), d.RowNoun()))
	if d.Image != nil {
		label, table = imagesLabel, fmt.Sprintf("%s of %v, standardised by channel", table, *d.Image)
	}
	if d.NoTarget > 0 {
		table += fmt.Sprintf(", after leaving out %s without a target", console.Plural(d.NoTarget, d.RowNoun()))
	}
	add(label, table, d.Credit)
	target := fmt.Sprintf("%.40q: %s, %s", d.Target.Name, d.Task, d.Reason)
	if classes := d.Target.Categories; classes != nil {
		target += fmt.Sprintf(". %d classes: %s", len(classes), quotedList(slices.Sorted(slices.Values(classes))))
	}
	add("Target", target)

	var numbers, dates, clocks, categories, pooled, missing, leftOut, outliers []string
	for _, c := range d.Features {
		switch {
		case c.Categories != nil:
			categories = append(categories, fmt.Sprintf("%.40q (%d)", c.Name, len(c.Categories)))
		case c.Dates:
			dates = append(dates, c.Name)
		case c.Clock:
			clocks = append(clocks, c.Name)
		default:
			numbers = append(numbers, c.Name)
		}
		if c.Pooled > 0 {
			pooled = append(pooled, fmt.Sprintf("%.40q (%s)", c.Name, console.Plural(c.Pooled, "value")))
		}
		if c.Missing > 0 {
			missing = append(missing, fmt.Sprintf("%.40q (%s)", c.Name, console.Count(c.Missing)))
		}
	}
	for _, c := range d.LeftOut {
		leftOut = append(leftOut, fmt.Sprintf("%.40q (%s)", c.Name, c.Reason))
	}
	for _, o := range d.Outliers {
		outliers = append(outliers, o.String())
	}
	add("Numbers", ifAny(numbers, console.Plural(len(numbers), "column")+": "+quotedList(numbers)))
	add("Dates", ifAny(dates, "As numbers of days: "+quotedList(dates)), ifAny(clocks, "As hours since midnight: "+quotedList(clocks)))
	add("Categories", ifAny(categories, "An input for each value of "+abridged(categories, ", ")),
		ifAny(pooled, "Rare values share one input in "+abridged(pooled, ", ")))
	add("Missing", ifAny(missing, fmt.Sprintf("%s imputed, a number by the training rows' mean and a category as one more value: %s",
		console.Plural(d.Missing, "cell"), abridged(missing, ", "))))
	add("Outliers", ifAny(outliers, "Far from the rest of their columns, and so read as missing: "+abridged(outliers, "; ")+
		". To keep such values, name the column in --numeric"))
	add("Left out", abridged(leftOut, ", "))
	add("Copies", d.copiesNote())
	if g := d.Groups; g != nil && g.Column != "" {
		add("Groups", fmt.Sprintf("%s, by %.40q. Each stays on one side of every split", console.Plural(g.Count, "group"), g.Column))
	}
	if t := d.Test; t != nil && d.Image != nil && t.NoTarget == 0 {
		add("Test file", console.Plural(t.Rows(), "image"), d.testCopiesNote())
	} else if t != nil {
		add("Test file", fmt.Sprintf("%s; %s left out without a target; %s imputed",
			console.Plural(t.Rows(), "row"), console.Plural(t.NoTarget, "row"), console.Plural(t.Missing, "cell")), d.testCopiesNote())
	}
	return notes
}

func (d *Data) copiesNote() string {
	repeats := fmt.Sprintf("%s with the same inputs as an earlier %s", console.Plural(d.Copies, d.RowNoun()), d.RowNoun())
	switch d.copyRule {
	case noCopies:
		return ""
	case keptTogether:
		return repeats + ". Copies stay on one side of every split"
	case tooFewDiffer:
		return repeats + ". Too few rows differ to keep copies on one side of a split, so the scores show how well these same rows are learned"
	}
	return repeats + ", about as many as chance would give with so few values. They are split like any other rows"
}

func (d *Data) testCopiesNote() string {
	if d.TestCopies == 0 {
		return ""
	}
	return fmt.Sprintf("The training %ss also hold %s of its %s, which may flatter the scores", d.RowNoun(), console.Count(d.TestCopies), console.Plural(d.Test.Rows(), d.RowNoun()))
}

// remark adds a sentence to the note with that label.
func (d *Data) remark(label, format string, args ...any) {
	d.remarks = append(d.remarks, Note{label, fmt.Sprintf(format, args...)})
}

func ifAny(items []string, text string) string {
	if len(items) == 0 {
		return ""
	}
	return text
}

// quotedList quotes the first few names and the last, for a message.
func quotedList(names []string) string {
	const most = 8
	text := ""
	for i, name := range names {
		switch {
		case i == most && len(names) > most+1:
			return fmt.Sprintf("%s, … %.40q", text, names[len(names)-1])
		case i > 0:
			text += ", "
		}
		text += fmt.Sprintf("%.40q", name)
	}
	return text
}

func abridged(items []string, separator string) string {
	const most = 20
	if len(items) > most+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], separator), len(items)-most)
	}
	return strings.Join(items, separator)
}

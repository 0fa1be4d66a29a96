package search

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/experiment/report"
	"github.com/ogive-go/ogive/internal/experiment/search/space"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/render/console"
)

// Describe adds the plan of the search to the report of its experiment.
func (s *Search) Describe(r *report.Report) {
	extent := console.Count(s.Candidates) + " formulas"
	switch {
	case s.Budget > 0 && s.Candidates == MaxCandidates:
		extent = fmt.Sprintf("As many formulas as %v allows,", s.Budget)
	case s.Budget > 0:
		extent = fmt.Sprintf("%s, or as many as %v allows,", extent, s.Budget)
	}
	text := fmt.Sprintf("%s and %d catalogue functions each train for %s steps. The best of them train for %s, and the best of those in full. "+
		"Up to %d finalists are then tested against the leaders of the catalogue, with --seeds %d.",
		extent, len(s.catalogue), console.Count(s.steps(short)), console.Count(s.steps(longer)), s.Finalists, s.config.Seeds)
	r.Heading = "A search for an activation on"
	r.Facts = append(r.Facts, report.Fact{Label: "Search", Text: strings.Join(append([]string{text}, s.leftOut...), " ")})
}

// A Report is that of the final test, with the finalists and the course of the search.
type Report struct {
	*report.Report
	search *Result
}

// Report completes the report that [Search.Describe] was given.
func (r *Result) Report(plan *report.Report) Report {
	whole := *plan
	whole.Result, whole.Config.Arms, whole.Config.Baseline = r.Test, r.arms, r.arms[0].Name
	done := Report{&whole, r}
	whole.Warnings, whole.Sections = slices.Concat([]string{done.summary()}, plan.Warnings), done.sections()
	return done
}

// summary says what the final test means for the search.
func (r Report) summary() string {
	s := r.search
	baseline, searched := s.arms[0].Name, console.Count(s.Searched)
	switch {
	case len(s.Finalists) == 0:
		return fmt.Sprintf("Nothing beat %s, the best catalogue function: none of the %s formulas trained without diverging.", baseline, searched)
	case s.Test.Baseline != baseline:
		return fmt.Sprintf("The best catalogue function, %s, diverged in the test, so this does not show that a formula beats the catalogue.", baseline)
	}
	text := "Nothing beat "
	if s.Test.Finding == trial.Better {
		text = "The baseline is "
	}
	text += baseline + ", the best catalogue function"
	var others []string
	for _, other := range s.Test.RunnersUp {
		outcome := "diverged"
		if other.Diverged == 0 {
			outcome = r.Score(*other.Score)
		}
		others = append(others, fmt.Sprintf("%s (%s)", other.Activation, outcome))
	}
	if others == nil {
		text += ". It was the only one tested, so the differences may owe something to the luck that chose it"
	} else {
		text += " in this test, beside " + console.List(others)
	}
	text += fmt.Sprintf(". The test data was set aside before the search, and used for %d of its %s formulas.", len(s.Finalists), searched)
	for _, f := range s.Finalists {
		if f.Rescales != "" {
			text += fmt.Sprintf(" %q is only %s, so it has no new shape.", f.Activation, f.Rescales)
		}
	}
	return text
}

// JSON returns the fields of compare's JSON and those of the [Result], as one object.
func (r Report) JSON() (map[string]json.RawMessage, error) {
	fields := map[string]json.RawMessage{}
	for _, part := range []any{r.Report.JSON(), r.search} {
		encoded, err := json.Marshal(part)
		if err == nil {
			err = json.Unmarshal(encoded, &fields)
		}
		if err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// describe says who has had a training of the stage's length.
func (s Stage) describe() string {
	length := "in full"
	if s.Steps > 0 {
		length = "for " + console.Plural(s.Steps, "step")
	}
	if s.Seeds > 1 {
		length += fmt.Sprintf(", with %d seeds each", s.Seeds)
	}
	text := fmt.Sprintf("%s and %s trained %s", console.Plural(s.Formulas, "formula"), console.Plural(s.Catalogue, "catalogue function"), length)
	if s.Diverged > 0 {
		text += fmt.Sprintf(", and %s diverged", console.Count(s.Diverged))
	}
	return text + ". These are the best formulas, and the best of the catalogue."
}

func (s Stage) title() string {
	switch s.Name {
	case "enumeration":
		return "The simplest formulas"
	case "breeding":
		return "With formulas bred from the best"
	}
	return strings.ToUpper(s.Name[:1]) + s.Name[1:]
}

// placeRows returns a table of places, under its headings.
func placeRows(places []Place, r *report.Report) [][]string {
	rows := [][]string{{"rank", "validation loss", r.Metric.Name, "origin", "activation"}}
	for _, p := range places {
		loss, score := fmt.Sprintf("%#.4g", p.Loss), fmt.Sprintf("%#.4g", p.Score)
		if r.Metric.Percent {
			score = console.Fixed(100*p.Score, 2) + "%"
		}
		if p.Diverged {
			loss, score = "diverged", ""
		}
		rows = append(rows, []string{console.Count(p.Rank), loss, score, string(p.Origin), p.Activation})
	}
	return rows
}

// overview says what was searched, and where the starting points that a reader knows came.
func (r *Result) overview() string {
	c, text := r.Course, console.Plural(r.Searched, "distinct formula")+" trained"
	if c.Generations > 0 {
		text += ", with " + console.Plural(c.Generations, "generation") + " of breeding"
	}
	var dropped, ranks []string
	for _, reason := range []struct {
		fault space.Fault
		words string
	}{{space.Duplicate, "as duplicates"}, {space.Constant, "as constant"}, {space.Linear, "as linear"}, {space.NotFinite, "as not finite"}} {
		if count := c.Dropped[reason.fault]; count > 0 {
			dropped = append(dropped, console.Count(count)+" "+reason.words)
		}
	}
	if dropped != nil {
		text += ". Others were skipped: " + console.List(dropped)
	}
	for _, p := range c.Starts {
		if name := p.Activation; name == "silu" || name == "relu" || p.Origin == Given {
			if name == "silu" {
				name += " (x*sigmoid(x), which the search for Swish found)"
			}
			ranks = append(ranks, name+" at "+console.Count(p.Rank))
		}
	}
	return text + ". The short trainings ranked " + console.List(console.Abridge(ranks)) + "."
}

// facts describes a finalist, apart from its curve and its code.
func (r *Result) facts(f Finalist) (facts []report.Fact) {
	const mostLayers = 8
	for i, trained := range f.Trained[:min(len(f.Trained), mostLayers)] {
		facts = append(facts, report.Fact{Label: fmt.Sprint("Layer ", i+1), Text: trained})
	}
	if f.Rescales != "" {
		facts = append(facts, report.Fact{Label: "Equals", Text: f.Rescales})
	}
	cost := fmt.Sprintf("%s ns a value in the forward pass, against %s for %s.", console.Number(f.Cost, 2), console.Number(r.BaselineCost, 2), r.arms[0].Name)
	return append(facts, report.Fact{Label: "Cost", Text: cost})
}

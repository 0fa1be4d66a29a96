package report

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/stats"
	"github.com/ogive-go/ogive/internal/experiment/trial"
)

// standing returns an arm that is difference away from a baseline of 90%, give or take 1%.
func standing(name string, finding trial.Finding, difference float64) trial.Standing {
	s := trial.Standing{Activation: name, Finding: finding, Runs: []trial.RunSummary{{Rate: 0.01}, {Rate: 0.03}}}
	if finding == trial.Diverged {
		s.Diverged = 2
		return s
	}
	score, curve := 0.9+difference, []float64{0.5, 0.1}
	s.Score, s.Interval, s.BeatsGuess = &score, &stats.Interval{Low: score - 0.01, High: score + 0.01}, true
	s.Layers, s.Curves = []trial.Layer{{Dead: 0.25, GradientNorm: 2}, {GradientNorm: 3}}, trial.Curves{TrainLoss: curve, ValidationLoss: curve, ValidationScore: curve}
	if finding != trial.IsBaseline {
		s.Difference = &trial.Estimate{Mean: difference, Interval: &stats.Interval{Low: difference - 0.01, High: difference + 0.01}}
	}
	return s
}

func reportOf(name string, arms ...trial.Standing) *Report {
	column := dataset.Column{Name: name, Categories: []string{name, "b"}, Missing: 1}
	return &Report{
		Data: &dataset.Data{
			Name: name, Task: dataset.Classification, Target: column, Features: []dataset.Column{column, {Name: name}},
			LeftOut: []dataset.LeftOut{{Name: name, Reason: "ignored"}}, Table: dataset.Table{Y: make([]float32, 1234)},
		},
		Config: trial.Default(), Command: "ogive compare " + name,
		Result: &trial.Result{Baseline: "relu", Splits: 2, Arms: arms, Guess: trial.Estimate{Mean: 0.5}},
	}
}

func TestVerdicts(t *testing.T) {
	relu, level := standing("relu", trial.IsBaseline, 0), standing("elu", trial.NoDifference, 0.005)
	worse, diverged := standing("tanh", trial.Worse, -0.05), standing("relu2", trial.Diverged, 0)
	useless, single := relu, relu
	useless.BeatsGuess, single.Interval = false, nil
	for want, arms := range map[string][]trial.Standing{
		"gelu is better than relu, by 3.00 points (2.00 to 4.00), and silu is better too.": {
			standing("gelu", trial.Better, 0.03), standing("silu", trial.Better, 0.02), relu, worse,
		},
		"Keep relu: there is no detectable difference, and a gain is unlikely to exceed 1.50 points.": {level, relu},
		"Keep relu: tanh is worse, and there is no detectable difference for the rest":                {level, relu, worse},
		"Keep relu: tanh is worse; relu2 diverged.":                                                   {relu, worse, diverged},
		"Training diverged with every activation":                                                     {diverged},
		"No activation does detectably better than always guessing the commonest class":               {useless},
		"One split cannot tell a difference from luck; on it relu scored 90.00%, against 50.00%":      {single},
		"relu scores 90.00%, against 50.00% for guessing":                                             {relu},
	} {
		r := reportOf("t", arms...)
		if got := r.Verdict(); !strings.HasPrefix(got, want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		var text, page strings.Builder
		_, err := json.Marshal(r.JSON())
		if err != nil || r.WriteText(&text) != nil || r.WriteHTML(&page) != nil || strings.Contains(text.String()+page.String(), "NaN") {
			t.Errorf("%s: could not be written: %v", want, err)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	r := reportOf("</title><script>\x1b[2J\xff", standing("relu", trial.IsBaseline, 0))
	var text, page strings.Builder
	if r.WritePlan(&text) != nil || r.WriteHTML(&page) != nil {
		t.Fatal("could not be written")
	}
	if strings.Contains(text.String(), "\x1b") || !utf8.ValidString(text.String()+page.String()) || !strings.Contains(text.String(), "1,234 rows") {
		t.Errorf("the plan is %q", text.String())
	}
	for _, live := range []string{"<script", "src=", "href=", "url(", "ZgotmplZ"} {
		if strings.Contains(page.String(), live) {
			t.Errorf("the page holds %s", live)
		}
	}
	if !strings.Contains(page.String(), "&lt;script&gt;") {
		t.Error("the page lacks the name")
	}
}

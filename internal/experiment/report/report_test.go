package report

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ogive-go/ogive/internal/experiment/metric"
	"github.com/ogive-go/ogive/internal/experiment/stats"
	"github.com/ogive-go/ogive/internal/experiment/trial"
)

// standing returns an arm that is difference away from a baseline of 90%, give or take halfWidth.
func standing(name string, finding trial.Finding, difference, halfWidth float64) trial.Standing {
	s := trial.Standing{Activation: name, Finding: finding, Runs: []trial.RunSummary{{Rate: 0.01}, {Rate: 0.03}}}
	if finding == trial.Diverged {
		s.Diverged = 2
		return s
	}
	score, curve := 0.9+difference, []float64{0.5, 0.1}
	s.Score, s.Interval, s.BeatsGuess = &score, &stats.Interval{Low: score - 0.01, High: score + 0.01}, true
	s.Layers = []trial.Layer{{Dead: 0.25, GradientNorm: 2}, {Saturated: 0.07, GradientNorm: 4}, {GradientNorm: 3}}
	s.Curves = trial.Curves{Steps: []int{10, 20}, TrainLoss: curve, ValidationLoss: curve, ValidationScore: curve}
	if finding != trial.IsBaseline {
		s.Difference = &trial.Estimate{Mean: difference, Interval: &stats.Interval{Low: difference - halfWidth, High: difference + halfWidth}}
	}
	return s
}

func with(s trial.Standing, change func(*trial.Standing)) trial.Standing {
	change(&s)
	return s
}

func reportOf(finding trial.Finding, arms ...trial.Standing) *Report {
	return &Report{
		Metric: metric.Accuracy, Config: trial.Config{Baseline: "relu", Epochs: 15},
		Result: &trial.Result{Finding: finding, Baseline: "relu", Margin: 0.01, Splits: 10, Arms: arms, Guess: trial.Estimate{Mean: 0.5}},
	}
}

// written returns the text and the page of a report, and checks that it has JSON too.
func written(t *testing.T, r *Report) (text, page string) {
	t.Helper()
	var textOut, pageOut strings.Builder
	if _, err := json.Marshal(r.JSON()); err != nil || r.WritePlan(&textOut) != nil || r.WriteText(&textOut) != nil || r.WriteHTML(&pageOut) != nil {
		t.Fatalf("could not be written: %v", err)
	}
	if all := textOut.String() + pageOut.String(); strings.Contains(all, "NaN") || strings.Contains(all, "%!") || !utf8.ValidString(all) {
		t.Errorf("wrote %s", all)
	}
	return textOut.String(), pageOut.String()
}

func TestVerdicts(t *testing.T) {
	relu, equivalent := standing("relu", trial.IsBaseline, 0, 0), standing("elu", trial.Equivalent, 0.002, 0.005)
	worse, diverged := standing("tanh", trial.Worse, -0.05, 0.01), standing("relu2", trial.Diverged, 0, 0)
	open := with(standing("selu", trial.Inconclusive, 0.1, 0.15), func(s *trial.Standing) { s.Needs = &trial.Needs{Seeds: 20} })
	useless := with(relu, func(s *trial.Standing) { s.BeatsGuess = false })
	dying := reportOf(trial.Inconclusive, open, with(relu, func(s *trial.Standing) { s.Layers = []trial.Layer{{}, {Dead: 0.82}, {}} }))
	dying.Config.Rate = 0.1
	twoSplits := reportOf(trial.Inconclusive, useless)
	twoSplits.Result.Splits = 2
	interrupted := reportOf(trial.Inconclusive, with(relu, func(s *trial.Standing) { s.Interval = nil }))
	interrupted.Result.Interrupted, interrupted.Config.Seeds = true, 10
	loss := reportOf(trial.Better, standing("gelu", trial.Better, -0.03, 0.01), relu)
	loss.Metric = metric.LogLoss
	for want, r := range map[string]*Report{
		"Better: gelu is better than relu, by 3.00 points (2.00 to 4.00). silu is also better than relu; the experiment does not test them " +
			"against each other. tanh is worse than relu.": reportOf(trial.Better, standing("gelu", trial.Better, 0.03, 0.01), standing("silu", trial.Better, 0.02, 0.01), relu, worse),
		"Better: gelu is better than relu, by 0.0300 in log loss (0.0200 to 0.0400).":                                                         loss,
		"Better: gelu is better than relu, by 0.30 points (0.20 to 0.40). The gain is real but small: it lies within the margin of ±1 point.": reportOf(trial.Better, standing("gelu", trial.Better, 0.003, 0.001), relu),
		"Equivalent: elu is within ±1 point of relu. tanh is worse than relu. Keep relu.":                                                     reportOf(trial.Equivalent, equivalent, relu, worse),
		"Worse: tanh is worse than relu, by 5.00 points (4.00 to 6.00). Keep relu. Training diverged with relu2.":                             reportOf(trial.Worse, relu, worse, diverged),
		"Inconclusive: selu leads relu by 10.00 points (-5.00 to 25.00), which shows neither a difference nor equivalence within ±1 point. " +
			"--seeds 20 would probably settle that. relu has 82% of layer 2 dead. That may mean that --lr 0.1 is too high": dying,
		"Better: gelu is better than relu, by 0.00030 points (0.00020 to 0.00040).":                                                            reportOf(trial.Better, standing("gelu", trial.Better, 3e-6, 1e-6), relu),
		"Inconclusive: one split cannot tell a difference from luck. On it relu scored 90.00%, against 50.00% for guessing. Letting it finish": interrupted,
		"Inconclusive: training diverged with every activation":                                                                                reportOf(trial.Inconclusive, diverged),
		"Inconclusive: nothing beats guessing":                                                                                                 reportOf(trial.Inconclusive, useless),
		"Inconclusive: relu scores 90.00%, against 50.00% for always guessing the commonest class, but 2 splits are too few":                   twoSplits,
		"Inconclusive: one split cannot tell a difference from luck. On it relu scored 90.00%":                                                 reportOf(trial.Inconclusive, with(relu, func(s *trial.Standing) { s.Interval = nil })),
		"Inconclusive: relu scores 90.00%, against 50.00% for guessing, but there is no other":                                                 reportOf(trial.Inconclusive, relu),
	} {
		if got := r.Verdict(); !strings.HasPrefix(got, want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		written(t, r)
	}
}

func TestFiguresByLayerHaveHeadings(t *testing.T) {
	prelu := with(standing("prelu", trial.IsBaseline, 0, 0), func(s *trial.Standing) {
		s.Learned = []trial.Learned{{Name: "slope", Initial: 0.25, Layers: []float64{0.1, -0.3}}}
	})
	text, page := written(t, reportOf(trial.Inconclusive, prelu, standing("relu2", trial.Diverged, 0, 0)))
	for _, want := range []string{"time L1 L2 L1 L2 L1 L2 L3 prelu 0.01 0 0 s 25% 0% 0% 7% 2 4 3", "initial L1 L2 prelu slope 0.25 0.1 -0.3"} {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
	for _, want := range []string{`dead</span><span class="layer"><small>L1</small> 25%`, "<small>L3</small> 3<", "<small>L2</small> -0.3<"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
	prelu.Layers = make([]trial.Layer, 21)
	if text, _ := written(t, reportOf(trial.Inconclusive, prelu)); !strings.Contains(strings.Join(strings.Fields(text), " "), "L1 L2 … L19 L20 L1") {
		t.Errorf("a deep network's table is\n%s", text)
	}
}

func TestLongFormulasKeepTheTablesNarrow(t *testing.T) {
	const formula = "where(x > 0, x + sin(a*x)^2/a, expm1(x) - x/2); learn a=1"
	text, page := written(t, reportOf(trial.Better, standing(formula, trial.Better, 0.03, 0.01), standing("relu", trial.IsBaseline, 0, 0)))
	for _, want := range []string{"formula 1 " + formula, "1 formula 1 93.00%", `Better: "` + formula + `" is better than relu`} {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
	if strings.Contains(page, "formula 1") {
		t.Error("the page, which can wrap, should give the formula itself")
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "</title><script>"
	r := reportOf(trial.Inconclusive, standing(name, trial.IsBaseline, 0, 0))
	r.Name, r.Command, r.Facts, r.Warnings = name+"\xff", name+"\xff", []Fact{{"Table", name}}, []string{name}
	_, page := written(t, r)
	for _, live := range []string{"<script", "src=", "href=", "url(", "ZgotmplZ"} {
		if strings.Contains(page, live) {
			t.Errorf("the page holds %s", live)
		}
	}
	if !strings.Contains(page, "&lt;script&gt;") {
		t.Error("the page lacks the name")
	}
}

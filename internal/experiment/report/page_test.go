package report_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/metric"
	"github.com/ogive-go/ogive/internal/experiment/report"
	"github.com/ogive-go/ogive/internal/experiment/search"
	"github.com/ogive-go/ogive/internal/experiment/search/folder"
	"github.com/ogive-go/ogive/internal/experiment/setup"
	"github.com/ogive-go/ogive/internal/experiment/stats"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/render/console"
)

var keepPages = flag.String("pages", "", "write the pages that are tested to this `folder`, to look at")

// The widths of a desktop's window and of a phone.
const wide, narrow = 1280, 375

const longFormula = "where(x > 0, x + sin(a*x)^2/a, expm1(x) - x/2) + b*tanh(c*x)*sigmoid(x)*softplus(softplus(softplus(x))); learn a=1; learn b=0.1; learn c=2"

// invented returns a report whose first arm is the baseline, with scores that lie about spread from a value.
func invented(m *metric.Metric, value, spread float64, epochs, layers int, names ...string) *report.Report {
	rng := rand.New(rand.NewPCG(1, 2))
	estimate := func(mean float64) trial.Estimate {
		return trial.Estimate{Mean: mean, Interval: &stats.Interval{Low: mean - spread*rng.Float64(), High: mean + spread*rng.Float64()}}
	}
	r := &report.Report{Name: "data.csv", Metric: m, Config: trial.Config{Baseline: names[0], Optimizer: "adam"}, Result: &trial.Result{
		Finding: trial.Inconclusive, Baseline: names[0], Margin: spread / 4, Splits: 10, Guess: estimate(value - m.Merit(30*spread)),
	}}
	for i, name := range names {
		score := estimate(value - m.Merit(spread*float64(i)/2))
		s := trial.Standing{Activation: name, Finding: trial.IsBaseline, Score: &score.Mean, Interval: score.Interval, BeatsGuess: true, Runs: make([]trial.RunSummary, 10)}
		if i > 0 {
			s.Finding, s.Difference = trial.Inconclusive, new(estimate(score.Mean-value))
		}
		for epoch := range max(epochs/(i+1), 1) {
			c, left := &s.Curves, math.Pow(float64(epoch+1), -1.5)
			c.Steps, c.ValidationScore = append(c.Steps, 125_000*(epoch+1)), append(c.ValidationScore, score.Mean-m.Merit(spread*(20*left+rng.Float64()/5)))
			c.TrainLoss, c.ValidationLoss = append(c.TrainLoss, left*left), append(c.ValidationLoss, left+0.1+rng.Float64()/50)
		}
		s.Layers = slices.Repeat([]trial.Layer{{Dead: 1, Saturated: 0.05, GradientNorm: 1.5e-12}}, layers)
		if strings.Contains(name, "learn") {
			s.Learned = []trial.Learned{{Name: strings.Repeat("alpha", 6), Layers: slices.Repeat([]float64{-0.00123}, layers-1)}}
		}
		r.Result.Arms = append(r.Result.Arms, s)
	}
	return r
}

// trained returns the reports of a real comparison and a real search, both tiny.
func trained(t *testing.T) (comparison, searched *report.Report) {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	data, rng := &dataset.Data{Name: "table", Task: dataset.Regression, Features: make([]dataset.Column, 1)}, rand.New(rand.NewPCG(1, 1))
	for range 200 {
		x := rng.NormFloat64()
		data.X, data.Y = append(data.X, float32(x)), append(data.Y, float32(math.Sin(3*x)))
	}
	c := setup.Default()
	c.Hidden, c.Steps, c.Seeds, c.Rate = []int{8, 8}, 60, 2, 0.03
	must(c.SetArms([]string{"relu", "swiglu", "exp(exp(exp(x^2)))"}, ""))
	e, err := setup.New(data, c)
	must(err)
	comparison = e.Report()
	comparison.Result = trial.Run(t.Context(), e.Problem, comparison.Config, new(trial.Progress))

	e.HoldOut()
	s, err := search.New(e.Problem, e.Config.Config, search.Settings{Candidates: 2, Finalists: 2, From: []string{longFormula, "where(x > 1, x, sin(x))"}})
	must(err)
	kept, _ := folder.Open("", nil)
	result, err := s.Run(t.Context(), kept)
	must(err)
	return comparison, result.Report(e.Report()).Report
}

func reportsToLayOut(t *testing.T) map[string]*report.Report {
	reports := map[string]*report.Report{
		"many":         invented(metric.Accuracy, 0.97, 0.004, 600, 3, strings.Fields("relu leaky_relu elu selu gelu silu tanh sigmoid mish hardsigmoid tanhshrink")...),
		"close-scores": invented(metric.R2, 0.99995, 1e-6, 19, 2, "relu", "gelu"),
		"huge-scores":  invented(metric.MAE, 3.2e9, 1e5, 40, 2, "relu", "gelu"),
		"tiny-scores":  invented(metric.MAE, 2e-11, 1e-13, 3, 2, "relu", "gelu"),
		"many-steps":   invented(metric.LogLoss, 1.9, 0.01, 20, 3, "relu", "swiglu"),
		"interrupted":  invented(metric.BalancedAccuracy, 0.8, 0.01, 1, 2, "relu"),
		"awkward":      invented(metric.AUC, 0.8, 0.01, 30, 14, longFormula, strings.Repeat("sin(", 40)+"x"+strings.Repeat(")", 40)),
	}
	reports["many-steps"].Config.Steps = 2_500_000
	interrupted := reports["interrupted"].Result
	interrupted.Interrupted, interrupted.Splits, interrupted.Arms[0].Interval = true, 1, nil
	name := "<b>&amp; \u202eÜnï שלום\xff\n" + strings.Repeat("W", 120)
	awkward := reports["awkward"]
	awkward.Name, awkward.Command, awkward.Warnings, awkward.Facts = name, "ogive compare "+name, []string{fmt.Sprintf("%q", name)}, []report.Fact{{Label: "Categories", Text: fmt.Sprintf("%q", name)}}
	reports["comparison"], reports["search"] = trained(t)
	return reports
}

// sabotages change a right page into one that the inspection must find a fault in.
var sabotages = []struct{ pattern, replacement, fault string }{
	{`<circle cx="\d+`, `<circle cx="3`, "the mean of relu is misplaced"},
	{`class="range" x1="[\d.]+`, `class="range" x1="-9`, "leaves its frame"},
	{`<rect x="\d+`, `<rect x="1`, "the margin is misplaced"},
	{`matrix\(1 0 0 -1 0 100\)`, `scale(1)`, "is misplaced"},
	{`(<path class="solid" d="M[^L]*L)\d+`, `${1}1`, "not in the data"},
	{`(<path class="dashed" d="M[^L]*L[^L]*)[^"]*`, `$1`, "of its points"},
	{`Loss \(log scale\)`, `Loss`, "is misplaced"},
	{`height: 128px`, `height: 20px`, "overlaps"},
	{`--upward: \d+`, `--upward: 0`, "sticks out"},
	{`font-size: 12px`, `font-size: 9px`, "too small"},
	{`<h2>Diagnostics`, `<h2 style="width: 90rem">Diagnostics`, "scrolls sideways"},
}

func TestPagesShowTheDataWhereTheAxesSay(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a browser")
	}
	var views []view
	var checks []func(layout)
	write := func(r *report.Report) string {
		var page strings.Builder
		if err := r.WriteHTML(&page); err != nil {
			t.Fatal(err)
		}
		return page.String()
	}
	for name, r := range reportsToLayOut(t) {
		page := write(r)
		if *keepPages != "" {
			if err := os.WriteFile(filepath.Join(*keepPages, name+".html"), []byte(page), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		for _, width := range []int{wide, narrow} {
			views, checks = append(views, view{page, width}), append(checks, func(l layout) {
				if faults := inspect(r, l, width); faults != nil {
					t.Errorf("%s, at a width of %d:\n%s", name, width, strings.Join(console.Abridge(faults), "\n"))
				}
			})
		}
	}
	r := invented(metric.Accuracy, 0.9, 0.01, 30, 2, "relu", "gelu")
	for _, s := range sabotages {
		views, checks = append(views, view{regexp.MustCompile(s.pattern).ReplaceAllString(write(r), s.replacement), wide}), append(checks, func(l layout) {
			if faults := strings.Join(inspect(r, l, wide), "\n"); !strings.Contains(faults, s.fault) {
				t.Errorf("replacing %s with %s should give %q, and gave %.300q", s.pattern, s.replacement, s.fault, faults)
			}
		})
	}
	for i, l := range layOut(t, views) {
		checks[i](l)
	}
}

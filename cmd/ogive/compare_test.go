package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ogive-go/ogive/internal/experiment/metric"
	"github.com/ogive-go/ogive/internal/experiment/report"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/file/wholefile"
)

const quickCompare = "compare t.csv --target Y --hidden 8 --epochs 5 --lr 0.05 --activations relu,prelu"

// enterDirWithTable moves to a new directory that holds t.csv, whose y is 2a.
func enterDirWithTable(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	table := "id,a,it's,y\n"
	for i := range 100 {
		table += fmt.Sprintf("%d,%d,%d,%d.5\n", i, i%13, i%3, 2*(i%13))
	}
	if err := os.WriteFile("t.csv", []byte(table), 0o600); err != nil {
		t.Fatal(err)
	}
}

type comparison struct {
	Task, Command, Baseline string
	Results                 []struct {
		Activation string
		Score      float64
		Learned    []struct {
			Initial float64
			Layers  []float64
		}
	}
}

func readComparison(t *testing.T, text string) (c comparison) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &c); err != nil || len(c.Results) == 0 {
		t.Fatalf("%v, in %s", err, text)
	}
	return c
}

func TestCompareOnDigits(t *testing.T) {
	out := succeed(t, "compare --activations tanh,relu --hidden 8 --epochs 1 --seeds 2 --lr 0.03")
	for _, want := range []string{"Alpaydin", "classification", "against relu", "guessing", "gradient norm", "Verdict"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
}

func TestCompareReproducesItself(t *testing.T) {
	enterDirWithTable(t)
	first := readComparison(t, succeed(t, quickCompare+" --seeds 2 --epochs 20 --baseline gelu --metric r2 --init he --weight-decay 0.01 --split time --ignore it's --json -o page.html"))
	if first.Task != "regression" || first.Baseline != "gelu" || first.Results[0].Score < 0.9 || !strings.Contains(first.Command, `--ignore 'it'\''s'`) {
		t.Errorf("got %+v", first)
	}
	line := strings.NewReplacer("ogive ", "", `'it'\''s'`, "it's").Replace(first.Command)
	if again := readComparison(t, succeed(t, line+" --json")); fmt.Sprint(again) != fmt.Sprint(first) {
		t.Errorf("got %+v, and then %+v", first, again)
	}
	if page, err := os.ReadFile("page.html"); err != nil || !strings.Contains(string(page), `<path class="solid" d="M`) {
		t.Errorf("the page has no curves: %v", err)
	}
}

func TestCompareTakesFormulas(t *testing.T) {
	enterDirWithTable(t)
	var out, errs bytes.Buffer
	args := strings.Fields("compare t.csv --target y --hidden 8 --epochs 5 --lr 0.05 --seeds 2 --json -o page.html --activations")
	if status := run(t.Context(), append(args, "max(x, a*x) + b*sin(x); learn a=0.1, b=0.2,relu,max(x,sigmoid(x))"), &out, &errs); status != 0 {
		t.Fatal(errs.String())
	}
	learned := 0
	results := readComparison(t, out.String()).Results
	for _, result := range results {
		for _, parameter := range result.Learned {
			if parameter.Layers[0] != parameter.Initial {
				learned++
			}
		}
	}
	if page, _ := os.ReadFile("page.html"); len(results) != 3 || learned != 2 || !bytes.Contains(page, []byte("Learned parameters")) {
		t.Errorf("got %+v", results)
	}
}

func TestCompareRefusals(t *testing.T) {
	enterDirWithTable(t)
	for flags, want := range map[string]string{
		"--activations softmax":        "softmax works along an axis",
		"--hidden 0":                   "--hidden takes",
		"--hidden 8000,8000":           "the limit is 50000000",
		"--epochs 0":                   "--epochs must be above 0",
		"--seeds -1":                   "--seeds must be above 0",
		"--lr NaN":                     "--lr must be above 0",
		"--dropout 1":                  "--dropout must be",
		"--norm group":                 "--norm must be one of none, batch, layer",
		"--norm batch --batch 1":       "at least 2",
		"--task ranking":               `must be "classification" or "regression"`,
		"--metric f1":                  "--metric must be one of accuracy,",
		"--metric auc":                 "use --metric r2 or mae",
		"--split group":                "--split must be one of random, time",
		"--init zeros":                 "--init must be one of auto,",
		"--schedule linear":            "--schedule must be one of",
		"--weight-decay -1":            "--weight-decay must be above 0",
		"--margin 0":                   "--margin must be above 0",
		"--baseline rleu":              "--baseline: ",
		"--ignore b":                   `no column is named "b"`,
		"--test none.csv":              "none.csv: ",
		"-o t.csv":                     "must end in .html",
		"-o missing/page.html":         "missing",
		"--target= --activations=relu": "say which column to predict",
	} {
		stdout, stderr, status := execute(t.Context(), quickCompare+" "+flags)
		if status != exitFailure || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d, printed %q and %q; want %s", flags, status, stdout, stderr, want)
		}
	}
}

func TestCompareReplacesOnlyAnEarlierPage(t *testing.T) {
	enterDirWithTable(t)
	table, err := os.ReadFile("t.csv")
	if err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"compare t.html --target y -o t.html":              "would replace the input",
		"compare t.csv --target y --test t.html -o t.html": "would replace the input",
		"compare t.csv --target y -o t.html":               "cannot write t.html",
	} {
		if err := os.WriteFile("t.html", table, 0o600); err != nil {
			t.Fatal(err)
		}
		// An empty stdout shows that the refusal came before the training.
		stdout, stderr, status := execute(t.Context(), line)
		if after, _ := os.ReadFile("t.html"); status != exitFailure || stdout != "" || !strings.Contains(stderr, want) || !bytes.Equal(after, table) {
			t.Errorf("%s: status %d, printed %q and %q; want %s", line, status, stdout, stderr, want)
		}
	}
	succeed(t, quickCompare+" --seeds 1 -o page.html")
	succeed(t, quickCompare+" --seeds 1 -o page.html")
}

func TestAPartialReportGoesBesideACompleteOne(t *testing.T) {
	enterDirWithTable(t)
	succeed(t, quickCompare+" --seeds 1 -o page.html")
	complete, err := os.ReadFile("page.html")
	if err != nil {
		t.Fatal(err)
	}
	flags, cmd := reportFlags{page: wholefile.Output{Path: "page.html", Kind: wholefile.HTML}}, compareCommand()
	cmd.SetErr(io.Discard)
	arms := []trial.Standing{{Activation: "relu", Finding: trial.Diverged, Diverged: 1, Runs: make([]trial.RunSummary, 1)}}
	if err := flags.writePage(cmd, &report.Report{Metric: metric.R2, Result: &trial.Result{Finding: trial.Inconclusive, Interrupted: true, Arms: arms}}); err != nil {
		t.Fatal(err)
	}
	after, _ := os.ReadFile("page.html")
	if partial, _ := os.ReadFile("page.partial.html"); !bytes.Equal(after, complete) || !bytes.Contains(partial, []byte("was interrupted")) {
		t.Errorf("the complete page has %d of its %d bytes, and the partial one is %q", len(after), len(complete), partial)
	}
}

func TestProgressLine(t *testing.T) {
	var progress trial.Progress
	progress.Runs.Store(3)
	progress.Epochs.Store(70)
	if got, want := progressLine(&progress, 9, time.Minute), "Training: 3 of 9 runs, 70 epochs, 1m0s; about 2m0s left"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ogive-go/ogive/internal/experiment/trial"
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
	Task, Command string
	Results       []struct {
		Activation string
		Score      float64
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
	first := readComparison(t, succeed(t, quickCompare+" --seeds 2 --ignore it's --json -o page.html"))
	if first.Task != "regression" || first.Results[0].Score < 0.9 || !strings.Contains(first.Command, `--ignore 'it'\''s'`) {
		t.Errorf("got %+v", first)
	}
	line := strings.NewReplacer("ogive ", "", `'it'\''s'`, "it's").Replace(first.Command)
	if again := readComparison(t, succeed(t, line+" --json")); fmt.Sprint(again) != fmt.Sprint(first) {
		t.Errorf("got %+v, and then %+v", first, again)
	}
	if page, err := os.ReadFile("page.html"); err != nil || !strings.Contains(string(page), "<polyline") {
		t.Errorf("the page has no curves: %v", err)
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
		"--task ranking":               "--task must be",
		"--decimal ;":                  "--decimal must be",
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

func TestProgressLine(t *testing.T) {
	var progress trial.Progress
	progress.Runs.Store(3)
	progress.Epochs.Store(70)
	if got, want := progressLine(&progress, 9, time.Minute), "Training: 3 of 9 runs, 70 epochs, 1m0s; about 2m0s left"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/verify/testkit"
)

// enterDirWithText moves to a new directory that holds text.txt, a list of squares.
func enterDirWithText(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	var text []byte
	for i := range 200 {
		text = fmt.Appendf(text, "%d squared is %d.\n", i, i*i)
	}
	if err := os.WriteFile("text.txt", text, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestEveryArchitectureReproducesItself(t *testing.T) {
	testkit.SkipUnderRace(t, "this trains slowly under it; the experiment's own packages are tested for races")
	enterDirWithText(t)
	for _, flags := range []string{
		"--hidden 8,12 --residual --norm rms --steps 6",
		"--arch cnn --channels 2,4 --epochs 1 --batch 200 --dropout 0.1",
		"--arch transformer-encoder --layers 1 --width 8 --patch 5 --steps 6 --weight-decay 0",
		"text.txt --arch transformer-decoder --layers 1 --width 8 --context 8 --steps 6 --dropout 0.1 --schedule constant",
	} {
		out := succeed(t, "compare "+flags+" --activations prelu,swiglu,x*tanh(x) --seeds 2 --lr 0.01 --json -o page.html")
		first := readComparison(t, out)
		again := readComparison(t, succeed(t, strings.NewReplacer("ogive ", "", "'", "").Replace(first.Command)+" --json"))
		if len(first.Results) != 3 || fmt.Sprint(again) != fmt.Sprint(first) {
			t.Errorf("%s: got %+v, and then %+v", flags, first, again)
		}
		page, _ := os.ReadFile("page.html")
		if !strings.Contains(out, "had a budget of") || !strings.Contains(out, `"estimate"`) || !strings.Contains(string(page), ">step<") {
			t.Errorf("%s: the budget or the estimate is missing from\n%s", flags, out)
		}
	}
}

func TestACNNLearnsTheDigits(t *testing.T) {
	if testing.Short() {
		t.Skip("trains a network")
	}
	if c := readComparison(t, succeed(t, "compare --arch cnn --activations relu --steps 100 --lr 0.01 --seeds 1 --json")); c.Results[0].Score < 0.95 {
		t.Errorf("got %+v", c)
	}
}

func TestArchitecturesRefuseWhatDoesNotSuitThem(t *testing.T) {
	enterDirWithText(t)
	const text = "text.txt --arch transformer-decoder "
	for flags, want := range map[string]string{
		"--arch rnn":                           "--arch must be one of mlp, cnn,",
		"--arch transformer-decoder":           "any text file will do",
		"text.txt --arch cnn":                  "a folder with a subfolder for each class",
		"--arch cnn --hidden 8":                "--hidden does not apply to --arch cnn, which takes --channels",
		"--heads 2":                            "--heads does not apply to --arch mlp",
		"--size 8":                             "apply only to images",
		"--arch transformer-encoder --patch 9": "--patch must be at most 8",
		"--steps 5 --epochs 5":                 "not both",
		"--steps 5 --schedule plateau":         "takes --epochs",
		"--activations gated(rleu)":            "the gate of a gated unit",
		text + "--heads 3":                     "3 does not divide 64",
		text + "--layers 0":                    "--layers must be above 0",
		text + "--norm batch":                  "--norm must be one of none, layer, rms",
		text + "--context 1000":                "needs at least 20020",
		text + "--target y":                    "--target does not apply to text",
		text + "--metric r2":                   "use log_loss or accuracy",
		text + "--width 8192":                  "the limit is 50000000",
	} {
		stdout, stderr, status := execute(t.Context(), "compare "+flags)
		if status != exitFailure || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d, printed %q and %q; want %s", flags, status, stdout, stderr, want)
		}
	}
}

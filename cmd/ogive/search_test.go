package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/experiment/search/folder"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

const tinySearch = "search table.csv --target y --hidden 8 --epochs 8 --seeds 3 --candidates 24"

// enterDirWithSearchTable moves to a new directory that holds table.csv.
func enterDirWithSearchTable(t *testing.T, seed uint64) {
	t.Helper()
	t.Chdir(t.TempDir())
	writeSearchTable(t, seed)
}

func writeSearchTable(t *testing.T, seed uint64) {
	t.Helper()
	rng, text := rand.New(rand.NewPCG(seed, 1)), "a,b,y\n"
	for range 100 {
		a, b := rng.NormFloat64(), rng.NormFloat64()
		text += fmt.Sprintf("%.3f,%.3f,%.3f\n", a, b, math.Sin(2*a)+b)
	}
	if err := os.WriteFile("table.csv", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

type searchOutput struct {
	Verdict, Baseline, Command string
	Searched                   int
	Results                    []struct {
		Activation string
		Score      float64
	}
	Finalists []struct {
		Activation string
		Trained    []string
		Code       []struct{ Target string }
	}
}

func searchJSON(t *testing.T, line string) (out searchOutput) {
	t.Helper()
	if err := json.Unmarshal([]byte(succeed(t, line+" --json")), &out); err != nil {
		t.Fatal(err)
	}
	return out
}

func TestSearchOutput(t *testing.T) {
	testkit.SkipUnderRace(t, "this trains slowly under it; the experiment's own packages are tested for races")
	enterDirWithSearchTable(t, 1)
	const line = "search table.csv --target y --hidden 8 --epochs 8 --seeds 3 --candidates 3 --from snake,elu(2),x*tanh(x)"
	out := searchJSON(t, line)
	if out.Searched != 3 || len(out.Finalists) != 3 || len(out.Results) != 4 || !strings.Contains(out.Verdict, "best catalogue function") {
		t.Fatalf("got %+v", out)
	}
	for _, f := range out.Finalists {
		for _, spec := range append(f.Trained, f.Activation) {
			if status := run(t.Context(), []string{"eval", spec, "1"}, new(strings.Builder), new(strings.Builder)); status != 0 {
				t.Errorf("eval refuses %s", spec)
			}
		}
		if len(f.Code) != 2 || (f.Activation == "snake") != (len(f.Trained) == 1) {
			t.Errorf("a finalist is %+v", f)
		}
	}
	if again := searchJSON(t, strings.ReplaceAll(strings.TrimPrefix(out.Command, "ogive "), "'", "")); !slices.Equal(again.Results, out.Results) {
		t.Errorf("%s gives %v, not %v", out.Command, again.Results, out.Results)
	}

	text := succeed(t, line+" -o report.html")
	page, err := os.ReadFile("report.html")
	for _, want := range []string{"The simplest formulas", "Full trainings", "x*tanh(x)", "snake(", "Derivative", "ns a value", "ogive.MustParse", "class Activation", "silu (x*sigmoid(x)"} {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) || !strings.Contains(string(page), want) {
			t.Errorf("the text or the page lacks %q (%v):\n%s", want, err, text)
		}
	}
}

func TestSearchTakesEveryArchitecture(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes several searches")
	}
	t.Chdir(t.TempDir())
	if err := os.WriteFile("book.txt", []byte(strings.Repeat("to be, or not to be: that is the question. ", 30)), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, network := range []string{
		"--arch cnn --channels 2", "--arch transformer-encoder --layers 1 --width 8 --heads 1 --patch 4",
		"book.txt --arch transformer-decoder --layers 1 --width 8 --heads 1 --context 8", "--hidden 8 --residual --norm layer",
	} {
		out := searchJSON(t, "search "+network+" --steps 4 --batch 4 --lr 0.01 --seeds 2 --candidates 3 --finalists 1")
		if out.Searched != 3 || len(out.Results) != 2 {
			t.Errorf("%s gave %+v", network, out)
		}
	}
}

func TestSearchFolder(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes several searches")
	}
	enterDirWithSearchTable(t, 1)
	want := searchJSON(t, tinySearch)
	if text := succeed(t, tinySearch+" --dir run --shard 0/2"); !strings.Contains(text, "without --shard") || strings.Contains(text, "Verdict") {
		t.Errorf("a shard printed %s", text)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, stderr, status := execute(cancelled, tinySearch+" --dir run"); status != exitInterrupted {
		t.Errorf("an interrupted search gave status %d: %s", status, stderr)
	}
	// A default that is written out is the same setting.
	if got := searchJSON(t, tinySearch+" --dir run --batch 32 --seed 1"); got.Verdict != want.Verdict || !slices.Equal(got.Results, want.Results) {
		t.Errorf("with a folder it gave %+v, and without %+v", got, want)
	}

	// More seeds, as a verdict may advise, add to the final test.
	if got, want := searchJSON(t, tinySearch+" --dir run --seeds 4"), searchJSON(t, tinySearch+" --seeds 4"); !slices.Equal(got.Results, want.Results) {
		t.Errorf("with a seed added to the folder it gave %+v, and without a folder %+v", got, want)
	}

	refuses := func(flags, want string) {
		t.Helper()
		if _, stderr, status := execute(t.Context(), tinySearch+" --dir run"+flags); status != exitFailure || !strings.Contains(stderr, want) {
			t.Errorf("%q gave status %d, %q; want %q", flags, status, stderr, want)
		}
	}
	refuses(" --dropout 0.1", "with the default --dropout, and this one has --dropout 0.1")
	refuses(" --candidates 25", "with --candidates 24, and this one has --candidates 25")
	refuses(" --operators sin", "--operators sin")
	refuses(" --from snake", "--from snake")
	refuses(" --seed 2", "--seed 2")
	writeSearchTable(t, 2)
	refuses("", "on other data")
}

// Each fixture is a finished search in one format. Every later release must give its result without training.
func TestSearchOpensAFolderOfEveryFormat(t *testing.T) {
	testkit.SkipUnderRace(t, "this trains slowly under it; the experiment's own packages are tested for races")
	for format := 1; format <= folder.Version; format++ {
		t.Run(fmt.Sprint(format), func(t *testing.T) { checkStoredSearch(t, fmt.Sprint("search-format-", format)) })
	}
}

func checkStoredSearch(t *testing.T, fixture string) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", fixture))); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	var want searchOutput
	content, err := os.ReadFile("result.json")
	if err == nil {
		err = json.Unmarshal(content, &want)
	}
	if err != nil {
		t.Fatal(err)
	}
	got := searchJSON(t, tinySearch+" --dir run")
	if len(got.Results) != len(want.Results) || got.Searched != want.Searched {
		t.Fatalf("got %+v, want %+v", got, want)
	}
	for i, result := range got.Results {
		if result.Activation != want.Results[i].Activation || math.Abs(result.Score-want.Results[i].Score) > 1e-12 {
			t.Errorf("got %v, want %v", result, want.Results[i])
		}
	}
	if files, err := os.ReadDir("run"); len(files) != 1 {
		t.Errorf("it trained again: the folder holds %v (%v)", files, err)
	}
}

func TestSearchRefuses(t *testing.T) {
	enterDirWithSearchTable(t, 1)
	for flags, want := range map[string]string{
		"--candidates 0":                    "--candidates must not be zero",
		"--candidates 2000000":              "from 1 to 1000000",
		"--budget 10":                       "missing unit",
		"--budget -1s":                      "--budget must be above 0",
		"--finalists 0":                     "from 1 to 10",
		"--operators sine":                  `no operator "sine"`,
		"--from swiglu":                     "a gated unit has two inputs",
		"--from x*sigmod(x)":                "unknown function sigmod",
		"--shard 1/2":                       "needs a --dir",
		"--shard 3/2 --dir run":             "write I/N",
		"--shard 1/2 --dir run --budget 1m": "not --budget",
		"--dir table.csv":                   "--dir: ",
		"-o table.csv":                      "must end in .html",
	} {
		if _, stderr, status := execute(t.Context(), tinySearch+" "+flags); status != exitFailure || !strings.Contains(stderr, want) {
			t.Errorf("%s gave status %d, %q; want %q", flags, status, stderr, want)
		}
	}
}

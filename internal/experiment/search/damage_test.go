package search

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/experiment/search/folder"
	"github.com/ogive-go/ogive/internal/experiment/search/space"
	"github.com/ogive-go/ogive/internal/experiment/setup"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

// rewrite changes each file of a folder.
func rewrite(t testing.TB, dir string, change func(content []byte) []byte) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(path, change(content), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

var wholeTraining = regexp.MustCompile(`"value":{.*\n`)

// A process that is killed leaves its file cut at some byte. This cuts the files of shards and of whole runs, again and again.
func TestASearchThatIsKilledAnywhereLosesNothing(t *testing.T) {
	e := tinyExperiment(t)
	whole, r := finish(t, e, tinySettings, "")
	want, trainings := outcome(t, r), whole.Progress.Trained.Load()
	rng, dir, kills := rand.New(rand.NewPCG(1, 2)), t.TempDir(), 6
	if !testkit.Thorough() {
		kills = 1
	}
	for kill := range kills {
		settings := tinySettings
		for index := range 3 {
			settings.Shard = Shard{index, 3}
			if _, _, err := runSearch(t.Context(), t, e, settings, dir); !errors.Is(err, ErrShardDone) {
				t.Fatal(err)
			}
		}
		kept := int64(0)
		rewrite(t, dir, func(content []byte) []byte {
			if rng.IntN(2) == 0 {
				content = content[:rng.IntN(len(content)+1)]
			}
			kept += int64(len(wholeTraining.FindAll(content, -1)))
			return content
		})
		s, r := finish(t, e, tinySettings, dir)
		if got := outcome(t, r); got != want {
			t.Fatalf("after kill %d:\ngot  %s\nwant %s", kill, got, want)
		}
		if added := s.Progress.Trained.Load(); kept+added != trainings {
			t.Fatalf("after kill %d, it added %d trainings to %d, and a search has %d", kill, added, kept, trainings)
		}
		rewrite(t, dir, func(content []byte) []byte { return content[:len(content)-rng.IntN(len(content)/4+1)] })
	}
}

// Another release, or another processor, may round differently, and so pass other formulas. The verdicts in the folder are made to differ from the sieve's own.
func TestAResumedSearchKeepsTheSievesVerdicts(t *testing.T) {
	e, dir := tinyExperiment(t), t.TempDir()
	own, _ := finish(t, e, tinySettings, dir)
	sifted := regexp.MustCompile(`(?s)("sifted enumeration","value":"[^p]*)p([^\n]*\n).*`)
	rewrite(t, dir, func(content []byte) []byte { return sifted.ReplaceAll(content, []byte("${1}n${2}")) })
	other, first := finish(t, e, tinySettings, dir)
	if dropped := own.formulas[0].Spec; slices.ContainsFunc(other.formulas, func(e *entry) bool { return e.Spec == dropped && e.origin == Enumerated }) {
		t.Errorf("the folder says that %s is not finite, but it was trained", dropped)
	}
	if again, second := finish(t, e, tinySettings, dir); again.Progress.Trained.Load() != 0 || outcome(t, second) != outcome(t, first) {
		t.Errorf("resuming made %d trainings, or gave another result", again.Progress.Trained.Load())
	}
}

// writeEverything writes a result in each of its forms.
func writeEverything(t *testing.T, e *setup.Experiment, r *Result) {
	t.Helper()
	report, page := r.Report(e.Report()), new(strings.Builder)
	_, err := report.JSON()
	if err = errors.Join(err, report.WriteText(io.Discard), report.WriteHTML(page)); err != nil || strings.Contains(page.String(), "NaN%") {
		t.Fatalf("the report cannot be written: %v\n%s", err, page)
	}
}

// FuzzFolder replaces one line of a finished search. Whatever that holds, the search must end with a report or refuse the folder.
func FuzzFolder(f *testing.F) {
	e, dir := tinyExperiment(f), f.TempDir()
	settings := Settings{Candidates: 2, Finalists: 1, Operators: []string{"sin", "scale", "mul"}, From: []string{"sin(a*x); learn a=1"}}
	finish(f, e, settings, dir)
	var lines [][]byte
	rewrite(f, dir, func(content []byte) []byte {
		lines = bytes.SplitAfter(content, []byte("\n"))
		return content
	})
	last := len(lines) - 2
	for _, at := range []int{0, 1, last} {
		f.Add(at, lines[at])
	}
	for _, change := range [][2]string{
		{`"value":{`, `"value":null,"was":{`}, {`"parts":[`, `"parts":[1,`}, {`"steps":[`, `"steps":[],"was":[`}, {`"learned":[`, `"learned":[],"was":[`},
		{`"gradient_norms":[`, `"gradient_norms":[1,`}, {`"score":`, `"score":1e308,"was":`}, {`"clock":`, `"clock":1e300,"was":`},
	} {
		f.Add(last, bytes.Replace(lines[last], []byte(change[0]), []byte(change[1]), 1))
	}
	f.Add(last, []byte(`{"key":"cut final test","value":-1}`+"\n"))
	f.Fuzz(func(t *testing.T, at int, line []byte) {
		at, dir := int(uint(at)%uint(len(lines))), t.TempDir()
		content := bytes.Join([][]byte{bytes.Join(lines[:at], nil), line, bytes.Join(lines[at+1:], nil)}, nil)
		if err := os.WriteFile(filepath.Join(dir, "trainings-1.jsonl"), content, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := folder.Open(dir, nil); err != nil {
			if at > 0 {
				t.Fatalf("a damaged training made the folder unreadable: %v", err)
			}
			return
		}
		_, r := finish(t, e, settings, dir)
		writeEverything(t, e, r)
	})
}

// FuzzTested replaces one stored training of a final test. If that counts as valid, it must give a report.
func FuzzTested(f *testing.F) {
	e := tinyExperiment(f)
	holdout, plan := trial.NewHoldout(e.Problem, e.Config.Config), e.Report()
	arms := []trial.Arm{mustParseArm("relu"), mustParseArm("prelu")}
	var tests []trial.Tested
	for i := range 2 * len(arms) {
		tests = append(tests, holdout.Test(f.Context(), arms[i%2], i/2, 0.01))
	}
	stored, _ := json.Marshal(tests[1])
	f.Add(stored)
	f.Add([]byte(`{"diverged":true,"lr":1}`))
	f.Fuzz(func(t *testing.T, stored []byte) {
		tests := slices.Clone(tests)
		if tests[1] = (trial.Tested{}); json.Unmarshal(stored, &tests[1]) != nil || !holdout.IsValid(arms[1], tests[1]) {
			return
		}
		plan.Result = holdout.Result(arms, 1, tests)
		_, err := json.Marshal(plan.JSON())
		if err = errors.Join(err, plan.WriteText(io.Discard), plan.WriteHTML(io.Discard)); err != nil {
			t.Fatal(err)
		}
	})
}

// FuzzFrom takes whatever --from accepts through the sieve and through breeding. Each candidate must then be fit to train and to draw.
func FuzzFrom(f *testing.F) {
	for _, from := range []string{
		"snake,elu(2),prelu", "x*tanh(x), relu(x)^2", "where(x > 0, x, a*expm1(x)); learn a=1", "c*tanh(x/c); c=30", "torch:GELU", "swiglu", "1/x", "x*1e30*abs(x)",
	} {
		f.Add(from, uint64(1))
	}
	formulas, err := space.New(nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, from string, seed uint64) {
		specs, _ := explain.Split([]string{from})
		sieve, rng := space.NewSieve(false), rand.New(rand.NewPCG(seed, 0))
		for _, spec := range specs {
			start, err := parseStart(spec)
			if err != nil {
				continue
			}
			for _, formula := range []space.Formula{start.formula, formulas.Breed(start.formula, start.formula, rng)} {
				if candidate, fault := sieve.Sift(formula, false); fault == "" {
					if name := mustParseArm(candidate.Spec).Name; name != candidate.Spec {
						t.Errorf("%s trains under the name %s", candidate.Spec, name)
					}
					finalistCharts(Finalist{Activation: candidate.Spec})
				}
			}
		}
	})
}

package main

import (
	"context"
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/file/npy"
)

// execute runs a command line whose arguments are separated by single spaces.
func execute(ctx context.Context, line string) (stdout, stderr string, status int) {
	var out, errs strings.Builder
	status = run(ctx, strings.Split(line, " "), &out, &errs)
	return out.String(), errs.String(), status
}

func succeed(t *testing.T, line string) string {
	t.Helper()
	stdout, stderr, status := execute(t.Context(), line)
	if status != 0 {
		t.Fatalf("ogive %s: status %d, %s", line, status, stderr)
	}
	return stdout
}

// matrix returns a 2×2 .npy file.
func matrix(t *testing.T, values ...float32) []byte {
	t.Helper()
	file, err := binary.Append(npy.Header{ItemSize: 4, Shape: []int64{2, 2}}.Bytes(), binary.LittleEndian, values)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// enterDirWithInput moves to a new directory that holds in.npy and short.npy.
func enterDirWithInput(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, file := range map[string][]byte{"in.npy": matrix(t, -1, 200, -1, 0), "short.npy": matrix(t, 1)} {
		if err := os.WriteFile(name, file, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func wantNothingWritten(t *testing.T) {
	t.Helper()
	if entries, err := os.ReadDir("."); err != nil || len(entries) != 2 {
		t.Errorf("the directory holds %v, %v; want only the inputs", entries, err)
	}
}

func TestEval(t *testing.T) {
	const csv = "x,relu,relu'\n-2,0,0\n-0.5,0,0\n1,1,1\n"
	for line, want := range map[string]string{
		"eval leaky_relu(0.5),relu -2.5 10": "" +
			" x    leaky_relu(0.5)  leaky_relu(0.5)'  relu  relu'\n" +
			"-2.5 -1.25             0.5               0     0\n" +
			" 10   10               1                 10    1\n",
		"eval relu -2 -.5 1 --csv":                   csv,
		"eval --csv relu -2e0 --dtype float16 -.5 1": csv,
		"eval relu --csv -- -2 -0.5 +1":              csv,
		"eval relu --range -2:1:3 --csv":             csv,
		"eval --range=-2:1:3 --csv relu":             csv,
		"eval hardtanh(0,2) 0.1 --csv":               "x,\"hardtanh(0,2)\",\"hardtanh(0,2)'\"\n0.1,0.1,1\n",
		"eval relu 0.1 --dtype bfloat16 --csv":       "x,relu,relu'\n0.100097656,0.100097656,1\n",
		"eval relu 1e300 --dtype float64 --csv":      "x,relu,relu'\n1e+300,1e+300,1\n",
		"eval relu -inf 1 Inf -nan --json": `{"dtype":"float32","x":["-Infinity",1,"Infinity","NaN"],` +
			`"functions":[{"spec":"relu","value":[0,1,"Infinity","NaN"],"derivative":[0,1,1,"NaN"]}]}` + "\n",
	} {
		if got := succeed(t, line); got != want {
			t.Errorf("ogive %s printed\n%s\nwant\n%s", line, got, want)
		}
	}
}

func TestApply(t *testing.T) {
	enterDirWithInput(t)
	for line, want := range map[string][]byte{
		"apply relu in.npy out.npy":              matrix(t, 0, 200, 0, 0),
		"apply softmax --axis -2 in.npy out.npy": matrix(t, 0.5, 1, 0.5, 0),
	} {
		succeed(t, line)
		if got, err := os.ReadFile("out.npy"); err != nil || !slices.Equal(got, want) {
			t.Errorf("ogive %s wrote %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestInterruptLeavesNothing(t *testing.T) {
	enterDirWithInput(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, stderr, status := execute(ctx, "apply relu in.npy out.npy"); status != exitInterrupted || stderr != "ogive: interrupted; nothing was written\n" {
		t.Errorf("status %d, %s", status, stderr)
	}
	wantNothingWritten(t)
}

func TestErrorsAreOneLine(t *testing.T) {
	enterDirWithInput(t)
	for line, want := range map[string]string{
		"evl":                                   "Did you mean this? eval",
		"eval":                                  "name an activation",
		"eval gelu":                             "either numbers or --range",
		"eval gelu 1 --range 0:1:2":             "either numbers or --range",
		"eval gleu 1":                           "nearest names are gelu",
		"eval gelu relu 1":                      "join activations with commas",
		"eval gelu -1,5":                        `"-1,5" is not a number`,
		"eval gelu 1e39":                        "too large for float32",
		"eval gelu 1 --dtype int8":              "unknown dtype",
		"eval gelu 1 --json --csv":              "not both",
		"eval gelu 1 --jsno":                    "unknown flag",
		"eval gelu --range 0:1:99999999999":     "from 2 to 1000000",
		"apply gelu in.npy":                     "three arguments",
		"apply gelu short.npy out.npy":          "short.npy: the file is truncated",
		"apply gelu no\nfile.npy out.npy":       "no file.npy",
		"apply gelu . out.npy":                  "not a regular file",
		"apply gelu in.npy absent/out.npy":      "cannot write absent/out.npy",
		"apply gelu in.npy out.npy --axis 0":    "only softmax",
		"apply softmax in.npy out.npy --axis 2": "axis 2 is out of range",
	} {
		stdout, stderr, status := execute(t.Context(), line)
		wellFormed := strings.HasPrefix(stderr, "ogive: ") && strings.Count(stderr, "ogive: ") == 1 && strings.Count(stderr, "\n") == 1
		if status != exitFailure || stdout != "" || !wellFormed || !strings.Contains(stderr, want) {
			t.Errorf("ogive %s: status %d, stdout %q, stderr %q; want one line with %q", line, status, stdout, stderr, want)
		}
	}
	wantNothingWritten(t)
}

func TestCompletion(t *testing.T) {
	for line, want := range map[string]string{
		"eval gel":                "gelu gelu_tanh gelu_10 :4",
		"eval relu,mi":            "relu,mish :4",
		"eval tor":                "torch: :6",
		"eval hf:gelu_n":          "hf:gelu_new :4",
		"eval softm":              "softmax :4",
		"eval gelu -1 --dtype bf": "float32 float64 bfloat16 float16 :4",
		"apply softm":             "softmax :4",
		"apply gelu ":             "npy :8",
	} {
		if got := strings.Join(strings.Fields(succeed(t, "__complete "+line)), " "); got != want {
			t.Errorf("completing %q gave %q, want %q", line, got, want)
		}
	}
}

func TestHelpExamplesRun(t *testing.T) {
	for example := range strings.Lines(evalCommand().Example) {
		line := strings.TrimPrefix(strings.TrimSpace(example), "ogive ")
		succeed(t, strings.ReplaceAll(line, `"`, ""))
	}
}

func TestSpecsTopicListsTheCatalogue(t *testing.T) {
	words := strings.Fields(succeed(t, "help specs"))
	for _, name := range ogive.Names() {
		if !slices.Contains(words, name) {
			t.Errorf("%s is not listed", name)
		}
	}
}

func TestVersion(t *testing.T) {
	for _, line := range []string{"version", "--version"} {
		if got := succeed(t, line); !strings.HasPrefix(got, "ogive ") || !strings.HasSuffix(got, " "+ogive.ISA()+"\n") {
			t.Errorf("ogive %s printed %q", line, got)
		}
	}
}

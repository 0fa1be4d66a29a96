package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/guide"
	"github.com/ogive-go/ogive/internal/render/console"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

const tinyNetwork = " --depth 12 --width 16 --rows 8"

func TestExplanationsFitAndHaveJSON(t *testing.T) {
	lines := []string{
		"list", "show gelu_tanh selu softmax log_softmax prelu glu", "show celu(-0.001) hardtanh(0,0)",
		"advise --task bounded --bounds -2.5:10", "depth" + tinyNetwork, "depth relu2 relu --gain 1e6" + tinyNetwork,
	}
	for _, arch := range guide.Archs {
		lines = append(lines, "advise --no-norm --dying --noisy --small-data --arch "+arch)
	}
	for _, command := range lines {
		for line := range strings.SplitSeq(succeed(t, command), "\n") {
			if utf8.RuneCountInString(line) > console.Width || strings.Contains(line, "\x1b") || strings.Contains(line, "NaN") {
				t.Errorf("ogive %s printed %q", command, line)
			}
		}
		if got := succeed(t, command+" --json"); !json.Valid([]byte(got)) {
			t.Errorf("ogive %s --json printed %s", command, got)
		}
	}
}

func TestExplanations(t *testing.T) {
	for command, wants := range map[string][]string{
		"list relu,elu selu":                            {"relu [0, ∞) C⁰ 0.399 hard, none yes yes 1.000", "elu (-1, ∞) C¹", "selu (-1.76, ∞) C⁰ 0.000"},
		"list relu prelu --markdown":                    {"| `relu` | [0, ∞) | C⁰ | 0.399 |", "| `prelu(0.25)` |", "- **dies**"},
		"list hardtanh(0,2) --csv":                      {"spec,min,min_reached,max,", `"hardtanh(0,2)",0,true,2,true,C0,`},
		"eval softmax,log_softmax 1 1":                  {"1 0.5 0.25 -0.6931472 0.5"},
		"eval F.softmax(x,dim=1) 1 1":                   {"1 0.5 0.25"},
		"advise --arch lstm":                            {"an LSTM or GRU"},
		"show relu max(0,x)":                            {"Value none Derivative 0.5 at x = 0"},
		"show mish max(0,x)":                            {"mish Formula", "the same values as relu"},
		"eval reglu -1 2 --up -3":                       {"-1 0 0 2 -6 -3"},
		"show swiglu":                                   {"torch.nn.functional.silu(gate) * up", "Shazeer"},
		"depth swiglu prelu --norm layer" + tinyNetwork: {"swiglu, with weights", "prelu(0.25), with weights"},
		"eval -x^2 -3 --csv":                            {"x,'-x^2,(-x^2)' -3,-9,6"},
		"list -hardtanh(x) -x log(x)":                   {"-hardtanh(x) [-1, 1] C⁰", "-x (-∞, ∞)", "log(x) has no value for x < 0"},
		"show F.gelu(x)":                                {"gelu: the Gaussian"},
		"list":                                          {"snake (-∞, ∞) C∞", "softcap (-30, 30)"},
		"advise --arch transformer-encoder":             {"--arch transformer-encoder --activations gelu,geglu,relu --baseline gelu"},
		"list sigmoid --json":                           {`"max_derivative": 0.25`, `"from_x": "-Infinity"`},
		"show gelu gelu_tanh":                           {"-0.16997", "0.28209", "1.1289", "1.5335", "unstable", "Value 4.7e-4", "Warning"},
		"show jax:gelu --json":                          {`"spec": "gelu_tanh"`, `"code": "jax.nn.gelu(x)"`},
		"advise --normalized":                           {"First choice relu", "--norm batch"},
		"advise --arch cnn --no-norm":                   {"not selu The rule for a CNN wins"},
		"depth relu --gain 9" + tinyNetwork:             {"with weights of gain 9 ", "EXPLODING", "Use --init lecun --gain 1.414"},
		"depth relu --gain 2 --init he" + tinyNetwork:   {"with weights of gain 2.828 "},
	} {
		got := strings.Join(strings.Fields(succeed(t, command)), " ")
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("ogive %s lacks %q: %s", command, want, got)
			}
		}
	}
}

func TestAdviceCanBeTested(t *testing.T) {
	testkit.SkipUnlessThorough(t, "it trains networks of the default sizes")
	enterDirWithText(t)
	for _, s := range []guide.Situation{
		{Arch: "transformer-encoder"},
		{Arch: "cnn", Traits: []string{guide.NoNorm}},
		{Arch: "transformer-decoder"},
		{Arch: "gan-discriminator", Traits: []string{guide.Normalised}},
	} {
		advice, err := guide.Advise(s)
		if err != nil {
			t.Fatal(err)
		}
		succeed(t, strings.NewReplacer("ogive ", "", `"`, "").Replace(advice.Compare)+" --steps 2 --seeds 1 --lr 0.001")
	}
}

func TestFiguresAreDrawn(t *testing.T) {
	t.Chdir(t.TempDir())
	for command, want := range map[string]string{
		"plot":                          ">selu<",
		"plot gelu silu --range -5:0.5": ">-0.3<",
		"plot prelu softmax swiglu":     ">prelu(0.25)<",
		"plot -x^2 log(x) 1/x":          ">-x^2<",
		"depth sigmoid" + tinyNetwork:   ">sigmoid: vanishing<",
	} {
		succeed(t, command+" -o figure.svg")
		if svg, err := os.ReadFile("figure.svg"); err != nil || !strings.Contains(string(svg), want) {
			t.Errorf("ogive %s: the figure lacks %q (%v)", command, want, err)
		}
	}
}

func TestNegativeFormulasLeavePathsAlone(t *testing.T) {
	enterDirWithInput(t)
	succeed(t, "apply -x^2 in.npy out.npy")
	succeed(t, "plot -x -o -x.svg")
	if _, err := os.Stat("-x.svg"); err != nil {
		t.Error(err)
	}
}

func TestNoMessageNamesTheGoAPI(t *testing.T) {
	enterDirWithInput(t)
	for _, name := range explain.OtherNames {
		for _, command := range []string{
			"eval %s 1", "list %s", "plot %s -o a.svg", "depth %s" + tinyNetwork, "apply %s in.npy out.npy",
			"show 1+%s(x)", "compare --activations %s,no-such-name",
		} {
			if _, stderr, _ := execute(t.Context(), fmt.Sprintf(command, name)); strings.Contains(stderr, "ogive.") {
				t.Errorf("ogive %s: %s", fmt.Sprintf(command, name), stderr)
			}
		}
	}
}

func TestExplainErrors(t *testing.T) {
	enterDirWithInput(t)
	for command, want := range map[string]string{
		"list gleu":                             "nearest names are gelu",
		"list" + strings.Repeat(" relu", 65):    "limit of 64",
		"show":                                  "name an activation",
		"list -sigmod(x)":                       "sigmoid",
		"list -q":                               "unknown shorthand flag",
		"list softmax":                          "ogive show softmax",
		"list swiglu":                           "list silu",
		"list --csv --markdown":                 "not both",
		"depth log_softmax":                     "hidden layer",
		"eval gelu -2,-1,0":                     "separate numbers with spaces",
		"advise cnn":                            "--arch cnn",
		"eval gelu 1 --up 2":                    "only for gated units",
		"show softmax(0.5)":                     "not an axis",
		"plot gelu":                             "name the file",
		"plot -o a.jpg":                         ".svg, .png or .pdf",
		"plot -o absent/a.svg":                  "cannot write",
		"plot -o a.svg --range 1:-1":            "below TO",
		"plot -o a.svg --range 0:inf":           "must lie between",
		"plot -o a.svg celu(-1) --range -900:0": "too large to draw",
		"plot --grid=false -o a.svg" + strings.Repeat(" elu", 13): "at most 12",
		"advise --no-norm --normalised":                           "contradict",
		"depth --width 100000":                                    "from 2 to 4096",
		"depth -o a.gif":                                          ".svg, .png or .pdf",
	} {
		if stdout, stderr, status := execute(t.Context(), command); status != exitFailure || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("ogive %s: status %d, stdout %q, stderr %q; want %q", command, status, stdout, stderr, want)
		}
	}
	wantNothingWritten(t)
}

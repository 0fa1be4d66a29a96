package depth

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

var small = Config{Depth: 12, Width: 32, Rows: 16, Init: "he", Gain: 1, Norm: "none"}

func run(t *testing.T, spec string, c Config) *Result {
	t.Helper()
	r, err := Run(t.Context(), parse(t, spec), c)
	if err != nil {
		t.Fatal(err)
	}
	return &r
}

func parse(t *testing.T, spec string) explain.Activation {
	t.Helper()
	a, err := explain.Parse(spec)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// The expected values were measured with PyTorch at this depth and width. Each may
// be off by its factor, since this test uses fewer rows and other random weights.
func TestKnownNetworks(t *testing.T) {
	testkit.SkipUnlessThorough(t, "it needs wide networks")
	gradient := func(r *Result) float64 { return r.Layers[0].Gradient }
	variance := func(r *Result) float64 { return r.last().Variance }
	for _, c := range []struct {
		spec, init           string
		gain, dropout, alpha float64
		measure              func(*Result) float64
		want, factor         float64
		verdict              Verdict
	}{
		{"sigmoid", "glorot", 1, 0, 0, gradient, 4e-32, 2, Vanishing},
		{"relu", "he", 1, 0, 0, gradient, 1, 2, Stable},
		{"relu", "he", math.Sqrt2, 0, 0, gradient, 3e7, 2, Exploding},
		{"gelu", "he", 1, 0, 0, variance, 1e-11, 100, Vanishing},
		{"selu", "lecun", 1, 0, 0, variance, 1, 1.05, Stable},
		{"selu", "lecun", 1, 0.1, 0, variance, 1.6, 1.06, Stable},
		{"selu", "lecun", 1, 0, 0.1, variance, 1, 1.05, Marginal},
	} {
		r := run(t, c.spec, Config{50, 512, 16, c.init, c.gain, "none", false, c.dropout, c.alpha, 1})
		if got := c.measure(r); got < c.want/c.factor || got > c.want*c.factor || r.Verdict != c.verdict {
			t.Errorf("%+v: got %g, %s", c, got, r.Verdict)
		}
		if c.spec == "selu" && (math.Abs(r.last().Mean) > 0.07 || strings.Contains(r.Remedy, "--alpha-dropout") != (c.dropout > 0)) {
			t.Errorf("%+v: a mean of %g, and the remedy %q", c, r.last().Mean, r.Remedy)
		}
	}
}

func TestRemediesWork(t *testing.T) {
	if testing.Short() {
		t.Skip("needs deep networks")
	}
	flags := regexp.MustCompile(`--norm (\w+)|--init lecun --gain ([0-9.]*[0-9])`)
	for _, c := range []struct {
		spec, init, norm string
		dropout          float64
	}{
		{"sigmoid", "glorot", "none", 0}, {"relu", "uniform", "none", 0}, {"relu", "he", "none", 0.3},
		{"relu", "he", "batch", 0}, {"gelu", "he", "none", 0}, {"selu", "he", "none", 0}, {"hardtanh", "uniform", "none", 0},
	} {
		config := Config{50, 192, 64, c.init, 1, c.norm, false, c.dropout, 0, 1}
		before := run(t, c.spec, config)
		switch match := flags.FindStringSubmatch(before.Remedy); {
		case before.Verdict == Stable || match == nil:
			t.Fatalf("%+v: %s. %s", c, before.Verdict, before.Remedy)
		case match[1] != "":
			config.Norm = match[1]
		default:
			config.Init = "lecun"
			config.Gain, _ = strconv.ParseFloat(match[2], 64)
		}
		if after := run(t, c.spec, config); after.Verdict != Stable {
			t.Errorf("%+v: after %q it is %s. %s", c, before.Remedy, after.Verdict, after.Finding)
		}
	}
}

func TestAFewLiveRowsDoNotMakeItStable(t *testing.T) {
	r := Result{Layers: []Layer{{Variance: 0.01, Gradient: 0.35}}}
	r.MedianVariance = medianVariance([]float32{0, 1e-6, 5, -5, 1e-6, 0}, 2)
	if verdict, finding := r.verdict(); verdict != Vanishing || !strings.Contains(finding, "2.5e-13") {
		t.Errorf("%s. %s", verdict, finding)
	}
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		variance, gradient float64
		want               Verdict
	}{
		{1, 99, Stable}, {0.01, 0.011, Stable},
		{0.35, 760, Marginal}, {1, 0.005, Marginal}, {50, 1, Marginal}, {0.002, 1, Marginal},
		{1, 1001, Exploding}, {101, 1, Exploding}, {1, 9e-4, Vanishing}, {9e-4, 500, Vanishing},
	} {
		r := Result{Layers: []Layer{{Variance: c.variance, Gradient: c.gradient}}, MedianVariance: c.variance}
		if got, finding := r.verdict(); got != c.want {
			t.Errorf("%+v: %s. %s", c, got, finding)
		}
	}
}

// In one wide layer, a gated unit should match the theory behind its gain.
func TestGatedUnit(t *testing.T) {
	r := run(t, "reglu", Config{Depth: 1, Width: 256, Rows: 128, Init: "lecun", Gain: 1, Norm: "none"})
	// E[relu(gate)²·up²] = 1/2. The gradient has a variance of 1/2 through each of gate and up.
	if l := r.last(); math.Abs(l.Variance-0.5) > 0.05 || math.Abs(l.Gradient-1) > 0.05 {
		t.Errorf("got %+v, want a variance of 0.5 and a gradient of 1", l)
	}
}

func TestFigureLeavesOutWhatIsNotFinite(t *testing.T) {
	layers := []Layer{{Gradient: math.Inf(1), SameSign: math.NaN()}, {Variance: 1e70, Gradient: 1}}
	for _, results := range [][]Result{{{Layers: layers}}, {{}}} {
		path := filepath.Join(t.TempDir(), "a.svg")
		if err := (Report{Results: results}).Figure().Save(t.Context(), path); err != nil {
			t.Fatal(err)
		}
		if svg, err := os.ReadFile(path); err != nil || strings.Contains(string(svg), "NaN") || strings.Contains(string(svg), "Inf") {
			t.Errorf("%+v drew a point that is not finite (%v)", results, err)
		}
	}
}

func TestPositiveOutputsZigzag(t *testing.T) {
	if sigmoid, tanh := run(t, "sigmoid", small).last().SameSign, run(t, "tanh", small).last().SameSign; sigmoid < 0.9 || tanh > 0.65 {
		t.Errorf("%v of sigmoid's gradients share a sign, and %v of tanh's", sigmoid, tanh)
	}
}

func TestOverflowIsExploding(t *testing.T) {
	c := small
	c.Gain = 1e6
	for _, spec := range []string{"relu", "relu2", "celu(-1)", "leaky_relu(1e38)"} {
		r := run(t, spec, c)
		if !r.Overflowed || r.Verdict != Exploding || r.Remedy == "" {
			t.Errorf("%s: %+v", spec, r)
		}
		for _, l := range r.Layers {
			if math.IsNaN(l.Mean + l.Variance + l.Gradient) {
				t.Errorf("%s: %+v", spec, l)
			}
		}
	}
}

func TestOddFormulas(t *testing.T) {
	c := small
	c.Init = "auto"
	for spec, want := range map[string]struct {
		verdict Verdict
		remedy  string
	}{
		"sin(x)": {Stable, ""}, "log(x)": {Undefined, "ogive show"}, "0*x + 1": {Vanishing, "is constant"},
		"1/x": {Exploding, "no finite variance"},
	} {
		if r := run(t, spec, c); r.Verdict != want.verdict || !strings.Contains(r.Remedy, want.remedy) {
			t.Errorf("%s: %s. %s %s", spec, r.Verdict, r.Finding, r.Remedy)
		}
	}
}

func TestGradientsOutliveFloat32(t *testing.T) {
	c := small
	c.Depth = 120
	if got := run(t, "sigmoid", c).Layers[0].Gradient; got == 0 || got > 1e-50 {
		t.Errorf("a gradient of %g", got)
	}
}

func TestSeed(t *testing.T) {
	other := small
	other.Seed++
	if a := run(t, "gelu", small).last(); a != run(t, "gelu", small).last() || a == run(t, "gelu", other).last() {
		t.Error("the seed does not decide the result")
	}
}

func TestRefusals(t *testing.T) {
	for want, change := range map[string]func(*Config){
		"depth must":     func(c *Config) { c.Depth = math.MaxInt },
		"width must":     func(c *Config) { c.Width = 0 },
		"rows must":      func(c *Config) { c.Rows = 1 },
		"too large":      func(c *Config) { c.Depth, c.Width = MaxDepth, MaxWidth },
		"gain must":      func(c *Config) { c.Gain = math.NaN() },
		"rate must":      func(c *Config) { c.Dropout = 1 },
		"not both":       func(c *Config) { c.Dropout, c.AlphaDropout = 0.1, 0.1 },
		"initialisation": func(c *Config) { c.Init = "zeros" },
		"normalisation":  func(c *Config) { c.Norm = "group" },
		"no gain":        func(c *Config) { c.Init = "auto" },
	} {
		c := small
		change(&c)
		if _, err := Run(t.Context(), parse(t, "hardtanh(0,0)"), c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", c, err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, explain.Activation{}, small); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func TestResidualConnectionsCarryAnyActivation(t *testing.T) {
	for _, spec := range []string{"sigmoid", "gelu", "swiglu", "gated(mish)"} {
		c := Config{Depth: 40, Width: 48, Rows: 16, Init: "glorot", Gain: 1, Norm: "none"}
		plain := run(t, spec, c)
		c.Residual, c.Init = true, "auto"
		r := run(t, spec, c)
		// The branches add to the variance and to the gradient, but not by much.
		if variance, gradient := r.last().Variance, r.Layers[0].Gradient; plain.Verdict == Stable || r.Verdict != Stable ||
			variance < 1.1 || variance > 4 || gradient < 1 || gradient > 4 {
			t.Errorf("%s is %s, and with residual connections %s. %s", spec, plain.Verdict, r.Verdict, r.Finding)
		}
	}
}

func TestBlocksThatAreMadeAgainGiveTheSameMeasures(t *testing.T) {
	c := small
	c.Norm, c.Dropout, c.Residual = "batch", 0.2, true
	want := run(t, "swiglu", c)
	defer func(bytes float64) { keptBytes = bytes }(keptBytes)
	keptBytes = 3 * c.blockBytes(want.Activation)
	if got := run(t, "swiglu", c); !slices.Equal(got.Layers, want.Layers) {
		t.Errorf("got %v\nwant %v", got.Layers, want.Layers)
	}
}

package eval

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

func TestParseRange(t *testing.T) {
	const huge = math.MaxFloat64
	for text, want := range map[string][]float64{
		"-1:1:11":   {-1, -0.8, -0.6, -0.4, -0.2, 0, 0.2, 0.4, 0.6, 0.8, 1},
		" 2:-2:3":   {2, 0, -2},
		"0.1:0.1:4": {0.1, 0.1, 0.1, 0.1},
		"-1.7976931348623157e308:1.7976931348623157e308:5": {-huge, -huge / 2, 0, huge / 2, huge},
	} {
		got, err := ParseRange(text)
		near := func(a, b float64) bool { return a == b || math.Abs(b) > 1e300 && math.Abs(a/b-1) < 1e-15 }
		if err != nil || !slices.EqualFunc(got, want, near) {
			t.Errorf("ParseRange(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "0:1", "0:1:2:3", "a:1:2", "0:inf:2", "nan:1:2", "0:1:1", "0:1:-5", "0:1:0.1", "0:1:1000001", "0:1e999:2"} {
		if _, err := ParseRange(text); err == nil {
			t.Errorf("ParseRange(%q) succeeded", text)
		}
	}
}

func TestTabulateRoundsToTheType(t *testing.T) {
	funcs := parse(t, "relu,leaky_relu(0.5)")
	for dtype, tenth := range map[string]float64{"float64": 0.1, "float32": float64(float32(0.1)), "float16": 0x1.998p-4, "bfloat16": 0x1.9ap-4} {
		table, err := Tabulate(funcs, Inputs{X: []float64{-0.1, 0.1}, DType: dtype})
		if err != nil {
			t.Fatal(err)
		}
		got := slices.Concat(table.X, table.Curves[0].Value, table.Curves[0].Derivative, table.Curves[1].Value, table.Curves[1].Derivative)
		if want := []float64{-tenth, tenth, 0, tenth, 0, 1, -tenth / 2, tenth, 0.5, 1}; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", dtype, got, want)
		}
	}
}

func parse(t *testing.T, list string) []explain.Activation {
	t.Helper()
	activations, err := explain.ParseAll([]string{list})
	if err != nil {
		t.Fatal(err)
	}
	return activations
}

func TestActivationsThatAreNotElementwise(t *testing.T) {
	tiny := math.Exp(-50)
	for _, c := range []struct {
		spec                 string
		x, value, derivative []float64
	}{
		{"softmax", []float64{0, math.Log(3)}, []float64{0.25, 0.75}, []float64{0.1875, 0.1875}},
		{"softmax", []float64{50, 0}, []float64{1, tiny}, []float64{tiny, tiny}}, // 1 − y would round to 0
		{"log_softmax", []float64{0, math.Log(3)}, []float64{math.Log(0.25), math.Log(0.75)}, []float64{0.75, 0.25}},
		{"prelu", []float64{-2, 2}, []float64{-0.5, 2}, []float64{0.25, 1}},
		{"reglu", []float64{-2, 2}, []float64{0, 6}, []float64{0, 3}},
	} {
		table, err := Tabulate(parse(t, c.spec), Inputs{X: c.x, Up: 3, DType: "float64"})
		if err != nil {
			t.Fatal(err)
		}
		near := func(got, want float64) bool { return math.Abs(got-want) <= 1e-14*math.Abs(want) }
		if got := table.Curves[0]; !slices.EqualFunc(got.Value, c.value, near) || !slices.EqualFunc(got.Derivative, c.derivative, near) {
			t.Errorf("got %+v, want %+v", got, c)
		}
	}
}

func TestTabulateLimitsSize(t *testing.T) {
	if _, err := Tabulate(make([]explain.Activation, 1001), Inputs{X: make([]float64, 1000), DType: "float32"}); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func FuzzParseRange(f *testing.F) {
	for _, text := range []string{
		"-4:4:21", "1e308:-1.7e308:7", "0.1:0.1:4", "5e-324:0x1p-1070:40", "1:1.0000000000000004:9",
		"0.1:0.1000000000000001:999", "0.1000000000000001:0.1:999", "-1.7e308:-1.7000000000000009e308:99",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var x []float64
		var err error
		testkit.Bounded(t, 1<<20+8*MaxValues+100*len(text), func() { x, err = ParseRange(text) })
		if err != nil {
			return
		}
		if x[0] > x[len(x)-1] {
			slices.Reverse(x)
		}
		if len(x) > MaxValues || !slices.IsSorted(x) || math.IsNaN(x[0]) || math.IsInf(x[0], 0) || math.IsInf(x[len(x)-1], 0) {
			t.Errorf("%q gives %d points that are not finite and in order: %v", text, len(x), x[:min(len(x), 20)])
		}
	})
}

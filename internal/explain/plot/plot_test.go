package plot

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/render/chart"
	"github.com/ogive-go/ogive/internal/render/console"
)

var value, derivative = quantities[0], quantities[1]

func traceOf(t *testing.T, q quantity, spec string, from, to float64) (chart.Curve, chart.Interval) {
	t.Helper()
	curve, y, err := q.trace(ogive.MustParse(spec), chart.Interval{Min: from, Max: to})
	if err != nil {
		t.Fatal(err)
	}
	return curve, y
}

func TestJumpsAreNotDrawnAsSlopes(t *testing.T) {
	for _, f := range properties.Catalogue() {
		for _, q := range []quantity{value, derivative} {
			curve, _ := traceOf(t, q, f.String(), -8, 8)
			for _, piece := range curve.Pieces {
				for i := 1; i < len(piece); i++ {
					if a, b := piece[i-1], piece[i]; b.X < a.X || math.Abs(b.Y-a.Y) > 20*(b.X-a.X)+1e-9 {
						t.Errorf("%s of %v joins %v to %v", q.label, f, a, b)
					}
				}
			}
		}
	}
}

func TestTheFilledDotIsTheValueTaken(t *testing.T) {
	curve, _ := traceOf(t, derivative, "relu6", -1, 7)
	filled, hollow := []chart.Point{{X: 0, Y: 0}, {X: 6, Y: 0}}, []chart.Point{{X: 0, Y: 1}, {X: 6, Y: 1}}
	if !slices.Equal(curve.FilledDots, filled) || !slices.Equal(curve.HollowDots, hollow) {
		t.Errorf("got filled %v and hollow %v", curve.FilledDots, curve.HollowDots)
	}
}

func TestANarrowPeakIsDrawn(t *testing.T) {
	if _, y := traceOf(t, derivative, "tanh", -1000, 3333); y.Max < 0.999 {
		t.Errorf("the derivative of tanh peaks at %v", y.Max)
	}
}

func TestPolesAndGapsBreakTheLine(t *testing.T) {
	for spec, want := range map[string]int{"1/(x - 0.333)": 2, "sin(x)/cos(x)": 3, "log(x)": 1, "sqrt(x^2 - 1)": 2, "sqrt(-1 - x^2)": 0} {
		curve, y := traceOf(t, value, spec, -4, 4)
		if len(curve.Pieces) != want || max(-y.Min, y.Max) > 10 {
			t.Errorf("%s: %d pieces within %v, want %d within ±10", spec, len(curve.Pieces), y, want)
		}
	}
}

func TestAPeriodicFormulaKeepsTheUsualSpan(t *testing.T) {
	for _, spec := range []string{"sin(x)/cos(x)", "abs(sin(x))", "cos(x) + cos(pi*x)", "snake"} {
		if got := defaultSpan(ogive.MustParse(spec)); got.Max != 4 {
			t.Errorf("%s: %v", spec, got)
		}
	}
}

func TestTheSpanShowsEveryBend(t *testing.T) {
	for spec, want := range map[string]float64{"sigmoid": 4, "gelu": 4, "relu6": 8, "gelu_10": 13, "swish(0.1)": 32, "softcap": 82} {
		if got := defaultSpan(ogive.MustParse(spec)); got.Max != want {
			t.Errorf("%s: %v, want ±%v", spec, got, want)
		}
	}
}

func TestManyActivationsGetAGrid(t *testing.T) {
	for _, c := range []struct {
		count         int
		grid          *bool
		rows, columns int
	}{
		{4, nil, 1, 2}, {5, nil, 2, 3}, {8, nil, 2, 4}, {8, new(false), 1, 2}, {3, new(true), 1, 3}, {26, nil, 5, 6},
	} {
		figure, err := Figure(explain.All()[:c.count], Options{Grid: c.grid})
		if err != nil || len(figure.Rows) != c.rows || len(figure.Rows[0]) != c.columns {
			t.Errorf("%+v: got %d rows of %d, %v", c, len(figure.Rows), len(figure.Rows[0]), err)
		}
	}
}

func TestTextFitsATerminal(t *testing.T) {
	for _, f := range append(properties.Catalogue(), ogive.MustParse("leaky_relu(1.1e30)"), ogive.MustParse("hardtanh(0,0)")) {
		lines, err := Text(f)
		if err != nil || slices.ContainsFunc(lines, func(line string) bool { return utf8.RuneCountInString(line) > console.Width }) {
			t.Errorf("%v: %v\n%s", f, err, strings.Join(lines, "\n"))
		}
	}
}

func FuzzSpan(f *testing.F) {
	f.Add("-5:0.5")
	f.Add("999999:1e6")
	f.Add("-1e9:-700")
	f.Fuzz(func(t *testing.T, text string) {
		span, err := ParseSpan(text)
		if err != nil {
			return
		}
		figure, err := Figure([]explain.Activation{explain.FromFunc(ogive.MustParse("sigmoid"))}, Options{Span: &span})
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(t.TempDir(), "a.svg")
		if err := figure.Save(t.Context(), path); err != nil {
			t.Fatal(err)
		}
		if svg, err := os.ReadFile(path); err != nil || strings.Contains(string(svg), "NaN") {
			t.Errorf("%q drew a point that is not finite (%v)", text, err)
		}
	})
}

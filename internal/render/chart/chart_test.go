package chart

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"gonum.org/v1/plot/plotter"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/depth"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/render/console"
)

func TestJumpsAreNotDrawnAsSlopes(t *testing.T) {
	for _, f := range properties.Catalogue() {
		for _, s := range sides {
			trace, err := s.trace(f, DefaultSpan(f), 2001)
			if err != nil {
				t.Fatal(err)
			}
			for _, piece := range trace.pieces {
				for i := 1; i < len(piece); i++ {
					if a, b := piece[i-1], piece[i]; b.X < a.X || math.Abs(b.Y-a.Y) > 10*(b.X-a.X)+1e-9 {
						t.Errorf("%s of %v joins %v to %v", s.label, f, a, b)
					}
				}
			}
		}
	}
}

func TestTheFilledDotIsTheValueTaken(t *testing.T) {
	trace, err := sides[1].trace(ogive.MustParse("relu6"), Span{-1, 7}, 9)
	closed, open := plotter.XYs{{X: 0, Y: 0}, {X: 6, Y: 0}}, plotter.XYs{{X: 0, Y: 1}, {X: 6, Y: 1}}
	if err != nil || !slices.Equal(trace.closed, closed) || !slices.Equal(trace.open, open) {
		t.Errorf("got %+v, %v", trace, err)
	}
}

func TestANarrowPeakIsDrawn(t *testing.T) {
	trace, err := sides[1].trace(ogive.MustParse("tanh"), Span{-1000, 3333}, 401)
	if _, top := plotter.Range(plotter.YValues{XYer: trace.pieces[0]}); err != nil || top < 0.999 {
		t.Errorf("the derivative of tanh peaks at %v, %v", top, err)
	}
}

func TestCurvesHaveStylesOfTheirOwn(t *testing.T) {
	for i := range maxCurves {
		for j := range i {
			if a, b := lineStyle(i), lineStyle(j); a.Color == b.Color && slices.Equal(a.Dashes, b.Dashes) {
				t.Errorf("curves %d and %d look the same", i, j)
			}
		}
	}
}

func save(t *testing.T, figure *Figure, name string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := figure.Save(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(file)
}

func TestFormats(t *testing.T) {
	figure, err := Curves([]ogive.Func{ogive.MustParse("hardtanh(2,2)")}, Span{-1, 1})
	if err != nil {
		t.Fatal(err)
	}
	formats := map[string]string{"a.svg": ">hardtanh(2,2)<", "b.svg": "sans-serif"}
	if !testing.Short() {
		formats["a.PNG"], formats["a.pdf"] = "\x89PNG", "%PDF"
	}
	for name, want := range formats {
		if !strings.Contains(save(t, figure, name), want) {
			t.Errorf("%s lacks %q", name, want)
		}
	}
}

func TestDepthLeavesOutWhatHasNoPlace(t *testing.T) {
	layers := []depth.Layer{{Gradient: math.Inf(1), SameSign: math.NaN()}, {Variance: 1e70, Gradient: 1}}
	for _, results := range [][]depth.Result{{{Layers: layers}}, {{}}} {
		if svg := save(t, Depth(results), "a.svg"); strings.Contains(svg, "NaN") || strings.Contains(svg, "Inf") {
			t.Errorf("%+v drew a point that is nowhere", results)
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
		figure, err := Curves([]ogive.Func{ogive.MustParse("sigmoid")}, span)
		if err != nil || strings.Contains(save(t, figure, "a.svg"), "NaN") {
			t.Errorf("%q: %v", text, err)
		}
	})
}

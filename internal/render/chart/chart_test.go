package chart

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var diagonal = Panel{
	Title:  "σ(x)",
	X:      Axis{Interval: Interval{-1, 1}},
	Y:      Axis{Interval: Interval{-1, 1}, Label: "y"},
	Curves: []Curve{{Pieces: [][]Point{{{X: -1, Y: -1}, {X: 0.9, Y: 50}, {X: 1, Y: 1}}}}},
}

// The last row is short, and the legend is too long for the page.
var figure = Figure{
	Rows:    [][]Panel{{diagonal, diagonal}, {diagonal}},
	Legends: [][]Key{{{strings.Repeat("long ", 50), 0}}},
	Width:   400,
}

func TestEveryStyleHasItsOwnColour(t *testing.T) {
	for i, colour := range palette {
		if slices.Contains(palette[:i], colour) {
			t.Errorf("style %d repeats a colour", i)
		}
	}
}

func TestFormatsNeedNoTemporaryDirectory(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", filepath.Join(dir, "missing"))
	for name, wants := range map[string][]string{
		"a.svg": {">σ(x)<", "sans-serif", "…<"}, "a.PNG": {"\x89PNG"}, "a.pdf": {"%PDF"},
	} {
		path := filepath.Join(dir, name)
		if err := figure.Save(t.Context(), path); err != nil {
			t.Fatal(err)
		}
		file, err := os.ReadFile(path)
		for _, want := range wants {
			if err != nil || !strings.Contains(string(file), want) {
				t.Errorf("%s lacks %q (%v)", name, want, err)
			}
		}
	}
}

func TestAFigureReplacesOnlyAFigure(t *testing.T) {
	const table = "a,b\n1,2\n"
	path := filepath.Join(t.TempDir(), "table.svg")
	if err := os.WriteFile(path, []byte(table), 0o600); err != nil {
		t.Fatal(err)
	}
	if Check(path) == nil || figure.Save(t.Context(), path) == nil {
		t.Error("a table may be replaced")
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != table {
		t.Errorf("the table now holds %.40q, %v", got, err)
	}
	path = filepath.Join(t.TempDir(), "figure.svg")
	for range 2 {
		if err := figure.Save(t.Context(), path); err != nil {
			t.Error(err)
		}
	}
}

func TestTextClipsToTheAxes(t *testing.T) {
	lines := Text(diagonal)
	top, bottom := lines[1], lines[cellRows]
	if strings.Join(strings.Fields(top), " ") != "1 ┤ ⠈" || strings.TrimSpace(bottom) != "-1 ┤⡀" {
		t.Errorf("got\n%s", strings.Join(lines, "\n"))
	}
}

func TestTicks(t *testing.T) {
	for unit, want := range map[Unit]string{
		Plain: "0 0.5 1 1.5 2 2.5 3", Count: "0 1 2 3", Exponent: "1 10 100 1e3", Percent: "0% 50% 100% 150% 200% 250% 300%",
	} {
		var labels []string
		for _, tick := range unit.Ticks(-0.1, 3.1) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

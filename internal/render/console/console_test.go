package console

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func TestNumbers(t *testing.T) {
	for _, c := range [][2]string{
		{Number(-0.169971, 5), "-0.16997"}, {Number(4.73e-4, 2), "4.7e-4"}, {Number(3.0e7, 2), "3e7"},
		{Number(1e10, 1), "1e10"}, {Number(1234, 2), "1200"}, {Number(math.Inf(-1), 3), "-∞"},
		{Fixed(0.5, 3), "0.500"}, {Fixed(-1e-4, 2), "0.00"}, {Size(1.23e-11, 3), "1.2e-11"},
		{Percent(0.496), "50%"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestColourDoesNotMoveTheLayout(t *testing.T) {
	render := func(colour bool) string {
		var out strings.Builder
		p := NewPage(&out)
		p.colour = p.colour || colour
		p.Table("lr", [][]string{{"a", "b"}, {p.Paint(Good, "C∞"), "100"}})
		p.Field(p.Paint(Bold, "label"), 90, "one two three")
		if err := p.Flush(); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	want := "a     b\nC∞  100\n" + Pad("label", 90) + "one two\n" + Pad("", 90) + "three\n"
	if got := render(false); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := render(true); got == want || escapes.ReplaceAllString(got, "") != want {
		t.Errorf("in colour, got %q", got)
	}
}

func TestMarkdown(t *testing.T) {
	got := Markdown("lr", [][]string{{"name", "n"}, {"|x|", "1"}})
	want := "" +
		"| name  |   n |\n" +
		"| ----- | --: |\n" +
		"| \\|x\\| |   1 |\n"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestCSVKeepsFormulasAsText(t *testing.T) {
	var out strings.Builder
	err := WriteCSV(&out, slices.Values([][]string{{"-x^2", "-2.5", "=1+1", "f(0,1)", ""}}))
	if want := `'-x^2,-2.5,'=1+1,"f(0,1)",` + "\n"; err != nil || out.String() != want {
		t.Errorf("got %q, %v; want %q", out.String(), err, want)
	}
}

func TestGroupsSpanTheirColumns(t *testing.T) {
	var out strings.Builder
	p := NewPage(&out)
	p.Table("lrrrr", [][]string{{"layer", "1", "2", "1", "2"}, {"relu", "100%", "6%", "0%", "0%"}},
		Group{"", 1}, Group{"dead", 2}, Group{"saturated", 2})
	want := "" +
		"       dead ───  saturated\n" +
		"layer     1   2      1   2\n" +
		"relu   100%  6%     0%  0%\n"
	if err := p.Flush(); err != nil || out.String() != want {
		t.Errorf("got\n%s\nwant\n%s", out.String(), want)
	}
}

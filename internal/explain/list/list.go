// Package list tabulates the properties of activations, for "ogive list".
package list

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/render/console"
	"github.com/ogive-go/ogive/internal/spec"
)

// A Table has a row for each activation.
type Table struct {
	rows     []properties.Profile
	complete bool // it holds every name, and not just those that the user chose
}

// New measures the activations, or all that have a name if there are none.
func New(activations []explain.Activation) (Table, error) {
	t := Table{complete: len(activations) == 0}
	if t.complete {
		activations = explain.All()
	}
	for _, a := range activations {
		if err := a.NeedsVector("it has no row in this table"); err != nil {
			return Table{}, err
		}
		if a.Kind == explain.Gated {
			return Table{}, fmt.Errorf(`%s has two inputs, so it has no row in this table: list %v, the function of its gate, or see "ogive show %[1]s"`, a.Name, a.Func)
		}
		profile := properties.Of(a.Func)
		profile.Name = a.Name
		t.rows = append(t.rows, profile)
	}
	return t, nil
}

const alignment = "lllrlllrr"

// cells returns the table as people read it, with its heading first.
func (t Table) cells() [][]string {
	yesNo := map[bool]string{true: "yes", false: "no"}
	cells := [][]string{{"activation", "range", "smoothness", "mean", "saturation", "dies", "monotonic", "max f′", "cost"}}
	for _, p := range t.rows {
		cells = append(cells, []string{
			p.Name, p.Range(3), p.Smoothness.String(), console.Fixed(p.Mean, 3),
			fmt.Sprint(p.Left.Saturation, ", ", p.Right.Saturation), yesNo[p.CanDie], yesNo[p.Monotonic],
			console.Size(p.Steepest.Value, 3), fmt.Sprintf("%.2f", p.Cost),
		})
	}
	return cells
}

// legend explains the columns, and says where a formula is undefined.
func (t Table) legend() [][2]string {
	entries := [][2]string{
		{"smoothness", "C⁰ has a corner, C¹ has a continuous derivative, C² has at least two, and C∞ is smooth everywhere. A discontinuous function jumps, which may leave gaps in its range."},
		{"mean", "The mean output for a standard normal input. A zero-centred function has 0."},
		{"saturation", "On the left, then on the right: the derivative fades to 0 (soft), is exactly 0 (hard), or does neither (none)."},
		{"dies", "Whether the derivative is 0 over an interval. A unit whose inputs stay there stops learning."},
		{"max f′", "The largest factor by which it multiplies a gradient. Well below 1, gradients vanish."},
		{"cost", "Nanoseconds per float32 value, measured just now on one core (" + ogive.ISA() + ")."},
	}
	var undefined []string
	for _, p := range t.rows {
		if len(p.Undefined) > 0 {
			undefined = append(undefined, p.Name+" has no value for "+properties.DescribeInputs(p.Undefined)+".")
		}
	}
	if len(undefined) > 0 {
		entries = append(entries, [2]string{"undefined", strings.Join(undefined, " ")})
	}
	return entries
}

// WriteText writes the table and its legend for a terminal.
func (t Table) WriteText(w io.Writer) error {
	page := console.NewPage(w)
	page.Table(alignment, t.cells())
	page.Line("")
	for _, column := range t.legend() {
		page.Field(page.Paint(console.Faint, column[0]), 12, column[1])
	}
	if t.complete {
		page.Line("")
		page.Paragraph(`The last ` + strconv.Itoa(len(spec.NamedFormulas)) + ` names stand for formulas. You can write your own too: see "ogive help specs". ` +
			`"ogive show" also explains ` + console.List(explain.OtherNames) + ".")
	}
	return page.Flush()
}

// WriteMarkdown writes the table and its legend as Markdown.
func (t Table) WriteMarkdown(w io.Writer) error {
	cells := t.cells()
	for _, row := range cells[1:] {
		row[0] = "`" + row[0] + "`" // or a formula's * would start emphasis
	}
	text := console.Markdown(alignment, cells) + "\n"
	for _, column := range t.legend() {
		text += fmt.Sprintf("- **%s**: %s\n", column[0], column[1])
	}
	_, err := io.WriteString(w, text)
	return err
}

// WriteCSV writes one value to a cell, unrounded, under the names that JSON uses.
func (t Table) WriteCSV(w io.Writer) error {
	rows := [][]string{{
		"spec", "min", "min_reached", "max", "max_reached", "smoothness", "mean", "saturation_left", "saturation_right",
		"can_die", "monotonic", "max_derivative", "ns_per_value", "gain", "variance", "variance_slope", "gradient_factor",
	}}
	number, boolean := func(x float64) string { return console.Exact(x, 64) }, strconv.FormatBool
	for _, p := range t.rows {
		rows = append(rows, []string{
			p.Name, number(p.Min.Value), boolean(p.Min.Reached), number(p.Max.Value), boolean(p.Max.Reached),
			p.Smoothness.ASCII(), number(p.Mean), string(p.Left.Saturation), string(p.Right.Saturation),
			boolean(p.CanDie), boolean(p.Monotonic), number(p.Steepest.Value), console.Number(p.Cost, 3),
			number(p.Gain), string(p.Stability()), number(p.VarianceSlope), number(p.GradientFactor),
		})
	}
	return console.WriteCSV(w, slices.Values(rows))
}

// WriteJSON writes every property as JSON.
func (t Table) WriteJSON(w io.Writer) error {
	return console.WriteJSON(w, map[string]any{"isa": ogive.ISA(), "activations": t.rows})
}

package eval

import (
	"bufio"
	"encoding/json"
	"io"
	"iter"
	"strings"

	"github.com/ogive-go/ogive/internal/render/console"
	"github.com/ogive-go/ogive/internal/spec"
)

// bitSize is that of the float which a printed number must identify. The 16-bit
// types are printed as float32.
func (t Table) bitSize() int {
	if t.DType == "float64" {
		return 64
	}
	return 32
}

// rows yields the heading, and then the cells at each point.
func (t Table) rows() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		row := []string{"x"}
		for _, c := range t.Curves {
			if spec.IsFormula(c.Name) {
				row = append(row, c.Name, "("+c.Name+")'")
			} else {
				row = append(row, c.Name, c.Name+"'")
			}
		}
		bits := t.bitSize()
		for i := 0; yield(row) && i < len(t.X); i++ {
			row = append(row[:0], console.Exact(t.X[i], bits))
			for _, c := range t.Curves {
				row = append(row, console.Exact(c.Value[i], bits), console.Exact(c.Derivative[i], bits))
			}
		}
	}
}

// WriteText lines up the first digits in each column, with minus signs in the gap before them.
func (t Table) WriteText(w io.Writer) error {
	rows := func(yield func([]string) bool) {
		for row := range t.rows() {
			for i, cell := range row {
				if !strings.HasPrefix(cell, "-") {
					row[i] = " " + cell
				}
			}
			if !yield(row) {
				return
			}
		}
	}
	widths := console.ColumnWidths(rows)
	align, out := strings.Repeat("l", len(widths)), bufio.NewWriter(w)
	for row := range rows {
		line := strings.Join(console.AlignRow(align, widths, row), " ")
		if _, err := out.WriteString(strings.TrimRight(line, " ") + "\n"); err != nil {
			return err
		}
	}
	return out.Flush()
}

// WriteCSV writes the table as CSV.
func (t Table) WriteCSV(w io.Writer) error { return console.WriteCSV(w, t.rows()) }

// WriteJSON writes the table as one line of JSON. It streams the numbers, since
// encoding/json would hold several copies of them, which for a million points is 300 MB.
func (t Table) WriteJSON(w io.Writer) error {
	out := bufio.NewWriter(w)
	write := func(text string) { _, _ = out.WriteString(text) } // Flush returns any error
	writeArray := func(key string, values []float64) {
		write(`,"` + key + `":[`)
		for i, x := range values {
			if i > 0 {
				write(",")
			}
			write(console.JSONNumber(x, t.bitSize()))
		}
		write("]")
	}
	write(`{"dtype":` + jsonString(t.DType))
	writeArray("x", t.X)
	write(`,"functions":[`)
	for i, c := range t.Curves {
		if i > 0 {
			write(",")
		}
		write(`{"spec":` + jsonString(c.Name))
		writeArray("value", c.Value)
		writeArray("derivative", c.Derivative)
		write("}")
	}
	write("]}\n")
	return out.Flush()
}

func jsonString(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false) // for the < and > of formulas
	_ = encoder.Encode(text)     // a string always can be
	return strings.TrimSuffix(quoted.String(), "\n")
}

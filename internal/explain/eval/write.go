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

// WriteJSON writes the table as one line of JSON.
func (t Table) WriteJSON(w io.Writer) error {
	type function struct {
		Spec       string          `json:"spec"`
		Value      json.RawMessage `json:"value"`
		Derivative json.RawMessage `json:"derivative"`
	}
	var functions []function
	for _, c := range t.Curves {
		functions = append(functions, function{c.Name, t.jsonArray(c.Value), t.jsonArray(c.Derivative)})
	}
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	return out.Encode(struct {
		DType     string          `json:"dtype"`
		X         json.RawMessage `json:"x"`
		Functions []function      `json:"functions"`
	}{t.DType, t.jsonArray(t.X), functions})
}

func (t Table) jsonArray(values []float64) json.RawMessage {
	items := make([]string, len(values))
	for i, x := range values {
		items[i] = console.JSONNumber(x, t.bitSize())
	}
	return json.RawMessage("[" + strings.Join(items, ",") + "]")
}

package main

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"io"
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/eval"
)

// formatNumber gives the fewest digits that read back as x, in float32 for the
// 16-bit types. Go, Python and JavaScript all read Infinity and NaN.
func formatNumber(x float64, dtype string) string {
	switch {
	case x == 0: // the sign of a zero means nothing here
		return "0"
	case math.IsInf(x, 1):
		return "Infinity"
	case math.IsInf(x, -1):
		return "-Infinity"
	case dtype == "float64":
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 32)
}

// rows yields the heading and then the cells at each point.
func rows(t eval.Table) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		row := []string{"x"}
		for _, c := range t.Curves {
			row = append(row, c.Func.String(), c.Func.String()+"'")
		}
		for i := 0; yield(row) && i < len(t.X); i++ {
			row = append(row[:0], formatNumber(t.X[i], t.DType))
			for _, c := range t.Curves {
				row = append(row, formatNumber(c.Value[i], t.DType), formatNumber(c.Derivative[i], t.DType))
			}
		}
	}
}

// printColumns lines up first digits, with minus signs in the gap before them.
func printColumns(w io.Writer, t eval.Table) error {
	widths := make([]int, 1+2*len(t.Curves))
	for row := range rows(t) {
		for i, cell := range row {
			widths[i] = max(widths[i], len(strings.TrimPrefix(cell, "-")))
		}
	}
	out := bufio.NewWriter(w)
	for row := range rows(t) {
		var line strings.Builder
		for i, cell := range row {
			digits, negative := strings.CutPrefix(cell, "-")
			if !negative {
				line.WriteByte(' ')
			}
			line.WriteString(cell + strings.Repeat(" ", widths[i]-len(digits)+1))
		}
		if _, err := out.WriteString(strings.TrimRight(line.String(), " ") + "\n"); err != nil {
			return err
		}
	}
	return out.Flush()
}

func printCSV(w io.Writer, t eval.Table) error {
	out := csv.NewWriter(w)
	for row := range rows(t) {
		if err := out.Write(row); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func printJSON(w io.Writer, t eval.Table) error {
	type function struct {
		Spec       ogive.Func      `json:"spec"`
		Value      json.RawMessage `json:"value"`
		Derivative json.RawMessage `json:"derivative"`
	}
	var functions []function
	for _, c := range t.Curves {
		functions = append(functions, function{c.Func, jsonArray(c.Value, t.DType), jsonArray(c.Derivative, t.DType)})
	}
	return json.NewEncoder(w).Encode(struct {
		DType     string          `json:"dtype"`
		X         json.RawMessage `json:"x"`
		Functions []function      `json:"functions"`
	}{t.DType, jsonArray(t.X, t.DType), functions})
}

func jsonArray(values []float64, dtype string) json.RawMessage {
	items := make([]string, len(values))
	for i, x := range values {
		items[i] = jsonText(x, dtype)
	}
	return json.RawMessage("[" + strings.Join(items, ",") + "]")
}

// jsonText quotes the infinities and NaN, for which JSON has no number.
func jsonText(x float64, dtype string) string {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return strconv.Quote(formatNumber(x, dtype))
	}
	return formatNumber(x, dtype)
}

// A jsonFloat is a float64 that JSON can hold whatever its value.
type jsonFloat float64

func (x jsonFloat) MarshalJSON() ([]byte, error) { return []byte(jsonText(float64(x), "float64")), nil }

func printIndented(w io.Writer, value any) error {
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(value)
}

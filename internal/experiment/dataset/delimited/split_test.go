package delimited

import (
	"encoding/csv"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/experiment/dataset/cell"
)

// Most lines are split without encoding/csv, and must give the cells that it would.
func FuzzCells(f *testing.F) {
	for _, line := range []string{`1,-2.50,,x y ,1e3,1.2.3,-`, `"a,b","",12"`, `"7",0.5,"é "`, `"a""b",1`, `1,`} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		cells, ok := appendCells(nil, line, ',')
		if !ok || line == "" || strings.ContainsAny(line, "\r\n") {
			return
		}
		want, err := csv.NewReader(strings.NewReader(line)).Read()
		if err != nil || !slices.EqualFunc(cells, want, func(c Cell, text string) bool {
			number, err := strconv.ParseFloat(text, 64)
			return c.Text == cell.Tidy(text) && (math.IsNaN(c.Number) || err == nil && c.Number == number)
		}) {
			t.Errorf("%q split into %v; want %q, %v", line, cells, want, err)
		}
	})
}

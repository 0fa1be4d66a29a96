package delimited

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"
)

// The file is long enough for every batch to be reused, and for line ends to fall across the scanner's buffer.
func TestRowsComeInOrderWithTheirLines(t *testing.T) {
	const rows = 40_000
	var text strings.Builder
	text.WriteString("n,word\n")
	for i := range rows {
		word := [...]string{"w%d\n\n", "\"w%d\"\r\n\r\n", "\"w%d\r\"\r"}[i%3] // two lines each
		fmt.Fprintf(&text, "%d,"+word, i, i)
	}
	f, err := Open(t.Context(), io.NewSectionReader(strings.NewReader(text.String()), 0, int64(text.Len())), Options{Target: "n"})
	if err != nil {
		t.Fatal(err)
	}
	errStop := errors.New("stop")
	for stopAt, want := range map[int]error{-1: nil, 10_000: errStop} {
		seen := 0
		err := f.EachRow(t.Context(), func(cells []Cell, line int) error {
			if cells[0].Text != strconv.Itoa(seen) || cells[1].Text != "w"+cells[0].Text || line != 2+2*seen {
				return fmt.Errorf("row %d is %v, on line %d", seen, cells, line)
			}
			if seen++; seen == stopAt {
				return errStop
			}
			return nil
		})
		if !errors.Is(err, want) || err == nil && seen != rows {
			t.Errorf("after %d rows, got %v; want %v", seen, err, want)
		}
	}
}

package delimited

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"strings"
	"unsafe"

	"github.com/ogive-go/ogive/internal/experiment/dataset/cell"
)

// A splitter cuts lines into tidy cells. A row with awkward quotes, which may go on over
// several lines, goes through encoding/csv, for which the splitter is the io.Reader.
type splitter struct {
	*lines
	separator byte
	csv       *csv.Reader
	unpadded  []byte // the last line that went to csv
	unread    []byte // the end of it
	rowBytes  int
}

func newSplitter(l *lines, separator byte) *splitter {
	s := &splitter{lines: l, separator: separator}
	s.csv = csv.NewReader(s)
	s.csv.Comma, s.csv.FieldsPerRecord, s.csv.ReuseRecord = rune(separator), -1, true
	return s
}

// appendRow adds the cells of the next row to a batch, or returns io.EOF.
func (s *splitter) appendRow(b *batch) error {
	line, err := s.next()
	if err != nil {
		return err
	}
	// The cells share the batch's memory, since a string for each line would be as much garbage as the file is long.
	start := len(b.text)
	if s.separator == ' ' {
		b.text = appendSingleSpaced(b.text, line)
	} else {
		b.text = append(b.text, line...)
	}
	text := b.text[start:]
	if cells, ok := appendCells(b.cells, unsafe.String(unsafe.SliceData(text), len(text)), s.separator); ok {
		b.cells, b.bytes = cells, b.bytes+len(line)+1
		return nil
	}
	number := s.count
	s.rowBytes = 0
	s.feed(line)
	cells, err := s.csv.Read()
	if _, isSyntax := errors.AsType[*csv.ParseError](err); isSyntax {
		return fmt.Errorf(`line %d, column %d: a quote is out of place or never closed: a cell that holds " must be in quotes, with that one doubled`,
			number, len(cells)+1)
	} else if errors.Is(err, errOpenQuote) {
		return fmt.Errorf("line %d: %w", number, err)
	}
	for _, text := range cells {
		b.cells = append(b.cells, Cell{cell.Tidy(text), math.NaN()})
	}
	b.bytes += s.rowBytes
	return err
}

// appendCells appends the cells of a line, unless it has a quote that does more than enclose a cell.
// Reading a number finds the end of its cell, which makes this several times as fast as encoding/csv and strconv.
func appendCells(cells []Cell, line string, separator byte) (_ []Cell, ok bool) {
	endsAt := func(i int) bool { return i == len(line) || line[i] == separator }
	for {
		number, end := cell.Leading(line, '.')
		c := Cell{line[:end], number}
		if end == 0 || !endsAt(end) {
			if strings.HasPrefix(line, `"`) {
				if end = strings.IndexByte(line[1:], '"') + 2; end == 1 || !endsAt(end) {
					return nil, false
				}
				c.Text = line[1 : end-1]
			} else {
				for ; !endsAt(end); end++ {
					if line[end] == '"' {
						return nil, false
					}
				}
				c.Text = line[:end]
			}
			c = Cell{cell.Tidy(c.Text), math.NaN()}
		}
		if cells = append(cells, c); end == len(line) {
			return cells, true
		}
		line = line[end+1:]
	}
}

var errOpenQuote = errors.New("a quote is never closed")

func (s *splitter) feed(line []byte) {
	s.unpadded = append(appendUnpadded(s.unpadded[:0], line, s.separator), '\n')
	s.unread, s.rowBytes = s.unpadded, s.rowBytes+len(s.unpadded)
}

// Read gives no more than one line, so that the csv.Reader takes nothing of the next row.
func (s *splitter) Read(p []byte) (int, error) {
	if len(s.unread) == 0 {
		line, err := s.next()
		if err != nil {
			return 0, err
		}
		if s.feed(line); s.rowBytes > 2*MaxLineBytes {
			return 0, errOpenQuote
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// appendUnpadded copies a line without the spaces that encoding/csv would misread:
// those between a quote and the edge of its cell, or those that align columns.
func appendUnpadded(dst, text []byte, separator byte) []byte {
	if separator == ' ' {
		return appendSingleSpaced(dst, text)
	}
	for {
		before, after, found := bytes.Cut(text, []byte(`"`))
		if !found {
			return append(dst, text...)
		}
		if trimmed := bytes.TrimRight(before, " "); len(trimmed) == 0 && len(dst) == 0 || len(trimmed) > 0 && trimmed[len(trimmed)-1] == separator {
			before = trimmed
		}
		if trimmed := bytes.TrimLeft(after, " "); len(trimmed) == 0 || trimmed[0] == separator {
			after = trimmed
		}
		dst, text = append(append(dst, before...), '"'), after
	}
}

// appendSingleSpaced copies a line with one space for each run of spaces and tabs outside quotes.
func appendSingleSpaced(dst, text []byte) []byte {
	quoted, inGap := false, false
	for _, c := range bytes.Trim(text, " \t") {
		quoted = quoted != (c == '"')
		blank := !quoted && (c == ' ' || c == '\t')
		if !blank {
			dst = append(dst, c)
		} else if !inGap {
			dst = append(dst, ' ')
		}
		inGap = blank
	}
	return dst
}

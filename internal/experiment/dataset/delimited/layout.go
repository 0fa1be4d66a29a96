package delimited

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive/internal/experiment/dataset/cell"
)

// A Layout says where the table lies in a file, and how its cells are separated.
type Layout struct {
	Separator  byte     // a space stands for any run of spaces and tabs
	Names      []string // without a header, "1", "2" and so on
	HeaderLine int      // 0 without a header
	RowNames   bool     // the header has no cell for the first column, as R writes it; Names[0] is then empty
	Titles     int      // rows above the table, which are skipped
	linesAbove int      // the first row of data
}

// A sample is the start of a file, split at one separator.
type sample struct {
	separator byte
	rows      []row   // those that are not blank
	width     int     // the commonest number of cells in a row
	agreement float64 // the share of rows with that width, from the first such row on
}

type row struct {
	cells          []string
	isValue        []bool // by cell: it is a number, a date or a time
	line, lastLine int
}

// findLayout tries each separator on the first lines. It prefers one under which a header
// names the target, and otherwise one that gives the rows equal widths.
func findLayout(l *lines, opt Options) (Layout, error) {
	head, err := firstLines(l)
	switch {
	case err != nil:
		return Layout{}, err
	case len(bytes.TrimSpace(head)) == 0:
		return Layout{}, errors.New("the file is empty")
	case bytes.IndexByte(head[:min(len(head), 16)], 0) >= 0: // valid UTF-8, but no text has it
		return Layout{}, errNotUTF8
	}
	var named, regular Layout
	var best *sample
	// Commas come last of these, since they also occur inside numbers and phrases.
	for _, separator := range []byte("\t;|,") {
		if bytes.IndexByte(head, separator) < 0 {
			continue
		}
		s := newSample(head, separator)
		layout := s.layout(opt)
		if layout.HeaderLine > 0 && holdsName(layout.Names, opt.Target) && len(layout.Names) > len(named.Names) {
			named = layout
		}
		if s.width > 1 && (best == nil || best.agreement < 0.9 && s.agreement > best.agreement) {
			best, regular = s, layout
		}
	}
	if len(named.Names) > 1 {
		return named, nil
	}
	if s := newSample(head, ' '); s.width > 1 && s.agreement >= 0.9 {
		layout := s.layout(opt)
		// Columns that are aligned with tabs, or with tabs and spaces, do not split evenly at each tab.
		aligned := best != nil && best.separator == '\t' && (s.agreement > best.agreement || s.hasValues() && !best.hasValues())
		if best == nil || aligned || layout.HeaderLine > 0 && holdsName(layout.Names, opt.Target) {
			regular = layout
		}
	}
	if len(regular.Names) < 2 {
		return Layout{}, errors.New("found no table: it needs two or more columns, separated by commas, semicolons, tabs, bars or spaces")
	}
	return regular, nil
}

// firstLines returns enough lines to hold the titles, the header and some rows of data.
func firstLines(l *lines) ([]byte, error) {
	const mostLines = 250
	var head []byte
	for l.count < mostLines && len(head) < MaxLineBytes/4 || l.count < 4 && len(head) < MaxLineBytes {
		line, err := l.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		head = append(append(head, line...), '\n')
	}
	return head, nil
}

func newSample(head []byte, separator byte) *sample {
	var text, unpadded []byte
	for line := range bytes.Lines(head) {
		if separator == ' ' {
			line = bytes.TrimPrefix(line, []byte("# ")) // as numpy.savetxt starts a header
		}
		unpadded = appendUnpadded(unpadded[:0], line[:len(line)-1], separator)
		text = append(append(text, unpadded...), '\n')
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = rune(separator), -1, true
	s, widths := &sample{separator: separator}, map[int]int{}
	for {
		cells, err := reader.Read()
		if err != nil {
			break
		}
		r := row{cells: cells, isValue: make([]bool, len(cells))}
		r.line, _ = reader.FieldPos(0)
		r.lastLine = r.line + strings.Count(strings.Join(cells, ""), "\n")
		for i, text := range cells {
			cells[i] = cell.Tidy(text)
			r.isValue[i] = cell.IsValue(cells[i])
		}
		if r.filled() > 0 {
			s.rows = append(s.rows, r)
			if widths[len(cells)]++; widths[len(cells)] >= widths[s.width] {
				s.width = len(cells)
			}
		}
	}
	if first := slices.IndexFunc(s.rows, func(r row) bool { return len(r.cells) == s.width }); first >= 0 {
		s.agreement = float64(widths[s.width]) / float64(len(s.rows)-first)
	}
	return s
}

func (s *sample) hasValues() bool { return slices.Contains(s.rows[len(s.rows)-1].isValue, true) }

func (r row) filled() (n int) {
	for _, text := range r.cells {
		if text != "" {
			n++
		}
	}
	return n
}

// names returns a row's cells without the empty ones at its end.
func (r row) names() []string {
	names := slices.Clone(r.cells)
	for names[len(names)-1] == "" {
		names = names[:len(names)-1]
	}
	names[0] = strings.TrimPrefix(names[0], "# ")
	return names
}

func holdsName(names []string, name string) bool { return indexOfName(names, name) >= 0 }

func indexOfName(names []string, name string) int {
	name = cell.Fold(name)
	return slices.IndexFunc(names, func(n string) bool { return name != "" && cell.Fold(n) == name })
}

// layout returns the layout of the file, supposing that the sample's separator is the right one.
func (s *sample) layout(opt Options) Layout {
	if len(s.rows) == 0 {
		return Layout{}
	}
	first, isHeader := s.findStart(opt)
	r := s.rows[first]
	layout := Layout{Separator: s.separator, Titles: first}
	if isHeader {
		layout.Names, layout.HeaderLine, layout.linesAbove = r.names(), r.line, r.lastLine
		if layout.RowNames = s.hasRowNames(first); layout.RowNames {
			layout.Names = slices.Insert(layout.Names, 0, "")
		}
		return layout
	}
	layout.linesAbove = r.line - 1
	for i := range s.width {
		layout.Names = append(layout.Names, strconv.Itoa(i+1))
	}
	return layout
}

// hasRowNames reports whether the rows below a header have one more cell than it,
// and the first cells could name them: all different, and none a fraction.
func (s *sample) hasRowNames(header int) bool {
	if len(s.rows[header].cells) != s.width-1 {
		return false
	}
	seen, lastFilled := map[string]bool{}, false
	for _, r := range s.rows[header+1:] {
		name := r.cells[0]
		if value, ok := cell.Number(name, '.'); seen[name] || ok && value != float64(int64(value)) {
			return false
		}
		seen[name], lastFilled = true, lastFilled || r.cells[len(r.cells)-1] != ""
	}
	return lastFilled
}

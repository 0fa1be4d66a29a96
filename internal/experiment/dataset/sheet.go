package dataset

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"

	"github.com/ogive-go/ogive/internal/experiment/dataset/cell"
	"github.com/ogive-go/ogive/internal/experiment/dataset/delimited"
	"github.com/ogive-go/ogive/internal/render/console"
)

// A sheet is a table of delimited text.
type sheet struct {
	content *io.SectionReader
	*delimited.File
}

func (s *sheet) survey(ctx context.Context, opt Options) (columns []*column, rows int, err error) {
	if err := s.open(ctx, opt); err != nil {
		return nil, 0, err
	}
	if columns, err = newColumns(s.Names, opt); err != nil {
		return nil, 0, err
	}
	if s.RowNames && columns[0].role == inferred {
		columns[0].role = rowNames
	}
	target := find(columns, opt.Target)
	if err := s.checkNames(target, opt.Target); err != nil {
		return nil, 0, err
	}
	texts, allRows := 0, int64(0)
	var totals error // if the last row so far looks like one
	err = s.EachRow(ctx, func(cells []delimited.Cell, line int) error {
		allRows++
		if err := checkSize(allRows, int64(len(columns))); err != nil {
			return err
		}
		if totals = nil; !target.admits(cells[target.index].Text, line) {
			return nil
		}
		rows++
		for i, c := range columns {
			if text, number := cells[i].Text, cells[i].Number; !math.IsNaN(number) && c.learnsOnlyValue(text) {
				c.addNumber(number, line)
			} else if c.observe(text, line) {
				texts++
				if len(text) <= len("grand total:") && totalLabel.MatchString(text) {
					totals = c.errorAt(quote{line, text}, "looks like a row of totals: remove it")
				}
			}
		}
		if texts > textBudget {
			return fmt.Errorf("line %d: the columns hold more than %d different texts, which is the limit: leave some out with --ignore", line, textBudget)
		}
		return nil
	})
	chooseMarks(columns, opt.Decimal, s.Separator)
	chooseDateOrders(columns, opt.Dates)
	findSerialDates(columns)
	return columns, rows, cmp.Or(err, totals)
}

var totalLabel = regexp.MustCompile(`(?i)^((grand )?totals?|sum|average|mean):?$`)

func (s *sheet) open(ctx context.Context, opt Options) error {
	encoding, err := opt.encoding()
	if err != nil {
		return err
	}
	if s.File, err = delimited.Open(ctx, s.content, delimited.Options{Target: opt.Target, Header: opt.Header, Encoding: encoding}); err != nil {
		return err
	}
	if s.content.Size() > MaxCells { // it may have too many cells, which counting its lines shows far sooner than reading them
		return s.CountLines(ctx, func(lines int) error { return checkSize(int64(lines), int64(len(s.Names))) })
	}
	return checkSize(0, int64(len(s.Names)))
}

// checkNames checks that the target was found, and that no name could mean two columns.
func (s *sheet) checkNames(target *column, name string) error {
	columns := fmt.Sprintf("line %d names the columns %s", s.HeaderLine, quotedList(s.Names))
	if s.HeaderLine == 0 {
		columns = fmt.Sprintf("the table starts with data, not a header, so give a column's number, from 1 to %d", len(s.Names))
	}
	switch {
	case name == "":
		return fmt.Errorf("say which column to predict, with --target: %s", columns)
	case target == nil:
		return fmt.Errorf("no column is named %.40q: %s", name, columns)
	}
	seen, exact := map[string]int{}, slices.Contains(s.Names, name)
	for i, n := range s.Names {
		if !exact && cell.Fold(n) == cell.Fold(name) {
			n = cell.Fold(n)
		}
		if first, ok := seen[n]; ok && n != "" {
			return fmt.Errorf("line %d: columns %d and %d are both named %.40q: rename one", s.HeaderLine, first+1, i+1, s.Names[i])
		}
		seen[n] = i
	}
	return nil
}

func (s *sheet) fill(ctx context.Context, p *plan, m *matrix) error {
	return s.EachRow(ctx, func(cells []delimited.Cell, line int) error {
		if kept, err := m.startRow(p.target, cells[p.target.index], line); !kept {
			return err
		}
		for _, c := range p.features {
			if c.isPlain(cells[c.index]) {
				m.X = append(m.X, c.encodeNumber(cells[c.index].Number))
				continue
			}
			x, err := c.encode(cells[c.index].Text, line)
			if err != nil {
				return err
			}
			m.X = append(m.X, x)
		}
		if p.group != nil {
			m.addGroup(cells[p.group.index].Text)
		}
		return nil
	})
}

func (s *sheet) remark(data *Data) {
	if s.HeaderLine == 0 {
		data.remark("Table", "It has no header, so its columns go by number")
	}
	if s.Titles > 0 {
		data.remark("Table", "Skipped %s above it", console.Plural(s.Titles, "row"))
	}
}

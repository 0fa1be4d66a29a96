package dataset

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
)

// A sheet is a table of delimited text.
type sheet struct {
	file *io.SectionReader
	header
}

func (s *sheet) survey(ctx context.Context, opt Options) (columns []*column, rows int, err error) {
	if err := s.measure(ctx, opt.Target); err != nil {
		return nil, 0, err
	}
	columns = newColumns(s.names, opt)
	target, texts := find(columns, opt.Target), 0
	var totals error
	err = s.eachRow(ctx, func(cells []string, line int) error {
		if totals = nil; isMissing(cells[target.index]) {
			return nil
		}
		rows++
		for i, c := range columns {
			if c.role != ignored && c.add(cells[i], line) {
				texts++
				if len(cells[i]) <= len("grand total:") && totalLabel.MatchString(cells[i]) {
					totals = c.fault(witness{line, cells[i]}, "looks like a row of totals: remove it")
				}
			}
		}
		if texts > textBudget {
			return fmt.Errorf("line %d: the columns hold more than %d different texts, which is the limit: leave some out with --ignore", line, textBudget)
		}
		return nil
	})
	s.chooseMarks(columns, opt.Decimal)
	return columns, rows, errors.Join(err, totals)
}

var totalLabel = regexp.MustCompile(`(?i)^((grand )?totals?|sum|average|mean):?$`)

// measure finds the header and counts the lines, which refuses a large file sooner than parsing would.
func (s *sheet) measure(ctx context.Context, target string) error {
	l, err := openLines(ctx, s.file)
	if err != nil {
		return err
	}
	if s.header, err = findHeader(l, target); err != nil {
		return err
	}
	for err == nil {
		if _, err = l.next(); err == nil {
			err = checkSize(int64(l.count-s.lastLine), int64(len(s.names)))
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// chooseMarks gives each column its decimal mark, or leaves 0 where 1.234 could be read both ways.
func (s *sheet) chooseMarks(columns []*column, given byte) {
	var points, commas bool
	for _, c := range columns {
		if !c.holdsText() {
			points, commas = points || c.point.line != 0, commas || c.comma.line != 0
		}
	}
	for _, c := range columns {
		_, isDecimal := readShortNumber(c.either.text, '.')
		switch {
		case given != 0:
			c.mark = given
		case c.comma.line != 0:
			c.mark = ','
		case c.point.line != 0, c.either.line == 0, points && !commas:
			c.mark = '.'
		case commas && !points:
			c.mark = ','
		case isDecimal && !commas && s.separator != ';':
			c.mark = '.'
		}
	}
}

func (s *sheet) fill(ctx context.Context, t *Table, target *column, features []*column) error {
	return s.eachRow(ctx, func(cells []string, line int) error {
		if kept, err := t.addTarget(target, cells[target.index], line); !kept {
			return err
		}
		for _, c := range features {
			x, err := c.encode(cells[c.index], line)
			if err != nil {
				return err
			}
			t.X = append(t.X, x)
		}
		return nil
	})
}

// addTarget starts a row, unless its target is missing.
func (t *Table) addTarget(target *column, cell string, line int) (kept bool, err error) {
	if target.lacks(cell) {
		t.NoTarget++
		return false, nil
	}
	y, err := target.encode(cell, line)
	t.Y = append(t.Y, y)
	return err == nil, err
}

// eachRow calls use with the tidy cells of each row below the header that is not blank.
func (s *sheet) eachRow(ctx context.Context, use func(cells []string, line int) error) error {
	l, err := openLines(ctx, s.file)
	for err == nil && l.count < s.lastLine {
		_, err = l.next()
	}
	if err != nil {
		return err
	}
	f := &feed{lines: l, separator: byte(s.separator)}
	reader := csv.NewReader(f)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = s.separator, -1, true
	filled := func(cell string) bool { return cell != "" }
	for usual := 0; ; f.record = 0 {
		line := l.count + 1
		cells, err := reader.Read()
		if err != nil {
			return s.explain(err, line, len(cells))
		}
		for i, cell := range cells {
			cells[i] = tidy(cell)
		}
		if !slices.ContainsFunc(cells, filled) {
			continue
		}
		if usual == 0 {
			usual = len(cells) // which may be more than the header's, if rows end in a separator
		}
		line, _ = reader.FieldPos(0)
		line += s.lastLine
		if n := len(s.names); len(cells) < n || len(cells) > n && (len(cells) != usual || slices.ContainsFunc(cells[n:], filled)) {
			return fmt.Errorf("line %d, column %d: the header on line %d has %d cells, but this row has %d",
				line, min(len(cells), n)+1, s.line, n, len(cells))
		}
		if err := use(cells, line); err != nil {
			return err
		}
	}
}

// explain words an error of the CSV reader, in a row that starts near line and had some good cells.
func (s *sheet) explain(err error, line, good int) error {
	var syntax *csv.ParseError
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case errors.Is(err, errOpenQuote):
		return fmt.Errorf("line %d: %w", line, err)
	case errors.As(err, &syntax):
		return fmt.Errorf(`line %d, column %d: a quote is out of place or never closed: a cell that holds " must be in quotes, with that one doubled`,
			s.lastLine+syntax.StartLine, good+1)
	}
	return err
}

// Package delimited turns CSV and its relatives into rows of cells. It finds the separator,
// the header if there is one, and the titles above it. What the cells mean is left to the caller.
package delimited

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding"

	"github.com/ogive-go/ogive/internal/experiment/dataset/cell"
)

// The limits on a file, after any decompression.
const (
	MaxFileBytes = 4 << 30
	MaxLineBytes = 1 << 20
)

// ErrTooLarge reports a file of more than MaxFileBytes.
var ErrTooLarge = fmt.Errorf("the table is larger than %d GiB, which is the limit", MaxFileBytes>>30)

// Options say what the caller knows of a file.
type Options struct {
	Target   string            // a column's name, which the header must then hold, or its number
	Header   *bool             // whether there is a header; nil to infer it
	Encoding encoding.Encoding // nil for UTF-8; a byte-order mark overrides it
}

// A File is delimited text, which may be gzipped. It can be read any number of times.
type File struct {
	Layout
	content  *io.SectionReader
	encoding encoding.Encoding
}

// Open finds the layout of a file from its first lines.
func Open(ctx context.Context, content *io.SectionReader, opt Options) (*File, error) {
	f := &File{content: content, encoding: opt.Encoding}
	l, err := f.openLines(ctx)
	if err != nil {
		return nil, err
	}
	f.Layout, err = findLayout(l, opt)
	return f, err
}

// CountLines calls check with a running count of the lines below the header, until it returns an error.
// That refuses a file of too many rows much sooner than parsing would.
func (f *File) CountLines(ctx context.Context, check func(lines int) error) error {
	l, err := f.openLines(ctx)
	for err == nil {
		if _, err = l.next(); err == nil {
			err = check(l.count - f.linesAbove)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// EachRow calls use with the tidy cells of each row of data. It skips blank rows, and repeats of the header.
// The slice of cells is valid until use returns.
func (f *File) EachRow(ctx context.Context, use func(cells []string, line int) error) error {
	l, err := f.openLines(ctx)
	for err == nil && l.count < f.linesAbove {
		_, err = l.next()
	}
	if err != nil {
		return err
	}
	in := &feed{lines: l, separator: f.Separator}
	reader := csv.NewReader(in)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = rune(f.Separator), -1, true
	n := len(f.Names)
	firstWidth := 0 // more than n if the rows end in a separator
	for ; ; in.recordBytes = 0 {
		line := l.count + 1
		cells, err := reader.Read()
		if err != nil {
			return f.explain(err, line, len(cells))
		}
		for i, text := range cells {
			cells[i] = cell.Tidy(text)
		}
		if !slices.ContainsFunc(cells, isFilled) {
			continue
		}
		if firstWidth == 0 {
			firstWidth = len(cells)
		}
		line, _ = reader.FieldPos(0)
		line += f.linesAbove
		if len(cells) < n || len(cells) > n && (len(cells) != firstWidth || slices.ContainsFunc(cells[n:], isFilled)) {
			return f.raggedRow(line, len(cells))
		}
		if f.HeaderLine > 0 && slices.Equal(cells[:n], f.Names) {
			continue
		}
		if err := use(cells[:n], line); err != nil {
			return err
		}
	}
}

func isFilled(text string) bool { return text != "" }

func (f *File) raggedRow(line, cells int) error {
	others := "the other rows have"
	if f.HeaderLine > 0 && !f.RowNames {
		others = fmt.Sprintf("the header on line %d has", f.HeaderLine)
	}
	return fmt.Errorf("line %d, column %d: %s %d cells, but this row has %d", line, min(cells, len(f.Names))+1, others, len(f.Names), cells)
}

// explain rewords an error of the CSV reader, which had read goodCells of a row that starts near line.
func (f *File) explain(err error, line, goodCells int) error {
	var syntax *csv.ParseError
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case errors.Is(err, errOpenQuote):
		return fmt.Errorf("line %d: %w", line, err)
	case errors.As(err, &syntax):
		return fmt.Errorf(`line %d, column %d: a quote is out of place or never closed: a cell that holds " must be in quotes, with that one doubled`,
			f.linesAbove+syntax.StartLine, goodCells+1)
	}
	return err
}

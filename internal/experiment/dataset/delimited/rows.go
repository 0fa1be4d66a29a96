package delimited

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A Cell is one cell of a row.
type Cell struct {
	Text string // as cell.Tidy spells it
	// Number is its value if cell.Leading reads all of it with a decimal point. NaN leaves open whether it is a number.
	Number float64
}

// A batch holds some consecutive rows of data.
type batch struct {
	cells []Cell // row after row
	lines []int  // on which each row starts
	text  []byte // which cells may point into
	bytes int    // of the lines that have been read for it
	err   error  // what ended the file after these rows: io.EOF, or a fault
}

func (b *batch) isFull() bool { return len(b.cells) >= 1<<14 || b.bytes >= 1<<18 }

// EachRow calls use with the cells of each row of data. It skips blank rows, and repeats of the header.
// The cells' memory is reused, so use must copy any text that it keeps.
//
// Another goroutine reads and splits the rows meanwhile, which is about half of the work.
func (f *File) EachRow(ctx context.Context, use func(cells []Cell, line int) error) error {
	r, err := f.openRows(ctx)
	if err != nil {
		return err
	}
	const batches = 4
	empty, filled := make(chan *batch, batches), make(chan *batch, batches)
	for range batches {
		empty <- new(batch)
	}
	go func() {
		defer close(filled)
		for b := range empty {
			b.err = r.fill(b)
			isLast := b.err != nil
			if filled <- b; isLast {
				return
			}
		}
	}()
	defer func() {
		close(empty)
		for range filled { // so that the file is no longer being read
		}
	}()
	for {
		b, width := <-filled, len(f.Names)
		for i, line := range b.lines {
			if err := use(b.cells[i*width:][:width], line); err != nil {
				return err
			}
		}
		if errors.Is(b.err, io.EOF) {
			return nil
		} else if b.err != nil {
			return b.err
		}
		empty <- b
	}
}

// A rowReader reads the rows below the header, and checks their widths.
type rowReader struct {
	Layout
	splitter   *splitter
	firstWidth int // more than the header's, if the rows end in a separator
}

func (f *File) openRows(ctx context.Context) (*rowReader, error) {
	l, err := f.openLines(ctx)
	for err == nil && l.count < f.linesAbove {
		_, err = l.next()
	}
	return &rowReader{Layout: f.Layout, splitter: newSplitter(l, f.Separator)}, err
}

// fill replaces the rows of b with the next ones.
func (r *rowReader) fill(b *batch) error {
	*b = batch{cells: b.cells[:0], lines: b.lines[:0], text: b.text[:0]}
	for width := len(r.Names); !b.isFull(); {
		start, line := len(b.cells), r.splitter.count+1
		if err := r.splitter.appendRow(b); err != nil {
			return err
		}
		cells := b.cells[start:]
		if b.cells = b.cells[:start]; !slices.ContainsFunc(cells, isFilled) {
			continue
		}
		if r.firstWidth == 0 {
			r.firstWidth = len(cells)
		}
		if len(cells) < width || len(cells) > width && (len(cells) != r.firstWidth || slices.ContainsFunc(cells[width:], isFilled)) {
			return r.raggedRow(line, len(cells))
		}
		if r.HeaderLine == 0 || !slices.EqualFunc(cells[:width], r.Names, func(c Cell, name string) bool { return c.Text == name }) {
			b.cells, b.lines = b.cells[:start+width], append(b.lines, line)
		}
	}
	return nil
}

func isFilled(c Cell) bool { return c.Text != "" }

func (l *Layout) raggedRow(line, cells int) error {
	others := "the other rows have"
	if l.HeaderLine > 0 && !l.RowNames {
		others = fmt.Sprintf("the header on line %d has", l.HeaderLine)
	}
	return fmt.Errorf("line %d, column %d: %s %d cells, but this row has %d", line, min(cells, len(l.Names))+1, others, len(l.Names), cells)
}

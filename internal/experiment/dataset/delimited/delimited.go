// Package delimited turns CSV and its relatives into rows of cells. It finds the separator,
// the header if there is one, and the titles above it. What the cells mean is left to the caller.
package delimited

import (
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
)

// The limits on a file, after any decompression.
const (
	MaxFileBytes = 4 << 30
	MaxLineBytes = 1 << 20
	MaxLines     = 50_000_000 // blank ones included
)

// ErrTooLarge reports a file of more than MaxFileBytes.
var ErrTooLarge = fmt.Errorf("the data is larger than %d GiB, which is the limit", MaxFileBytes>>30)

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

// CountLines calls check with a running count of the lines below the header that are not empty, until it returns an error.
func (f *File) CountLines(ctx context.Context, check func(lines int) error) error {
	l, err := f.openLines(ctx)
	for count := 0; err == nil; {
		var line []byte
		if line, err = l.next(); len(line) > 0 && err == nil && l.count > f.linesAbove {
			count++
			err = check(count)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

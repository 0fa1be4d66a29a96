package dataset

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// lines reads a file's text by lines, whichever way they end, and enforces the limits on its size.
type lines struct {
	ctx     context.Context
	scanner *bufio.Scanner
	count   int
	bytes   int64
}

func openLines(ctx context.Context, file *io.SectionReader) (*lines, error) {
	var in io.Reader = bufio.NewReaderSize(io.NewSectionReader(file, 0, file.Size()), 1<<16)
	if startsWith(file, "\x1f\x8b") {
		var err error
		if in, err = gzip.NewReader(in); err != nil {
			return nil, fmt.Errorf("the gzip file is damaged: %w", err)
		}
	}
	// Without a byte-order mark the bytes stay as they are, so that texts differ in any encoding.
	scanner := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(make([]byte, 1<<16), MaxLineBytes)
	scanner.Split(splitLine)
	return &lines{ctx: ctx, scanner: scanner}, nil
}

// splitLine cuts at LF, CRLF or CR.
func splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexByte(data, '\n')
	if end < 0 {
		end = len(data)
	}
	if cr := bytes.IndexByte(data[:end], '\r'); cr >= 0 && cr < end-1 {
		return cr + 1, data[:cr], nil
	}
	if end == len(data) && (!atEOF || end == 0) {
		return 0, nil, nil
	}
	return min(end+1, len(data)), bytes.TrimSuffix(data[:end:end], []byte("\r")), nil
}

// next returns a line, which lasts until the next call, or io.EOF.
func (l *lines) next() ([]byte, error) {
	if !l.scanner.Scan() || l.scanner.Err() != nil {
		switch err := l.scanner.Err(); {
		case err == nil:
			return nil, io.EOF
		case errors.Is(err, bufio.ErrTooLong):
			return nil, fmt.Errorf("line %d is longer than %d MiB, which is the limit", l.count+1, MaxLineBytes>>20)
		default:
			return nil, fmt.Errorf("the file is damaged or cut short: %w", err)
		}
	}
	line := l.scanner.Bytes()
	if l.count, l.bytes = l.count+1, l.bytes+int64(len(line)); l.bytes > MaxFileBytes {
		return nil, errTooManyBytes
	}
	if l.count%256 == 1 {
		return line, l.ctx.Err()
	}
	return line, nil
}

// A feed gives lines to a csv.Reader.
type feed struct {
	*lines
	separator byte
	line      []byte
	unread    []byte
	record    int // bytes given since the reader's last record
}

var errOpenQuote = errors.New("a quote is never closed")

func (f *feed) Read(p []byte) (int, error) {
	if len(f.unread) == 0 {
		line, err := f.next()
		if err != nil {
			return 0, err
		}
		if f.record += len(line); f.record > 2*MaxLineBytes {
			return 0, errOpenQuote
		}
		f.line = append(appendUnpadded(f.line[:0], line, f.separator), '\n')
		f.unread = f.line
	}
	n := copy(p, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}

// appendUnpadded copies text without the spaces between a quote and the edge
// of its field, which encoding/csv would refuse.
func appendUnpadded(dst, text []byte, separator byte) []byte {
	isEdge := func(c byte) bool { return c == separator || c == '\n' }
	for {
		before, after, found := bytes.Cut(text, []byte(`"`))
		if !found {
			return append(dst, text...)
		}
		if trimmed := bytes.TrimRight(before, " "); len(trimmed) == 0 && len(dst) == 0 || len(trimmed) > 0 && isEdge(trimmed[len(trimmed)-1]) {
			before = trimmed
		}
		if trimmed := bytes.TrimLeft(after, " "); len(trimmed) == 0 || isEdge(trimmed[0]) {
			after = trimmed
		}
		dst, text = append(append(dst, before...), '"'), after
	}
}

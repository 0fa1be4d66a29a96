package delimited

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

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

func (f *File) openLines(ctx context.Context) (*lines, error) {
	buffered := bufio.NewReaderSize(io.NewSectionReader(f.content, 0, f.content.Size()), 1<<16)
	var in io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" { // an error comes again at the next read
		var err error
		if in, err = gzip.NewReader(in); err != nil {
			return nil, fmt.Errorf("the gzip file is damaged: %w", err)
		}
	}
	var decoder transform.Transformer = transform.Nop
	if f.encoding != nil {
		decoder = f.encoding.NewDecoder()
	}
	scanner := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(decoder)))
	scanner.Buffer(make([]byte, 1<<16), MaxLineBytes+len("\r\n"))
	scanner.Split(splitLine)
	return &lines{ctx: ctx, scanner: scanner}, nil
}

var errNotUTF8 = errors.New("the file is not UTF-8 text: save it as CSV in UTF-8, or name its encoding, as in --encoding windows-1252 or --encoding utf-16le")

// splitLine cuts at LF, CRLF or CR.
func splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := indexLineEnd(data)
	switch rest := data[end:]; {
	case len(rest) >= 2 && rest[0] == '\r' && rest[1] == '\n':
		return end + 2, data[:end], nil
	case len(rest) >= 2, len(rest) == 1 && rest[0] == '\n', atEOF && len(data) > 0:
		return min(end+1, len(data)), data[:end], nil
	}
	return 0, nil, nil
}

// indexLineEnd returns the index of the first CR or LF, or else len(data).
// It searches a piece at a time, since a file may lack either of the two.
func indexLineEnd(data []byte) int {
	const pieceBytes = 1024
	for from := 0; from < len(data); from += pieceBytes {
		piece := data[from:min(from+pieceBytes, len(data))]
		lf := bytes.IndexByte(piece, '\n')
		if lf >= 0 {
			piece = piece[:lf]
		}
		if cr := bytes.IndexByte(piece, '\r'); cr >= 0 {
			return from + cr
		} else if lf >= 0 {
			return from + lf
		}
	}
	return len(data)
}

// next returns a line, which is valid until the next call, or io.EOF.
func (l *lines) next() ([]byte, error) {
	scanned := l.scanner.Scan()
	line, err := l.scanner.Bytes(), l.scanner.Err()
	switch {
	case len(line) > MaxLineBytes, err != nil && errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("line %d is longer than %d MiB, which is the limit", l.count+1, MaxLineBytes>>20)
	case err != nil:
		return nil, fmt.Errorf("the file is damaged or cut short: %w", err)
	case !scanned:
		return nil, io.EOF
	case !utf8.Valid(line):
		return nil, fmt.Errorf("line %d: %w", l.count+1, errNotUTF8)
	}
	l.count, l.bytes = l.count+1, l.bytes+int64(len(line))
	switch {
	case l.bytes > MaxFileBytes:
		return nil, ErrTooLarge
	case l.count > MaxLines:
		return nil, fmt.Errorf("the file has more than %d lines, which is the limit", MaxLines)
	case l.count%256 == 1:
		return line, l.ctx.Err()
	}
	return line, nil
}

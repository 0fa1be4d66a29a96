package delimited

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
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
	decoder := encoding.UTF8Validator
	if f.encoding != nil {
		decoder = f.encoding.NewDecoder()
	}
	scanner := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(decoder)))
	scanner.Buffer(make([]byte, 1<<16), MaxLineBytes)
	scanner.Split(splitLine)
	return &lines{ctx: ctx, scanner: scanner}, nil
}

var errNotUTF8 = errors.New("the file is not UTF-8 text: save it as CSV in UTF-8, or name its encoding, as in --encoding windows-1252 or --encoding utf-16le")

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

// next returns a line, which is valid until the next call, or io.EOF.
func (l *lines) next() ([]byte, error) {
	if !l.scanner.Scan() || l.scanner.Err() != nil {
		switch err := l.scanner.Err(); {
		case err == nil:
			return nil, io.EOF
		case errors.Is(err, encoding.ErrInvalidUTF8):
			return nil, errNotUTF8
		case errors.Is(err, bufio.ErrTooLong):
			return nil, fmt.Errorf("line %d is longer than %d MiB, which is the limit", l.count+1, MaxLineBytes>>20)
		default:
			return nil, fmt.Errorf("the file is damaged or cut short: %w", err)
		}
	}
	line := l.scanner.Bytes()
	if l.count, l.bytes = l.count+1, l.bytes+int64(len(line)); l.bytes > MaxFileBytes {
		return nil, ErrTooLarge
	}
	if l.count%256 == 1 {
		return line, l.ctx.Err()
	}
	return line, nil
}

// A feed is the io.Reader from which a csv.Reader takes the lines, without their padding.
type feed struct {
	*lines
	separator   byte
	line        []byte
	unread      []byte
	recordBytes int // read since the last complete record
}

var errOpenQuote = errors.New("a quote is never closed")

func (f *feed) Read(p []byte) (int, error) {
	if len(f.unread) == 0 {
		line, err := f.next()
		if err != nil {
			return 0, err
		}
		if f.recordBytes += len(line); f.recordBytes > 2*MaxLineBytes {
			return 0, errOpenQuote
		}
		f.line = append(appendUnpadded(f.line[:0], line, f.separator), '\n')
		f.unread = f.line
	}
	n := copy(p, f.unread)
	f.unread = f.unread[n:]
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

package wholefile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// A Kind is a file format, recognised by a file's contents. The zero Kind matches no
// file, so an Output without a Kind replaces only an empty one.
type Kind struct {
	description string
	matches     func(*bufio.Reader) bool
}

// The kinds of file that ogive writes.
var (
	NPY         = Kind{"a NumPy .npy file", func(r *bufio.Reader) bool { return startsWith(r, "\x93NUMPY") }}
	PNG         = Kind{"a PNG image", func(r *bufio.Reader) bool { return startsWith(r, "\x89PNG\r\n\x1a\n") }}
	PDF         = Kind{"a PDF document", func(r *bufio.Reader) bool { return startsWith(r, "%PDF-") }}
	SVG         = Kind{"an SVG image", func(r *bufio.Reader) bool { return isMarkup(r, "svg") }}
	HTML        = Kind{"an HTML page", func(r *bufio.Reader) bool { return isMarkup(r, "html") }}
	Safetensors = Kind{"a safetensors file", isSafetensors}
)

// check returns an error unless file is of kind k.
func (k Kind) check(file io.Reader) error {
	switch {
	case k.matches == nil:
		return errors.New("it exists already")
	case !k.matches(bufio.NewReader(file)):
		return fmt.Errorf("it exists and is not %s; choose another name, or remove it first", k.description)
	}
	return nil
}

func startsWith(r *bufio.Reader, magic string) bool {
	start, _ := r.Peek(len(magic))
	return string(start) == magic
}

// isSafetensors looks for the length of a JSON header, within the format's limit, and its first brace.
func isSafetensors(r *bufio.Reader) bool {
	start, err := r.Peek(9)
	return err == nil && binary.LittleEndian.Uint64(start) <= 100_000_000 && start[8] == '{'
}

// isMarkup reports whether the document type or the first element has the given name.
// A byte order mark, an XML declaration and comments may come before it.
func isMarkup(r *bufio.Reader, name string) bool {
	text, _ := r.Peek(r.Size())
	text = bytes.ToLower(bytes.TrimPrefix(text, []byte("\uFEFF")))
	for {
		text = bytes.TrimSpace(text)
		switch {
		case bytes.HasPrefix(text, []byte("<?")):
			_, text, _ = bytes.Cut(text, []byte("?>"))
		case bytes.HasPrefix(text, []byte("<!--")):
			_, text, _ = bytes.Cut(text, []byte("-->"))
		default:
			return bytes.HasPrefix(text, []byte("<"+name)) || bytes.HasPrefix(text, []byte("<!doctype "+name))
		}
	}
}

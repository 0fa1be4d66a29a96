package dataset

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ogive-go/ogive/internal/engine/headroom"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// MaxTextBytes limits a text file, which is held in memory whole.
const MaxTextBytes = 1 << 30

// A Text is a file that is read as bytes, each of which is a token.
type Text struct {
	Name string
	// Tokens holds each byte as its index in Vocabulary. Test does so for the test file, and is nil without one.
	Tokens, Test []uint8
	Vocabulary   []byte // the bytes that occur in either file, in order
}

// LoadText reads a text, and the one that Options.Test names.
func LoadText(path string, opt Options) (*Text, error) {
	if err := opt.CheckUsedOnly("text, which is read as bytes", "test"); err != nil {
		return nil, err
	}
	content, err := readText(path)
	if err != nil {
		return nil, err
	}
	var test []byte
	if opt.Test != "" {
		if test, err = readText(opt.Test); err != nil {
			return nil, err
		}
	}
	return NewText(path, content, test)
}

func readText(path string) (content []byte, err error) {
	err = withFile(path, func(file *io.SectionReader) error {
		switch {
		case file.Size() > MaxTextBytes:
			return fmt.Errorf("%s: the text has %d bytes, and the limit is %d", path, file.Size(), MaxTextBytes)
		case startsWith(file, "PK\x03\x04") || startsWith(file, "\x1f\x8b"):
			return fmt.Errorf("%s: this is a zip, .npz or gzip file, not text: unpack it, or use another --arch", path)
		}
		if err := headroom.Check("the text", float64(file.Size())); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		content = memory.MakeHuge[byte](int(file.Size()))
		_, err := io.ReadFull(file, content)
		return err
	})
	return content, err
}

// NewText turns the bytes of a text and of its test text, which may be nil, into tokens. It overwrites both.
func NewText(name string, content, test []byte) (*Text, error) {
	t := &Text{Name: name, Tokens: content, Test: test}
	var occurs [256]bool
	for _, part := range [][]byte{content, test} {
		for _, b := range part {
			occurs[b] = true
		}
	}
	var tokenOf [256]uint8
	for b := range occurs {
		if occurs[b] {
			tokenOf[b], t.Vocabulary = uint8(len(t.Vocabulary)), append(t.Vocabulary, byte(b))
		}
	}
	if !slices.ContainsFunc(content, func(b byte) bool { return b != content[0] }) {
		return nil, errors.New(name + ": the text is empty, or repeats one byte, so there is nothing to learn")
	}
	for _, part := range [][]byte{content, test} {
		for i, b := range part {
			part[i] = tokenOf[b]
		}
	}
	return t, nil
}

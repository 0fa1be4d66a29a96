package hf

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ogive-go/ogive/internal/file/regular"
)

// maxJSON bounds the memory that a config or an index can take.
const maxJSON = 100_000_000

// exists counts a broken symbolic link too, so that opening it reports what is wrong.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// open opens a regular file that holds its own contents, following symbolic links.
func open(path string) (file *os.File, size int64, err error) {
	if file, size, err = regular.Open(path); err != nil {
		return nil, 0, err
	}
	const pointer = "version https://git-lfs"
	var start [len(pointer)]byte
	if n, _ := file.ReadAt(start[:], 0); string(start[:n]) == pointer {
		_ = file.Close()
		return nil, 0, fmt.Errorf("%s is a Git LFS pointer, not the file itself: run \"git lfs pull\"", path)
	}
	return file, size, nil
}

func readJSON(path string) (object, error) {
	file, size, err := open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if size > maxJSON {
		return nil, fmt.Errorf("%s has %d bytes, and the limit is %d", path, size, maxJSON)
	}
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, size), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	var top object
	err = json.Unmarshal(text, &top)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s: invalid JSON on line %d: %w", path, 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: not a JSON object", path)
	}
	return top, nil
}

package wholefile

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const oldText, newText = "%PDF-old", "%PDF-new"

func pdf(path string) Output { return Output{Path: path, Kind: PDF} }

func writeNew(f *os.File) error {
	_, err := f.WriteString(newText)
	return err
}

// oldFile returns a file that is alone in its directory.
func oldFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out")
	must(t, os.WriteFile(path, []byte(oldText), 0o600))
	return path
}

func wantAlone(t *testing.T, path, content string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != content {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, content)
	}
	if entries, err := os.ReadDir(filepath.Dir(path)); err != nil || len(entries) != 1 {
		t.Errorf("the directory holds %v, %v; want one file", entries, err)
	}
}

func wantRefused(t *testing.T, o Output, want string) {
	t.Helper()
	for _, err := range []error{o.Check(), o.Write(t.Context(), writeNew)} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", o.Path, err, want)
		}
	}
}

// withBothTemporaries runs a test with an unnamed temporary file, where the system has them, and with a named one.
func withBothTemporaries(t *testing.T, test func(*testing.T)) {
	t.Run("unnamed", test)
	tryUnnamed = false
	defer func() { tryUnnamed = true }()
	t.Run("named", test)
}

func TestCreatesAndReplaces(t *testing.T) {
	withBothTemporaries(t, func(t *testing.T) {
		for _, path := range []string{filepath.Join(t.TempDir(), strings.Repeat("n", 120)), oldFile(t)} {
			must(t, pdf(path).Check())
			must(t, pdf(path).Write(t.Context(), writeNew))
			wantAlone(t, path, newText)
		}
	})
}

func TestCheckChangesNothing(t *testing.T) {
	withBothTemporaries(t, func(t *testing.T) {
		path := oldFile(t)
		must(t, pdf(path).Check())
		must(t, pdf(path+".new").Check())
		wantAlone(t, path, oldText)
	})
}

func TestReplacesOnlyItsOwnKind(t *testing.T) {
	samples := map[string]*Kind{
		"\x93NUMPY\x01\x00": &NPY,
		"\x89PNG\r\n\x1a\n": &PNG,
		"%PDF-1.3":          &PDF,
		"<?xml version=\"1.0\"?>\n<!-- <html> -->\n<svg>": &SVG,
		"<!doctype html>\n<svg>":                          &HTML,
		"\uFEFF\n<HTML>":                                  &HTML,
		" {\"a\": [1]}\n":                                 nil,
		"\x02\x00\x00\x00\x00\x00\x00\x00{}":              &Safetensors,
		"{\"a\": 1}\n{\"a\": 2}\n":                        nil,
		"x,label,{y}\n1,<html>,2\n":                       nil,
		"PK\x03\x04":                                      nil,
		"<!-- never closed":                               nil,
	}
	path := oldFile(t)
	for _, kind := range []*Kind{&NPY, &PNG, &PDF, &SVG, &HTML, &Safetensors} {
		o := Output{Path: path, Kind: *kind}
		for content, itsKind := range samples {
			must(t, os.WriteFile(path, []byte(content), 0o600))
			if kind == itsKind {
				must(t, o.Check())
			} else {
				wantRefused(t, o, "is not "+kind.description)
			}
			wantAlone(t, path, content)
		}
		must(t, os.Truncate(path, 0))
		must(t, o.Check())
	}
}

func TestNeverReplacesAnInput(t *testing.T) {
	input, dir := oldFile(t), t.TempDir()
	paths := []string{input}
	for name, link := range map[string]func(string, string) error{"hard": os.Link, "symbolic": os.Symlink} {
		if path := filepath.Join(dir, name); link(input, path) == nil {
			paths = append(paths, path)
		}
	}
	for _, output := range paths {
		for _, read := range paths {
			wantRefused(t, Output{output, PDF, []string{"", read}}, "would replace the input "+read)
		}
	}
	wantAlone(t, input, oldText)
}

func TestKeepsAFileThatAppearsMeanwhile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	if pdf(path).Write(t.Context(), func(*os.File) error { return os.WriteFile(path, []byte("a,b"), 0o600) }) == nil {
		t.Error("no error")
	}
	wantAlone(t, path, "a,b")
}

func TestPartialWorkReplacesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("a.pdf", nil, 0o600))
	for _, want := range []string{"a.pdf", "a.partial.pdf", "a.partial-2.pdf"} {
		if got, err := pdf("a.pdf").WritePartial(writeNew); err != nil || got != want {
			t.Errorf("wrote %s, %v; want %s", got, err, want)
		}
	}
}

func TestAbandon(t *testing.T) {
	withBothTemporaries(t, func(t *testing.T) {
		defer func() { pending.abandoned = false }()
		path := oldFile(t)
		err := pdf(path).Write(t.Context(), func(f *os.File) error {
			must(t, writeNew(f))
			Abandon()
			wantAlone(t, path, oldText)
			return nil
		})
		if err == nil {
			t.Error("an abandoned write succeeded")
		}
		wantAlone(t, path, oldText)
	})
}

func TestFullDisk(t *testing.T) {
	path, full := oldFile(t), errors.New("no space left on device")
	err := pdf(path).Write(t.Context(), func(f *os.File) error {
		must(t, writeNew(f))
		return &fs.PathError{Op: "write", Path: f.Name(), Err: full}
	})
	if !errors.Is(err, full) || err.Error() != "cannot write "+path+": no space left on device" {
		t.Errorf("got %v, want the cause under the file's own name", err)
	}
	wantAlone(t, path, oldText)
}

func TestCancelled(t *testing.T) {
	path := oldFile(t)
	ctx, cancel := context.WithCancel(t.Context())
	err := pdf(path).Write(ctx, func(f *os.File) error {
		cancel()
		return writeNew(f)
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want cancellation", err)
	}
	wantAlone(t, path, oldText)
}

func TestRefuses(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]string{
		"":                                "empty",
		dir:                               "is a directory",
		filepath.Join(dir, "absent", "x"): "cannot write " + filepath.Join(dir, "absent", "x"),
	} {
		wantRefused(t, pdf(path), want)
	}
}

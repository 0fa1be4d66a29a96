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

func writeNew(f *os.File) error {
	_, err := f.WriteString("new")
	return err
}

// oldFile returns a file that is alone in its directory.
func oldFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out")
	must(t, os.WriteFile(path, []byte("old"), 0o600))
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

func TestCreatesAndReplaces(t *testing.T) {
	for _, path := range []string{filepath.Join(t.TempDir(), strings.Repeat("n", 120)), oldFile(t)} {
		must(t, Write(t.Context(), path, writeNew))
		wantAlone(t, path, "new")
	}
}

func TestFullDisk(t *testing.T) {
	path, full := oldFile(t), errors.New("no space left on device")
	err := Write(t.Context(), path, func(f *os.File) error {
		must(t, writeNew(f))
		return &fs.PathError{Op: "write", Path: f.Name(), Err: full}
	})
	if !errors.Is(err, full) || err.Error() != "cannot write "+path+": no space left on device" {
		t.Errorf("got %v, want the cause under the file's own name", err)
	}
	wantAlone(t, path, "old")
}

func TestCancelled(t *testing.T) {
	path := oldFile(t)
	ctx, cancel := context.WithCancel(t.Context())
	err := Write(ctx, path, func(f *os.File) error {
		cancel()
		return writeNew(f)
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want cancellation", err)
	}
	wantAlone(t, path, "old")
}

func TestRefuses(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]string{
		"":                                "empty",
		dir:                               "is a directory",
		filepath.Join(dir, "absent", "x"): "cannot write " + filepath.Join(dir, "absent", "x"),
	} {
		if err := Write(t.Context(), path, writeNew); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", path, err, want)
		}
	}
}

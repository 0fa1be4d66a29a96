package folder

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

var identity = map[string]string{Data: "abc", "seed": "2"}

func open(t *testing.T, dir string) *Folder {
	t.Helper()
	f, err := Open(dir, identity)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func put(t *testing.T, f *Folder, keys ...string) {
	t.Helper()
	for _, key := range keys {
		if err := f.Put(key, key); err != nil {
			t.Fatal(err)
		}
	}
}

// holds returns those of the letters a to d that a folder has as keys.
func holds(f *Folder) (keys string) {
	for _, key := range strings.Split("abcd", "") {
		if value, ok := Get(f, key, func(value string) bool { return value == key }); ok {
			keys += value
		}
	}
	return keys
}

func TestAFileMayEndAnywhere(t *testing.T) {
	dir := t.TempDir()
	put(t, open(t, dir), "a", "b", "c")
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	content, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	for length := len(content); length >= 0; length-- {
		if err := os.Truncate(paths[0], int64(length)); err != nil {
			t.Fatal(err)
		}
		want := "abc"[:max(strings.Count(string(content[:length]), "\n")-1, 0)]
		if got := holds(open(t, dir)); got != want {
			t.Fatalf("the first %d bytes hold %q, want %q", length, got, want)
		}
	}
}

// A fullDisk takes a few bytes of each write.
type fullDisk struct{ io.WriteCloser }

func (d fullDisk) Write(p []byte) (int, error) {
	n, _ := d.WriteCloser.Write(p[:5])
	return n, syscall.ENOSPC
}

func TestFullDisk(t *testing.T) {
	dir := t.TempDir()
	f := open(t, dir)
	put(t, f, "a")
	file := f.file
	f.file = fullDisk{file}
	if err := f.Put("b", "b"); err == nil || !strings.Contains(err.Error(), "the same command resumes") {
		t.Errorf("a full disk gave %v", err)
	}
	if f.file = file; f.Put("c", "c") == nil {
		t.Error("a result was written after part of a line")
	}
	put(t, open(t, dir), "d")
	if got := holds(open(t, dir)); got != "ad" {
		t.Errorf("the folder holds %q, want ad", got)
	}
}

func TestProcessesSeeEachOther(t *testing.T) {
	dir := t.TempDir()
	first, second := open(t, dir), open(t, dir)
	for i, key := range []string{"a", "b"} {
		put(t, first, key)
		if err := second.Refresh(); err != nil || holds(second) != "ab"[:i+1] {
			t.Errorf("after %s, the other holds %q (%v)", key, holds(second), err)
		}
	}
}

func TestAGoodResultCountsWhereverADamagedOneLies(t *testing.T) {
	dir := t.TempDir()
	f := open(t, dir)
	for _, value := range []any{nil, 7, "a", "damaged"} {
		if err := f.Put("a", value); err != nil {
			t.Fatal(err)
		}
	}
	if got := holds(open(t, dir)); got != "a" {
		t.Errorf("the folder holds %q, want a", got)
	}
}

func TestOtherSearchesAreRefused(t *testing.T) {
	for line, want := range map[string]string{
		`{"ogive_search":1,"identity":{"data":"xyz","seed":"2"}}`:            "on other data",
		`{"ogive_search":1,"identity":{"data":"abc"}}`:                       "with the default --seed, and this one has --seed 2",
		`{"ogive_search":1,"identity":{"data":"abc","seed":"2","lr":"0.1"}}`: "with --lr 0.1, and this one has the default --lr",
		`{"ogive_search":3,"identity":[]}`:                                   "use a newer ogive",
		`a,b,c`:                                                              "does not start as the file of a search does",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, prefix+"1"+suffix), []byte(line+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(dir, identity); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", line, err, want)
		}
	}
}

// Whatever a file holds, it is refused by its name or its folder's, or else it spoils no other file's results.
func FuzzOpen(f *testing.F) {
	const header = `{"ogive_search":2,"identity":{"data":"abc","seed":"2"}}` + "\n"
	for _, content := range []string{"", header, header + `{"key":"a","value":"x","clock":1e300}` + "\n", header + `{"key":"b","value":"b","clock":2}` + "\n{", "\x00\n"} {
		f.Add(content)
	}
	dir := f.TempDir()
	if err := os.WriteFile(filepath.Join(dir, prefix+"2"+suffix), []byte(header+`{"key":"a","value":"a","clock":1}`+"\n"), 0o600); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if err := os.WriteFile(filepath.Join(dir, prefix+"1"+suffix), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		folder, err := Open(dir, identity)
		if err != nil && (!strings.HasPrefix(err.Error(), dir) || strings.HasPrefix(content, header)) {
			t.Fatal(err)
		}
		if err == nil && (!strings.HasPrefix(holds(folder), "a") || folder.Clock() < time.Second) {
			t.Fatalf("the folder holds %q, after %v", holds(folder), folder.Clock())
		}
	})
}

package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"time"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestArchivesHoldTheFilesAndMatchTheirChecksums(t *testing.T) {
	files, when := []file{{"ogive", 0o755, []byte("program")}}, time.Date(2026, 5, 4, 3, 2, 0, 0, time.UTC)
	dir := t.TempDir()
	if err := write(dir, []bundle{{platform{os: "linux"}, "a", when, files}, {platform{os: "windows"}, "b", when, files}}); err != nil {
		t.Fatal(err)
	}
	read := func(name string) []byte { return must(fs.ReadFile(os.DirFS(dir), name)) }
	tarred, zipped := read("a.tar.gz"), read("b.zip")
	want := fmt.Sprintf("%x  a.tar.gz\n%x  b.zip\n", sha256.Sum256(tarred), sha256.Sum256(zipped))
	if got := string(read("SHA256SUMS")); got != want {
		t.Errorf("the checksums are %q, want %q", got, want)
	}

	check := func(name, want string, info fs.FileInfo, content io.Reader) {
		if data := must(io.ReadAll(content)); name != want || info.Mode() != 0o755 || !info.ModTime().Equal(when) || string(data) != "program" {
			t.Errorf("%s is %s, %v and holds %q", want, name, fs.FormatFileInfo(info), data)
		}
	}
	untar := tar.NewReader(must(gzip.NewReader(bytes.NewReader(tarred))))
	header := must(untar.Next())
	check(header.Name, "a/ogive", header.FileInfo(), untar)
	member := must(zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))).File[0]
	check(member.Name, "b/ogive", member.FileInfo(), must(member.Open()))
}

func TestEveryLinkedModuleHasALicence(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil || testing.Short() {
		t.Skip("runs the go command")
	}
	t.Chdir("../..")
	found := must(platform{runtime.GOOS, runtime.GOARCH}.licences())
	for _, want := range []string{"go/LICENSE", "github.com/spf13/cobra/LICENSE.txt", "golang.org/x/sys/LICENSE"} {
		if found["licenses/"+want] == "" {
			t.Errorf("%s is missing from %v", want, found)
		}
	}
}

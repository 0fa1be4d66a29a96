package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ogive-go/ogive/internal/verify/testkit"
)

const moduleRoot = "../.."

func TestMain(m *testing.M) { testkit.RunWithBallast(m) }

// The output is the same on every architecture, since the fitter computes in package exact.
func TestGeneratedFilesAreCurrent(t *testing.T) {
	testkit.SkipUnlessThorough(t, "it generates every kernel")
	committed, err := generatedFiles(moduleRoot)
	if err != nil {
		t.Fatal(err)
	}
	for path, text := range generate() {
		if committed[path] != text {
			t.Errorf("%s is stale or missing: run go generate", path)
		}
		delete(committed, path)
	}
	for path := range committed {
		t.Errorf("%s is no longer generated: run go generate", path)
	}
}

func TestWriteTouchesOnlyGeneratedFiles(t *testing.T) {
	root := t.TempDir()
	if err := os.MkdirAll(filepath.Join(root, kernelDir), 0o700); err != nil {
		t.Fatal(err)
	}
	const byHand = kernelDir + "kernel.go"
	first := map[string]string{byHand: "package kernel\n", kernelDir + "old.s": header, "a.go": header + "one"}
	second := map[string]string{kernelDir + "new.s": header, "a.go": header + "two"}
	for _, files := range []map[string]string{first, second} {
		if err := write(root, files); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := generatedFiles(root); err != nil || !maps.Equal(got, second) {
		t.Errorf("got %q, %v; want the new text of %q", got, err, slices.Sorted(maps.Keys(second)))
	}
	if text, err := os.ReadFile(filepath.Join(root, byHand)); err != nil || string(text) != first[byHand] {
		t.Errorf("%s holds %q, %v", byHand, text, err)
	}
}

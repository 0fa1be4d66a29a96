package main

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/file/npy"
	"github.com/ogive-go/ogive/internal/verify/fixtures"
)

// enterDirWithModel moves to a new directory that holds model and in.npy, and
// returns what transformers computed.
func enterDirWithModel(t *testing.T) map[string][]float32 {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "model"), os.DirFS("../../hf/testdata/models/phi3")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	expected := fixtures.Read(t, "model/expected.safetensors")
	file, _ := binary.Append(npy.Header{ItemSize: 4, Shape: []int64{1, 7, 8}}.Bytes(), binary.LittleEndian, expected["x"])
	if err := os.WriteFile("in.npy", file, 0o600); err != nil {
		t.Fatal(err)
	}
	return expected
}

func TestFFN(t *testing.T) {
	want := enterDirWithModel(t)["y1"]
	succeed(t, "ffn model --layer 1 in.npy in.npy")
	out, err := npy.Open("in.npy")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = out.Close() }()
	got := make([]float32, out.Len())
	if err := npy.Read(out, got, 0); err != nil {
		t.Fatal(err)
	}
	fixtures.Near(t, "output", got, want)
}

func TestOutputsReplaceOnlyArrays(t *testing.T) {
	enterDirWithModel(t)
	if err := os.WriteFile("table.npy", []byte("a,b\n1,2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	paths := []string{"model/model.safetensors", "model/config.json", "table.npy"}
	if os.Symlink(paths[0], "link.npy") == nil {
		paths = append(paths, "link.npy")
	}
	for _, path := range paths {
		for _, command := range []string{"ffn model --layer 0 in.npy ", "apply relu in.npy "} {
			before, _ := os.ReadFile(path)
			_, stderr, status := execute(t.Context(), command+path)
			if after, _ := os.ReadFile(path); status != exitFailure || !strings.Contains(stderr, "is not a NumPy") || string(after) != string(before) {
				t.Errorf("ogive %s%s: status %d, %q", command, path, status, stderr)
			}
		}
	}
}

func TestFFNErrors(t *testing.T) {
	enterDirWithModel(t)
	for line, want := range map[string]string{
		"ffn model in.npy out.npy":                      "choose a layer with --layer",
		"ffn model --layer 0 in.npy":                    "takes three arguments",
		"ffn model --layer -1 in.npy out.npy":           "ogive: model: layer -1 is out of range",
		"ffn model --layer 0 model/config.json out.npy": "config.json",
		"ffn . --layer 0 in.npy out.npy":                "config.json",
	} {
		if _, stderr, status := execute(t.Context(), line); status != exitFailure || !strings.Contains(stderr, want) {
			t.Errorf("ogive %s: status %d, %q; want %q", line, status, stderr, want)
		}
		wantNothingWritten(t)
	}
}

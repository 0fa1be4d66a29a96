package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const inspectDecoder = "inspect ../../hf/testdata/models/gemma2"

func TestInspectJSON(t *testing.T) {
	var report struct {
		Loss   float64
		Layers []struct{ Activation string }
		Swaps  []struct {
			Activation   string
			Change, Loss any
		}
	}
	if err := json.Unmarshal([]byte(succeed(t, inspectDecoder+" --json --swap gelu_tanh,max(x,0) --swap log(x)")), &report); err != nil {
		t.Fatal(err)
	}
	if len(report.Layers) != 2 || len(report.Swaps) != 3 || report.Loss <= 0 {
		t.Fatalf("got %+v", report)
	}
	if s := report.Swaps; s[0].Activation != report.Layers[0].Activation || s[0].Change != 0.0 || s[0].Loss != report.Loss || s[1].Change == 0.0 || s[2].Change != "NaN" {
		t.Errorf("the swaps are %+v", s)
	}
}

func TestInspectTextAndFigure(t *testing.T) {
	path := filepath.Join(t.TempDir(), "layers.svg")
	text := succeed(t, inspectDecoder+" --swap relu --layers 1 -o "+path)
	figure, err := os.ReadFile(path)
	if err != nil || !strings.Contains(string(figure), "layer 1: ") {
		t.Errorf("the figure has no panel for layer 1 (error: %v)", err)
	}
	for _, want := range []string{"This gemma2 model has 2 layers", "wrote", "saturated", "another activation in layer 1", "top token changed"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestInspectRefuses(t *testing.T) {
	for line, want := range map[string]string{
		"inspect":                      "takes MODEL",
		inspectDecoder + " --layers 0": "needs --swap",
		"inspect absent --swap gleu":   "gelu",
		"inspect absent -o layers.txt": "svg",
	} {
		if _, stderr, status := execute(t.Context(), line); status != exitFailure || !strings.Contains(stderr, want) {
			t.Errorf("ogive %s: status %d, %q; want %q", line, status, stderr, want)
		}
	}
}

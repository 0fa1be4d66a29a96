package spec

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func build(t *testing.T, name string) (program []byte) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", path, "./testdata/"+name).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	program, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// Any package-level initialiser that runs at start-up, even array[:], links all that it refers to.
func TestAProgramThatCallsGELULinksLittleElse(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil || testing.Short() {
		t.Skip("runs the go command")
	}
	program := build(t, "noparse")
	for what, mark := range map[string]string{"the frameworks' names": "gelu_pytorch_tanh", "another activation's kernel": "portableMish", "the compiler of formulas": "cheapestForm"} {
		if bytes.Contains(program, []byte(mark)) {
			t.Errorf("the program holds %s", what)
		}
	}
	growth := len(program) - len(build(t, "bare"))
	if t.Logf("the program grew by %d bytes", growth); growth >= 300_000 {
		t.Error("that is 300 KB or more")
	}
}

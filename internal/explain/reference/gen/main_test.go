package main

import (
	"bytes"
	"os"
	"testing"
)

func TestFormulasAreCurrent(t *testing.T) {
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile("../formulas.go")
	if err != nil || !bytes.Equal(bytes.ReplaceAll(got, []byte("\r"), nil), want) {
		t.Errorf("formulas.go is stale (%v): run go generate ./...", err)
	}
}

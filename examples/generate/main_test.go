package main

import (
	"os"
	"testing"
)

func TestTextMatchesTransformers(t *testing.T) {
	want, err := os.ReadFile("testdata/expected.txt")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := generate("testdata/model", "The cat", 40); got != string(want) || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

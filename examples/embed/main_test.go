package main

import (
	"encoding/json"
	"math"
	"os"
	"testing"
)

func TestEmbeddingsMatchTransformers(t *testing.T) {
	var want struct {
		Sentences  []string
		Embeddings [][]float32
	}
	file, err := os.ReadFile("testdata/expected.json")
	if err == nil {
		err = json.Unmarshal(file, &want)
	}
	if err != nil || len(want.Sentences) == 0 {
		t.Fatal("no sentences:", err)
	}
	got, err := embed("testdata/model", want.Sentences)
	if err != nil {
		t.Fatal(err)
	}
	for i, sentence := range want.Sentences {
		distance := 0.0
		for j, x := range want.Embeddings[i] {
			distance = math.Hypot(distance, float64(got[i][j]-x))
		}
		if near := distance <= 2e-5; !near {
			t.Errorf("%q is off by %.2g", sentence, distance)
		}
	}
}

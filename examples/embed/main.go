// Embed prints an embedding for each sentence, as a line of JSON. It takes the mean of the
// tokens' hidden states and scales it to length 1, as models such as all-MiniLM-L6-v2 expect.
//
//	go run . MODEL SENTENCE...
package main

import (
	"encoding/json"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/gomlx/go-huggingface/tokenizers/hftokenizer"

	"github.com/ogive-go/ogive/hf"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: embed MODEL SENTENCE...")
	}
	embeddings, err := embed(os.Args[1], os.Args[2:])
	if err != nil {
		log.Fatal(err)
	}
	for _, embedding := range embeddings {
		if err := json.NewEncoder(os.Stdout).Encode(embedding); err != nil {
			log.Fatal(err)
		}
	}
}

func embed(dir string, sentences []string) ([][]float32, error) {
	model, err := hf.Load(dir)
	if err != nil {
		return nil, err
	}
	tokenizer, err := hftokenizer.NewFromFile(nil, filepath.Join(dir, "tokenizer.json"))
	if err != nil {
		return nil, err
	}
	texts, tokens := make([][]int, len(sentences)), 0
	for i, sentence := range sentences {
		texts[i] = tokenizer.Encode(sentence)
		tokens += len(texts[i])
	}

	// One call takes all the texts, whatever their lengths.
	dim := model.Dim()
	hidden := make([]float32, tokens*dim)
	if err := model.Encode(hidden, texts...); err != nil {
		return nil, err
	}
	embeddings := make([][]float32, len(texts))
	for i, text := range texts {
		embeddings[i], hidden = pool(hidden[:len(text)*dim], dim), hidden[len(text)*dim:]
	}
	return embeddings, nil
}

// pool returns the direction of the mean of some rows.
func pool(rows []float32, dim int) []float32 {
	sum, norm := make([]float32, dim), 0.0
	for row := range slices.Chunk(rows, dim) {
		for i, x := range row {
			sum[i] += x
		}
	}
	for _, x := range sum {
		norm = math.Hypot(norm, float64(x))
	}
	for i := range sum {
		sum[i] /= float32(norm)
	}
	return sum
}

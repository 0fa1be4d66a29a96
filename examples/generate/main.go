// Generate continues a prompt with a language model, always taking the likeliest token.
//
//	go run . [-tokens N] MODEL PROMPT
package main

import (
	"flag"
	"fmt"
	"log"
	"path/filepath"
	"slices"

	"github.com/gomlx/go-huggingface/tokenizers/hftokenizer"

	"github.com/ogive-go/ogive/hf"
)

func main() {
	log.SetFlags(0)
	tokens := flag.Int("tokens", 100, "the most tokens to add")
	if flag.Parse(); flag.NArg() != 2 {
		log.Fatal("usage: generate [-tokens N] MODEL PROMPT")
	}
	text, err := generate(flag.Arg(0), flag.Arg(1), *tokens)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(text)
}

func generate(dir, prompt string, tokens int) (string, error) {
	model, err := hf.Load(dir)
	if err != nil {
		return "", err
	}
	tokenizer, err := hftokenizer.NewFromFile(nil, filepath.Join(dir, "tokenizer.json"))
	if err != nil {
		return "", err
	}
	decoder, err := model.NewDecoder()
	if err != nil {
		return "", err
	}
	ids, logits := tokenizer.Encode(prompt), make([]float32, model.Vocabulary())
	for range tokens {
		// The first call takes the whole prompt, and each later one the token before.
		if err := decoder.Next(logits, ids[decoder.Len():]...); err != nil {
			return "", err
		}
		next := slices.Index(logits, slices.Max(logits))
		if slices.Contains(model.EndIDs(), next) || len(ids) == model.MaxLength() {
			break
		}
		ids = append(ids, next)
	}
	return tokenizer.Decode(ids), nil
}

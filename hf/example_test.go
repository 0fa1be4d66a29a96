package hf_test

import (
	"fmt"
	"log"
	"slices"

	"github.com/ogive-go/ogive/hf"
)

func ExampleLoadFeedForward() {
	block, err := hf.LoadFeedForward("testdata/models/llama-sharded", 1)
	if err != nil {
		log.Fatal(err)
	}
	x := make([]float32, 3*block.Dim()) // the hidden states of three tokens, after the norm
	y := make([]float32, len(x))
	block.Forward(y, x)
	fmt.Println(block.Dim(), block.Hidden(), block.Activation())
	// Output: 8 19 silu
}

func ExampleModel_Encode() {
	model, err := hf.Load("testdata/models/bert")
	if err != nil {
		log.Fatal(err)
	}
	first, second := []int{1, 5, 2}, []int{1, 4, 4, 6, 2} // from the model's tokenizer
	hidden := make([]float32, (len(first)+len(second))*model.Dim())
	if err := model.Encode(hidden, first, second); err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(hidden)/model.Dim(), "rows of", model.Dim())
	// Output: 8 rows of 8
}

func ExampleDecoder() {
	model, err := hf.Load("testdata/models/mistral")
	if err != nil {
		log.Fatal(err)
	}
	decoder, err := model.NewDecoder()
	if err != nil {
		log.Fatal(err)
	}
	text, logits := []int{1, 5}, make([]float32, model.Vocabulary())
	for len(text) < 8 {
		if err := decoder.Next(logits, text[decoder.Len():]...); err != nil {
			log.Fatal(err)
		}
		text = append(text, slices.Index(logits, slices.Max(logits))) // the likeliest token
	}
	fmt.Println(text)
	// Output: [1 5 3 3 3 3 0 6]
}

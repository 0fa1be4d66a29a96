package nn_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/nn"
	"github.com/ogive-go/ogive/optim"
)

// This trains a small GPT to predict each byte of a text from those before it.
func Example_transformer() {
	const text = "to be or not to be"
	const vocabulary, length, dim = 128, len(text) - 1, 32
	rng, weights := rand.New(rand.NewPCG(1, 2)), nn.FixedNormal(0.02)

	block := func() nn.Layer {
		attention := nn.NewMultiheadAttention(dim, nn.AttentionConfig{Length: length, Heads: 2, Causal: true}, weights, rng)
		up, down := nn.NewLinear(dim, 4*dim, weights, rng), nn.NewLinear(4*dim, dim, weights, rng)
		return nn.NewSequential(
			nn.NewResidual(nn.NewLayerNorm(dim), attention),
			nn.NewResidual(nn.NewLayerNorm(dim), nn.NewFeedForward(up, ogive.MustParse("gelu"), 0, down)),
		)
	}
	tokens, positions := nn.NewEmbedding(vocabulary, dim, weights, rng), nn.NewPositionEmbedding(length, dim, weights, rng)
	gpt := nn.NewSequential(tokens, positions, block(), block(), nn.NewLayerNorm(dim), tokens.TiedLinear())

	ids, next, logits := make([]float32, length), make([]int, length), make([]float32, length*vocabulary)
	for i := range length {
		ids[i], next[i] = float32(text[i]), int(text[i+1])
	}
	optimizer := optim.NewAdamW(gpt.Parameters(), 0.005, 0.1)
	for range 60 {
		gpt.Train(logits, ids, rng)
		nn.CrossEntropy(logits, logits, next)
		gpt.Backward(nil, logits, ids)
		optimizer.Step()
	}

	gpt.Forward(logits, ids)
	predicted := []byte(text[:1])
	for row := range slices.Chunk(logits, vocabulary) {
		predicted = append(predicted, byte(slices.Index(row, slices.Max(row))))
	}
	fmt.Println(string(predicted))
	// Output: to be or not to be
}

func ExampleMultiheadAttention_ForwardCached() {
	const dim = 8
	config := nn.AttentionConfig{Heads: 2, KeyValueHeads: 1, Causal: true, Rotary: nn.RotaryFrequencies(4, 10000)}
	attention := nn.NewMultiheadAttention(dim, config, nn.LeCun, rand.New(rand.NewPCG(1, 2)))
	x, whole, last := make([]float32, 3*dim), make([]float32, 3*dim), make([]float32, dim)
	for i := range x {
		x[i] = float32(i % 5)
	}
	attention.ForwardTexts(whole, x, []int{3})

	cache := attention.NewCache()
	for token := range slices.Chunk(x, dim) {
		attention.ForwardCached(last, token, cache)
	}
	fmt.Println(cache.Len(), slices.Equal(last, whole[2*dim:]))
	// Output: 3 true
}

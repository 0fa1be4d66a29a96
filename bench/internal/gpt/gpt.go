// Package gpt has the decoders whose training bench times. peers/torch_decoder.py has the same in PyTorch.
package gpt

import (
	"fmt"
	"math/rand/v2"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/nn"
	"github.com/ogive-go/ogive/optim"
)

// The settings of nanoGPT's CPU configuration on Shakespeare.
const (
	Vocabulary = 65
	Heads      = 4
	Batch      = 12
	Length     = 64
)

// A Shape is the size of a decoder.
type Shape struct{ Layers, Dim int }

func (s Shape) String() string { return fmt.Sprintf("%d layers of %d", s.Layers, s.Dim) }

// Flops counts the operations of one step's matrix products. The backward pass counts as two
// forward ones, and attention only for the keys that a query sees.
func (s Shape) Flops() int64 {
	const passes = 3
	perToken := s.Layers*(12*s.Dim*s.Dim+(Length+1)*s.Dim) + s.Dim*Vocabulary
	return 2 * passes * Batch * Length * int64(perToken)
}

// A Model is a decoder with norms before its blocks, GELU, no biases and tied embeddings.
type Model struct {
	nn.Layer
	ids, logits []float32
	next        []int
}

// New returns a model with random weights.
func New(s Shape, rng *rand.Rand) *Model {
	weights := nn.FixedNormal(0.02)
	norm := func() nn.Layer { return nn.NewLayerNorm(s.Dim).WithoutBias() }
	linear := func(in, out int) *nn.Linear { return nn.NewLinear(in, out, weights, rng).WithoutBias() }
	tokens := nn.NewEmbedding(Vocabulary, s.Dim, weights, rng)
	layers := []nn.Layer{tokens, nn.NewPositionEmbedding(Length, s.Dim, weights, rng)}
	for range s.Layers {
		attention := nn.NewMultiheadAttention(s.Dim, nn.AttentionConfig{Length: Length, Heads: Heads, Causal: true}, weights, rng).WithoutBias()
		feedForward := nn.NewFeedForward(linear(s.Dim, 4*s.Dim), ogive.MustParse("gelu"), 0, linear(4*s.Dim, s.Dim))
		layers = append(layers, nn.NewResidual(norm(), attention), nn.NewResidual(norm(), feedForward))
	}
	const n = Batch * Length
	return &Model{nn.NewSequential(append(layers, norm(), tokens.TiedLinear())...), make([]float32, n), make([]float32, n*Vocabulary), make([]int, n)}
}

// RandomID draws a token. Low ids are commoner, so that there is something to learn.
func RandomID(rng *rand.Rand) float64 { return float64(rng.IntN(1 + rng.IntN(Vocabulary))) }

// Fit takes a step of AdamW, with clipping, for each of losses. texts has Batch rows of Length + 1 ids for each step.
func (m *Model) Fit(losses, texts []float32) {
	optimizer := optim.NewAdamW(m.Parameters(), 1e-3, 0.1)
	optimizer.Beta2, optimizer.Decays, optimizer.MaxNorm = 0.99, optim.Matrices, 1
	for step := range losses {
		for i := range m.ids {
			at := step*Batch*(Length+1) + i + i/Length
			m.ids[i], m.next[i] = texts[at], int(texts[at+1])
		}
		m.Train(m.logits, m.ids, nil)
		losses[step] = float32(nn.CrossEntropy(m.logits, m.logits, m.next))
		m.Backward(nil, m.logits, m.ids)
		optimizer.Step()
	}
}

package nn

import (
	"math/rand/v2"

	"github.com/ogive-go/ogive/internal/engine"
)

// PositionEmbedding adds a learned vector to each token of an example, according to its position.
// Its "weight" has the shape [length, dim] of the torch.nn.Embedding that GPT-2 and BERT use for this.
type PositionEmbedding struct {
	Module
	length int
	weight Parameter
}

// NewPositionEmbedding returns positions for examples of length tokens with dim features each. init is as for [NewEmbedding].
func NewPositionEmbedding(length, dim int, init Init, rng *rand.Rand) *PositionEmbedding {
	checkTableSize(length, dim)
	p := &PositionEmbedding{length: length}
	p.weight = p.AddParameter("weight", length, dim)
	init(p.weight.Value, dim, length, rng)
	return p
}

func (p *PositionEmbedding) width() int { return len(p.weight.Value) }

// Dims returns the width of a whole example, which is the same for the input and the output.
func (p *PositionEmbedding) Dims() (in, out int) { return p.width(), p.width() }

// Positions returns the number of tokens in an example, which is the same for the input and the output.
func (p *PositionEmbedding) Positions() (in, out int) { return p.length, p.length }

// Forward sets each example of dst to that of x plus the weight.
func (p *PositionEmbedding) Forward(dst, x []float32) {
	for i := range sameRows(dst, x, p.width()) {
		engine.Combine(tileOf(dst, i, p.width()), tileOf(x, i, p.width()), p.weight.Value, 1, 1)
	}
}

// Train is Forward.
func (p *PositionEmbedding) Train(dst, x []float32, _ *rand.Rand) { p.Forward(dst, x) }

// Backward adds each example of dy to the weight's gradient, and copies dy to dx unless that is nil.
func (p *PositionEmbedding) Backward(dx, dy, x []float32) {
	for i := range checkGradients(dx, dy, x, p.width(), p.width()) {
		engine.Accumulate(p.weight.Grad, tileOf(dy, i, p.width()))
	}
	copy(dx, dy)
}

package network

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive/nn"
)

// Both Transformers have the blocks of GPT-2, without biases: a norm comes before the attention
// and before the feed-forward layer, which is four times as wide as the tokens.

// decoder predicts each token from those before it. It is nanoGPT's model.
var decoder = architecture{
	flags:    []string{"layers", "width", "heads", "context"},
	defaults: Shape{Layers: 2, Width: 64, Heads: 4, Context: 64, Norm: "layer"},
	norms:    transformerNorms,
	widths:   feedForwardWidths,
	size: func(s Shape, widths []int, projections float64) Size {
		z := transformerSize(s, widths, projections)
		z.addLinear(float64(s.Width), float64(s.Outputs), float64(s.Context))
		z.Values += float64(s.Outputs * s.Context) // the gradient of the logits
		return z
	},
	build: func(b *builder, widths []int) []nn.Layer {
		embedding := nn.NewEmbedding(b.Outputs, b.Width, smallNormal, b.rng)
		return slices.Concat([]nn.Layer{embedding}, b.transformer(widths), []nn.Layer{b.watch(embedding.TiedLinear())})
	},
	describe: func(s Shape) string {
		return fmt.Sprintf("A Transformer decoder with a context of %d bytes and tied embeddings: %s", s.Context, describeTransformer(s))
	},
}

// encoder takes the patches of an image as its tokens, as a Vision Transformer does, and predicts from their mean.
var encoder = architecture{
	flags:    []string{"layers", "width", "heads", "patch"},
	defaults: Shape{Layers: 2, Width: 64, Heads: 4, Norm: "layer"},
	norms:    transformerNorms,
	widths:   feedForwardWidths,
	size: func(s Shape, widths []int, projections float64) Size {
		z := transformerSize(s, widths, projections)
		z.addLinear(float64(s.Patch*s.Patch*s.Image.Channels), float64(s.Width), float64(s.tokens()))
		z.addLinear(float64(s.Width), float64(s.Outputs), 1)
		z.Values += float64(2 * s.Image.Len())
		return z
	},
	build: func(b *builder, widths []int) []nn.Layer {
		cut := patches{b.Image, b.Patch}
		tokens := nn.ImageShape{Channels: b.Width, Height: 1, Width: b.tokens()}
		mean := nn.NewGlobalAvgPool2d(tokens)
		return slices.Concat(
			[]nn.Layer{cut, nn.NewLinear(cut.patchLen(), b.Width, b.init(smallNormal), b.rng)},
			b.transformer(widths),
			[]nn.Layer{mean, b.watch(nn.NewLinear(b.Width, b.Outputs, b.init(smallNormal), b.rng))},
		)
	},
	describe: func(s Shape) string {
		return fmt.Sprintf("A Transformer encoder on %d patches of %d×%[2]d pixels, which predicts from their mean: %s", s.tokens(), s.Patch, describeTransformer(s))
	},
}

// Batch normalisation is left out, since its statistics would let a decoder see the tokens that it must predict.
var transformerNorms = []string{"none", "layer", "rms"}

var smallNormal = nn.FixedNormal(0.02)

func feedForwardWidths(s Shape) []int { return slices.Repeat([]int{4 * s.Width}, s.Layers) }

// tokens returns the length of a Transformer's examples.
func (s Shape) tokens() int {
	if s.Arch == Encoder {
		return patches{s.Image, s.Patch}.count()
	}
	return s.Context
}

// transformer returns the positions, the blocks and the last norm.
func (b *builder) transformer(widths []int) []nn.Layer {
	layers := []nn.Layer{nn.NewPositionEmbedding(b.tokens(), b.Width, smallNormal, b.rng)}
	layers = append(layers, b.dropout()...)
	for _, hidden := range widths {
		layers = append(layers, b.residual(b.attention()), b.residual(b.feedForward(hidden)))
	}
	return append(layers, b.tokenNorm()...)
}

func (b *builder) residual(layer nn.Layer) nn.Layer {
	return nn.NewResidual(slices.Concat(b.tokenNorm(), []nn.Layer{layer}, b.dropout())...)
}

func (b *builder) dropout() []nn.Layer { return Block{Dropout: b.Dropout}.dropout() }

func (b *builder) tokenNorm() []nn.Layer {
	if b.Norm == "layer" {
		return []nn.Layer{nn.NewLayerNorm(b.Width).WithoutBias()}
	}
	return Block{Norm: b.Norm}.norm(b.Width)
}

// projections returns a maker of linear layers into a residual branch, and one of the layer out of it.
// They have a generator of their own, so that what follows is the same however many numbers they draw.
func (b *builder) projections() (into, outOf func(width int) *nn.Linear) {
	rng, init := rand.New(rand.NewPCG(b.rng.Uint64(), 0)), b.init(smallNormal)
	into = func(width int) *nn.Linear { return nn.NewLinear(b.Width, width, init, rng).WithoutBias() }
	outOf = func(width int) *nn.Linear {
		return nn.NewLinear(width, b.Width, Scaled(init, BranchScale(b.Layers)), rng).WithoutBias()
	}
	return into, outOf
}

// BranchScale is the factor on the initial weights that end each residual branch, in a network of that many layers.
// It is GPT-2's, and keeps the sum of all the branches about as large whatever the depth.
func BranchScale(layers int) float64 { return 1 / math.Sqrt(2*float64(layers)) }

func (b *builder) attention() nn.Layer {
	into, outOf := b.projections()
	return nn.AttentionFromFused(into(3*b.Width), outOf(b.Width), nn.AttentionConfig{Length: b.tokens(), Heads: b.Heads, Causal: b.Arch == Decoder})
}

func (b *builder) feedForward(hidden int) nn.Layer {
	into, outOf := b.projections()
	first := into(hidden)
	b.watch(first)
	if b.activation.Gated() {
		return nn.NewGatedFeedForward(first, into(hidden), b.activation.formula(), outOf(hidden))
	}
	return nn.NewFeedForward(first, b.activation.formula(), 0, outOf(hidden))
}

func transformerSize(s Shape, widths []int, projections float64) (z Size) {
	width, tokens := float64(s.Width), float64(s.tokens())
	z.Weights, z.Values = tokens*width, 3*tokens*width
	for _, hidden := range widths {
		z.addLinear(width, 3*width, tokens)
		z.addLinear(width, width, tokens)
		z.addLinear(width, projections*float64(hidden), tokens)
		z.addLinear(float64(hidden), width, tokens)
		z.MultiplyAdds += 2 * tokens * tokens * width    // the scores, and the weighted sum
		z.Values += tokens * (3*width + float64(hidden)) // the outputs of the norms, the attention and the activation
	}
	return z
}

func describeTransformer(s Shape) string {
	text := fmt.Sprintf("layers %d, width %d, heads %d, feed-forward width %d", s.Layers, s.Width, s.Heads, 4*s.Width)
	if s.Norm != "none" {
		text += ", with " + s.Norm + " normalisation"
	}
	if s.Dropout > 0 {
		text += fmt.Sprintf(", with dropout %g", s.Dropout)
	}
	if s.Init == "auto" {
		return text + ". Initial weights are GPT-2's, for every activation."
	}
	return text + s.describeInit()
}

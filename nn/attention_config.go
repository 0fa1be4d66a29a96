package nn

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ogive-go/ogive/internal/engine/attention"
)

// An AttentionConfig holds the settings of a [MultiheadAttention]. Only Heads must be set.
type AttentionConfig struct {
	// Length is the number of tokens in an example, which is one row for the methods of [Layer].
	// If it is 0, the layer has only ForwardTexts and ForwardCached.
	Length int

	// Heads is the number of heads of queries. KeyValueHeads must divide it, and by default equals it.
	// With fewer, each head of keys and values serves a group of neighbouring heads of queries.
	Heads, KeyValueHeads int
	// HeadSize is the number of features in a head. By default the heads share the width evenly.
	HeadSize int

	// Causal hides from each token those that follow it.
	Causal bool
	// Window, unless it is 0, hides the tokens that are this far away or further. So a causal
	// token sees Window tokens, itself included, as with sliding_window in transformers.
	Window int

	// Scale multiplies the dot products of queries and keys. The default is 1/√HeadSize.
	Scale float64
	// SoftCap, unless it is 0, turns each scaled score s into SoftCap·tanh(s/SoftCap), as Gemma 2 does.
	SoftCap float64
	// PositionBias, unless it is nil, has 2m + 1 numbers for each head, which are added to the scores of the keys
	// from m places before the query to m after it. Keys further away get the first or the last. It is not learned.
	PositionBias [][]float32

	// Rotary holds the frequencies of rotary positions, in radians per token: see [RotaryFrequencies]. Frequency i rotates
	// features i and i + len(Rotary) of each query and key, as in transformers. Any further features stay as they are.
	Rotary []float32
	// RotaryFactor multiplies the features that are rotated, as YaRN and LongRoPE need. The default is 1.
	RotaryFactor float64

	// QueryNorm and KeyNorm, unless they are nil, are applied to each head before it is rotated, as in
	// Qwen 3 and Gemma 3. They need separate projections, and are saved as "q_norm." and "k_norm.".
	QueryNorm, KeyNorm Layer
}

// RotaryFrequencies returns base^(−2i/features) for each pair of the features, rounded step by step as transformers
// does. features is the head's size, or less for partial rotary positions, and base is usually 10000.
func RotaryFrequencies(features int, base float64) []float32 {
	if features < 2 || features%2 != 0 {
		panic(fmt.Sprintf("ogive: rotary positions need an even number of features, not %d", features))
	}
	checkRange("the base of rotary positions", base, 1, math.MaxFloat32)
	frequencies := make([]float32, features/2)
	for i := range frequencies {
		frequencies[i] = 1 / float32(math.Pow(float64(float32(base)), float64(float32(2*i)/float32(features))))
	}
	return frequencies
}

// complete checks c, and fills in its defaults for heads that together have the given width unless HeadSize is set.
func (c *AttentionConfig) complete(width int) {
	const most = 1 << 24 // the last position that a float32 holds exactly
	checkRange("the length of an example", float64(c.Length), 0, most)
	checkRange("the number of heads", float64(c.Heads), 1, math.MaxInt16)
	if c.KeyValueHeads = cmp.Or(c.KeyValueHeads, c.Heads); c.KeyValueHeads < 0 || c.Heads%c.KeyValueHeads != 0 {
		panic(fmt.Sprintf("ogive: %d heads of queries cannot share %d heads of keys and values evenly", c.Heads, c.KeyValueHeads))
	}
	if c.HeadSize == 0 && width%c.Heads != 0 {
		panic(fmt.Sprintf("ogive: %d heads cannot share a width of %d evenly", c.Heads, width))
	}
	c.HeadSize = cmp.Or(c.HeadSize, width/c.Heads)
	checkRange("the size of a head", float64(c.HeadSize), 1, math.MaxInt16)
	checkRange("the sliding window", float64(c.Window), 0, math.MaxInt)
	c.Scale, c.RotaryFactor = cmp.Or(c.Scale, 1/math.Sqrt(float64(c.HeadSize))), cmp.Or(c.RotaryFactor, 1)
	checkRange("the scale of attention", c.Scale, 1e-10, 1e10)
	checkRange("the rotary factor", c.RotaryFactor, 1e-10, 1e10)
	if c.SoftCap != 0 {
		checkRange("the soft cap", c.SoftCap, 1e-10, 1e10)
	}
	if 2*len(c.Rotary) > c.HeadSize {
		panic(fmt.Sprintf("ogive: %d rotary frequencies need heads of %d features, not %d", len(c.Rotary), 2*len(c.Rotary), c.HeadSize))
	}
	if c.PositionBias != nil && (len(c.PositionBias) != c.Heads || slices.ContainsFunc(c.PositionBias, func(b []float32) bool { return len(b)%2 == 0 })) {
		panic(fmt.Sprintf("ogive: a position bias needs an odd count of numbers for each of the %d heads", c.Heads))
	}
	*c = c.clone()
}

// clone returns a copy of c that shares no slice with it.
func (c AttentionConfig) clone() AttentionConfig {
	c.Rotary, c.PositionBias = slices.Clone(c.Rotary), slices.Clone(c.PositionBias)
	for i, bias := range c.PositionBias {
		c.PositionBias[i] = slices.Clone(bias)
	}
	return c
}

func (c *AttentionConfig) engine() (attention.Config, attention.Rotary) {
	return attention.Config{
		Heads: c.Heads, KeyValueHeads: c.KeyValueHeads, HeadSize: c.HeadSize, Causal: c.Causal, Window: c.Window,
		Scale: float32(c.Scale), SoftCap: float32(c.SoftCap), Bias: c.PositionBias,
	}, attention.Rotary{Frequencies: c.Rotary, Factor: float32(c.RotaryFactor)}
}

// Package depth sends a signal forward and a gradient back through a deep random
// network, and measures what is left of them at each layer, for "ogive depth".
package depth

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/ogive-go/ogive/internal/explain"
)

// A Layer holds the measures of one layer.
type Layer struct {
	Mean, Variance  float64 // of its output, over all rows and units
	Gradient        float64 // the norm at its input, divided by the norm at the network's output
	Dead, Saturated float64 // see health.Units
	// SameSign is the share of a unit's weight gradients that have the more common
	// sign. It is averaged over the units with a nonzero gradient, and NaN if there are none.
	SameSign float64
}

// A Result holds the measures of one network, and the verdict on them.
type Result struct {
	Activation explain.Activation
	Gain       float64 // the standard deviation of a weight, times √fan-in
	// Layers starts at the input. If a layer overflowed float32 or gave NaN, it and
	// the later ones are left out, and the gradient starts from the layer before it.
	Layers                []Layer
	Overflowed, Undefined bool
	// MedianVariance is the median of the rows' variances in the last output. In
	// the overall variance, a few rows that grow can hide that the rest have faded.
	MedianVariance float64

	Verdict         Verdict
	Finding, Remedy string
}

// A checkpoint is all that it takes to build a block and run it. A large
// network keeps only its last blocks, and the backward pass makes the others again.
type checkpoint struct {
	x              []float32
	weights, masks rand.PCG
}

// Run builds the network that c describes around an activation, and measures it. With
// the same seed, every elementwise activation gets the same inputs, and weights
// that differ only in scale.
func Run(ctx context.Context, a explain.Activation, c Config) (Result, error) {
	if err := c.check(a); err != nil {
		return Result{}, err
	}
	init, gain := c.weights(a)
	r := Result{Activation: a, Gain: gain}
	// Dropout has its own random stream, so that turning it on changes no weight.
	at := checkpoint{weights: *rand.NewPCG(c.Seed, 1), masks: *rand.NewPCG(c.Seed, 2)}
	rng := rand.New(&at.weights)
	at.x = standardNormal(c.Rows*c.Width, rng)
	dy := standardNormal(c.Rows*c.Width, rng)
	// advance builds the block that starts at a checkpoint, and moves the checkpoint through it.
	advance := func(at *checkpoint) *block {
		if c.blockBytes(a) > 32e6 {
			runtime.GC() // so that this block reuses the last one's memory
		}
		b := newBlock(a, c, init, rand.New(&at.weights))
		at.x = b.forward(at.x, rand.New(&at.masks))
		return b
	}

	var starts []checkpoint
	blocks, kept := make([]*block, c.Depth), c.keptBlocks(a)
	for i := range c.Depth {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		if i >= kept {
			blocks[i-kept] = nil
		}
		start := at
		b := advance(&at)
		layer, failure := b.measure()
		if failure != noFailure {
			at = start
			r.Overflowed, r.Undefined = failure == overflow, failure == undefined
			break
		}
		blocks[i], starts, r.Layers = b, append(starts, start), append(r.Layers, layer)
	}
	r.MedianVariance = medianVariance(at.x, c.Width)

	// The gradient may grow or shrink beyond float32's range. The backward pass is
	// linear in it, so rescale it at each layer and multiply the factors in float64.
	growth := 1.0
	rescale(dy)
	for i, start := range slices.Backward(starts) {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		if blocks[i] == nil {
			blocks[i] = advance(&start)
		}
		dy = blocks[i].backward(dy)
		if factor := rescale(dy); !math.IsInf(growth, 0) && growth != 0 {
			growth *= factor
		}
		r.Layers[i].Gradient = growth
		r.Layers[i].SameSign = sameSign(blocks[i].steps[0].Parameters()[0].Grad, c.Width)
		blocks[i] = nil // free its memory
	}
	r.judge(c)
	return r, nil
}

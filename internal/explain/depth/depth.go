// Package depth sends a signal forward and a gradient back through a deep random
// network, and measures what is left of them at each layer.
package depth

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/health"
	"github.com/ogive-go/ogive/nn"
)

// A Layer holds the measures of one layer.
type Layer struct {
	Mean, Variance  float64 // of its output, over all rows and units
	Gradient        float64 // the norm at its input, over that at the last layer's output
	Dead, Saturated float64 // see [health.Units]
	// SameSign is the share of a unit's weight gradients that have its more
	// common sign, averaged over the units that have any. NaN if none has.
	SameSign float64
}

// A Result is what became of one network.
type Result struct {
	Func ogive.Func
	Gain float64 // the deviation of a weight, times √fan-in
	// Layers runs from the input. If a layer overflowed float32, it and those
	// after it are left out, and the gradient starts before it.
	Layers     []Layer
	Overflowed bool
	// MedianVariance is that of the median row at the end. A few rows that grow
	// can hide, in the overall variance, that the rest have faded.
	MedianVariance float64

	Verdict         Verdict
	Finding, Remedy string
}

// A block is one layer of the network, with what its backward pass needs.
type block struct {
	linear *nn.Linear
	steps  []nn.Layer  // the linear one first
	inputs [][]float32 // of each step
}

// Run builds the network of c around f, and measures it. The same seed gives
// every activation the same inputs, and the same weights but for their scale.
func Run(ctx context.Context, f ogive.Func, c Config) (Result, error) {
	if err := c.Check(); err != nil {
		return Result{}, err
	}
	init, gain, err := c.weights(f)
	if err != nil {
		return Result{}, err
	}
	r := Result{Func: f, Gain: gain}
	// Dropout has its own stream, so that turning it on changes no weight.
	rng, masks := rand.New(rand.NewPCG(c.Seed, 1)), rand.New(rand.NewPCG(c.Seed, 2))
	x, dy := normal(c.Rows*c.Width, rng), normal(c.Rows*c.Width, rng)

	var blocks []block
	for range c.Depth {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		b := newBlock(f, c, nn.NewLinear(c.Width, c.Width, init, rng))
		y, layer, ok := b.forward(x, c.Width, masks)
		if r.Overflowed = !ok; r.Overflowed {
			break
		}
		x, blocks, r.Layers = y, append(blocks, b), append(r.Layers, layer)
	}
	r.MedianVariance = medianVariance(x, c.Width)

	// The backward pass is linear, so each layer can start from a gradient of
	// unit size. Only the product of their factors leaves float32's range.
	product, dx := 1.0, make([]float32, len(dy))
	normalise(dy)
	for i := len(blocks) - 1; i >= 0; i-- {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		b := blocks[i]
		for s, step := range slices.Backward(b.steps) {
			step.Backward(dx, dy, b.inputs[s])
			dx, dy = dy, dx
		}
		if factor := normalise(dy); !math.IsInf(product, 0) && product != 0 {
			product *= factor
		}
		r.Layers[i].Gradient = product
		r.Layers[i].SameSign = sameSign(b.linear.Parameters()[0].Grad, c.Width)
		blocks[i] = block{}
	}
	r.judge(c)
	return r, nil
}

func newBlock(f ogive.Func, c Config, linear *nn.Linear) block {
	b := block{linear: linear, steps: []nn.Layer{linear}}
	switch c.Norm {
	case "batch":
		b.steps = append(b.steps, nn.NewBatchNorm(c.Width))
	case "layer":
		b.steps = append(b.steps, nn.NewLayerNorm(c.Width))
	}
	b.steps = append(b.steps, nn.Activation{Func: f})
	switch {
	case c.Dropout > 0:
		b.steps = append(b.steps, nn.NewDropout(c.Dropout))
	case c.AlphaDropout > 0:
		b.steps = append(b.steps, nn.NewAlphaDropout(c.AlphaDropout))
	}
	return b
}

// forward returns the block's output and its measures, unless a step overflows.
func (b *block) forward(x []float32, width int, masks *rand.Rand) (y []float32, layer Layer, ok bool) {
	for _, step := range b.steps {
		if a, ok := step.(nn.Activation); ok {
			layer.Dead, layer.Saturated = health.Units(a.Func, x, width)
		}
		y = make([]float32, len(x))
		step.Train(y, x, masks)
		b.inputs, x = append(b.inputs, x), y
		if layer.Mean, layer.Variance = moments(y); math.IsNaN(layer.Variance) {
			return nil, Layer{}, false
		}
	}
	return y, layer, true
}

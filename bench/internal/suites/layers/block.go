package layers

import (
	"fmt"
	"math/rand/v2"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/suites/activations"
	"github.com/ogive-go/ogive/bench/internal/tensor"
	"github.com/ogive-go/ogive/nn"
)

// A Block is a kind of feed-forward block: with GELU and biases, or SwiGLU without.
type Block struct {
	Dim, Hidden int
	Gated       bool
	bfloat16    bool // ogive's weights are bfloat16; the peers get the same values in float32
}

func (b Block) String() string {
	if b.Gated {
		return fmt.Sprintf("%d→%d gated", b.Dim, b.Hidden)
	}
	return fmt.Sprintf("%d→%d", b.Dim, b.Hidden)
}

// tinyWidth is the width of the block on which a peer's overhead is timed.
const tinyWidth = 16

// newCase returns a case whose shape is rows, dim and hidden. It takes flopFactor times the
// operations of a forward pass.
func (b Block) newCase(rows, flopFactor int, build func(b Block, rows int) *measure.Workload) measure.Case {
	products := 2
	if b.Gated {
		products = 3
	}
	return measure.Case{
		Function:      fmt.Sprint("ffn", b.Dim),
		Label:         fmt.Sprintf("%v, %d×%d", b, rows, b.Dim),
		Shape:         []int{rows, b.Dim, b.Hidden},
		OverheadShape: []int{1, tinyWidth, tinyWidth},
		Units:         int64(2*flopFactor*products*rows) * int64(b.Dim*b.Hidden),
		Build: func(shape []int) *measure.Workload {
			return build(Block{shape[1], shape[2], b.Gated, b.bfloat16}, shape[0])
		},
	}
}

// Inference returns the case of a forward pass.
func (b Block) Inference(rows int) measure.Case {
	return b.newCase(rows, 1, func(b Block, rows int) *measure.Workload {
		w := &measure.Workload{Op: "block"}
		x := w.AddInput([]int{rows, b.Dim}, (*rand.Rand).NormFloat64)
		infer(w, b.reuseLayers(w), x, []int{rows, b.Dim})
		return w
	})
}

// Training returns the case of a forward and a backward pass.
func (b Block) Training(rows int) measure.Case {
	return b.newCase(rows, 3, func(b Block, rows int) *measure.Workload {
		w := &measure.Workload{Op: "block_train"}
		x := w.AddInput([]int{rows, b.Dim}, (*rand.Rand).NormFloat64)
		train(w, b.addLayers(w), x, []int{rows, b.Dim})
		return w
	})
}

// latest is the last block made for inference. Making its weights, and sending them to
// the workers, takes longer than timing a few rows does.
var latest struct {
	block   Block
	ffn     *nn.FeedForward
	weights []tensor.Tensor
}

// reuseLayers is addLayers for a workload that has one input so far, and never trains.
func (b Block) reuseLayers(w *measure.Workload) *nn.FeedForward {
	if b.Dim == tinyWidth {
		return b.addLayers(w)
	}
	if latest.block != b {
		latest.block, latest.ffn = b, b.addLayers(w)
		latest.weights = w.Inputs[1:]
	} else {
		w.Inputs = append(w.Inputs, latest.weights...)
	}
	w.Weights = fmt.Sprint(b, b.bfloat16)
	return latest.ffn
}

// addLayers returns a random block, and adds its parameters to the inputs in their order.
func (b Block) addLayers(w *measure.Workload) *nn.FeedForward {
	first := b.addLinear(w, b.Dim, b.Hidden)
	if b.Gated {
		up := b.addLinear(w, b.Dim, b.Hidden)
		return nn.NewGatedFeedForward(first, up, activations.Func("silu"), b.addLinear(w, b.Hidden, b.Dim))
	}
	return nn.NewFeedForward(first, activations.Func("gelu"), 0, b.addLinear(w, b.Hidden, b.Dim))
}

func (b Block) addLinear(w *measure.Workload, in, out int) *nn.Linear {
	uniform := tensor.InitialWeight(in)
	weight := w.AddInput([]int{out, in}, uniform)
	var bias []float32
	if !b.Gated {
		bias = w.AddInput([]int{out}, uniform)
	}
	if !b.bfloat16 {
		return nn.LinearFrom(in, out, weight, bias)
	}
	rounded := make([]ogive.BFloat16, len(weight))
	ogive.Convert(rounded, weight)
	ogive.Convert(weight, rounded)
	return nn.LinearFrom(in, out, rounded, bias)
}

package nn

import (
	"math/rand/v2"

	"github.com/ogive-go/ogive/internal/engine"
)

// fuse returns the steps that a Sequential runs for its layers, and their shapes, given those of the layers.
// A BatchNorm2d becomes one step with an Activation after it, and with a MaxPool2d of 2×2 after that.
func fuse(layers []Layer, shapes []rowShape) (steps []Layer, stepShapes []rowShape) {
	for i := 0; i < len(layers); {
		step, count := firstStep(layers[i:])
		steps, stepShapes = append(steps, step), append(stepShapes, shapes[i])
		i += count
	}
	return steps, append(stepShapes, shapes[len(layers)])
}

// firstStep returns the step that starts a chain, and the count of layers in it.
func firstStep(layers []Layer) (Layer, int) {
	var next [3]Layer
	copy(next[:], layers)
	norm, isNorm := next[0].(*BatchNorm2d)
	activation, isActivation := next[1].(Activation)
	if !isNorm || !isActivation {
		return layers[0], 1
	}
	block := &normBlock{BatchNorm2d: norm, activation: engine.Func(activation.Func)}
	if pool, ok := next[2].(*MaxPool2d); ok && pool.engine.Halving().Channels == norm.width() {
		block.pool = pool.engine.Halving()
		return block, 3
	}
	return block, 2
}

// A normBlock is the step for an [engine.NormBlock]. Its Sequential checks the sizes, and keeps x until Backward.
type normBlock struct {
	*BatchNorm2d
	activation engine.Func
	pool       engine.Halving
}

func (b *normBlock) block() engine.NormBlock {
	return engine.NormBlock{Norm: b.engine(), Activation: b.activation, Pool: b.pool}
}

func (b *normBlock) Forward(dst, x []float32) { b.block().Forward(dst, x) }

func (b *normBlock) Train(dst, x []float32, _ *rand.Rand) {
	if b.beginBatch(dst, x, false); len(x) > 0 {
		b.block().Train(dst, x, b.stats)
	}
}

func (b *normBlock) Backward(dx, dy, x []float32) {
	if x = b.BeginBackward(x); len(x) > 0 {
		b.block().Backward(dx, b.weight.Grad, b.bias.Grad, dy, x, b.stats)
	}
}

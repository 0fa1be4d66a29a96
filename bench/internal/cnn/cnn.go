// Package cnn is the convolutional network that bench trains. peers/torch_cnn.py has the same one in PyTorch.
package cnn

import (
	"math/rand/v2"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/nn"
	"github.com/ogive-go/ogive/optim"
)

// A step takes Batch grey images of Side×Side pixels.
const Batch, Side = 64, 28

const classCount = 10

// A Model has four 3×3 convolutions, each with batch norm and ReLU, max pooling after every second one, and a Linear.
type Model struct {
	*nn.Sequential
	Flops int64 // of the products in a step: three times those of the forward pass

	logits  []float32
	classes []int
}

// New returns a Model with random weights.
func New(rng *rand.Rand) *Model {
	m := &Model{logits: make([]float32, Batch*classCount), classes: make([]int, Batch)}
	for i := range m.classes {
		m.classes[i] = i % classCount
	}
	var layers []nn.Layer
	shape, products := nn.ImageShape{Channels: 1, Height: Side, Width: Side}, 0
	for i, channels := range []int{16, 16, 32, 32} {
		conv := nn.NewConv2d(shape, channels, nn.Window{Size: 3, Padding: 1}, nn.Uniform, rng).WithoutBias()
		layers = append(layers, conv, nn.NewBatchNorm2d(channels), nn.Activation{Func: ogive.MustParse("relu")})
		products, shape = products+9*shape.Len()*channels, conv.Output()
		if i%2 == 1 {
			pool := nn.NewMaxPool2d(shape, nn.Window{Size: 2})
			layers, shape = append(layers, pool), pool.Output()
		}
	}
	m.Sequential = nn.NewSequential(append(layers, nn.NewFlatten(shape), nn.NewLinear(shape.Len(), classCount, nn.Uniform, rng))...)
	m.Flops = 3 * 2 * Batch * int64(products+shape.Len()*classCount)
	return m
}

// Fit takes a step of AdamW for each of losses, which it sets. It cycles through the batches in images.
func (m *Model) Fit(losses, images []float32) {
	const batchSize = Batch * Side * Side
	optimizer := optim.NewAdamW(m.Parameters(), 1e-3, 0.01)
	for step := range losses {
		x := images[step*batchSize%len(images):][:batchSize]
		m.Train(m.logits, x, nil)
		losses[step] = float32(nn.CrossEntropy(m.logits, m.logits, m.classes))
		m.Backward(nil, m.logits, x)
		optimizer.Step()
	}
}

package nn_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/nn"
)

// A small classifier of 28×28 images. Each layer's Output gives the shape that the next one takes.
func ExampleConv2d() {
	rng := rand.New(rand.NewPCG(1, 0))
	image := nn.ImageShape{Channels: 1, Height: 28, Width: 28}
	conv := nn.NewConv2d(image, 16, nn.Window{Size: 3, Padding: 1}, nn.He, rng).WithoutBias()
	pool := nn.NewMaxPool2d(conv.Output(), nn.Window{Size: 2})
	network := nn.NewSequential(
		conv, nn.NewBatchNorm2d(16), nn.Activation{Func: ogive.MustParse("relu")}, pool,
		nn.NewFlatten(pool.Output()), nn.NewLinear(pool.Output().Len(), 10, nn.Glorot, rng),
	)

	images, logits := make([]float32, 64*image.Len()), make([]float32, 64*10)
	network.Forward(logits, images)
	fmt.Println(pool.Output())
	for _, p := range network.Parameters() {
		fmt.Println(p.Name, p.Shape)
	}
	// Output:
	// 14×14 pixels with 16 channels
	// 0.weight [16 1 3 3]
	// 1.weight [16]
	// 1.bias [16]
	// 5.weight [10 3136]
	// 5.bias [10]
}

// Gelu is the program of docs/tutorial.md: GELU on a slice, its gradient, and a Transformer's feed-forward block.
package main

import (
	"fmt"
	"math/rand/v2"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/nn"
)

func main() {
	x := []float32{-2, -1, 0, 1, 2}
	y := make([]float32, len(x))
	ogive.GELU(y, x)
	fmt.Printf("values:    %.4f\n", y)

	dy := []float32{1, 1, 1, 1, 1} // the gradient of a loss by y
	dx := make([]float32, len(x))
	ogive.GELUBackward(dx, dy, x)
	fmt.Printf("gradients: %.4f\n", dx)

	// Linear, GELU, a dropout of 0.1 in training, and Linear again.
	const tokens, width, hidden = 32 * 100, 512, 2048
	rng := rand.New(rand.NewPCG(1, 2))
	up, down := nn.NewLinear(width, hidden, nn.Uniform, rng), nn.NewLinear(hidden, width, nn.Uniform, rng)
	block := nn.NewFeedForward(up, ogive.MustParse("gelu"), 0.1, down)

	in, out := make([]float32, tokens*width), make([]float32, tokens*width) // a row for each token
	for i := range in {
		in[i] = float32(rng.NormFloat64())
	}
	block.Forward(out, in)
	fmt.Printf("block:     %.3f\n", out[:4])
}

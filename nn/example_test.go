package nn_test

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/nn"
	"github.com/ogive-go/ogive/optim"
)

// The block of the original Transformer's size, with GELU and a dropout of 0.1, on
// 32 sequences of 100 tokens.
func ExampleFeedForward() {
	const batch, tokens, dim, hidden = 32, 100, 512, 2048
	rng := rand.New(rand.NewPCG(1, 2))
	block := nn.NewFeedForward(
		nn.NewLinear(dim, hidden, nn.Uniform, rng),
		ogive.MustParse("gelu"), 0.1,
		nn.NewLinear(hidden, dim, nn.Uniform, rng))

	x := make([]float32, batch*tokens*dim)
	for i := range x {
		x[i] = float32(rng.NormFloat64())
	}
	y := make([]float32, len(x))
	block.Forward(y, x) // each token is a row

	var squares float64
	for _, v := range y {
		squares += float64(v * v)
	}
	fmt.Printf("%d rows of %d, mean square %.2f\n", len(y)/block.Dim(), block.Dim(), squares/float64(len(y)))
	// Output: 3200 rows of 512, mean square 0.04
}

// A small network learns exclusive or, by gradient descent on the squared error.
func ExampleSequential() {
	rng := rand.New(rand.NewPCG(1, 2))
	net := nn.NewSequential(
		nn.NewLinear(2, 8, nn.Glorot, rng),
		nn.Activation{Func: ogive.MustParse("tanh")},
		nn.NewLinear(8, 1, nn.Glorot, rng))
	parameters := net.Parameters()

	x, want := []float32{0, 0, 0, 1, 1, 0, 1, 1}, []float32{-1, 1, 1, -1}
	y, dy := make([]float32, 4), make([]float32, 4)
	for range 1000 {
		net.Train(y, x, rng)
		for i := range y {
			dy[i] = y[i] - want[i]
		}
		nn.ZeroGrad(parameters)
		net.Backward(nil, dy, x)
		for _, p := range parameters {
			for i, g := range p.Grad {
				p.Value[i] -= 0.05 * g
			}
		}
	}

	net.Freeze()
	net.Forward(y, x)
	fmt.Printf("%.1f\n", y)
	// Output: [-1.0 1.0 1.0 -1.0]
}

// A classifier learns which quadrant a point lies in, and a second network takes over its weights from a file.
func ExampleSave() {
	rng := rand.New(rand.NewPCG(1, 2)) // of math/rand/v2, and the only source of randomness
	net := nn.NewSequential(
		nn.NewLinear(2, 32, nn.He, rng),
		nn.NewBatchNorm(32),
		nn.Activation{Func: ogive.MustParse("gelu")},
		nn.NewLinear(32, 4, nn.LeCun, rng))

	const steps = 200
	optimizer := optim.NewAdamW(net.Parameters(), 0.03, 0.01)
	optimizer.Decays, optimizer.MaxNorm = optim.Matrices, 1
	schedule := optim.WarmUp(20, optim.Cosine(0.03, 0.003, steps-20))

	x, classes := []float32{1, 1, -1, 1, -1, -1, 1, -1}, []int{0, 1, 2, 3}
	logits := make([]float32, 4*len(classes))
	for step := range steps {
		net.Train(logits, x, rng)
		nn.CrossEntropy(logits, logits, classes) // which leaves the gradient in logits
		net.Backward(nil, logits, x)
		optimizer.Rate = schedule(step)
		optimizer.Step()
	}
	net.Freeze()

	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is temporary
	path := filepath.Join(dir, "quadrants.safetensors")
	loaded := nn.NewSequential(nn.NewLinear(2, 32, nn.He, rng), nn.NewBatchNorm(32), net.Layers()[2], nn.NewLinear(32, 4, nn.He, rng))
	if err := nn.Save(path, net); err != nil {
		log.Panic(err)
	}
	if err := nn.Load(path, loaded); err != nil {
		log.Panic(err)
	}
	loaded.Forward(logits, x)
	fmt.Printf("%d parameters, loss %.2f\n", nn.CountParameters(loaded), nn.CrossEntropy(nil, logits, classes))
	// Output: 292 parameters, loss 0.00
}

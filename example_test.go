package ogive_test

import (
	"fmt"
	"math"

	"github.com/ogive-go/ogive"
)

func Example() {
	x := []float32{-2, -1, 0, 1, 2}
	y := make([]float32, len(x))
	ogive.GELU(y, x)
	fmt.Printf("%.4f\n", y)
	// Output: [-0.0455 -0.1587 0.0000 0.8413 1.9545]
}

// An output may be the very slice of an input.
func Example_inPlace() {
	x := []float64{-2, -1, 1, 2}
	ogive.LeakyReLU(x, x, 0.2)
	fmt.Println(x)
	// Output: [-0.4 -0.2 1 2]
}

// The backward pass takes the gradient of the output, and the input of the forward pass.
func ExampleGELUBackward() {
	x := []float32{-1, 0, 1}
	dy := []float32{1, 1, 10}
	dx := make([]float32, len(x))
	ogive.GELUBackward(dx, dy, x)
	fmt.Printf("%.4f\n", dx)
	// Output: [-0.0833 0.5000 10.8332]
}

func ExampleForward() {
	x := []float32{-1, 0.5, 3}
	y := make([]float32, len(x))
	for _, name := range []string{"silu", "elu(0.5)", "jax:gelu"} {
		f, err := ogive.Parse(name)
		if err != nil {
			fmt.Println(err)
			return
		}
		ogive.Forward(f, y, x)
		fmt.Printf("%-9v %.4f\n", f, y)
	}
	// Output:
	// silu      [-0.2689 0.3112 2.8577]
	// elu(0.5)  [-0.3161 0.5000 3.0000]
	// gelu_tanh [-0.1588 0.3457 2.9964]
}

// SwiGLU, as in Llama's feed-forward block.
func ExampleGated() {
	gate := []float32{-1, 1, 2}
	up := []float32{10, 10, 10}
	ogive.Gated(ogive.MustParse("silu"), gate, gate, up)
	fmt.Printf("%.3f\n", gate)
	// Output: [-2.689 7.311 17.616]
}

// Large logits do not overflow, and an entry masked with −Inf gets exactly 0.
func ExampleSoftmax() {
	masked := float32(math.Inf(-1))
	logits := []float32{
		1, 2, 3,
		1000, 1000, masked,
	}
	p := make([]float32, len(logits))
	ogive.Softmax(p, logits, []int{2, 3}, -1)
	fmt.Printf("%.3f\n%v\n", p[:3], p[3:])
	// Output:
	// [0.090 0.245 0.665]
	// [0.5 0.5 0]
}

// One slope for each of two channels, in data of shape (batch, channels, length).
func ExamplePReLU() {
	x := []float32{
		-4, -2, 2,
		-4, -2, 2,
	}
	ogive.PReLU(x, x, []float32{0.25, 0.5}, []int{1, 2, 3}, 1)
	fmt.Println(x)
	// Output: [-1 -0.5 2 -2 -1 2]
}

// Every function takes the 16-bit types as they are.
func ExampleConvert() {
	x := []float32{-1, 0.5, 2}
	half := make([]ogive.BFloat16, len(x))
	ogive.Convert(half, x)
	ogive.Tanh(half, half)
	ogive.Convert(x, half)
	fmt.Println(x)
	// Output: [-0.76171875 0.46289062 0.96484375]
}

func ExampleSetMaxThreads() {
	// A server that already has a request for each core gains nothing from more threads.
	previous := ogive.SetMaxThreads(1)
	defer ogive.SetMaxThreads(previous)

	x := make([]float32, 1<<20)
	ogive.Sigmoid(x, x) // on this goroutine alone
	fmt.Println(x[0], x[len(x)-1])
	// Output: 0.5 0.5
}

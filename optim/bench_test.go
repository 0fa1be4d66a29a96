package optim_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/ogive-go/ogive/nn"
)

// BenchmarkStep includes a copy of the gradient, since each step zeroes it.
func BenchmarkStep(b *testing.B) {
	for _, name := range []string{"adamw", "adamw_recipe", "sgd"} {
		for _, size := range []int{25_000, 800_000} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				p, gradient := nn.Parameter{Value: make([]float32, size), Grad: make([]float32, size)}, make([]float32, size)
				nn.LeCun(gradient, 1, 1, rand.New(rand.NewPCG(1, 2)))
				optimizer := optimizers[name]([]nn.Parameter{p})
				for b.Loop() {
					copy(p.Grad, gradient)
					optimizer.Step()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(size), "ns/weight")
			})
		}
	}
}

package optim

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ogive-go/ogive/internal/verify/testkit"
	"github.com/ogive-go/ogive/nn"
)

// follow checks some steps against rule, which moves one float64 with its own two running means.
func follow(t *testing.T, start func([]nn.Parameter) (step func(float32)), rule func(state *[3]float64, grad, step float64)) {
	testkit.ForEachISA(t, func(t *testing.T) {
		const size, split, scale = 2*blockSize + 37, 5, 0.5
		rng := rand.New(rand.NewPCG(1, 2))
		value, grad, want := make([]float32, size), make([]float32, size), make([][3]float64, size)
		step := start([]nn.Parameter{{Value: value[:split], Grad: grad[:split]}, {Value: value[split:], Grad: grad[split:]}})
		for n := 1; n <= 10; n++ {
			for i := range grad {
				grad[i] = float32(rng.NormFloat64() * math.Pow(10, -float64(i%12)))
				rule(&want[i], scale*float64(grad[i]), float64(n))
			}
			step(scale)
			if slices.Max(grad) != 0 || slices.Min(grad) != 0 {
				t.Fatal("the gradients were not zeroed")
			}
		}
		for i, v := range value {
			if !(math.Abs(float64(v)-want[i][0]) <= 1e-6) {
				t.Fatalf("element %d is %v, want %v", i, v, want[i][0])
			}
		}
	})
}

func TestAdam(t *testing.T) {
	follow(t, func(p []nn.Parameter) func(float32) { return NewAdam(p, 0.1).Step }, func(s *[3]float64, g, n float64) {
		s[1], s[2] = 0.9*s[1]+0.1*g, 0.999*s[2]+0.001*g*g
		s[0] -= 0.1 * s[1] / (1 - math.Pow(0.9, n)) / (math.Sqrt(s[2]/(1-math.Pow(0.999, n))) + 1e-8)
	})
}

func TestSGD(t *testing.T) {
	follow(t, func(p []nn.Parameter) func(float32) { return NewSGD(p, 0.1, 0.9).Step }, func(s *[3]float64, g, _ float64) {
		s[1] = 0.9*s[1] + g
		s[0] -= 0.1 * s[1]
	})
}

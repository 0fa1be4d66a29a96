// Package optim updates parameters from their gradients, as torch.optim does.
package optim

import (
	"math"
	"time"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/parallel"
	"github.com/ogive-go/ogive/nn"
)

// blockSize is how many elements go through several kernels in a row, while they stay in the L1 cache.
const blockSize = 1024

// A block is a run of one parameter's elements, with their running means.
type block struct{ value, grad, mean, power []float32 }

type blocks []block

func blocksOf(parameters []nn.Parameter, needPowers bool) (all blocks) {
	for _, p := range parameters {
		means, powers := make([]float32, len(p.Value)), []float32(nil)
		if needPowers {
			powers = make([]float32, len(p.Value))
		}
		for i := 0; i < len(p.Value); i += blockSize {
			cut := func(s []float32) []float32 { return s[min(i, len(s)):min(i+blockSize, len(s))] }
			all = append(all, block{cut(p.Value), cut(p.Grad), cut(means), cut(powers)})
		}
	}
	return all
}

// each updates the blocks, and zeroes their gradients, which update may use as room.
func (all blocks) each(update func(b *block)) {
	// Few blocks are better left in the cache of the core that made their gradients.
	const blockWork, fewBlocks = 250 * time.Nanosecond, 100
	parallel.For(len(all), time.Duration(max(len(all)-fewBlocks, 0))*blockWork, func(i int) {
		update(&all[i])
		clear(all[i].grad)
	})
}

// Adam is torch.optim.Adam with its default betas and epsilon.
type Adam struct {
	blocks blocks
	rate   float64
	steps  int
}

// NewAdam returns an Adam with the given learning rate.
func NewAdam(parameters []nn.Parameter, rate float64) *Adam {
	return &Adam{blocks: blocksOf(parameters, true), rate: rate}
}

// Step updates the parameters from scale times their gradients, which it then zeroes.
func (a *Adam) Step(scale float32) {
	const beta1, beta2, epsilon = 0.9, 0.999, 1e-8
	a.steps++
	step := engine.AdamStep{
		Beta1: beta1, GradientWeight: (1 - beta1) * float64(scale),
		Beta2: beta2, SquareWeight: math.Sqrt(1-beta2) * float64(scale),
		Unbias: 1 / math.Sqrt(1-math.Pow(beta2, float64(a.steps))), Epsilon: epsilon,
		Rate: a.rate / (1 - math.Pow(beta1, float64(a.steps))),
	}
	a.blocks.each(func(b *block) { step.Apply(b.value, b.grad, b.mean, b.power) })
}

// SGD is torch.optim.SGD.
type SGD struct {
	blocks         blocks
	rate, momentum float64
}

// NewSGD returns an SGD with the given learning rate and momentum.
func NewSGD(parameters []nn.Parameter, rate, momentum float64) *SGD {
	return &SGD{blocksOf(parameters, false), rate, momentum}
}

// Step updates the parameters from scale times their gradients, which it then zeroes.
func (s *SGD) Step(scale float32) {
	s.blocks.each(func(b *block) { engine.SGDStep(b.value, b.grad, b.mean, s.rate, s.momentum, float64(scale)) })
}

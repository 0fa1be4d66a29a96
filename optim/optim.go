// Package optim updates parameters from their gradients, as torch.optim does.
package optim

import (
	"math"
	"slices"
	"time"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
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

func run(k *kernel.Map, dst, x, y []float32, p, q float64) {
	kernel.MapOf[float32](k)(dst, x, y, float32(p), float32(q))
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
	rate := a.rate / (1 - math.Pow(beta1, float64(a.steps)))
	unbias := 1 / math.Sqrt(1-math.Pow(beta2, float64(a.steps)))
	a.blocks.each(func(b *block) {
		run(&kernel.Blend, b.mean, b.mean, b.grad, beta1, (1-beta1)*float64(scale))
		run(&kernel.BlendSquare, b.power, b.power, b.grad, beta2, math.Sqrt(1-beta2)*float64(scale))
		run(&kernel.OverRoot, b.grad, b.mean, b.power, unbias, epsilon)
		run(&kernel.Combine, b.value, b.value, b.grad, 1, -rate)
	})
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
	s.blocks.each(func(b *block) {
		run(&kernel.Blend, b.mean, b.mean, b.grad, s.momentum, float64(scale))
		run(&kernel.Combine, b.value, b.value, b.mean, 1, -s.rate)
	})
}

// SumOfSquares returns Σx². It is right even where the squares do not fit a float32.
func SumOfSquares(x []float32) (sum float64) {
	buffer := memory.Borrow()
	defer buffer.Release()
	stats, wide := &memory.Take[kernel.Stats[float64]](buffer, 1)[0], memory.Take[float64](buffer, blockSize)
	for block := range slices.Chunk(x, blockSize) {
		kernel.ToFloat64.Form()(wide[:len(block)], block)
		kernel.PassOf[float64](&kernel.Dot, kernel.RowLayout(len(block)))(nil, wide, wide, stats, 1, len(block), len(block), false)
		sum += stats[kernel.Total][0]
	}
	return sum
}

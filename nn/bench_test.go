package nn_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/nn"
)

func BenchmarkFeedForward(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	block := nn.NewFeedForward(nn.NewLinear(512, 2048, nn.He, rng), ogive.MustParse("gelu"), 0, nn.NewLinear(2048, 512, nn.He, rng))
	for _, rows := range []int{1, 16, 3200} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			x, dst := make([]float32, rows*block.Dim()), make([]float32, rows*block.Dim())
			nn.Normal(1)(x, 1, 1, rng)
			for b.Loop() {
				block.Forward(dst, x)
			}
			b.ReportMetric(4*float64(len(x))*float64(block.Hidden())*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
		})
	}
}

func BenchmarkNorms(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, kind := range []struct {
		name string
		make func(width int) nn.Layer
	}{
		{"LayerNorm", func(width int) nn.Layer { return nn.NewLayerNorm(width) }},
		{"RMSNorm", func(width int) nn.Layer { return nn.NewRMSNorm(width) }},
		{"BatchNorm", func(width int) nn.Layer { return nn.NewBatchNorm(width) }},
	} {
		for _, size := range [][2]int{{2, 768}, {32, 64}, {768, 128}, {128, 768}, {50176, 16}, {4096, 1024}} {
			x, dy := make([]float32, size[0]*size[1]), make([]float32, size[0]*size[1])
			y, layer := make([]float32, len(x)), kind.make(size[1])
			nn.LeCun(x, 1, 1, rng)
			nn.LeCun(dy, 1, 1, rng)
			b.Run(fmt.Sprintf("%s/%dx%d/Forward", kind.name, size[0], size[1]), func(b *testing.B) {
				for b.Loop() {
					layer.Forward(y, x)
				}
			})
			b.Run(fmt.Sprintf("%s/%dx%d/Train", kind.name, size[0], size[1]), func(b *testing.B) {
				for b.Loop() {
					layer.Train(y, x, nil)
					layer.Backward(y, dy, x)
				}
			})
		}
	}
}

// BenchmarkFrozen times one row through a bfloat16 block of 69 MB, and reports the live heap, in each state of its weights.
func BenchmarkFrozen(b *testing.B) {
	block, x := bfloat16Block(2048, 5632), standardNormal(2048, 1)
	y := unset(x)
	run := func(state string) {
		b.Run(state, func(b *testing.B) {
			for b.Loop() {
				block.Forward(y, x)
			}
			b.ReportMetric(float64(liveHeap())/1e6, "MB")
		})
	}
	run("new")
	block.Parameters()
	block.Freeze()
	run("after Parameters and Freeze")
	block.Train(y, x, nil)
	run("thawed")
	held := block.Parameters()
	block.Freeze()
	run("frozen with the slices held")
	runtime.KeepAlive(held)
}

// BenchmarkSmallStep shows the cost of the checks between Train and Backward, which is the same for any batch.
func BenchmarkSmallStep(b *testing.B) {
	for _, width := range []int{16, 128} {
		b.Run(fmt.Sprint(width), func(b *testing.B) {
			rng, gelu := rand.New(rand.NewPCG(1, 2)), nn.Activation{Func: ogive.MustParse("gelu")}
			net := nn.NewSequential(nn.NewLinear(64, width, nn.He, rng), gelu, nn.NewLinear(width, width, nn.He, rng), gelu, nn.NewLinear(width, 10, nn.He, rng))
			x, y := make([]float32, 64*64), make([]float32, 64*10)
			nn.LeCun(x, 1, 1, rng)
			for b.Loop() {
				net.Train(y, x, rng)
				net.Backward(nil, y, x)
			}
		})
	}
}

package contract

import (
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine/isa"
)

// benchmarkSize fits the L2 cache.
const benchmarkSize = 1 << 16

// benchmarkEach times call on every instruction set, on normal inputs.
func benchmarkEach[T ogive.Float](b *testing.B, name string, call func(dst, x, y []T)) {
	random := rand.New(rand.NewPCG(1, 2))
	normal := make([]float64, benchmarkSize)
	for i := range normal {
		normal[i] = 2 * random.NormFloat64()
	}
	dst, x, y := make([]T, benchmarkSize), make([]T, benchmarkSize), make([]T, benchmarkSize)
	ogive.Convert(x, normal)
	copy(y, x)
	for _, level := range isa.Available() {
		b.Run(name+"/"+level.String(), func(b *testing.B) {
			defer isa.Use(level)()
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
			for b.Loop() {
				call(dst, x, y)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/benchmarkSize, "ns/element")
		})
	}
}

func benchmarkCatalogue[T ogive.Float](b *testing.B) {
	for _, name := range ogive.Names() {
		f, err := ogive.New(name)
		if err != nil {
			f = ogive.MustParse(name + "(1,2)")
		}
		benchmarkEach(b, name+"/forward", func(dst, x, _ []T) { ogive.Forward(f, dst, x) })
		benchmarkEach(b, name+"/backward", func(dx, x, dy []T) { ogive.Backward(f, dx, dy, x) })
	}
	shape := []int{64, benchmarkSize / 64}
	benchmarkEach(b, "softmax/forward", func(dst, x, _ []T) { ogive.Softmax(dst, x, shape, -1) })
	benchmarkEach(b, "softmax/backward", func(dx, y, dy []T) { ogive.SoftmaxBackward(dx, dy, y, shape, -1) })
}

func BenchmarkFloat32(b *testing.B)  { benchmarkCatalogue[float32](b) }
func BenchmarkFloat64(b *testing.B)  { benchmarkCatalogue[float64](b) }
func BenchmarkBFloat16(b *testing.B) { benchmarkCatalogue[ogive.BFloat16](b) }
func BenchmarkFloat16(b *testing.B)  { benchmarkCatalogue[ogive.Float16](b) }

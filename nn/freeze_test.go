package nn_test

import (
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/testkit"
	"github.com/ogive-go/ogive/nn"
)

func liveHeap() int64 {
	testkit.CollectIdleMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func bfloat16Block(dim, hidden int) *nn.FeedForward {
	linear := func(in, out int, seed uint64) *nn.Linear {
		weight := make([]ogive.BFloat16, in*out)
		ogive.Convert(weight, standardNormal(in*out, seed))
		return nn.LinearFrom(in, out, weight, nil)
	}
	return nn.NewGatedFeedForward(linear(dim, hidden, 1), linear(dim, hidden, 2), ogive.MustParse("silu"), linear(hidden, dim, 3))
}

func TestFreezeGivesBackTheMemory(t *testing.T) {
	const dim, hidden, rows = 256, 512, 512
	const slack = dim * hidden // half of one matrix
	x := standardNormal(rows*dim, 4)
	chain := nn.NewSequential(nn.NewLayerNorm(dim), nn.NewDropout(0.1), nn.NewRReLU(0.1, 0.2), nn.NewBatchNorm(dim), bfloat16Block(dim, hidden))
	before := liveHeap()
	check := func(after string) {
		if grown := liveHeap() - before; grown > slack {
			t.Errorf("%d more bytes are live after %s", grown, after)
		}
	}

	count := nn.CountParameters(chain)
	for _, tensor := range nn.State(chain) {
		tensor.Read(make([]float32, tensor.Len()))
	}
	path := filepath.Join(t.TempDir(), "chain.safetensors")
	if err := nn.Save(path, chain); err != nil || count != 3*dim*hidden+4*dim {
		t.Fatal(count, err)
	}
	check("counting, reading and saving")
	if err := nn.Load(path, chain); err != nil {
		t.Fatal(err)
	}
	check("loading")

	chain.Parameters()
	chain.Freeze()
	check("Parameters and Freeze")

	nn.ZeroGrad(chain.Parameters())
	y := unset(x)
	chain.Train(y, x, seeded(5))
	chain.Backward(y, y, x)
	chain.Freeze()
	check("a step of training and Freeze")
	runtime.KeepAlive(chain)
	runtime.KeepAlive(x)
}

func TestParametersDoesNotRaceWithForward(t *testing.T) {
	x := standardNormal(3*16, 4)
	for range 5 {
		block := bfloat16Block(16, 70)
		want := inferred(block, x)
		var done atomic.Bool
		var servers sync.WaitGroup
		for range 2 {
			servers.Go(func() {
				for ; !done.Load(); runtime.Gosched() {
					if !slices.Equal(inferred(block, x), want) {
						t.Error("the output changed")
						return
					}
				}
			})
		}
		var readers sync.WaitGroup
		for range 2 {
			readers.Go(func() {
				block.Parameters()
				runtime.GC()
				block.Parameters()
				stateOf(block)
				block.Freeze()
			})
		}
		readers.Wait()
		done.Store(true)
		servers.Wait()
	}
}

// A write through the slices of Parameters takes effect, whatever comes before and after it.
func TestWritesAlwaysTakeEffect(t *testing.T) {
	const in, out = 300, 230 // several checksums
	rng, x := seeded(1), standardNormal(in, 2)
	weight := make([]float32, in*out)
	layer, got, want := nn.LinearFrom(in, out, make([]ogive.Float16, in*out), nil), make([]float32, out), make([]float32, out)
	var held []float32
	for step := range 300 {
		switch rng.IntN(8) {
		case 0:
			held = layer.Parameters()[0].Value
		case 1:
			held = nil
			runtime.GC()
		case 2:
			layer.Freeze()
		case 3:
			layer.Train(got, x, nil)
		case 4:
			weight[rng.IntN(len(weight))]++
			nn.State(layer)[0].Write(weight)
		case 5, 6:
			if i := rng.IntN(len(weight)); held != nil {
				weight[i] += 1 + float32(step/250)/3 // at first a Float16 holds it
				held[i] = weight[i]
			}
		default:
			layer.Forward(got, x)
			nn.LinearFrom(in, out, weight, nil).Forward(want, x)
			if !slices.Equal(got, want) || held != nil && !slices.Equal(held, weight) {
				t.Fatalf("step %d: a write was lost", step)
			}
		}
	}
}

func TestRestoringTheBestEpochAfterFreeze(t *testing.T) {
	const dim = 20
	x := standardNormal(5*dim, 1)
	for name, layer := range projections(dim, 33) {
		want, parameters := inferred(layer, x), layer.Parameters()
		var best [][]float32
		for _, p := range parameters {
			best = append(best, slices.Clone(p.Value))
			clear(p.Value)
		}
		layer.Train(unset(x), x, nil)
		layer.(interface{ Freeze() }).Freeze()
		inferred(layer, x)
		for i, p := range parameters {
			copy(p.Value, best[i])
		}
		runtime.GC() // the slices are dropped by now, before any Forward has seen the writes
		if !slices.Equal(inferred(layer, x), want) {
			t.Errorf("%s was not restored", name)
		}
	}
}

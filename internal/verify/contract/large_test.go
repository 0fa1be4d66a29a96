package contract

import (
	"flag"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ogive-go/ogive"
)

var runLarge = flag.Bool("large", false, "run the checks that need 9 GiB of memory and an idle machine")

func needLarge(t *testing.T) {
	t.Helper()
	if !*runLarge || math.MaxInt == math.MaxInt32 {
		t.Skip("needs a 64-bit machine, and: go test -run Large . -large")
	}
}

func TestLargeIndices(t *testing.T) {
	needLarge(t)
	byType{float32: testLargeIndices[float32], bfloat16: testLargeIndices[bf16]}.run(t)
}

// The data repeats one block, of a length that divides no power of two, so an
// index that wraps reads or writes the wrong value.
func testLargeIndices[T ogive.Float](t *testing.T) {
	defer debug.FreeOSMemory()
	const rows, columns = 7, 1001
	block := normals[T](newRand(), rows*columns, 3)
	blocks := math.MaxInt32/len(block) + 100
	data, slopes := slices.Repeat(block, blocks), slices.Clone(block[:rows])
	for _, step := range []struct {
		name string
		call func(x []T, blocks int)
	}{
		{"GELU", func(x []T, _ int) { ogive.GELU(x, x) }},
		{"LogSoftmax", func(x []T, n int) { ogive.LogSoftmax(x, x, []int{n, rows, columns}, 2) }},
		{"PReLU", func(x []T, n int) { ogive.PReLU(x, x, slopes, []int{n, rows, columns}, 1) }},
		{"Softmax", func(x []T, n int) { ogive.Softmax(x, x, []int{n, rows, columns}, 1) }},
		{"TanhBackward", func(x []T, _ int) { ogive.TanhBackward(x, x, x) }},
	} {
		step.call(block, 1)
		step.call(data, blocks)
		for b := range blocks {
			if !slices.Equal(data[b*len(block):][:len(block)], block) {
				t.Fatalf("%s on %d elements is wrong in the block at %d", step.name, len(data), b*len(block))
			}
		}
	}
}

func TestLargeCallsLetTheCollectorIn(t *testing.T) {
	needLarge(t)
	const n = 100_000_000
	x := slices.Repeat(normals[float32](newRand(), 1000, 3), n/1000)
	y, halves := slices.Clone(x), make([]bf16, n)
	for name, call := range map[string]func(){
		"GELU":                    func() { ogive.GELU(y, x) },
		"Identity":                func() { ogive.Identity(y, x) },
		"MishBackward":            func() { ogive.MishBackward(y, x, x) },
		"Convert":                 func() { ogive.Convert(halves, x) },
		"Convert to its own type": func() { ogive.Convert(y, x) },
		"Softmax of one row":      func() { ogive.Softmax(y, x, []int{n}, 0) },
		"Softmax of short rows":   func() { ogive.Softmax(y, x, []int{n / 10, 10}, 1) },
		"Softmax of long columns": func() { ogive.Softmax(y, x, []int{n / 20, 20}, 0) },
		"PReLU":                   func() { ogive.PReLU(y, x, x[:1], []int{n}, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			// A call that cannot be stopped holds up every collection that meets it.
			// The few longest waits are the operating system's doing.
			waits := collectorWaits(call)
			typical, longest := waits[len(waits)*9/10], waits[len(waits)-1]
			t.Logf("of %d stops, 90%% took under %.3f ms and all under %.3f ms", len(waits), 1e3*typical, 1e3*longest)
			if typical > 1e-3 {
				t.Error("the collector waits more than a millisecond")
			}
		})
	}
}

// collectorWaits collects garbage while call runs over and over. It returns the
// seconds, in rising order, that each stop of the world took.
func collectorWaits(call func()) (waits []float64) {
	read := func() *metrics.Float64Histogram {
		sample := []metrics.Sample{{Name: "/sched/pauses/stopping/gc:seconds"}}
		metrics.Read(sample)
		return sample[0].Value.Float64Histogram()
	}
	var (
		done   atomic.Bool
		caller sync.WaitGroup
	)
	started := make(chan struct{})
	before := read()
	caller.Go(func() {
		for close(started); !done.Load(); {
			call()
		}
	})
	<-started
	for range 25 {
		runtime.GC()
	}
	done.Store(true)
	caller.Wait()
	after := read()
	for i, count := range after.Counts {
		waits = append(waits, slices.Repeat(after.Buckets[i+1:i+2], int(count-before.Counts[i]))...)
	}
	return waits
}

package testkit

import (
	"runtime"
	"runtime/metrics"
	"testing"
)

// Bounded calls read, and fails the test if it allocates more than limit bytes in total. It
// sets no limit on time, because Go's fuzzer already fails an input that takes ten seconds.
func Bounded(tb testing.TB, limit int, read func()) {
	tb.Helper()
	allocated := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	before := allocated()
	read()
	if used := allocated() - before; used > uint64(limit) {
		tb.Errorf("allocated %d bytes; the limit is %d", used, limit)
	}
}

// CollectIdleMemory collects garbage until the scratch memory that nothing is using has gone too.
func CollectIdleMemory() {
	// Finalizers drop that memory after two collections, and a third frees it. All run on one goroutine.
	for range 4 {
		finalized := make(chan struct{})
		runtime.SetFinalizer(new([16]byte), func(*[16]byte) { close(finalized) })
		runtime.GC()
		<-finalized
	}
}

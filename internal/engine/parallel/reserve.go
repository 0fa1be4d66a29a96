package parallel

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// reservedFor is the count of processors that Reserve has provided for.
var reservedFor atomic.Int64

// Reserve makes at once the few allocations that Do would spread over its first hundreds of
// calls, as the timing of the threads has it. J is a job that may become large enough to share.
func Reserve[J Job]() {
	boxes := boxesLike((*J)(nil))
	boxes.put(cmp.Or[any](boxes.get(), new(J)))
	processors := runtime.GOMAXPROCS(0)
	if Threads() == 1 || int64(processors) <= reservedFor.Load() {
		return
	}
	reservedFor.Store(int64(processors))

	// Each helper may still be in an old call, and a caller in two that are nested.
	for range processors + 2 {
		spareCalls.put(&call{ranges: make([]taskRange, processors)})
	}
	// The runtime uses an ended goroutine again, but the processor on which it ended keeps up to
	// 64 to itself. Helpers end on other processors than the caller's, so each would be new until then.
	const keptPerProcessor = 64
	invitations.Lock()
	invitations.calls = slices.Grow(invitations.calls, keptPerProcessor)
	invitations.Unlock()
	var ended sync.WaitGroup
	started := make(chan struct{})
	for range keptPerProcessor * (processors + 1) {
		ended.Go(func() { <-started })
	}
	runtime.Gosched() // as they wait, each processor also gets what it takes to wait for a lock
	close(started)
	ended.Wait()
}

package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func useThreads(t *testing.T, n int) {
	if runtime.GOARCH == "wasm" && n > 1 {
		t.Skip("WebAssembly has one thread")
	}
	previous := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(previous) })
}

// A tally counts the runs of each task, with plain writes for the race detector to watch.
type tally []int

func (c tally) Run(task int) { c[task]++ }

func (c tally) wantEachOnce(t *testing.T) {
	t.Helper()
	for task, runs := range c {
		if runs != 1 {
			t.Errorf("task %d of %d ran %d times", task, len(c), runs)
			return
		}
	}
}

func TestEachTaskRunsOnce(t *testing.T) {
	for _, threads := range []int{1, 2, 7} {
		useThreads(t, threads)
		for _, n := range []int{0, 1, 2, 3, 7, 8, 1000} {
			for _, work := range []time.Duration{0, 2 * Share, time.Millisecond, 1<<63 - 1} {
				c := make(tally, n)
				Do(c, n, work)
				c.wantEachOnce(t)
			}
		}
	}
}

func TestCallsMayBeConcurrentAndNested(t *testing.T) {
	useThreads(t, 8)
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() {
			for range 30 {
				const side = 6
				c := make(tally, side*side)
				For(side, time.Second, func(i int) { Do(c[i*side:], side, time.Second) })
				c.wantEachOnce(t)
			}
		})
	}
	callers.Wait()
}

// settle waits for the helpers of earlier calls to leave.
func settle(t *testing.T) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; {
		if time.Sleep(10 * time.Millisecond); working.Load() == 0 && lingering.Load() == 0 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%d workers and %d lingering helpers remain", working.Load(), lingering.Load())
		}
	}
}

func TestHelpersJoinInAndLeave(t *testing.T) {
	const threads = 3
	useThreads(t, threads)
	settle(t)
	var started, finished atomic.Int32
	all := make(chan struct{})
	For(threads, time.Second, func(task int) {
		if started.Add(1) == threads {
			close(all)
		}
		select {
		case <-all:
		case <-time.After(time.Minute):
			t.Error("the tasks did not run at the same time")
		}
		time.Sleep(time.Duration(task) * 10 * linger) // so that the caller goes to sleep first
		finished.Add(1)
	})
	if got := finished.Load(); got != threads {
		t.Errorf("For returned with %d of %d tasks finished", got, threads)
	}
	settle(t)
	if offer.Load() != nil {
		t.Error("the finished job is still on offer, which keeps its data alive")
	}
}

func TestPanicInTheCallerFreesItsCore(t *testing.T) {
	func() {
		defer func() { _ = recover() }()
		For(1, time.Second, func(int) { panic("task") })
	}()
	settle(t)
}

func TestSmallWorkIsNotWorthwhile(t *testing.T) {
	useThreads(t, 2)
	if Worthwhile(Share) || !Worthwhile(2*Share) {
		t.Error("helpers should start at two shares of work")
	}
	c := make(tally, 8)
	if allocations := testing.AllocsPerRun(10, func() { Do(c, len(c), Share) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
	if useThreads(t, 1); Worthwhile(time.Hour) {
		t.Error("one thread has no helpers")
	}
}

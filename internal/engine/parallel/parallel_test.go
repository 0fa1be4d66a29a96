package parallel

import (
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ogive-go/ogive/internal/verify/testkit"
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
		if time.Sleep(10 * time.Millisecond); working.Load() == 0 && spinning.Load() == 0 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%d workers and %d spinning helpers remain", working.Load(), spinning.Load())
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
		time.Sleep(time.Duration(task) * 10 * maxGap) // so that the caller goes to sleep first
		finished.Add(1)
	})
	if got := finished.Load(); got != threads {
		t.Errorf("For returned with %d of %d tasks finished", got, threads)
	}
	settle(t)
	if offer.Load() != nil {
		t.Error("the finished call is still on offer, which keeps its data alive")
	}
}

// inPair runs two tasks at the same time: one on the caller's goroutine, and one on a helper's.
func inPair(t *testing.T, onCaller, onHelper func()) {
	settle(t)
	var started sync.WaitGroup
	started.Add(2)
	For(2, time.Second, func(task int) {
		started.Done()
		started.Wait()
		[]func(){onCaller, onHelper}[task]()
	})
}

func TestATasksPanicBelongsToTheCaller(t *testing.T) {
	useThreads(t, 2)
	var finished atomic.Bool
	fail := func() { panic(io.EOF) }
	slow := func() {
		time.Sleep(10 * time.Millisecond)
		finished.Store(true)
	}
	for name, tasks := range map[string][2]func(){"caller": {fail, slow}, "helper": {slow, fail}} {
		finished.Store(false)
		if got := testkit.PanicOf(func() { inPair(t, tasks[0], tasks[1]) }); got != any(io.EOF) {
			t.Errorf("a panic on the %s's goroutine reached the caller as %v", name, got)
		}
		if !finished.Load() {
			t.Errorf("a panic on the %s's goroutine ended the call while another task was running", name)
		}
	}
	for failing := range 100 {
		task := func(i int) {
			if i == failing {
				panic(i)
			}
		}
		if got := testkit.PanicOf(func() { For(100, time.Second, task) }); got != failing {
			t.Errorf("the panic of task %d reached the caller as %v", failing, got)
		}
	}
	settle(t)
}

func TestGoexitInAHelperEndsTheCaller(t *testing.T) {
	useThreads(t, 2)
	var caller sync.WaitGroup
	caller.Go(func() {
		inPair(t, func() {}, runtime.Goexit)
		t.Error("For returned although a task did not")
	})
	caller.Wait()
	settle(t)
}

func TestCallsWorkInsideAndAcrossBubbles(t *testing.T) {
	useThreads(t, 4)
	stop := make(chan struct{})
	var outside sync.WaitGroup
	outside.Go(func() { // keeps helpers awake
		for c := make(tally, 64); ; clear(c) {
			select {
			case <-stop:
				return
			default:
				Do(c, len(c), time.Second)
				c.wantEachOnce(t)
			}
		}
	})
	for range 20 {
		synctest.Test(t, func(t *testing.T) {
			// A goroutine from outside the bubble that used this channel would end the process.
			results := make(chan int, 64)
			For(cap(results), time.Second, func(i int) { results <- i })
			synctest.Wait()
			if len(results) != cap(results) {
				t.Errorf("%d of %d tasks ran", len(results), cap(results))
			}
		})
	}
	close(stop)
	outside.Wait()
}

func TestLimitBoundsTheThreads(t *testing.T) {
	useThreads(t, 8)
	defer SetLimit(SetLimit(0))
	for _, limit := range []int{1, 2, 3} {
		settle(t)
		SetLimit(limit)
		var running atomic.Int32
		For(24, time.Second, func(int) {
			if n := int(running.Add(1)); n > limit {
				t.Errorf("%d tasks at once under a limit of %d", n, limit)
			}
			time.Sleep(time.Millisecond)
			running.Add(-1)
		})
	}
	if SetLimit(100); Threads() != 8 {
		t.Errorf("a limit above GOMAXPROCS gives %d threads", Threads())
	}
}

func TestOnlyEnoughWorkWakesAHelper(t *testing.T) {
	const medium = wakeShare / 2
	for range 100 {
		if helpersToWake(3, medium, false) > 0 {
			t.Fatal("a medium call that stands alone woke a helper")
		}
	}
	var woken []int
	for range 8 {
		woken = append(woken, helpersToWake(3, medium, true))
	}
	if want := []int{0, 0, 1, 0, 0, 0, 1, 0}; !slices.Equal(woken, want) {
		t.Errorf("a burst of medium calls woke %v helpers, want %v", woken, want)
	}
	if got := helpersToWake(3, time.Second, false); got != 3 {
		t.Errorf("a large call woke %d of 3 helpers", got)
	}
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

type countingJob struct{ counts *[8]atomic.Int32 }

func (j countingJob) Run(task int) { j.counts[task].Add(1) }

// testing.AllocsPerRun would not do, since it runs on one thread.
func TestDoAllocatesNothingOnSeveralThreads(t *testing.T) {
	testkit.SkipUnderRace(t, "sync.Pool drops items at random")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	const calls = 2000
	j := countingJob{new([8]atomic.Int32)}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range calls {
		Do(j, len(j.counts), 50*time.Microsecond)
	}
	runtime.ReadMemStats(&after)
	if allocations := after.Mallocs - before.Mallocs; allocations > calls/10 { // the first calls warm up
		t.Errorf("%d calls made %d allocations", calls, allocations)
	}
	for task := range j.counts {
		if got := j.counts[task].Load(); got != calls {
			t.Errorf("task %d ran %d times in %d calls", task, got, calls)
		}
	}
}

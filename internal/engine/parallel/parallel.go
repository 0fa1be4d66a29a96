// Package parallel spreads the tasks of one call over idle cores.
//
// Waking a sleeping thread takes longer than many whole calls do. So the caller
// never waits for a helper to start, but takes over whatever tasks are left, and
// a helper lingers for a moment after a call, in case another follows.
package parallel

import (
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sys/cpu"
)

const (
	// Share is the least work worth giving to a helper that is awake.
	Share = 4 * time.Microsecond
	// wakeShare is the least work worth waking a helper for.
	wakeShare = 100 * time.Microsecond
	// linger is how long a helper stays awake for the next call.
	linger = 100 * time.Microsecond
)

var (
	working   atomic.Int32        // callers and helpers that are running tasks
	lingering atomic.Int32        // helpers that are watching offer
	offer     atomic.Pointer[job] // the latest call that wants helpers
	lastEnd   atomic.Int64        // when a call last ended, by now
)

var epoch = time.Now()

func now() time.Duration { return time.Since(epoch) }

// Worthwhile reports whether For might use helpers for work that takes one core
// about this long. If not, a plain loop saves For's allocations.
func Worthwhile(work time.Duration) bool { return work >= 2*Share && runtime.GOMAXPROCS(0) > 1 }

// A Job is a call cut into tasks that may run in any order.
type Job interface{ Run(task int) }

// Do is For on the tasks of j, and allocates nothing unless helpers are worthwhile.
func Do[J Job](j J, n int, work time.Duration) {
	if n > 1 && Worthwhile(work) {
		For(n, work, j.Run)
		return
	}
	for task := range n {
		j.Run(task)
	}
}

// For calls task(i) for each i below n, in any order and perhaps at the same
// time, and returns when all are done. Together they take one core about work.
func For(n int, work time.Duration, task func(i int)) {
	free := runtime.GOMAXPROCS(0) - int(working.Add(1))
	defer working.Add(-1)

	helpers := min(free, n-1, int(min(work/Share, 1<<16))-1)
	awake := int(lingering.Load())
	if helpers > awake && now()-time.Duration(lastEnd.Load()) > linger {
		// This call stands alone, so it must pay for any thread that it wakes.
		helpers = min(helpers, max(awake, int(min(work/wakeShare, 1<<16))-1))
	}
	if helpers > 0 {
		j := newJob(n, helpers+1, task)
		offer.Store(j)
		for range helpers - awake {
			go help(j)
		}
		j.work(0)
		j.wait()
		offer.CompareAndSwap(j, nil)
	} else {
		for i := range n {
			task(i)
		}
	}
	lastEnd.Store(int64(now()))
}

type job struct {
	task   func(int)
	shares []share
	joined atomic.Int32
	left   atomic.Int64  // tasks that are not finished
	done   chan struct{} // closed when there are none
}

// A share is the run of tasks that one worker starts on. Repeated calls then
// find their data in the cache of the same core.
type share struct {
	next atomic.Int64
	end  int64
	_    cpu.CacheLinePad
}

func newJob(n, workers int, task func(int)) *job {
	j := &job{task: task, shares: make([]share, workers), done: make(chan struct{})}
	j.left.Store(int64(n))
	for w := range j.shares {
		j.shares[w].next.Store(int64(n) * int64(w) / int64(workers))
		j.shares[w].end = int64(n) * int64(w+1) / int64(workers)
	}
	return j
}

// work runs the tasks of share w, and then what is left of the others.
func (j *job) work(w int) {
	var finished int64
	for k := range j.shares {
		s := &j.shares[(w+k)%len(j.shares)]
		for i := s.next.Add(1) - 1; i < s.end; i = s.next.Add(1) - 1 {
			j.task(int(i))
			finished++
		}
	}
	if finished > 0 && j.left.Add(-finished) == 0 {
		close(j.done)
	}
}

// wait returns when the helpers have finished the tasks that they took, which is usually at once.
func (j *job) wait() {
	for start := now(); j.left.Load() > 0; {
		if now()-start > linger {
			<-j.done
		}
	}
}

func help(j *job) {
	for ; j != nil; j = nextJob(j) {
		if w := int(j.joined.Add(1)); w < len(j.shares) {
			working.Add(1)
			j.work(w)
			working.Add(-1)
		}
	}
}

// nextJob watches for a job other than last, and returns nil if none comes soon.
func nextJob(last *job) *job {
	lingering.Add(1)
	defer lingering.Add(-1)
	for start := now(); now()-start < linger; runtime.Gosched() {
		for range 2000 {
			if j := offer.Load(); j != nil && j != last {
				return j
			}
		}
	}
	return nil
}

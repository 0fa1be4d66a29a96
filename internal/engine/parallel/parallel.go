// Package parallel spreads the tasks of one call over idle cores.
//
// Waking a sleeping thread takes longer than many whole calls do. So the caller never
// waits for a helper to start, but takes over whatever tasks are left. Helpers are woken
// only for enough work to pay for that, and spin for the next call only while calls
// follow each other closely.
package parallel

import (
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// Share is the least work worth giving to a helper that is awake.
	Share = 4 * time.Microsecond
	// wakeShare is the least work worth waking a helper for.
	wakeShare = 100 * time.Microsecond
	// maxGap is the longest pause between the calls of one burst, and the longest that a helper spins.
	// It must outlast the serial parts of a training step, such as a small model's optimiser.
	maxGap = 300 * time.Microsecond
	// longBurst is how long a burst must last before more calls are expected. A server's
	// request is often a few calls in a row, after which a helper would spin in vain.
	longBurst = time.Millisecond
)

var (
	limit   atomic.Int64 // on the threads, or 0
	working atomic.Int32 // callers and helpers that are running tasks

	burstStart, lastEnd atomic.Int64 // of the latest burst of calls, as times since epoch
	unhelpedWork        atomic.Int64 // of a long burst, since it last woke a helper

	epoch = time.Now()
)

// SetLimit limits Threads to n, or lifts the limit if n is 0. It returns the previous limit.
func SetLimit(n int) int { return int(limit.Swap(int64(n))) }

// Threads returns the most threads that may work at once, callers included.
func Threads() int {
	if n := int(limit.Load()); n > 0 {
		return min(n, runtime.GOMAXPROCS(0))
	}
	return runtime.GOMAXPROCS(0)
}

// Worthwhile reports whether For might use helpers for work that takes one core
// about this long. If not, a plain loop saves For's overhead.
func Worthwhile(work time.Duration) bool { return work >= 2*Share && Threads() > 1 }

// A Job is a call cut into tasks that may run in any order.
type Job interface{ Run(task int) }

// Do is For on the tasks of j, which is a value and not a pointer. Once warm, it allocates nothing.
func Do[J Job](j J, n int, work time.Duration) {
	if n > 1 && Worthwhile(work) {
		runBoxed(&j, n, work)
		return
	}
	for task := range n {
		j.Run(task)
	}
}

// For calls task(i) for each i below n, in any order and perhaps at the same
// time, and returns when all are done. Together they take one core about work.
//
// If a task panics or calls runtime.Goexit, so does For, once no other task is running.
func For(n int, work time.Duration, task func(i int)) { share(funcJob(task), n, work) }

type funcJob func(task int)

func (f funcJob) Run(task int) { f(task) }

// share is For on the tasks of a job.
func share(job Job, n int, work time.Duration) {
	now := time.Now()
	if hasFakeClock(now) {
		runInOrder(n, job)
		return
	}
	free := Threads() - int(working.Add(1))
	defer func() {
		working.Add(-1)
		lastEnd.Store(int64(time.Since(epoch)))
	}()

	work = min(work, time.Second) // which is enough for any count of helpers, and cannot overflow
	inBurst := inLongBurst(now.Sub(epoch))
	wanted, awake := min(free, n-1, int(work/Share)-1), int(spinning.Load())
	woken := helpersToWake(wanted-awake, work, inBurst)
	helpers := min(wanted, awake+woken)
	if helpers <= 0 {
		runInOrder(n, job)
		return
	}
	spinCredit := time.Duration(0)
	if inBurst {
		spinCredit = work
	}
	c := newCall(n, helpers+1, job, spinCredit)
	defer c.leave()
	offer.Store(c)
	defer offer.CompareAndSwap(c, nil)
	for range woken {
		wake(c)
	}
	defer c.finish()
	c.work(0)
}

func runInOrder(n int, job Job) {
	for i := range n {
		job.Run(i)
	}
}

// hasFakeClock reports whether now was read inside a testing/synctest bubble, where times have
// no monotonic reading. Helpers are shared by the whole process, and a goroutine may neither
// outlive its bubble nor use another's channels, so calls there have none.
func hasFakeClock(now time.Time) bool { return now == now.Round(0) } //nolint:staticcheck // Equal would ignore the monotonic reading

// inLongBurst reports whether a call that starts now continues a burst that has lasted longBurst.
func inLongBurst(now time.Duration) bool {
	if now-time.Duration(lastEnd.Load()) > maxGap {
		burstStart.Store(int64(now))
	}
	return now-time.Duration(burstStart.Load()) >= longBurst
}

// helpersToWake returns how many of the missing helpers are paid for by this call's work,
// together with the work that a long burst has done without them.
func helpersToWake(missing int, work time.Duration, inBurst bool) int {
	if missing <= 0 {
		return 0
	}
	if inBurst {
		work += time.Duration(unhelpedWork.Load())
	}
	woken := min(missing, max(int(work/wakeShare)-1, 0))
	if woken > 0 {
		work = 0
	}
	unhelpedWork.Store(int64(work))
	return woken
}

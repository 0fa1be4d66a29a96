package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/cpu"
)

// A call holds the tasks that a caller shares with its helpers. When all have left it, it is used again.
type call struct {
	serial atomic.Uint64 // tells its uses apart
	users  atomic.Int32  // the caller, and the helpers that may read the fields below

	job        Job
	ranges     []taskRange   // one for each worker
	spinCredit time.Duration // how much longer a helper may spin for having taken part

	joined  atomic.Int32            // helpers so far
	left    atomic.Int64            // tasks that are neither finished nor abandoned
	running sync.Mutex              // locked until none is left
	failure atomic.Pointer[failure] // of the first helper whose task did not return
}

// A taskRange is the run of tasks that one worker starts on. Repeated calls then
// find their data in the cache of the same core.
type taskRange struct {
	next atomic.Int64
	end  int64
	_    cpu.CacheLinePad
}

// A failure is the value of a panic, or nil for runtime.Goexit.
type failure struct{ value any }

var (
	lastSerial atomic.Uint64
	spareCalls spares
)

// newCall returns a call whose one user is the caller.
func newCall(n, workers int, job Job, spinCredit time.Duration) *call {
	c, ok := spareCalls.get().(*call)
	if !ok {
		c = new(call)
	}
	c.job, c.spinCredit = job, spinCredit
	if cap(c.ranges) < workers {
		c.ranges = make([]taskRange, workers)
	}
	c.ranges = c.ranges[:workers]
	c.joined.Store(0)
	c.left.Store(int64(n))
	c.running.Lock()
	for w := range c.ranges {
		c.ranges[w].next.Store(int64(n) * int64(w) / int64(workers))
		c.ranges[w].end = int64(n) * int64(w+1) / int64(workers)
	}
	c.serial.Store(lastSerial.Add(1))
	c.users.Store(1)
	return c
}

// enter makes a helper a user of c, unless c is spare. It may have become another call since the helper found it.
func (c *call) enter() bool {
	for {
		users := c.users.Load()
		if users == 0 || c.users.CompareAndSwap(users, users+1) {
			return users > 0
		}
	}
}

// leave ends a use of c.
func (c *call) leave() {
	if c.users.Add(-1) == 0 {
		c.job = nil
		c.failure.Store(nil)
		spareCalls.put(c)
	}
}

// work runs the tasks of a worker's own range, and then what is left of the others.
// It returns how many it took. Worker 0 is the caller.
func (c *call) work(worker int) (taken int64) {
	returned := false
	defer func() {
		if !returned {
			if worker > 0 {
				c.failure.CompareAndSwap(nil, &failure{recover()})
			}
			taken += c.abandon()
		}
		if taken > 0 && c.left.Add(-taken) == 0 {
			c.running.Unlock()
		}
	}()
	for k := range c.ranges {
		r := &c.ranges[(worker+k)%len(c.ranges)]
		for i := r.next.Add(1) - 1; i < r.end; i = r.next.Add(1) - 1 {
			taken++
			c.job.Run(int(i))
		}
	}
	returned = true
	return taken
}

// abandon takes every task that has not started, and returns how many there were.
func (c *call) abandon() (taken int64) {
	for i := range c.ranges {
		r := &c.ranges[i]
		taken += max(r.end-r.next.Swap(r.end), 0)
	}
	return taken
}

// finish waits for the tasks that helpers are running, which usually end at once, and
// then fails as a helper's task did.
func (c *call) finish() {
	done := func() bool { return c.left.Load() == 0 }
	if spinUntil(done, maxGap) == 0 {
		c.running.Lock()
		c.running.Unlock() //nolint:staticcheck // the point is to wait
	}
	switch f := c.failure.Load(); {
	case f == nil:
	case f.value == nil:
		runtime.Goexit()
	default:
		panic(f.value)
	}
}

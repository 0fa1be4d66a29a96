package parallel

import (
	"runtime"
	"sync/atomic"
	"time"
)

var (
	offer    atomic.Pointer[call] // the latest call that wants helpers
	spinning atomic.Int32         // helpers that are watching offer
)

// help joins c and the calls that follow it. It spins between them for no longer than
// the calls that it helped with would have taken, so spinning cannot outweigh the work.
func help(c *call) {
	credit := Share // enough to find the call that has replaced c while the thread woke
	for c != nil {
		if c.join() {
			credit = min(credit+c.spinCredit, maxGap)
		}
		c, credit = nextCall(c, credit)
	}
}

// join works on c if it has room for another helper, and reports whether there was a task to take.
func (c *call) join() bool {
	worker := int(c.joined.Add(1))
	if worker >= len(c.ranges) {
		return false
	}
	working.Add(1)
	defer working.Add(-1)
	return c.work(worker) > 0
}

// nextCall watches for a call other than last, and returns it with the credit that is left.
// It returns nil if the credit runs out first.
func nextCall(last *call, credit time.Duration) (next *call, left time.Duration) {
	spinning.Add(1)
	defer spinning.Add(-1)
	offered := func() bool {
		next = offer.Load()
		return next != nil && next != last
	}
	if left = spinUntil(offered, credit); left == 0 {
		return nil, 0
	}
	return next, left
}

// spinUntil polls done for about the given time, and returns how much of it is left: 0 if
// done stayed false. It counts polls, because some systems' clocks tick only every 16 ms.
func spinUntil(done func() bool, limit time.Duration) (left time.Duration) {
	const pollsPerMicrosecond = 700
	for left = limit; left > 0; left -= time.Microsecond {
		for range pollsPerMicrosecond {
			if done() {
				return left
			}
		}
		runtime.Gosched()
	}
	return 0
}

package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

var (
	offer    atomic.Pointer[call] // the latest call that wants helpers
	spinning atomic.Int32         // helpers that are watching offer
)

// invitations has a call for each helper that is about to start. Passing it as an argument would allocate.
var invitations struct {
	sync.Mutex
	calls []*call
}

// wake starts a helper on c.
func wake(c *call) {
	invitations.Lock()
	invitations.calls = append(invitations.calls, c)
	invitations.Unlock()
	go help()
}

// help joins a call and those that follow it. It spins between them for no longer than
// the calls that it helped with would have taken, so spinning cannot outweigh the work.
func help() {
	invitations.Lock()
	last := len(invitations.calls) - 1
	c := invitations.calls[last]
	invitations.calls = invitations.calls[:last]
	invitations.Unlock()

	credit := Share // enough to find the call that has replaced c while the thread woke
	for c != nil {
		var seen uint64
		if c.enter() {
			if seen = c.serial.Load(); c.join() {
				credit = min(credit+c.spinCredit, maxGap)
			}
			c.leave()
		}
		c, credit = nextCall(seen, credit)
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

// nextCall watches for a call whose serial is not seen, and returns it with the credit that is left.
// It returns nil if the credit runs out first.
func nextCall(seen uint64, credit time.Duration) (next *call, left time.Duration) {
	spinning.Add(1)
	defer spinning.Add(-1)
	offered := func() bool {
		next = offer.Load()
		return next != nil && next.serial.Load() != seen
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

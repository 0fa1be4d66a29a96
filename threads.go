package ogive

import (
	"strconv"

	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// SetMaxThreads limits the threads that a call in this module may use to n, the
// caller's own included, and returns the previous limit. With 1, all work stays on the
// calling goroutine. With 0, the default, the limit is GOMAXPROCS, which also caps any n.
// Concurrent calls share the limit: one takes extra threads only while fewer than n are at work.
//
// Results are the same with any limit. SetMaxThreads is safe to call at any time, and
// panics if n is negative.
func SetMaxThreads(n int) (previous int) {
	if n < 0 {
		panic("ogive: cannot limit the threads to " + strconv.Itoa(n))
	}
	return parallel.SetLimit(n)
}

// Package turn times one turn of a contender: a few milliseconds of repeated calls. bench and
// the workers that are written in Go share it.
package turn

import (
	"math"
	"time"
)

// In its turn a contender runs batches of calls, and the fastest batch counts.
const (
	turnTime   = 6 * time.Millisecond
	batchTime  = 500 * time.Microsecond
	minBatches = 3                     // more than one, since the first runs on cold caches
	longTurn   = 50 * time.Millisecond // once a turn has lasted this long, one batch is enough
)

// Schedule returns the arguments of best_time in peers/worker.py.
func Schedule() map[string]any {
	return map[string]any{"turn": turnTime, "batch": batchTime, "batches": minBatches, "long_turn": longTurn}
}

// Best takes a turn with a function that makes a given number of calls, and returns
// nanoseconds per call. It mirrors best_time in peers/worker.py.
func Best(batch func(calls int)) float64 {
	best, calls, batches := math.Inf(1), 1, 0
	for began := time.Now(); ; {
		if spent := time.Since(began); batches >= minBatches && spent >= turnTime || batches > 0 && spent >= longTurn {
			return best
		}
		start := time.Now()
		batch(calls)
		if elapsed := time.Since(start); elapsed < batchTime {
			calls *= 2
		} else {
			best = min(best, float64(elapsed)/float64(calls))
			batches++
		}
	}
}

// Repeat returns a batch that makes the same call each time.
func Repeat(call func()) (batch func(calls int)) {
	return func(calls int) {
		for range calls {
			call()
		}
	}
}

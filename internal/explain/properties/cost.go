package properties

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/ogive-go/ogive"
)

// costValues is how many values [Cost] computes in a call: few enough to run on
// one core and stay in its L1 cache.
const costValues = 4096

// Cost measures the forward pass of f on standard normal float32 values, in
// nanoseconds per value. It takes a few milliseconds.
func Cost(f ogive.Func) float64 {
	rng := rand.New(rand.NewPCG(1, 1))
	x, y := make([]float32, costValues), make([]float32, costValues)
	for i := range x {
		x[i] = float32(rng.NormFloat64())
	}
	const batch = 16 // calls between readings of the clock
	best := math.Inf(1)
	for range 8 {
		calls, start := 0, time.Now()
		for ; calls == 0 || time.Since(start) < 300*time.Microsecond; calls += batch {
			for range batch {
				ogive.Forward(f, y, x)
			}
		}
		best = min(best, float64(time.Since(start))/float64(calls*costValues))
	}
	return best
}

package properties

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/ogive-go/ogive"
)

// CostValues is how many values [Cost] computes at a time: few enough for one
// core and its first cache.
const CostValues = 4096

// Cost measures the forward pass of f on standard normal float32 values, in
// nanoseconds per value. It takes a few milliseconds.
func Cost(f ogive.Func) float64 {
	rng := rand.New(rand.NewPCG(1, 1))
	x, y := make([]float32, CostValues), make([]float32, CostValues)
	for i := range x {
		x[i] = float32(rng.NormFloat64())
	}
	const batch = 16 // calls between looks at the clock
	best := math.Inf(1)
	for range 8 {
		calls, start := 0, time.Now()
		for ; calls == 0 || time.Since(start) < 300*time.Microsecond; calls += batch {
			for range batch {
				ogive.Forward(f, y, x)
			}
		}
		best = min(best, float64(time.Since(start))/float64(calls*CostValues))
	}
	return best
}

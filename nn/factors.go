package nn

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// factors is the state of a layer that multiplies each element by a random number.
type factors []float32

// apply calls fill for each piece of new factors and then sets that piece of dst to
// x times them. finish, if not nil, gets the piece while it is still in cache.
func (f *factors) apply(dst, x []float32, rng *rand.Rand, fill func(factors, x []float32, source *stream), finish func(dst, factors []float32)) {
	sameRows(dst, x, 1)
	*f = resized(*f, len(x))
	drawPieces(len(x), rng, 3*time.Microsecond, func(from, to int, source *stream) {
		piece := (*f)[from:to]
		fill(piece, x[from:to], source)
		engine.Multiply(dst[from:to], x[from:to], piece)
		if finish != nil {
			finish(dst[from:to], piece)
		}
	})
}

// backward sets dx, unless it is nil, to dy times the factors.
func (f factors) backward(dx, dy []float32) {
	checkTrained(len(dy), len(f))
	if dx == nil {
		return
	}
	sameRows(dx, dy, 1)
	parallel.For((len(f)+drawSize-1)/drawSize, time.Duration(len(f)/16), func(i int) {
		from, to := i*drawSize, min((i+1)*drawSize, len(f))
		engine.Multiply(dx[from:to], dy[from:to], f[from:to])
	})
}

// resized returns n elements with arbitrary contents, in the memory of s if they fit.
func resized(s []float32, n int) []float32 { return slices.Grow(s[:0], n)[:n] }

func checkTrained(gradient, trained int) {
	if gradient != trained {
		panic(fmt.Sprintf("ogive: Backward on %d elements, but the last Train had %d", gradient, trained))
	}
}

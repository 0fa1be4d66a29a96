package nn

import (
	"math/rand/v2"
	"time"

	"github.com/ogive-go/ogive/internal/engine"
)

// randomFactors is the base of the layers that multiply each element by a random number in training.
type randomFactors struct {
	Module
	factors []float32 // of the last Train
	trains  int
}

func (r *randomFactors) init() {
	r.AddTemporaries(&r.factors)
	r.draws = []*int{&r.trains}
}

// Dims returns 0, 0: any width will do.
func (*randomFactors) Dims() (in, out int) { return 0, 0 }

// train works piece by piece. draw fills a piece of the factors, and dst becomes x times
// them. finish, if it is not nil, then gets that piece of dst while it is still in cache.
func (r *randomFactors) train(dst, x []float32, rng *rand.Rand, draw func(factors, x []float32, source *stream), finish func(dst, factors []float32)) {
	sameRows(dst, x, 1)
	r.noteTrain(x)
	r.trains++
	r.factors = resized(r.factors, len(x))
	drawPieces(len(x), rng, 3*time.Microsecond, func(from, to int, source *stream) {
		factors := r.factors[from:to]
		draw(factors, x[from:to], source)
		engine.Multiply(dst[from:to], x[from:to], factors)
		if finish != nil {
			finish(dst[from:to], factors)
		}
	})
}

// backward sets dx, unless it is nil, to dy times the factors.
func (r *randomFactors) backward(dx, dy, x []float32) {
	r.checkBackward(dy, x)
	if dx != nil {
		sameRows(dx, dy, 1)
		engine.Multiply(dx, dy, r.factors)
	}
}

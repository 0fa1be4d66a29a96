package nn

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// A stream is a SplitMix64 generator. It is faster than math/rand's sources, because its state
// advances by one addition, so the processor can overlap the mixing of successive draws.
type stream uint64

func (s *stream) Uint64() uint64 {
	*s += 0x9e3779b97f4a7c15
	z := uint64(*s)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// drawSize is how many elements share a stream of random bits.
const drawSize = 1 << 13

// drawPieces calls draw on pieces that cover n elements, perhaps at the same time.
// Each piece has its own source, seeded from rng, so the result does not depend on the
// threads. cost estimates the time of one whole piece.
func drawPieces(n int, rng *rand.Rand, cost time.Duration, draw func(from, to int, source *stream)) {
	if rng == nil {
		panic("ogive: a random layer or initialiser needs a generator")
	}
	sources := make([]stream, intmath.CeilDiv(n, drawSize))
	for i := range sources {
		sources[i] = stream(rng.Uint64())
	}
	parallel.For(len(sources), cost*time.Duration(n)/drawSize, func(i int) {
		source := sources[i] // a copy, since its neighbours share its cache line
		draw(i*drawSize, min((i+1)*drawSize, n), &source)
	})
}

// biasedBits returns 64 independent bits, each set with probability p < 1.
//
// It compares 64 uniform numbers with p, one binary digit at a time. Each digit
// settles half of those that are left, so about 8 draws settle all.
func biasedBits(p float64, source *stream) uint64 {
	var below uint64
	undecided := uint64(math.MaxUint64)
	for digits := uint64(p * (1 << 64)); undecided != 0 && digits != 0; digits <<= 1 {
		differs := undecided & source.Uint64()
		below |= differs & -(digits >> 63)
		undecided &^= differs
	}
	return below
}

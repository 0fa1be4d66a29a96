package trial

import (
	"math/rand/v2"

	"github.com/ogive-go/ogive/internal/engine/intmath"
)

// batches deals out the training examples, in a new random order on each pass.
type batches struct {
	ids  []int32
	size int
	rng  *rand.Rand

	perPass  int // examples
	perEpoch int // batches
	order    permutation
	dealt    int // of this pass's examples
}

// newBatches returns batches of the given size. The last of a pass is smaller, or is dropped if onlyFull is set.
func newBatches(ids []int32, size int, onlyFull bool, rng *rand.Rand) *batches {
	n := len(ids)
	// Batch normalisation cannot take one row, and a step on it is mostly noise.
	if rest := n % size; n > size && (onlyFull || rest == 1) {
		n -= rest
	}
	return &batches{ids: ids, size: size, rng: rng, perPass: n, perEpoch: intmath.CeilDiv(n, size), dealt: n}
}

// next returns the next batch, in the memory of dst.
func (b *batches) next(dst []int32) []int32 {
	if b.dealt == b.perPass {
		b.order, b.dealt = newPermutation(len(b.ids), b.rng), 0
	}
	dst = dst[:0]
	for end := min(b.dealt+b.size, b.perPass); b.dealt < end; b.dealt++ {
		dst = append(dst, b.ids[b.order.at(b.dealt)])
	}
	return dst
}

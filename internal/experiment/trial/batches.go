package trial

import (
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive/internal/engine/intmath"
)

// batches deals out the training examples, in a new random order on each pass.
type batches struct {
	examples Examples
	size     int
	rng      *rand.Rand
	recorded []Batch // if there are any, they are dealt in place of new ones

	perPass  int // examples
	perEpoch int // batches
	order    permutation
	dealt    int // of this pass's examples
	ids      []int32
}

// newBatches returns the batches of a split. The last of a pass is smaller or, under a budget of steps, is dropped.
func (e *experiment) newBatches(s *drawnSplit) *batches {
	n := len(s.Train.IDs)
	// Batch normalisation cannot take one row, and a step on it is mostly noise.
	if rest := n % e.Batch; n > e.Batch && (e.Steps > 0 || rest == 1) {
		n -= rest
	}
	return &batches{
		examples: s.Train, size: e.Batch, rng: random(e.Seed, s.index, forBatches), recorded: s.recorded,
		perPass: n, perEpoch: intmath.CeilDiv(n, e.Batch), dealt: n,
	}
}

// next returns the next batch, which may be in the memory of buffer. The caller must not change it.
func (b *batches) next(buffer *Batch) *Batch {
	if len(b.recorded) > 0 {
		buffer, b.recorded = &b.recorded[0], b.recorded[1:]
		return buffer
	}
	if b.dealt == b.perPass {
		b.order.shuffle(len(b.examples.IDs), b.rng)
		b.dealt = 0
	}
	b.ids = b.ids[:0]
	for end := min(b.dealt+b.size, b.perPass); b.dealt < end; b.dealt++ {
		b.ids = append(b.ids, b.examples.IDs[b.order.at(b.dealt)])
	}
	b.examples.Encode(buffer, b.ids)
	return buffer
}

// MaxSharedBytes limits the memory of the batches that brief trainings share.
const MaxSharedBytes = 16 << 20

// record returns the next count batches, for many trainings to share, or nil if they would take much memory.
func (b *batches) record(count int) (recorded []Batch) {
	var buffer Batch
	for range count {
		batch := b.next(&buffer)
		if 4*(len(batch.X)+len(batch.Y)) > MaxSharedBytes/count {
			return nil
		}
		recorded = append(recorded, Batch{slices.Clone(batch.X), slices.Clone(batch.Y)})
	}
	return recorded
}

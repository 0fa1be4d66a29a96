package engine

import (
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// BinaryCrossEntropy returns the sum of the losses of a few thousand logits x, on the caller's thread.
// It sets dx, which may be x, to scale times their gradient.
func BinaryCrossEntropy(dx, x, targets []float32, scale float32) float64 {
	scratch, n := memory.Borrow(), len(x)
	defer scratch.Release()
	losses, wide, sum := memory.Take[float32](scratch, n), memory.Take[float64](scratch, n), memory.Take[float64](scratch, 1)
	kernel.BinaryCrossEntropy(losses, dx[:n], x, targets[:n], scale)
	kernel.ToFloat64(wide, losses, false) // their sum may not fit a float32
	kernel.Sum(wide, sum, kernel.Rows(1, n, n, false))
	return sum[0]
}

package engine

import (
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// An epilogue finishes a block of a matrix product while it is in cache. It runs on the
// caller's thread, which is already one of the product's tasks.

// A Block is part of a row-major matrix.
type Block struct {
	Data                  []float32
	Rows, Columns, Stride int
}

// rows returns up to count rows, from row i on. More than one must have no gaps between them.
func (b *Block) rows(i, count int) []float32 {
	return b.Data[i*b.Stride:][:min(count, b.Rows-i)*b.Columns]
}

// rowsAtOnce returns how many rows a kernel can take in one call: several if they are short and have no gaps between them.
func (b *Block) rowsAtOnce() int {
	if b.Stride != b.Columns {
		return 1
	}
	return max(taskSize/max(b.Columns, 1), 1)
}

// ForwardEpilogue replaces each element of c by f of it.
func ForwardEpilogue(f Kernels, c Block) {
	forward, step := kernel.FormOf[float32](f.forward), c.rowsAtOnce()
	for i := 0; i < c.Rows; i += step {
		rows := c.rows(i, step)
		forward(rows, rows, nil, float32(f.p), float32(f.q), false)
	}
}

// GatedEpilogue multiplies each element of c by f of the same element of gate.
func GatedEpilogue(f Kernels, c, gate Block) {
	scratch, step := memory.Borrow(), min(c.rowsAtOnce(), gate.rowsAtOnce())
	activated := memory.Take[float32](scratch, step*c.Columns)
	for i := 0; i < c.Rows; i += step {
		gatedBlock(&f, c.rows(i, step), gate.rows(i, step), c.rows(i, step), activated)
	}
	scratch.Release()
}

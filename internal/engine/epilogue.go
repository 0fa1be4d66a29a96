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

func (b *Block) row(i int) []float32 { return b.Data[i*b.Stride:][:b.Columns] }

// ForwardEpilogue replaces each element of c by f of it.
func ForwardEpilogue(f Kernels, c Block) {
	forward := kernel.FormOf[float32](f.forward)
	for i := range c.Rows {
		forward(c.row(i), c.row(i), nil, float32(f.p), float32(f.q), false)
	}
}

// GatedEpilogue multiplies each element of c by f of the same element of gate.
func GatedEpilogue(f Kernels, c, gate Block) {
	scratch := memory.Borrow()
	activated := memory.Take[float32](scratch, c.Columns)
	for i := range c.Rows {
		gatedBlock(&f, c.row(i), gate.row(i), c.row(i), activated)
	}
	scratch.Release()
}

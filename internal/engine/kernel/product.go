package kernel

import "github.com/ogive-go/ogive/internal/engine/isa"

// The size of a tile of a matrix product, on every instruction set.
const (
	TileRows    = 6
	TileColumns = 64
)

const (
	// FewRows is the most rows with which a tile can prefetch as fast as it reads.
	// With more, it prefetches one cache line for each row of weights.
	FewRows = 4
	// NarrowColumns is the width of NarrowTile, and how many weights any tile reads
	// for each step of its prefetches.
	NarrowColumns = 16
)

// A TileFunc sets some rows of dst to a·b + addend, where b has depth rows. columns
// is a multiple of the tile's width. Each sum starts from 0 and runs in order, so
// its bits do not depend on the count of rows. addend may be dst.
//
// It prefetches from next on, in steps of nextStep bytes.
type TileFunc[W any] func(dst, addend, a []float32, b []W, columns, depth, dstStride, addendStride, aStride, bStride int, next, nextStep uintptr)

// A Tile is a TileFunc in all its forms.
type Tile[W any] struct {
	byRows [TileRows][isa.Count]TileFunc[W]
}

// For returns the form for 1 to TileRows rows and the current instruction set.
func (k *Tile[W]) For(rows int) TileFunc[W] { return k.byRows[rows-1][isa.Current()] }

// Square divides the sizes that a TransposeFunc takes.
const Square = 16

// A TransposeFunc writes the columns of x as the rows of dst.
type TransposeFunc func(dst, x []float32, rows, columns, dstStride, xStride int)

// PeakWork is the count of multiply-adds in one turn of a PeakFunc.
const PeakWork = 768

// A PeakFunc does nothing but arithmetic. It leaves a result in dst[0].
type PeakFunc func(dst []float32, turns int)

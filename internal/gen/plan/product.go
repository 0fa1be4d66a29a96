package plan

import "github.com/ogive-go/ogive/internal/gen/ir"

// These are as in package kernel.
const (
	TileRows      = 6
	TileColumns   = 64
	FewRows       = 4
	NarrowColumns = 16
)

// A Tile multiplies some rows by a panel of weights.
type Tile struct {
	Rows, Columns int // the latter divides those of a call
	Stored        ir.Format
	Weights       []ir.Expr // those of successive terms, from one stored element
}

func (k Tile) GoType() string { return "TileFunc[" + k.Stored.GoType() + "]" }

func (k Tile) Signature() string {
	return "dst, addend, a []float32, b []" + k.Stored.GoType() + ", columns, depth, dstStride, addendStride, aStride, bStride int, next, nextStep uintptr"
}

// Width returns how many sums to keep for each row, given this many registers for
// all of them. Few rows take more, so that no addition waits for the one before.
func (k Tile) Width(registers, lanes int) int {
	width := k.Columns / lanes
	for k.Rows*width > registers {
		width /= 2
	}
	return width
}

// A Transposition swaps the rows and columns of float32 data.
type Transposition struct{}

func (Transposition) GoType() string { return "TransposeFunc" }

func (Transposition) Signature() string {
	return "dst, x []float32, rows, columns, dstStride, xStride int"
}

// A Peak does PeakWork multiply-adds a turn, with no memory and no waiting.
type Peak struct{}

// PeakWork is the count of multiply-adds in one turn of a Peak, as in package kernel.
const PeakWork = PeakChains * 64

// PeakChains is enough independent sums to cover the latency of any FMA unit.
const PeakChains = 12

func (Peak) GoType() string    { return "PeakFunc" }
func (Peak) Signature() string { return "dst []float32, turns int" }

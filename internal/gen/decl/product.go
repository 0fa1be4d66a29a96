package decl

import (
	"slices"

	"github.com/ogive-go/ogive/internal/gen/ir"
)

// A Constant is a number that the kernels and their callers must agree on. The generator copies it into package kernel.
type Constant struct {
	Name  string
	Value int
	Doc   string
}

// Constants describes those below.
var Constants = []Constant{
	{"TileRows", TileRows, "is the most rows (M) in one call of a matrix product's microkernel"},
	{"TileColumns", TileColumns, "is the width (N) of a microkernel, on every instruction set"},
	{"NarrowColumns", NarrowColumns, "is the width of NarrowTile, and how many weights any microkernel reads for each step of its prefetches"},
	{"FewRows", FewRows, "is the most rows with which a microkernel prefetches as fast as it reads. With more, it prefetches one cache line for each row of weights"},
	{"Square", Square, "divides the sizes that Transpose takes"},
	{"TinyRow", TinyRow, "is the most elements in a row of a pass over tiny rows"},
	{"PeakWork", PeakWork, "is the count of multiply-adds in one iteration of Peak"},
}

// See Constants.
const (
	TileRows      = 6
	TileColumns   = 64
	NarrowColumns = 16
	FewRows       = 4
	Square        = 16
	TinyRow       = 16
	PeakWork      = PeakChains * 64
)

// A Tile is the microkernel of a matrix product: it multiplies Rows rows of a by a panel of weights.
type Tile struct {
	Rows, Columns int       // Columns divides the columns of a call
	Stored        ir.Format // of the weights
	Weights       []ir.Expr // the weights of successive terms that one stored element, ir.Input(0), holds
	Transposed    bool      // a lies column by column, so aStride leads from one term to the next
}

// TileDoc is the doc comment of the function type that a Tile has in package kernel.
const TileDoc = `A TileFunc sets some rows of dst to a·b + addend, where b has depth rows (K) and columns (N) is a multiple
of the tile's width. Each sum starts from 0 and runs in order, so its bits do not depend on the count of rows (M).
addend may be dst. Meanwhile it prefetches from the address next onward, in steps of nextStep bytes.`

// Signature is described by TileDoc.
func (k Tile) Signature() Signature {
	return slices.Concat(args(Output, ir.Float32, "dst"), args(Input, ir.Float32, "addend", "a"), args(Input, k.Stored, "b"),
		args(Int, 0, "columns", "depth", "dstStride", "addendStride", "aStride", "bStride"), args(Address, 0, "next", "nextStep"))
}

// Width returns how many accumulators each row gets, given this many registers for all
// rows. Fewer rows get more each, so that no addition waits for the one before.
func (k Tile) Width(registers, lanes int) int {
	width := k.Columns / lanes
	for k.Rows*width > registers {
		width /= 2
	}
	return width
}

// A Transpose writes the columns of x as the rows of dst.
type Transpose struct{}

// Signature has the size of x, and the stride of each matrix.
func (Transpose) Signature() Signature {
	return slices.Concat(args(Output, ir.Float32, "dst"), args(Input, ir.Float32, "x"), args(Int, 0, "rows", "columns", "dstStride", "xStride"))
}

// A Peak does PeakWork multiply-adds an iteration, none of which waits for memory or for another.
type Peak struct{}

// PeakChains is enough independent sums to cover the latency of any FMA unit.
const PeakChains = 12

// Signature has a slice that receives a result, and the count of iterations.
func (Peak) Signature() Signature {
	return slices.Concat(args(Output, ir.Float32, "dst"), args(Int, 0, "iterations"))
}

package decl

import (
	"slices"

	"github.com/ogive-go/ogive/internal/gen/ir"
)

// A Window is the microkernel of a convolution: a matrix product whose left factor is read in place, through two tables
// of offsets in bytes. For each of tiles·Rows rows i, and each column j of Vectors vectors, it sets
//
//	dst[dstRows[i] + j] = addend[i·addendStride + j] + Σ a[aRows[i] + terms[k]]·b[k·columns + j]
//
// For an output, a row is a pixel and a term is an element of its window. For the gradient of the weights, it is the other
// way round. Each sum runs in order, so its bits do not depend on the shape of the tile. Where two rows of dst
// overlap, the later one wins. Before each tile, the kernel prefetches nextLines more cache lines from the address next on.
//
// A tile of one vector would load an element of a for each multiplication, and be bound by that. So one with Pairs loads two terms
// at once, which must be neighbours in a, and multiplies them by two vectors. In b, the first of those has the
// weights of the pair for columns 0, 1, 4, 5, 8, 9 and so on, side by side, and the second those for the other columns.
type Window struct {
	Rows, Vectors int
	Pairs         bool
}

// PortableWindowLanes is how many columns stand for a vector in a portable Window.
const PortableWindowLanes = 8

// Signature is described in the doc comment of Window.
func (k Window) Signature() Signature {
	return slices.Concat(args(Output, ir.Float32, "dst"), args(Input, ir.Float32, "addend", "a", "b"), args(Offsets, 0, "dstRows", "aRows", "terms"),
		args(Int, 0, "tiles", "addendStride"), args(Address, 0, "next"), args(Int, 0, "nextLines"))
}

// A Pooling combines the taps of some windows, for each channel. A tap has an offset in bytes from its window, and a number.
// There is at least one. The windows lie srcStride apart in each input, and their results dstStride apart in each output.
type Pooling struct {
	Name, Doc       string
	Outputs, Inputs []string

	// Start gives the state of each output from each input's element at the first tap, and Step updates them at each further tap.
	Start func(elements []ir.Expr, number ir.Expr) []ir.Expr
	Step  func(states, elements []ir.Expr, number ir.Expr) []ir.Expr
	// Spread, in place of those two, makes it go the other way. The taps are those of the one output, and
	// Spread gives the value at each from the elements of the inputs. No two windows may overlap.
	Spread func(elements []ir.Expr, number ir.Expr) ir.Expr
	Scaled bool // the one output is multiplied by the argument scale
}

// Signature is described in the doc comment of Pooling.
func (k Pooling) Signature() Signature {
	s := slices.Concat(args(Output, ir.Float32, k.Outputs...), args(Input, ir.Float32, k.Inputs...), args(Taps, 0, "taps"))
	if k.Scaled {
		s = append(s, args(Scalar, ir.Float32, "scale")...)
	}
	return append(s, args(Int, 0, "windows", "channels", "dstStride", "srcStride")...)
}

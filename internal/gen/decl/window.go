package decl

import (
	"slices"

	"github.com/ogive-go/ogive/internal/gen/ir"
)

// A Window is the microkernel of a convolution: a small matrix product whose left factor is read in place from an
// image with its channels last. There the terms of a sum lie in several runs, such as one for each row of the window.
//
// In the plain form, a row of the tile is a pixel of the output. With two Lines, it computes as many pixels of a
// second line of the image. It sets
//
//	dst[line·dstLineStride + i·dstStride + j] = bias[j] + Σ a[line·aLineStride + i·aStride + run·aRunStride + k]·b[(run·depth + k)·Columns + j]
//
// The Transposed form gives the gradient of the weights. A row of the tile is an element of the window, and a term is a pixel:
//
//	dst[i·dstStride + j] += Σ a[run·aRunStride + k·aStride + i]·b[(run·depth + k)·bStride + j]
//
// Each sum runs in order, so its bits do not depend on the shape of the tile. Both forms first
// prefetch nextLines cache lines from the address next.
type Window struct {
	Rows, Lines, Columns int
	Transposed           bool
}

// Signature is described in the doc comment of Window.
func (k Window) Signature() Signature {
	inputs, strides := []string{"bias", "a", "b"}, []string{"dstLineStride", "aLineStride"}
	if k.Transposed {
		inputs, strides = inputs[1:], []string{"bStride"}
	}
	return slices.Concat(args(Output, ir.Float32, "dst"), args(Input, ir.Float32, inputs...),
		args(Int, 0, "runs", "depth", "dstStride", "aStride", "aRunStride"), args(Int, 0, strides...),
		args(Address, 0, "next"), args(Int, 0, "nextLines"))
}

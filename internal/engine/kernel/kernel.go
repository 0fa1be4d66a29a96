// Package kernel holds the inner loops, generated from package formula for every
// instruction set, and picks among them. Their signatures are in dispatch.go.
//
// Kernels check nothing, and cannot be preempted: callers pass slices that are
// long enough, in pieces that take well under a millisecond. An elementwise kernel
// covers the length of its first slice, and an output may be any input. A stream flag
// asks it to prefetch its inputs and to store past the caches, which it does if the
// outputs start a cache line.
package kernel

import "github.com/ogive-go/ogive/internal/engine/isa"

// LargeBytes is the size of data that would leave the cache before it is read again. Only tests change it.
var LargeBytes = 12 << 20

// IsLarge reports whether s has at least LargeBytes.
func IsLarge[T any](s []T) bool { return len(s) >= LargeBytes/sizeOf[T]() }

// An Activation holds the forms of an activation's forward or backward kernel.
type Activation struct {
	f32 [isa.Count]ActivationFunc[float32, float32]
	f64 [isa.Count]ActivationFunc[float64, float64]

	// Fused forms, which only some activations and instruction sets have.
	gated     [isa.Count]ActivationFunc[float32, float32]
	bf16, f16 [isa.Count]ActivationFunc[uint16, float32]

	// Formula is nil in a generated Activation. In one that runs a formula, it is how the engine runs that formula's other programs.
	Formula any
	// Weight is 0 in a generated Activation. A formula takes at least so many times as long as the fastest kernels.
	Weight int
}

// NewActivation returns the Activation of a formula, which has the same forms on every instruction set.
func NewActivation(formula any, f32, gated ActivationFunc[float32, float32], f64 ActivationFunc[float64, float64], bf16, f16 ActivationFunc[uint16, float32]) Activation {
	k := Activation{Formula: formula}
	for level := range isa.Count {
		k.f32[level], k.gated[level], k.f64[level], k.bf16[level], k.f16[level] = f32, gated, f64, bf16, f16
	}
	return k
}

// FormOf returns k's form for T and the current instruction set.
func FormOf[T Real](k *Activation) ActivationFunc[T, T] {
	if sizeOf[T]() == 4 {
		return any(k.f32[isa.Current()]).(ActivationFunc[T, T])
	}
	return any(k.f64[isa.Current()]).(ActivationFunc[T, T])
}

// Half returns the form for BFloat16 or else for Float16 data, or nil.
func (k *Activation) Half(bfloat16 bool) ActivationFunc[uint16, float32] {
	if bfloat16 {
		return k.bf16[isa.Current()]
	}
	return k.f16[isa.Current()]
}

// Gated returns the form that stores factor times the activation, or nil.
func (k *Activation) Gated() ActivationFunc[float32, float32] { return k.gated[isa.Current()] }

// Lines describes the rows or columns of row-major matrices that a pass goes over.
type Lines struct {
	Count, Length int
	Stride        int // elements from one row of a matrix to the next
	order             // embedded, because the compiler keeps only structs of up to four fields in registers
}

type order struct {
	Layout Layout
	Large  bool // the matrices are in main memory, so the pass prefetches; this changes no result
}

// A Layout says how a pass takes its lines. Each adds up terms in an order of its own. LongRows are at least
// a vector long and go one at a time, ShortRows go several at a time, and Columns lie side by side in the lanes.
type Layout uint8

// Rows returns the Lines for rows, in the faster layout for their length.
func Rows(count, length, stride int, large bool) Lines {
	if length < 256 {
		return Lines{count, length, stride, order{ShortRows, large}}
	}
	return Lines{count, length, stride, order{LongRows, large}}
}

// ColumnLines returns the Lines for neighbouring columns.
func ColumnLines(count, length, stride int, large bool) Lines {
	return Lines{count, length, stride, order{Columns, large}}
}

// A Tap is a position in the window of a pooling kernel.
type Tap struct {
	Offset int     // in bytes from the window's address
	Number float32 // tells it from the other positions
}

// HasTinyRows reports whether the current instruction set has the passes over tiny rows.
func HasTinyRows() bool { return formsOfTinySoftmax[isa.Current()] != nil }

// A Tile holds a matrix product's microkernel for each count of rows and each instruction set.
type Tile[W any] [TileRows][isa.Count]TileFunc[W]

// For returns the form for 1 to TileRows rows and the current instruction set.
func (k *Tile[W]) For(rows int) TileFunc[W] { return k[rows-1][isa.Current()] }

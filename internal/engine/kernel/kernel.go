// Package kernel holds the inner loops, generated from package formula for every
// instruction set, and picks among them.
//
// Kernels check nothing, and cannot be preempted: callers pass slices that are
// long enough, in pieces that take well under a millisecond.
package kernel

import (
	"unsafe"

	"github.com/ogive-go/ogive/internal/engine/isa"
)

// Real is a type that kernels compute in.
type Real interface{ float32 | float64 }

func is32[T Real]() bool { return unsafe.Sizeof(T(0)) == 4 }

// A MapFunc computes each element of dst from those of x and, for some kernels,
// y. An input may be dst itself. p and q are the activation's parameters.
// It computes in R, and S is the same or holds the bits of a 16-bit type.
type MapFunc[S any, R Real] func(dst, x, y []S, p, q R)

// StreamLength is how much longer than dst an x must be to ask a MapFunc or a ConversionFunc
// to stream: to prefetch, and to store past the caches if dst starts a cache line.
const StreamLength = 1 << 14

// LargeBytes is the size of data that would leave the cache before it is read again. Only tests change it.
var LargeBytes = 12 << 20

// IsLarge reports whether s has at least LargeBytes.
func IsLarge[T any](s []T) bool { return len(s) >= LargeBytes/int(unsafe.Sizeof(s[0])) }

// A Map is an elementwise kernel in all its forms.
type Map struct {
	f32 [isa.Count]MapFunc[float32, float32]
	f64 [isa.Count]MapFunc[float64, float64]

	// Fused forms, which only some kernels and instruction sets have.
	gated     [isa.Count]MapFunc[float32, float32]
	bf16, f16 [isa.Count]MapFunc[uint16, float32]
}

// Half returns the form for BFloat16 or else for Float16 data, or nil.
func (k *Map) Half(bfloat16 bool) MapFunc[uint16, float32] {
	if bfloat16 {
		return k.bf16[isa.Current()]
	}
	return k.f16[isa.Current()]
}

// Gated returns the form that stores y times k's result, or nil.
func (k *Map) Gated() MapFunc[float32, float32] { return k.gated[isa.Current()] }

// MapOf returns k's form for T and the current instruction set.
func MapOf[T Real](k *Map) MapFunc[T, T] {
	if is32[T]() {
		return any(k.f32[isa.Current()]).(MapFunc[T, T])
	}
	return any(k.f64[isa.Current()]).(MapFunc[T, T])
}

// A ConversionFunc converts len(dst) elements.
type ConversionFunc[D, S any] func(dst []D, x []S)

// A Single is a kernel with one form for each instruction set.
type Single[F any] struct{ forms [isa.Count]F }

// Form returns the form for the current instruction set.
func (k *Single[F]) Form() F { return k.forms[isa.Current()] }

// Lines is the most lines that a PassFunc takes.
const Lines = 256

// Stats holds a few numbers for each line of a pass.
type Stats[T Real] [3][Lines]T

// The statistics.
const (
	Level = iota // the maximum, or PReLU's slope
	Total
	Ties
	Factor = Ties
)

// A PassFunc goes once over lines of the given length in row-major matrices,
// whose rows are stride elements apart. It reads and sets some of their stats.
// large says that the matrices are in main memory, which changes only the speed.
type PassFunc[S any, R Real] func(dst, x, y []S, stats *Stats[R], lines, length, stride int, large bool)

// A Merge says how a statistic of a line follows from those of its parts.
type Merge uint8

const (
	Unchanged Merge = iota // the pass does not set it
	Greatest
	Summed
)

// A Pass is a PassFunc in all its forms.
type Pass struct {
	Stores bool     // it writes dst
	Merges [3]Merge // for each statistic

	// By Layout. The 16-bit forms may be nil, and the layers' passes have only float32 rows.
	f32       [3][isa.Count]PassFunc[float32, float32]
	f64       [3][isa.Count]PassFunc[float64, float64]
	bf16, f16 [3][isa.Count]PassFunc[uint16, float32]
}

// A Layout says how lines lie in memory. Each sums in an order of its own.
type Layout uint8

const (
	LongRows  Layout = iota // rows of at least a vector, taken one at a time
	ShortRows               // rows, taken several at a time
	Columns
)

// RowLayout returns the faster layout for rows of the given length.
func RowLayout(length int) Layout {
	if length < 256 {
		return ShortRows
	}
	return LongRows
}

// RowsPerTile returns how many rows of the given length stay in the L1 cache from pass to pass.
func RowsPerTile(length int) int { return min(max(2048/length, 1), Lines) }

// PassOf returns k's form for T and the current instruction set.
func PassOf[T Real](k *Pass, layout Layout) PassFunc[T, T] {
	if is32[T]() {
		return any(k.f32[layout][isa.Current()]).(PassFunc[T, T])
	}
	return any(k.f64[layout][isa.Current()]).(PassFunc[T, T])
}

// Half returns the form for BFloat16 or else for Float16 data, or nil.
func (k *Pass) Half(bfloat16 bool, layout Layout) PassFunc[uint16, float32] {
	if bfloat16 {
		return k.bf16[layout][isa.Current()]
	}
	return k.f16[layout][isa.Current()]
}

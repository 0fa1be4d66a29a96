package kernel

import (
	"math"
	"strconv"
	"unsafe"
)

// Float is the set of element types.
type Float interface {
	~float32 | ~float64 | BFloat16 | Float16
}

// Real is a type that kernels compute in: float64 for float64 data, and float32 for the rest.
type Real interface{ float32 | float64 }

// BFloat16 holds the bits of a bfloat16 number: the upper half of a float32.
type BFloat16 uint16

// Float32 returns the value of b, which is exact.
func (b BFloat16) Float32() float32 { return math.Float32frombits(uint32(b) << 16) }

// String formats the value of b as a float32.
func (b BFloat16) String() string { return formatFloat32(b.Float32()) }

// Float16 holds the bits of an IEEE 754 half-precision number.
type Float16 uint16

// Float32 returns the value of h, which is exact.
func (h Float16) Float32() float32 { return WidenFloat16(uint16(h)) }

// String formats the value of h as a float32.
func (h Float16) String() string { return formatFloat32(h.Float32()) }

func formatFloat32(x float32) string { return strconv.FormatFloat(float64(x), 'g', -1, 32) }

// The compiler knows a type's size, so it drops the branches for the other sizes.
func sizeOf[T any]() int {
	var x T
	return int(unsafe.Sizeof(x))
}

// IsBFloat16 reports whether T is BFloat16.
func IsBFloat16[T Float]() bool {
	_, ok := any(T(0)).(BFloat16)
	return ok
}

// View returns s as a slice of another type of the same size.
func View[U, T any](s []T) []U {
	return *(*[]U)(unsafe.Pointer(&s)) // the checks of unsafe.Slice would be a tenth of a short call
}

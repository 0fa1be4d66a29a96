package engine

import (
	"unsafe"

	"github.com/ogive-go/ogive/internal/engine/kernel"
)

// The element types.
type (
	Float    = kernel.Float
	BFloat16 = kernel.BFloat16
	Float16  = kernel.Float16
)

// The compiler knows a type's size, so it drops the branches for the other sizes.
func sizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

func isBFloat16[T Float]() bool { return kernel.IsBFloat16[T]() }

// view returns s as a slice of another type of the same size.
func view[U, T any](s []T) []U { return kernel.View[U](s) }

// valueOf returns x as a number, which a conversion does not do for the 16-bit types.
func valueOf[T Float](x T) float64 {
	switch {
	case sizeOf[T]() > 2:
		return float64(x)
	case isBFloat16[T]():
		return float64(BFloat16(x).Float32())
	}
	return float64(Float16(x).Float32())
}

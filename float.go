package ogive

import "github.com/ogive-go/ogive/internal/engine"

// Float is the set of element types.
type Float interface {
	~float32 | ~float64 | BFloat16 | Float16
}

// BFloat16 is a uint16 that holds the bits of a bfloat16 number: the upper half of
// a float32. [Convert] makes them from other types; a Go conversion only sets the bits.
// It has two methods:
//
//	func (b BFloat16) Float32() float32 // the exact value
//	func (b BFloat16) String() string   // that value, formatted
type BFloat16 = engine.BFloat16

// Float16 is a uint16 that holds the bits of an IEEE 754 half-precision number.
// [Convert] makes them from other types; a Go conversion only sets the bits.
// It has the same methods as [BFloat16].
type Float16 = engine.Float16

// Convert sets dst to the values of src, rounded once to the nearest, with ties
// to even. Subnormal numbers are kept, NaN stays NaN, and what is too large
// becomes ±Inf.
func Convert[D, S Float](dst []D, src []S) {
	checkOutput(dst, src)
	engine.Convert(dst, src)
}

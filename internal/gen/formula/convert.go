package formula

import (
	. "github.com/ogive-go/ogive/internal/gen/ir"
)

// A Conversion reads Input(0) in one format and stores Output in another.
type Conversion struct {
	Name, Doc      string
	From, Lane, To Format
	Output         Expr
}

// Conversions lists the conversions between number types.
func Conversions() []Conversion {
	x := Input(0)

	// The quiet bit keeps a NaN from becoming Inf when its payload is cut off.
	brain := If(Equal(x, x), roundToUpperHalf(x), Or(x, Pattern(1<<22)))

	// 13 bits are two more than a Float16 has, and few enough to be exact in
	// float32 down to the smallest BFloat16.
	const dropped = 1<<40 - 1
	odd := And(Or(x, IntAdd(And(x, Pattern(dropped)), Pattern(dropped))), Pattern(^uint64(dropped)))

	return []Conversion{
		{"FromBFloat16", "widens BFloat16 to float32", BFloat16, Float32, Float32, x},
		{"ToBFloat16", "rounds float32 to BFloat16", Float32, Float32, BFloat16, brain},
		{"LowOfPair", "widens the BFloat16 in the low half of each element", Float32, Float32, Float32, Unpair(x)[0]},
		{"HighOfPair", "widens the BFloat16 in the high half of each element", Float32, Float32, Float32, Unpair(x)[1]},
		{"FromFloat16", "widens Float16 to float32", Float16, Float32, Float32, x},
		{"ToFloat16", "rounds float32 to Float16", Float32, Float32, Float16, x},
		{"ToFloat64", "widens float32 to float64", Float32, Float64, Float64, x},
		{"FromFloat64", "rounds float64 to float32", Float64, Float64, Float32, x},
		{"FromFloat64Odd", "rounds float64 to odd, so that a second rounding to 16 bits acts as the only one", Float64, Float64, Float32, odd},
	}
}

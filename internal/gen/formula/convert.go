package formula

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	. "github.com/ogive-go/ogive/internal/gen/ir"
)

// conversionKernels convert between number types.
var conversionKernels = []decl.Kernel{
	conversion("FromBFloat16", "widens BFloat16 to float32", BFloat16, Float32, unchanged),
	conversion("ToBFloat16", "rounds float32 to BFloat16", Float32, BFloat16, roundToBFloat16),
	conversion("LowOfPair", "widens the BFloat16 in the low half of each element", Float32, Float32, func(x Expr) Expr { return Unpair(x)[0] }),
	conversion("HighOfPair", "widens the BFloat16 in the high half of each element", Float32, Float32, func(x Expr) Expr { return Unpair(x)[1] }),
	conversion("FromFloat16", "widens Float16 to float32", Float16, Float32, unchanged),
	conversion("ToFloat16", "rounds float32 to Float16", Float32, Float16, unchanged),
	conversion("ToFloat64", "widens float32 to float64", Float32, Float64, unchanged),
	conversion("FromFloat64", "rounds float64 to float32", Float64, Float32, unchanged),
	conversion("FromFloat64Odd", "rounds float64 to odd, so that rounding the result to 16 bits is the same as rounding once", Float64, Float32, roundToOdd),
}

// conversion declares a kernel that loads one format and stores another, and applies f between them in the wider of the two.
func conversion(name, doc string, from, to Format, f func(x Expr) Expr) decl.Kernel {
	return decl.Kernel{
		Name: name, Doc: doc, Formats: []Format{max(from.Lane(), to.Lane())}, Streams: true,
		Define: func(k *decl.Body) { k.StoreAs("dst", to, f(k.InputAs("x", from))) },
	}
}

func unchanged(x Expr) Expr { return x }

// roundToBFloat16 sets a NaN's quiet bit, so that cutting off its payload cannot turn it into Inf.
func roundToBFloat16(x Expr) Expr { return If(Equal(x, x), RoundToUpperHalf(x), Or(x, Pattern(1<<22))) }

// roundToOdd keeps 13 bits of a float64, and sets the last if any dropped bit was set. That is two bits more
// than a Float16 has, and few enough to be exact in float32 down to the smallest BFloat16.
func roundToOdd(x Expr) Expr {
	const dropped = 1<<40 - 1
	return And(Or(x, IntAdd(And(x, Pattern(dropped)), Pattern(dropped))), Pattern(^uint64(dropped)))
}

package primitive

import (
	"math"

	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// What the elementary functions of formulas share: arithmetic with twice a
// lane's precision, and the bits of a lane.

// A doubleWord is the number hi + lo, where lo is far smaller than hi.
type doubleWord struct{ hi, lo ir.Expr }

// doubleWordOf returns a constant with hiBits significant bits in its high part.
func doubleWordOf(v exact.Real, hiBits int) doubleWord {
	hi := v.Round(hiBits)
	return doubleWord{ir.Of(hi), ir.Of(v.Sub(exact.Of(hi)).Float())}
}

// twoProduct returns a·b and the error of its rounding.
func twoProduct(t ir.Target, a, b ir.Expr) doubleWord {
	product := ir.Mul(a, b)
	if t.FMA {
		return doubleWord{product, ir.MulAdd(a, b, ir.Neg(product))}
	}
	// Dekker's method: the products of the halves are exact, but for the last and smallest.
	upperHalf := ir.Pattern(^uint64(0) >> (64 - width(t)) &^ (1<<(t.Lane.Fraction()/2+1) - 1))
	aHi, bHi := ir.And(a, upperHalf), ir.And(b, upperHalf)
	aLo, bLo := ir.Sub(a, aHi), ir.Sub(b, bHi)
	rest := ir.MulAdd(aLo, bHi, ir.MulAdd(aHi, bLo, ir.Sub(ir.Mul(aHi, bHi), product)))
	return doubleWord{product, ir.MulAdd(aLo, bLo, rest)}
}

// fastTwoSum returns a + b and the error of its rounding, where a is 0 or |a| ≥ |b|.
func fastTwoSum(a, b ir.Expr) doubleWord {
	sum := ir.Add(b, a) // operands are computed in order, and b tends to free more registers
	return doubleWord{sum, ir.Sub(b, ir.Sub(sum, a))}
}

// twoSum is fastTwoSum for any a and b.
func twoSum(a, b ir.Expr) doubleWord {
	sum := ir.Add(a, b)
	kept := ir.Sub(sum, a)
	return doubleWord{sum, ir.Add(ir.Sub(a, ir.Sub(sum, kept)), ir.Sub(b, kept))}
}

// expOfDoubleWord returns eˣ as scale(1 + e), where |e| < 0.42 and scale applies a
// power of two. x.hi must be within ±ExpFullRange.MinArg. To round a large x to a single
// word would cost |x| ULP.
func expOfDoubleWord(t ir.Target, x doubleWord) (e ir.Expr, scale func(ir.Expr) ir.Expr) {
	t.Lookup = 0 // the rounding of a table's entry would cost half an ULP
	s := expOptions{fullRange: true}.split(t, x.hi)
	r := ir.Add(s.r, x.lo)
	return ir.MulAdd(ir.Square(r), ir.Polynomial(r, expm1Series(expm1Fit{t, 1})[2:]...), r), s.scale
}

// forTarget returns a function of one argument that expand writes for each target.
func forTarget(expand func(t ir.Target, x ir.Expr) ir.Expr) func(ir.Expr) ir.Expr {
	p := &ir.Primitive{Expand: func(t ir.Target, a ...ir.Expr) ir.Expr { return expand(t, a[0]) }}
	return func(x ir.Expr) ir.Expr { return p.Call(x) }
}

// perFormat computes a fit once for each pair of formats, whatever else targets differ in.
func perFormat(fit func(t ir.Target) []float64) func(ir.Target) []float64 {
	once := memo(fit)
	return func(t ir.Target) []float64 { return once(ir.Target{Result: t.Result, Lane: t.Lane}) }
}

// width returns the count of bits in a lane.
func width(t ir.Target) int { return 8 * t.Lane.Size() }

func bitsOf(t ir.Target, v float64) ir.Expr { return ir.Pattern(t.Lane.Encode(v)) }

func notANumber(t ir.Target) ir.Expr {
	return ir.Pattern(t.Lane.Encode(math.Inf(1)) | 1<<(t.Lane.Fraction()-1))
}

// negateIf flips the sign of y where the sign bit of flag is set.
func negateIf(t ir.Target, flag, y ir.Expr) ir.Expr {
	return ir.Apply(ir.OpXor, y, ir.And(flag, bitsOf(t, math.Copysign(0, -1))))
}

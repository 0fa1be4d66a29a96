package primitive

import (
	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// An Exponential is one way to compute eˣ and its products. All use the identity
//
//	eˣ = 2ⁿ·eʳ,  r = x − n·ln 2,  |r| ≤ ln 2/(2k)
//
// where n is the nearest multiple of 1/k, and a table holds the k fractional powers of two.
// eʳ is a minimax polynomial whose constant term is 1, so that e⁰ is exact. Its degree is
// the lowest that meets the variant's tolerance:
//
//	             float32: k   degree   float64: k   degree
//	AVX-512              32   2 or 3           16   6
//	AVX2, NEON            1   5 or 6            1   10 or 11
//	portable             64   2                64   5
//
// The roundings add 1.5 roundoffs to that tolerance, and a table in the result's own format
// adds 1 more. The variants differ in the arguments that they take and in their error, and so in cost.
type Exponential struct {
	// MinArg is the lowest argument. There, a product is exactly 0.
	MinArg ir.Expr

	options func(ir.Target) expOptions
	times   ir.Primitive
}

type expOptions struct {
	tolerance roundoffs // of the polynomial; 0 stands for 1
	oneStep   bool      // r is computed with a rounded ln 2, which costs |x|/20 roundoffs in float32
	headroom  int       // without OpScale, 2ⁿ is built this many binades too large, so that it does not underflow
	fullRange bool      // 2ⁿ alone may overflow or underflow
}

// roundoffs holds a figure for each format of the result.
type roundoffs [ir.Float64 + 1]float64

// headroom is enough for any factor below 2³¹, and for all the digits of a subnormal result.
func headroom(t ir.Target) int { return 8 * t.Result.Size() }

// rough returns the options that trade accuracy for speed. In float64, where x goes
// further, one step of reduction would cost too much.
func rough(t ir.Target, headroom int) expOptions {
	return expOptions{tolerance: roundoffs{ir.Float32: 1.7, ir.Float64: 3}, oneStep: t.Result == ir.Float32, headroom: headroom}
}

var (
	// ExpOfNegative takes MinArg ≤ x ≤ 40 and |v| < 2³¹. A product underflows only when its value does.
	ExpOfNegative = newExponential(func(t ir.Target) expOptions { return expOptions{headroom: headroom(t)} })

	// ShortExpOfNegative is ExpOfNegative with a shorter polynomial in float32, for a formula with few roundings.
	ShortExpOfNegative = newExponential(func(t ir.Target) expOptions {
		return expOptions{headroom: headroom(t), tolerance: roundoffs{ir.Float32: 1.7}}
	})

	// PreciseExpOfNegative is ExpOfNegative with a closer polynomial in float32, for a formula with many.
	PreciseExpOfNegative = newExponential(func(t ir.Target) expOptions {
		return expOptions{headroom: headroom(t), tolerance: roundoffs{ir.Float32: 0.5}}
	})

	// RoughExpOfNegative is ExpOfNegative for results that are allowed 8 ULP. It is off by
	// up to 3.5 + |x|/20 roundoffs in float32, and 4.5 in float64.
	RoughExpOfNegative = newExponential(func(t ir.Target) expOptions { return rough(t, headroom(t)) })

	// DipExp serves the derivatives that dip below zero. In float32 their far tail need not keep its
	// digits, so it is rough, and a product is 0 once eˣ alone is subnormal. In float64 it is ExpOfNegative.
	DipExp = newExponential(func(t ir.Target) expOptions {
		if t.Result == ir.Float32 {
			return rough(t, 0)
		}
		return expOptions{headroom: headroom(t)}
	})

	// ExpFullRange takes MinArg ≤ x ≤ −MinArg and any v up to a quarter of the largest number.
	ExpFullRange = newExponential(func(ir.Target) expOptions { return expOptions{fullRange: true} })

	// ExpUnscaled is ExpOfNegative for v = 1. It may flush a subnormal result to 0.
	ExpUnscaled = newExponential(func(ir.Target) expOptions { return expOptions{} })

	roughUnscaled = newExponential(func(t ir.Target) expOptions { return rough(t, 0) })
)

func newExponential(options func(ir.Target) expOptions) *Exponential {
	return &Exponential{
		MinArg:  TargetConstant(-1e4, func(t ir.Target) float64 { return options(t).minArg(t) }),
		options: options,
		times: ir.Primitive{
			Exact:  func(a ...exact.Real) exact.Real { return a[0].Mul(a[1].Exp()) },
			Expand: func(t ir.Target, a ...ir.Expr) ir.Expr { return options(t).split(t, a[1]).times(a[0]) },
		},
	}
}

// Of returns eˣ.
func (e *Exponential) Of(x ir.Expr) ir.Expr { return e.Times(ir.Of(1), x) }

// Times returns v·eˣ.
func (e *Exponential) Times(v, x ir.Expr) ir.Expr { return e.times.Call(v, x) }

// FlushedExp is a rough eˣ for any x ≤ 0. Below half the smallest normal number it is 0.
func FlushedExp(x ir.Expr) ir.Expr { return flushedExp.Call(x) }

// ExpScale is the factor in ScaledExp.
const ExpScale = float64(1 << scaleBinades)

const scaleBinades = 64

// ScaledExp is FlushedExp for ExpScale·eˣ. It is for a sum of many terms, each too small to be a normal number.
func ScaledExp(x ir.Expr) ir.Expr { return scaledExp.Call(x) }

var flushedExp, scaledExp = newFlushedExp(0), newFlushedExp(scaleBinades)

// newFlushedExp returns the primitive 2^exponent·eˣ. The factor goes into the table or the
// exponent's bias, where it costs nothing.
func newFlushedExp(exponent int) *ir.Primitive {
	return &ir.Primitive{Expand: func(t ir.Target, a ...ir.Expr) ir.Expr {
		options := rough(t, exponent)
		exp := func(x ir.Expr) ir.Expr {
			s := options.split(t, x)
			return s.scale(s.mantissa(1, exponent-s.headroom))
		}
		if !scalesInOneStep(t) {
			return exp(ir.AtLeast(a[0], options.minArg(t)))
		}
		subnormalArg := binades(1-exponent-t.Result.Bias()) - 0x1p-10
		return ir.If(ir.Less(a[0], subnormalArg), 0, exp(a[0]))
	}}
}

// Below negligibleArg, 1 ± eˣ rounds to 1 in a lane, so that a multiple of it reaches its limit exactly.
var negligibleArg = TargetConstant(-1e4, func(t ir.Target) float64 { return binades(-t.Lane.Fraction() - 3) })

// binades returns ln 2ⁿ.
func binades(n int) float64 { return exact.Ln2.Mul(exact.Of(float64(n))).Float() }

// scalesInOneStep reports whether t can apply any 2ⁿ with one instruction. The other targets
// build 2ⁿ from its bits, and get 0 from the lowest exponent, which MinArg must hit exactly.
func scalesInOneStep(t ir.Target) bool { return t.Scale || t.Lane != t.Result }

func (o expOptions) minArg(t ir.Target) float64 {
	switch bias := t.Result.Bias(); {
	case o.fullRange && scalesInOneStep(t):
		return binades(-2*bias - headroom(t))
	case o.fullRange:
		return binades(-2 * bias)
	case scalesInOneStep(t):
		return binades(-bias - headroom(t))
	default:
		return binades(-bias - o.headroom)
	}
}

package primitive

import (
	"math"
	"math/bits"

	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/fit"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// An Exponential is one way to compute eˣ and its products. All reduce x to
// r = x − n·ln 2, with n an integer or a multiple of 1/len(table), and build on
// eʳ and 2ⁿ. They differ in the arguments they take, and so in cost.
type Exponential struct {
	// MinArg is the lowest argument. There, a product is exactly 0.
	MinArg ir.Expr

	times, logistic ir.Primitive
}

type expOptions struct {
	rough    bool // reduce in one step and allow a lower degree
	headroom int  // without OpScale, keep 2ⁿ this many binades clear of underflow
	wide     bool // 2ⁿ alone may be out of range
}

func headroom(t ir.Target) int { return 8 * t.Result.Size() }

var (
	// ExpOfNegative takes MinArg ≤ x ≤ 40 and |v| < 2³¹. A product underflows only when its value does.
	ExpOfNegative = newExponential(func(t ir.Target) expOptions { return expOptions{headroom: headroom(t)} })

	// RoughExpOfNegative is ExpOfNegative for results with error to spare: up to 3 + |x|/20 roundoffs.
	RoughExpOfNegative = newExponential(func(t ir.Target) expOptions {
		return expOptions{headroom: headroom(t), rough: t.Result == ir.Float32}
	})

	// ExpFullRange takes MinArg ≤ x ≤ −MinArg and any v up to a quarter of the largest number.
	ExpFullRange = newExponential(func(ir.Target) expOptions { return expOptions{wide: true} })

	// ExpUnscaled is ExpOfNegative for v = 1. It may flush a subnormal result to 0.
	ExpUnscaled = newExponential(func(ir.Target) expOptions { return expOptions{} })

	rough = newExponential(func(t ir.Target) expOptions { return expOptions{rough: t.Result == ir.Float32} })
)

// Of returns eˣ.
func (e *Exponential) Of(x ir.Expr) ir.Expr { return e.Times(ir.Of(1), x) }

// Times returns v·eˣ.
func (e *Exponential) Times(v, x ir.Expr) ir.Expr { return e.times.Call(v, x) }

// Logistic returns v/(1 + e⁻ˣ) for any x. Where x is positive, v is free too.
func (e *Exponential) Logistic(v, x ir.Expr) ir.Expr {
	return e.logistic.Call(v, ir.Clamp(x, e.MinArg, ir.Neg(lostBesideOne)))
}

// FlushedExp is a rough eˣ for x ≤ 0, and 0 where that would be subnormal.
func FlushedExp(x ir.Expr) ir.Expr { return ir.If(ir.Less(x, subnormal), 0, rough.Of(x)) }

// ExpScale is the factor in ScaledExp.
const ExpScale = float64(1 << boostBinades)

const boostBinades = 64

// ScaledExp is a rough ExpScale·eˣ for x ≤ 0, and 0 where that would be subnormal. It is for
// a sum of many terms, each too small to be a normal number.
func ScaledExp(x ir.Expr) ir.Expr {
	return ir.If(ir.Less(x, subnormalBoosted), 0, boosted.Call(x))
}

var boosted = &ir.Primitive{Expand: func(t ir.Target, a ...ir.Expr) ir.Expr {
	// The factor goes into the table or the exponent's bias, where it costs nothing.
	s := expOptions{rough: t.Result == ir.Float32, headroom: boostBinades}.split(t, a[0])
	return s.scale(s.mantissa(1, boostBinades-s.headroom))
}}

var (
	// Below lostBesideOne, 1 ± eˣ rounds to 1.
	lostBesideOne    = TargetConstant(-1e4, func(t ir.Target) float64 { return binades(-t.Result.Fraction() - 3) })
	subnormal        = TargetConstant(-1e4, func(t ir.Target) float64 { return binades(1-t.Result.Bias()) - 0x1p-10 })
	subnormalBoosted = TargetConstant(-1e4, func(t ir.Target) float64 { return binades(1 - boostBinades - t.Result.Bias()) })
)

// binades returns ln 2ⁿ.
func binades(n int) float64 { return exact.Ln2.Mul(exact.Of(float64(n))).Float() }

func newExponential(options func(ir.Target) expOptions) *Exponential {
	return &Exponential{
		MinArg: TargetConstant(-1e4, func(t ir.Target) float64 { return options(t).floor(t) }),
		times: ir.Primitive{
			Exact:  func(a ...exact.Real) exact.Real { return a[0].Mul(a[1].Exp()) },
			Expand: func(t ir.Target, a ...ir.Expr) ir.Expr { return options(t).split(t, a[1]).times(a[0]) },
		},
		logistic: ir.Primitive{
			Exact:  func(a ...exact.Real) exact.Real { return a[0].Div(a[1].Neg().Exp().Add(exact.Of(1))) },
			Expand: func(t ir.Target, a ...ir.Expr) ir.Expr { return options(t).split(t, a[1]).logistic(a[0]) },
		},
	}
}

// hasFullRange reports whether t can apply any 2ⁿ in one step. The others get 0
// from the lowest exponent, which a floor must therefore hit exactly.
func hasFullRange(t ir.Target) bool { return t.Scale || t.Lane != t.Result }

func (o expOptions) floor(t ir.Target) float64 {
	switch bias := t.Result.Bias(); {
	case o.wide && hasFullRange(t):
		return binades(-2*bias - headroom(t))
	case o.wide:
		return binades(-2 * bias)
	case hasFullRange(t):
		return binades(-bias - headroom(t))
	default:
		return binades(-bias - o.headroom)
	}
}

// A splitExp is eˣ in parts.
type splitExp struct {
	expOptions
	target        ir.Target
	steps         int
	halves        bool // 2ⁿ is applied in two
	shifted, n, r ir.Expr
}

func (o expOptions) split(t ir.Target, x ir.Expr) splitExp {
	if hasFullRange(t) {
		o.headroom = 0
	}
	s := splitExp{expOptions: o, target: t, steps: max(t.Lookup, 1), halves: o.wide && !hasFullRange(t)}
	bias := t.Lane.Bias() + o.headroom
	if s.halves {
		bias *= 2
	}
	s.shifted, s.n, s.r = reduce(t, x, s.steps, bias, o.rough)
	return s
}

// series returns the coefficients of e^(sign·r)·2^exponent.
func (s splitExp) series(sign float64, exponent int) []float64 {
	series := scaled(expSeries(expFit{s.target, s.rough}), exponent)
	for i := 1; i < len(series); i += 2 {
		series[i] *= sign
	}
	return series
}

// root returns 2^(sign·(n − ⌊n⌋))·2^exponent, on a target with tables.
func (s splitExp) root(sign float64, exponent int) ir.Expr {
	return ir.Lookup(s.target, rootsOfTwo(rootTable{s.steps, exponent, sign}), s.shifted)
}

// mantissa returns (eˣ/2^⌊n⌋)^sign·2^exponent.
func (s splitExp) mantissa(sign float64, exponent int) ir.Expr {
	if s.steps == 1 {
		return ir.Polynomial(s.r, s.series(sign, exponent)...)
	}
	root := s.root(sign, exponent)
	return ir.MulAdd(root, ir.Mul(s.r, ir.Polynomial(s.r, s.series(sign, 0)[1:]...)), root)
}

// scale returns v·2^⌊n⌋·2^headroom.
func (s splitExp) scale(v ir.Expr) ir.Expr {
	t := s.target
	if t.Scale {
		return ir.Apply(ir.OpScale, v, s.n)
	}
	exponent := ir.ShiftRight(s.shifted, bits.TrailingZeros(uint(s.steps)))
	if !s.halves {
		return ir.Mul(v, power(t, exponent))
	}
	half := power(t, ir.ShiftRight(exponent, 1))
	return ir.Mul(ir.Mul(v, half), ir.IntSub(power(t, exponent), half))
}

func (s splitExp) times(v ir.Expr) ir.Expr {
	exponent := 0
	if fraction, e := math.Frexp(v.Node().Number()); v.Op() == ir.OpConst && fraction == 0.5 {
		v, exponent = ir.Of(1), e-1 // a power of two costs nothing in the table or the series
	}
	if s.headroom > 0 {
		return ir.Mul(s.scale(v), s.mantissa(1, exponent-s.headroom))
	}
	return s.scale(ir.Mul(v, s.mantissa(1, exponent)))
}

// logistic multiplies v/(1 + e⁻ˣ) through by w = 2^⌊n⌋, so that nothing overflows.
func (s splitExp) logistic(v ir.Expr) ir.Expr {
	if v == ir.Of(1) && s.steps > 1 && s.headroom == 0 {
		// Multiplying through by the whole 2ⁿ saves a step.
		w := s.scale(s.root(1, 0))
		return ir.Div(w, ir.Add(ir.Polynomial(s.r, s.series(-1, 0)...), w))
	}
	w := ir.Mul(s.scale(ir.Of(1)), math.Ldexp(1, -s.headroom))
	d := ir.Add(s.mantissa(-1, 0), w)
	switch {
	case v == ir.Of(1):
		return ir.Div(w, d)
	case s.wide:
		return s.scale(ir.Div(v, d))
	}
	return ir.Mul(ir.Div(v, d), w)
}

// reduce splits x into n·ln 2 + r, with n a multiple of 1/steps. The low bits of
// shifted hold (n + bias)·steps.
func reduce(t ir.Target, x ir.Expr, steps, bias int, oneStep bool) (shifted, n, r ir.Expr) {
	magic := rounder(t, 1/float64(steps)) + float64(bias)
	shifted = ir.MulAdd(x, math.Log2E, magic)
	n = ir.Sub(shifted, magic)
	if oneStep || t.Lane != t.Result {
		return shifted, n, ir.MulAdd(n, -math.Ln2, x)
	}
	high := exact.Ln2.Round(t.Lane.Fraction() + 1)
	if !t.FMA {
		high = exact.Ln2.Round(32) // so that n·high is exact
	}
	return shifted, n, ir.MulAdd(n, exact.Of(high).Sub(exact.Ln2).Float(), ir.MulAdd(n, -high, x))
}

// power returns the power of two whose biased exponent is in the low bits of e.
func power(t ir.Target, e ir.Expr) ir.Expr { return ir.ShiftLeft(e, t.Lane.Fraction()) }

func scaled(values []float64, exponent int) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i] = math.Ldexp(v, exponent)
	}
	return out
}

type expFit struct {
	target ir.Target
	rough  bool
}

var expSeries = memo(func(k expFit) []float64 {
	// The margin is for an n that is off by one because log₂e is rounded.
	bound := 1.002 * math.Ln2 / 2 / float64(max(k.target.Lookup, 1))
	tolerance := 1.0
	if k.rough {
		tolerance = 1.7
	}
	return minimax(k.target, fit.Curve{
		F: exact.Real.Exp, Lo: -bound, Hi: bound, Fixed: []float64{1}, Tolerance: relative(tolerance, k.target),
	})
})

type rootTable struct {
	steps, exponent int
	sign            float64
}

var rootsOfTwo = memo(func(k rootTable) *ir.Table {
	roots := make([]float64, k.steps)
	for i := range roots {
		roots[i] = exact.Ln2.Mul(exact.Of(k.sign * float64(i) / float64(k.steps))).Exp().Float()
	}
	return &ir.Table{Name: "roots of two", Values: scaled(roots, k.exponent)}
})

package primitive

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/fit"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// reduce splits x into sign·n·ln 2 + r, with n a multiple of 1/steps. The low bits of
// shifted hold (n + bias)·steps. Unless oneStep is set, ln 2 is subtracted in a high
// and a low part (Cody and Waite), so that r is accurate however large n is.
func reduce(t ir.Target, x ir.Expr, sign float64, steps, bias int, oneStep bool) (shifted, n, r ir.Expr) {
	magic := rounder(t, 1/float64(steps)) + float64(bias)
	shifted = ir.MulAdd(x, sign*math.Log2E, magic)
	n = ir.Sub(shifted, magic)
	if oneStep || t.Lane != t.Result {
		return shifted, n, ir.MulAdd(n, -sign*math.Ln2, x)
	}
	high := exact.Ln2.Round(t.Lane.Fraction() + 1)
	if !t.FMA {
		high = exact.Ln2.Round(32) // so that n·high is exact
	}
	return shifted, n, ir.MulAdd(n, sign*exact.Of(high).Sub(exact.Ln2).Float(), ir.MulAdd(n, -sign*high, x))
}

// reducedBound is the largest |r| that reduce gives. The margin is for an n that is off by one because log₂e is rounded.
func reducedBound(steps int) float64 { return 1.002 * math.Ln2 / 2 / float64(steps) }

// power returns the power of two whose biased exponent is in the low bits of e.
func power(t ir.Target, e ir.Expr) ir.Expr { return ir.ShiftLeft(e, t.Lane.Fraction()) }

// A splitExp is eˣ after range reduction: 2^⌊n⌋ times a mantissa, which is 2^(n − ⌊n⌋)·eʳ.
type splitExp struct {
	expOptions
	target        ir.Target
	steps         int  // the length of the table, or 1 without one
	halves        bool // 2^⌊n⌋ is applied as two factors, each of which is in range
	shifted, n, r ir.Expr
}

func (o expOptions) split(t ir.Target, x ir.Expr) splitExp {
	if scalesInOneStep(t) {
		o.headroom = 0
	}
	s := splitExp{expOptions: o, target: t, steps: max(t.Lookup, 1), halves: o.fullRange && !scalesInOneStep(t)}
	bias := t.Lane.Bias() + o.headroom
	if s.halves {
		bias *= 2
	}
	s.shifted, s.n, s.r = reduce(t, x, 1, s.steps, bias, o.oneStep)
	return s
}

// series returns the coefficients of e^(sign·r)·2^exponent.
func (s splitExp) series(sign float64, exponent int) []float64 {
	series := scaled(expSeries(expFit{s.target, cmp.Or(s.tolerance[s.target.Result], 1)}), exponent)
	for i := 1; i < len(series); i += 2 {
		series[i] *= sign
	}
	return series
}

// tableEntry returns 2^(sign·(n − ⌊n⌋))·2^exponent, on a target with tables.
func (s splitExp) tableEntry(sign float64, exponent int) ir.Expr {
	return ir.Lookup(s.target, rootsOfTwo(rootTable{s.steps, exponent, sign}), s.shifted)
}

// mantissa returns (eˣ/2^⌊n⌋)^sign·2^exponent.
func (s splitExp) mantissa(sign float64, exponent int) ir.Expr {
	if s.steps == 1 {
		return ir.Polynomial(s.r, s.series(sign, exponent)...)
	}
	entry := s.tableEntry(sign, exponent)
	return ir.MulAdd(entry, ir.Mul(s.r, ir.Polynomial(s.r, s.series(sign, 0)[1:]...)), entry)
}

// mantissaPlus returns mantissa(sign, exponent) + v. It adds the mantissa's leading term
// last, which takes no more instructions and leaves only one rounding of full size.
func (s splitExp) mantissaPlus(sign float64, exponent int, v ir.Expr) ir.Expr {
	if s.steps == 1 {
		series := s.series(sign, exponent)
		return ir.Add(ir.MulAdd(ir.Polynomial(s.r, series[1:]...), s.r, v), series[0])
	}
	entry := s.tableEntry(sign, exponent)
	return ir.Add(ir.MulAdd(entry, ir.Mul(s.r, ir.Polynomial(s.r, s.series(sign, 0)[1:]...)), v), entry)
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

// times returns v·eˣ.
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

// scaled returns the values times 2^exponent.
func scaled(values []float64, exponent int) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i] = math.Ldexp(v, exponent)
	}
	return out
}

type expFit struct {
	target    ir.Target
	tolerance float64
}

var expSeries = memo(func(k expFit) []float64 {
	bound := reducedBound(max(k.target.Lookup, 1))
	return minimax(k.target, fit.Curve{
		F: exact.Real.Exp, Lo: -bound, Hi: bound, Fixed: []float64{1}, Tolerance: relative(k.tolerance, k.target),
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

package primitive

import (
	"sync"

	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/fit"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// The normal density underflows in float64 before this argument.
const tailMaxArg64 = 39

// A TailCurve describes a function of a ≥ 0 that starts at ½, crosses zero at most
// once, and dies away like the upper tail of the normal distribution.
type TailCurve struct {
	Name string
	// F is the definition, and also the form that float64 uses.
	F func(a ir.Expr) ir.Expr
	// PieceTolerance is the error allowed to a table of polynomials, before rounding, where the function is y.
	PieceTolerance func(a, y float64) float64
	// Steps and Allowed are those of its Nested form.
	Steps   string
	Allowed func(a, y float64) float64
}

// A Tail computes a TailCurve f in the way that suits the target.
//
//	float32, with table lookups   a polynomial in a − c for each piece around c = 0, h, 2h, … up to 7.5 or 7.75
//	other float32                 g(a)/(2·g(0) + a·z(a)), with z nested and g linear, fitted on [0, 7.75]
//	float64                       the definition
//
// The nested denominator overflows long before MaxArg, which makes the result 0 without a comparison.
type Tail struct {
	// MaxArg is the largest argument. There the tail is exactly 0.
	MaxArg ir.Expr
	// Nested is the form that AVX2 and NEON use in float32.
	Nested *Nested

	ir.Primitive
}

// NewTail returns the primitive (a, v) ↦ v − a·f(a), for a positive f.
func NewTail(curve TailCurve) *Tail {
	f := ir.Evaluate(curve.F)
	nested := curve.nested(
		func(a exact.Real) exact.Real { return a.Mul(f(a)) },
		func(a, z ir.Expr) ir.Expr { return ir.Div(a, ir.MulAdd(z, a, 2)) })
	// A positive tail is smooth enough for one register of pieces, which is quicker to look up than two.
	grid := func(t ir.Target) evenGrid {
		if t.Lookup == manyPieces {
			return evenGrid{fewPieces, 0.5}
		}
		return evenGrid{manyPieces, 0.25}
	}
	direct := curve.direct(grid)
	return newTail(nested, grid, func(t ir.Target, args ...ir.Expr) ir.Expr {
		a, v := args[0], args[1]
		if usesNested(t) {
			return ir.Sub(v, nested.at(a))
		}
		return ir.MulAdd(ir.Neg(a), direct(t)(a), v)
	})
}

// NewCrossingTail returns the primitive a ↦ f(a), for an f that crosses zero below 2.
func NewCrossingTail(curve TailCurve) *Tail {
	f := ir.Evaluate(curve.F)
	root := sync.OnceValue(func() float64 { return bisect(f, exact.Of(0), exact.Of(2)).Round(24) })
	nested := curve.nested(f, func(a, z ir.Expr) ir.Expr { return ir.Div(ir.Sub(root(), a), ir.MulAdd(z, a, 2*root())) })
	grid := func(ir.Target) evenGrid { return evenGrid{manyPieces, 0.25} }
	direct := curve.direct(grid)
	return newTail(nested, grid, func(t ir.Target, args ...ir.Expr) ir.Expr {
		if usesNested(t) {
			return nested.at(args[0])
		}
		return direct(t)(args[0])
	})
}

func newTail(nested *Nested, grid func(ir.Target) evenGrid, expand func(ir.Target, ...ir.Expr) ir.Expr) *Tail {
	maxArg := TargetConstant(1e4, func(t ir.Target) float64 {
		switch {
		case t.Result == ir.Float64:
			return tailMaxArg64
		case usesNested(t):
			return nested.MaxArg
		}
		return grid(t).end()
	})
	return &Tail{MaxArg: maxArg, Nested: nested, Primitive: ir.Primitive{Expand: expand}}
}

func (c TailCurve) nested(f func(exact.Real) exact.Real, quotient func(a, z ir.Expr) ir.Expr) *Nested {
	return &Nested{Name: c.Name, Steps: c.Steps, Quotient: quotient, Exact: f, Allowed: c.Allowed, FitEnd: 7.75, MaxArg: 256}
}

// direct returns f for the targets that do not use the nested form.
func (c TailCurve) direct(grid func(ir.Target) evenGrid) func(ir.Target) func(ir.Expr) ir.Expr {
	return memo(func(t ir.Target) func(ir.Expr) ir.Expr {
		if t.Result == ir.Float64 {
			// Deep among the subnormals, too few digits are left for a product with a.
			return func(a ir.Expr) ir.Expr { return ir.If(ir.Less(ir.Abs(c.F(a)), 0x1p-1028), 0, c.F(a)) }
		}
		return tabulate(t, c.Name, fit.Curve{F: ir.Evaluate(c.F), Fixed: []float64{0.5}, Tolerance: c.PieceTolerance}, grid(t))
	})
}

// bisect finds where f, positive at lo and negative at hi, is zero.
func bisect(f func(exact.Real) exact.Real, lo, hi exact.Real) exact.Real {
	for range 80 {
		if mid := lo.Add(hi).Ldexp(-1); f(mid).Sign() > 0 {
			lo = mid
		} else {
			hi = mid
		}
	}
	return lo
}

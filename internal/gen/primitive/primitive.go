// Package primitive holds the transcendental functions that formulas are built
// from, each with the approximation that suits each kind of target.
//
// A roundoff is a relative error of 2⁻²⁴ in float32 and 2⁻⁵³ in float64. Tolerances
// cover the approximation alone, not the rounding of its steps. Errors in ULP are the
// worst over all float32 inputs, as tools/sweep measures them.
package primitive

import (
	"math"
	"slices"
	"sync"

	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/fit"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// Limit is a constant, usually a bound on an argument, whose value depends on
// the target. Exact arithmetic needs no such bounds, so ir.Evaluate uses ideal instead.
func TargetConstant(ideal float64, bound func(t ir.Target) float64) ir.Expr {
	return (&ir.Primitive{
		Exact:  func(...exact.Real) exact.Real { return exact.Of(ideal) },
		Expand: func(t ir.Target, _ ...ir.Expr) ir.Expr { return ir.Of(bound(t)) },
	}).Call()
}

// PowerOfTwo is the constant 2^exponent(f), where f is the format of the result.
func PowerOfTwo(exponent func(f ir.Format) int) ir.Expr {
	return TargetConstant(0, func(t ir.Target) float64 { return math.Ldexp(1, exponent(t.Result)) })
}

// memo makes f compute each result once. Fits are slow, and two lookups are
// one expression only if they share their table.
func memo[K comparable, V any](f func(K) V) func(K) V {
	var results sync.Map
	return func(key K) V {
		once, _ := results.LoadOrStore(key, sync.OnceValue(func() V { return f(key) }))
		return once.(func() V)()
	}
}

// relative is a tolerance of n roundoffs of the function's value.
func relative(n float64, t ir.Target) func(x, y float64) float64 {
	return func(_, y float64) float64 { return n * t.Result.Roundoff() * math.Abs(y) }
}

// minimax returns the shortest polynomial within the curve's tolerance, rounded to t's lanes.
func minimax(t ir.Target, curve fit.Curve) []float64 {
	return fit.Fit(t.Lane.Fraction()+1, curve)[0]
}

// rounder returns the constant that, added to a small number, rounds it to a
// multiple of step and leaves the count of steps in the sum's low bits.
func rounder(t ir.Target, step float64) float64 {
	return math.Ldexp(1.5*step, t.Lane.Fraction())
}

// ByFormat is one expression where the result is a float32, and another where it is a float64.
func ByFormat(float32Form, float64Form ir.Expr) ir.Expr {
	return byFormat.Call(float32Form, float64Form)
}

var byFormat = &ir.Primitive{Expand: func(t ir.Target, a ...ir.Expr) ir.Expr {
	if t.Result == ir.Float32 {
		return a[0]
	}
	return a[1]
}}

// estrin evaluates a polynomial as pairs of terms, c₀ + c₁·x, joined by Horner's rule in x².
// It halves the chain of dependent steps, and also the steps that add a constant, which NEON
// must first copy. In a pipelined loop that pays only where x² is needed anyway.
func estrin(x ir.Expr, coefficients []float64) ir.Expr {
	var pairs []ir.Expr
	for pair := range slices.Chunk(coefficients, 2) {
		pairs = append(pairs, ir.Polynomial(x, pair...))
	}
	return ir.Polynomial(ir.Square(x), pairs...)
}

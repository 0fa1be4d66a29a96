// Package primitive holds the transcendental functions that formulas are built
// from, each with the approximation that suits each kind of target.
//
// Tolerances count roundoffs: relative errors of 2⁻²⁴ in float32 and 2⁻⁵³ in
// float64. They cover the approximation alone, not the rounding of its steps.
package primitive

import (
	"math"
	"sync"

	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/fit"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// Limit is a bound that depends on the target. The exact functions need no
// bounds, so Evaluate sees ideal.
func TargetConstant(ideal float64, bound func(t ir.Target) float64) ir.Expr {
	return (&ir.Primitive{
		Exact:  func(...exact.Real) exact.Real { return exact.Of(ideal) },
		Expand: func(t ir.Target, _ ...ir.Expr) ir.Expr { return ir.Of(bound(t)) },
	}).Call()
}

// PowerOfTwo is the limit 2^exponent(f), where f is the format of the result.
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

func relative(roundoffs float64, t ir.Target) func(x, y float64) float64 {
	return func(_, y float64) float64 { return roundoffs * t.Result.Roundoff() * math.Abs(y) }
}

func minimax(t ir.Target, curve fit.Curve) []float64 {
	return fit.Fit(t.Lane.Fraction()+1, curve)[0]
}

// rounder returns the constant that, added to a small number, rounds it to a
// multiple of step and leaves the count of steps in the sum's low bits.
func rounder(t ir.Target, step float64) float64 {
	return math.Ldexp(1.5*step, t.Lane.Fraction())
}

package decl

import (
	"math"

	"github.com/ogive-go/ogive/internal/gen/ir"
)

// A ReductionKind says how terms combine.
type ReductionKind int

const (
	Maximum ReductionKind = iota // which may ignore NaN
	Count                        // a sum of small integers, which is exact
	Sum                          // a compensated sum
)

// Neutral returns the term that leaves a reduction as it is.
func Neutral(kind ReductionKind) ir.Expr {
	if kind == Maximum {
		return ir.Of(math.Inf(-1))
	}
	return ir.Of(0)
}

// Combine merges two terms or partial results.
func Combine(kind ReductionKind, a, b ir.Expr) ir.Expr {
	if kind == Maximum {
		return ir.AtLeast(a, b)
	}
	return ir.Add(a, b)
}

// StateSize returns how many numbers a running reduction keeps: two for a sum and its
// correction, unless the target adds in a wider format.
func StateSize(kind ReductionKind, t ir.Target) int {
	if kind == Sum && t.Lane == t.Result {
		return 2
	}
	return 1
}

// Advance returns the state of a reduction after one more term.
func Advance(kind ReductionKind, state []ir.Expr, term ir.Expr) []ir.Expr {
	next := Combine(kind, state[0], term)
	if len(state) == 1 {
		return []ir.Expr{next}
	}
	// The rounding error of each addition goes into a second sum, so the error does not grow
	// with the length. Unlike in Kahan's method, the next addition need not wait for it.
	return []ir.Expr{next, ir.Add(state[1], ir.Sub(term, ir.Sub(next, state[0])))}
}

// Result returns the value of a reduction with the given state.
func Result(state []ir.Expr) ir.Expr {
	if len(state) == 1 {
		return state[0]
	}
	// The correction of an infinite sum is NaN or the opposite infinity, and must be left out.
	corrected := ir.Add(state[0], state[1])
	return ir.If(ir.Equal(corrected, corrected), corrected, state[0])
}

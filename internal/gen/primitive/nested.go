package primitive

import (
	"fmt"
	"math"

	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// The steps of a nested polynomial. Each is one fused multiply-add with a coefficient of its own.
const (
	HornerStep = 'x' // z ← z·a + c, which raises the degree by one
	SquareStep = 'S' // z ← z·z + c, which doubles it
)

// A Nested approximates a function of a ≥ 0 in float32 as a quotient whose only costly
// part is a nested polynomial z(a): Horner's rule, with some steps that square z.
//
// Squaring reaches a degree of 20 to 100 in about ten steps, so z can follow exponential
// growth over the whole range. That saves the range reduction, the building of 2ⁿ and the
// second polynomial that exp would need, and it leaves the rest to the divider, which is
// otherwise idle. But each squaring doubles the rounding errors before it, and the
// coefficients enter non-linearly. So they come from a search, in package tune, that
// measures the rounded evaluation. Its results are in tuned.go.
type Nested struct {
	Name  string
	Steps string // innermost first; z starts as a coefficient

	// Quotient returns the function's value from a and z(a). It is monotonic in z > 0.
	Quotient func(a, z ir.Expr) ir.Expr
	// Exact is the function itself.
	Exact func(a exact.Real) exact.Real
	// Allowed is the error that the accuracy contract allows at a, where the function is y.
	Allowed func(a, y float64) float64

	// The fit covers [0, FitEnd]. From there to MaxArg, the largest argument, z must
	// keep rising, and at MaxArg the quotient must round to exactly Limit.
	FitEnd, MaxArg, Limit float64
}

// Polynomial returns z(a), given one more coefficient than there are steps.
func (n *Nested) Polynomial(a ir.Expr, coefficients []ir.Expr) ir.Expr {
	z := coefficients[0]
	for i, step := range n.Steps {
		factor := a
		if step == SquareStep {
			factor = z
		}
		z = ir.MulAdd(z, factor, coefficients[i+1])
	}
	return z
}

// Coefficients returns what the search found for n.
func (n *Nested) Coefficients() []float64 {
	values, ok := tuned[n.Name+" "+n.Steps]
	if !ok {
		panic(fmt.Sprintf("primitive: %s has no coefficients for the steps %s: run go run ./internal/gen/fit/tune", n.Name, n.Steps))
	}
	widened := make([]float64, len(values))
	for i, v := range values {
		widened[i] = float64(v)
	}
	return widened
}

// at returns the approximation at 0 ≤ a ≤ MaxArg.
func (n *Nested) at(a ir.Expr) ir.Expr {
	var coefficients []ir.Expr
	for _, c := range n.Coefficients() {
		coefficients = append(coefficients, ir.Of(c))
	}
	return n.Quotient(a, n.Polynomial(a, coefficients))
}

// usesNested reports whether t computes float32 results in float32 lanes and has no fast table lookups.
func usesNested(t ir.Target) bool { return t.Lane == ir.Float32 && !hasPieces(t) }

// ULP32 returns the gap between the float32 numbers of y's binade.
func ULP32(y float64) float64 {
	_, exponent := math.Frexp(y)
	return math.Ldexp(1, exponent-24)
}

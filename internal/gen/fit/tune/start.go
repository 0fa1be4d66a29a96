package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/primitive"
)

// polynomialGoal returns what n's polynomial must be, at evenly spaced inputs, for the quotient to be right.
func polynomialGoal(n *primitive.Nested) goal {
	const points = 120
	quotient := compile(n.Quotient(ir.Input(0), ir.Param(0)))
	var g goal
	for i := range points {
		a := n.FitEnd * float64(i+1) / points
		y := n.Exact(exact.Of(a)).Float()
		at := func(z float64) float64 { return quotient.ideal([]float64{z}, []float64{a})[0] }
		lo, hi := 0x1p-30, 0x1p200
		rising := at(lo) < at(hi)
		for range 64 {
			if z := math.Sqrt(lo * hi); (at(z) < y) == rising {
				lo = z
			} else {
				hi = z
			}
		}
		slope := math.Abs(quotient.gradient(1)[0][0])
		g.x, g.y, g.tolerance = append(g.x, a), append(g.y, lo), append(g.tolerance, min(n.Allowed(a, y)/slope, lo/2))
	}
	return g
}

// guess returns coefficients to start from, for a polynomial with the goal g. It undoes the
// steps from the outside in, until plain Horner steps are left, which are a linear fit.
// A squaring could add any constant, and different ones lead to different minima.
func guess(steps string, g goal, random *rand.Rand) []float64 {
	y, tolerance := slices.Clone(g.y), slices.Clone(g.tolerance)
	c := make([]float64, len(steps)+1)
	last := len(steps)
	for ; strings.ContainsRune(steps[:last], primitive.SquareStep); last-- {
		if steps[last-1] == primitive.HornerStep {
			c[last] = interpolate(g.x[:6], y[:6], 0)
			for i, a := range g.x {
				y[i], tolerance[i] = (y[i]-c[last])/a, tolerance[i]/a
			}
			continue
		}
		lowest := slices.Min(y)
		c[last] = lowest - math.Abs(lowest)*math.Exp2(4*random.Float64()-3)
		for i := range y {
			y[i] = math.Sqrt(y[i] - c[last])
			tolerance[i] /= 2 * y[i]
		}
	}
	columns := make([][]float64, last+1)
	for i, a := range g.x {
		y[i] /= tolerance[i]
		for k := range columns {
			columns[k] = append(columns[k], math.Pow(a, float64(last-k))/tolerance[i])
		}
	}
	copy(c, leastSquares(columns, 0)(y))
	return c
}

// interpolate returns the value at x of the polynomial through the points (xs, ys).
func interpolate(xs, ys []float64, x float64) (sum float64) {
	for i, term := range ys {
		for j, other := range xs {
			if j != i {
				term *= (x - other) / (xs[i] - other)
			}
		}
		sum += term
	}
	return sum
}

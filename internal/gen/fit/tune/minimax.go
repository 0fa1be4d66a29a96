package main

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A goal is a list of inputs, with the result wanted at each and the error that counts as 1 there.
type goal struct{ x, y, tolerance []float64 }

// errors returns each result's error as a multiple of its tolerance.
func (g goal) errors(results []float64) []float64 {
	errs := floats.SubTo(make([]float64, len(results)), results, g.y)
	floats.Div(errs, g.tolerance)
	return errs
}

// worst returns the largest magnitude among errs, or +Inf if one is NaN.
func worst(errs []float64) float64 {
	if floats.HasNaN(errs) {
		return math.Inf(1)
	}
	return floats.Norm(errs, math.Inf(1))
}

// minimax moves the free coefficients to make p's worst error least, and returns all
// the coefficients and that error. It takes Levenberg–Marquardt steps on a weighted
// sum of squares, and between them moves weight to the worst inputs (Lawson's method).
func minimax(p *program, g goal, start []float64, free []int, iterations int) (best []float64, least float64) {
	c, damping := start, 1e-3
	weights := slices.Repeat([]float64{1}, len(g.x)) // of the errors, not of their squares
	best, least = start, math.Inf(1)
	for iteration := range iterations {
		errs := g.errors(p.ideal(c, g.x))
		largest := worst(errs)
		if largest < least {
			best, least = c, largest
		}
		if math.IsInf(largest, 0) || len(free) == 0 {
			break
		}
		if iteration >= iterations/4 {
			for i, e := range errs {
				weights[i] *= math.Sqrt(math.Abs(e)/largest + 0.02)
			}
			top := slices.Max(weights)
			for i := range weights {
				weights[i] = max(weights[i]/top, 1e-4)
			}
		}
		c, damping = descend(p, g, c, free, weights, damping)
	}
	return best, least
}

// descend takes one step from c, where p was last run, and returns the damping for the next.
func descend(p *program, g goal, c []float64, free []int, weights []float64, damping float64) ([]float64, float64) {
	weighted := func(c []float64) []float64 {
		errs := g.errors(p.ideal(c, g.x))
		floats.Mul(errs, weights)
		return errs
	}
	gradient, columns := p.gradient(len(c)), make([][]float64, len(free))
	for k, index := range free {
		columns[k] = floats.DivTo(make([]float64, len(g.x)), gradient[index], g.tolerance)
		floats.Mul(columns[k], weights)
	}
	errs := weighted(c)
	for range 12 {
		solve := leastSquares(columns, damping)
		next, linear := slices.Clone(c), slices.Clone(errs)
		for k, change := range solve(errs) {
			next[free[k]] -= change
			floats.AddScaled(linear, -change, columns[k])
		}
		// The valleys are narrow and curved. A second solve cancels what the linear model missed.
		missed := weighted(next)
		floats.Sub(missed, linear)
		for k, change := range solve(missed) {
			next[free[k]] -= change
		}
		if floats.Norm(weighted(next), 2) < floats.Norm(errs, 2) {
			return next, damping / 4
		}
		damping = max(8*damping, 1e-12)
	}
	return c, 1e-6
}

// leastSquares returns a function that finds the combination of the columns nearest to a
// vector. Damping penalises the size of each term. If there is no answer, it gives zeros.
func leastSquares(columns [][]float64, damping float64) func(b []float64) []float64 {
	m, n := len(columns[0]), len(columns)
	a, norms := mat.NewDense(m+n, n, nil), make([]float64, n)
	for k, column := range columns {
		norms[k] = floats.Norm(column, 2)
		for i, v := range column {
			a.Set(i, k, v/norms[k])
		}
		a.Set(m+k, k, damping)
	}
	var qr mat.QR
	finite := !floats.HasNaN(a.RawMatrix().Data)
	if finite {
		qr.Factorize(a)
	}
	return func(b []float64) []float64 {
		solution := make([]float64, n)
		padded := mat.NewVecDense(m+n, slices.Concat(b, solution))
		if !finite || qr.SolveVecTo(mat.NewVecDense(n, solution), false, padded) != nil {
			return make([]float64, n)
		}
		floats.Div(solution, norms)
		return solution
	}
}

package fit

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive/internal/gen/exact"
)

// remez returns the polynomial with the least worst error over the points, and
// that error as a multiple of the tolerance.
func remez(points []point, degree int) (best []exact.Real, least float64) {
	reference := make([]int, degree+2)
	for i := range reference {
		// Lopsided on purpose: a symmetric start is degenerate for an odd or even curve.
		reference[i] = i * (len(points) - 3) / (degree + 1)
	}
	least = math.Inf(1)
	for range 40 {
		coefficients, level := levelled(points, reference)
		errs, worst := residuals(points, coefficients)
		if worst < least {
			best, least = coefficients, worst
		}
		next := alternation(errs, 0.99*level, len(reference))
		if worst <= level*1.01 || len(next) < len(reference) || slices.Equal(next, reference) {
			break
		}
		reference = next
	}
	return best, least
}

// levelled returns the polynomial whose error has one size and alternating
// signs on the reference points, and that size.
func levelled(points []point, reference []int) (coefficients []exact.Real, level float64) {
	n := len(reference)
	rows := make([][]exact.Real, n)
	for i, j := range reference {
		p, power := points[j], exact.Of(1)
		for range n - 1 {
			rows[i] = append(rows[i], power)
			power = power.Mul(p.x)
		}
		rows[i] = append(rows[i], p.tolerance.Mul(exact.Of(float64(1-i%2*2))), p.y)
	}
	solution := solve(rows)
	return solution[:n-1], solution[n-1].Abs().Float()
}

// solve runs Gauss-Jordan elimination on an augmented matrix. The leading
// minors of a Vandermonde matrix are not 0, so there is no need to pivot.
func solve(rows [][]exact.Real) []exact.Real {
	n := len(rows)
	for k, pivot := range rows {
		for i, row := range rows {
			if i == k {
				continue
			}
			factor := row[k].Div(pivot[k])
			for j := k + 1; j <= n; j++ {
				row[j] = row[j].Sub(factor.Mul(pivot[j]))
			}
		}
	}
	solution := make([]exact.Real, n)
	for i, row := range rows {
		solution[i] = row[n].Div(row[i])
	}
	return solution
}

// residuals returns each point's error as a multiple of its tolerance, and the largest in size.
func residuals(points []point, coefficients []exact.Real) (errs []float64, worst float64) {
	errs = make([]float64, len(points))
	for i, p := range points {
		y := exact.Of(0)
		for _, c := range slices.Backward(coefficients) {
			y = y.Mul(p.x).Add(c)
		}
		errs[i] = y.Sub(p.y).Div(p.tolerance).Float()
		worst = max(worst, math.Abs(errs[i]))
	}
	return errs, worst
}

// alternation returns the indices of up to n errors of alternating sign, none
// smaller than floor, with the largest of all among them.
func alternation(errs []float64, floor float64, n int) []int {
	var peaks []int
	size := func(k int) float64 { return math.Abs(errs[peaks[k]]) }
	for i, e := range errs {
		if math.Abs(e) < floor {
			continue
		}
		if last := len(peaks) - 1; last < 0 || (e < 0) != (errs[peaks[last]] < 0) {
			peaks = append(peaks, i)
		} else if math.Abs(e) > size(last) {
			peaks[last] = i
		}
	}
	for len(peaks) > n {
		if last := len(peaks) - 1; size(0) < size(last) {
			peaks = peaks[1:]
		} else {
			peaks = peaks[:last]
		}
	}
	return peaks
}

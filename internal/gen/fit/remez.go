package fit

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive/internal/gen/exact"
)

// A ratio is a quotient of two polynomials, constant terms first. The denominator's is 1.
type ratio struct{ numerator, denominator []exact.Real }

var one = []exact.Real{exact.Of(1)}

func (r ratio) at(x exact.Real) exact.Real {
	if len(r.denominator) == 1 {
		return horner(r.numerator, x)
	}
	return horner(r.numerator, x).Div(horner(r.denominator, x))
}

func horner(coefficients []exact.Real, x exact.Real) exact.Real {
	y := exact.Of(0)
	for _, c := range slices.Backward(coefficients) {
		y = y.Mul(x).Add(c)
	}
	return y
}

// remez runs Remez's exchange algorithm. It returns the ratio of the given degrees with the
// least worst error over the points, and that error as a multiple of the tolerance.
func remez(points []point, degree, denominatorDegree int) (best ratio, least float64) {
	reference := make([]int, degree+denominatorDegree+2)
	for i := range reference {
		// Lopsided on purpose: a symmetric start is degenerate for an odd or even curve.
		reference[i] = i * (len(points) - 3) / (len(reference) - 1)
	}
	least = math.Inf(1)
	for range 40 {
		candidate, level := equioscillate(points, reference, degree)
		errs, worst := residuals(points, candidate)
		if worst < least {
			best, least = candidate, worst
		}
		next := alternation(errs, 0.99*level, len(reference))
		if worst <= level*1.01 || len(next) < len(reference) || slices.Equal(next, reference) {
			break
		}
		reference = next
	}
	return best, least
}

// equioscillate returns the ratio whose error has one size and alternating signs on the
// reference points, and that size. Its numerator has the given degree.
//
// The equations are P(x) + E·t·Q(x) = y·Q(x), where t is the tolerance with alternating sign.
// They are linear but for the product of E and Q, so they are solved a few times over, with
// the last Q in that product.
func equioscillate(points []point, reference []int, degree int) (r ratio, size float64) {
	n, level := len(reference), exact.Of(0)
	r.denominator = one
	for range 8 {
		rows := make([][]exact.Real, n)
		for i, j := range reference {
			p := points[j]
			t := p.tolerance.Mul(exact.Of(float64(1 - i%2*2)))
			rows[i] = slices.Concat(
				geometric(one[0], p.x, degree+1),
				geometric(p.y.Neg().Mul(p.x), p.x, n-degree-2),
				[]exact.Real{t.Mul(horner(r.denominator, p.x)), p.y})
		}
		solution := solve(rows)
		previous := level
		r, level = ratio{solution[:degree+1], slices.Concat(one, solution[degree+1:n-1])}, solution[n-1]
		if len(r.denominator) == 1 || level.Sub(previous).Abs().Less(level.Abs().Ldexp(-10)) {
			break
		}
	}
	return r, level.Abs().Float()
}

// geometric returns n terms: first, first·x, first·x², …
func geometric(first, x exact.Real, n int) []exact.Real {
	terms := make([]exact.Real, n)
	for i := range terms {
		terms[i], first = first, first.Mul(x)
	}
	return terms
}

// solve runs Gauss-Jordan elimination on an augmented matrix. It does not pivot: with
// 192 bits only an exact 0 would matter, and these interpolation problems have none.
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
func residuals(points []point, r ratio) (errs []float64, worst float64) {
	errs = make([]float64, len(points))
	for i, p := range points {
		errs[i] = r.at(p.x).Sub(p.y).Div(p.tolerance).Float()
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

// Package fit finds minimax polynomials and rational functions whose coefficients are
// machine numbers. It computes in package exact, so every machine gets the same ones.
// Its subpackage tune handles the forms that Remez's algorithm cannot.
package fit

import (
	"fmt"
	"math"
	"slices"

	"github.com/ogive-go/ogive/internal/gen/exact"
)

// A Curve is a function to be approximated on an interval.
type Curve struct {
	F      func(x exact.Real) exact.Real
	Lo, Hi float64
	// Tolerance gives the error allowed at x, where the function is y.
	Tolerance func(x, y float64) float64
	// Fixed holds leading coefficients that the fit must keep, constant term first.
	Fixed []float64
}

const maxDegree = 26

// Fit returns, for each curve, the coefficients of a polynomial within its
// tolerance, constant term first. All have the same degree, the lowest that
// will do, and all coefficients have at most the given count of significant bits.
func Fit(bits int, curves ...Curve) [][]float64 {
	samples := make([][]point, len(curves))
	degree := 0
	for i, c := range curves {
		// A single polynomial has a higher degree than the pieces of a table.
		samples[i] = c.sample(max(40, 240/len(curves)), crowdAtEnds)
		degree = max(degree, len(c.Fixed))
	}
	for degree <= maxDegree {
		fits, worst := make([][]float64, len(curves)), 0.0
		for i := 0; i < len(curves) && worst <= 1; i++ {
			fits[i], worst = fitRounded(samples[i], curves[i].Fixed, degree, bits)
		}
		if worst <= 1 {
			return fits
		}
		// Far from the goal, skip ahead: a degree gains fewer than 12 bits.
		_, missing := math.Frexp(worst)
		degree += max(1, missing/12)
	}
	panic(fmt.Sprintf("fit: no polynomial up to degree %d is within tolerance on [%g, %g]",
		maxDegree, curves[0].Lo, curves[len(curves)-1].Hi))
}

// Rational returns the coefficients of a ratio of polynomials within the curve's tolerance,
// constant terms first, each with at most the given count of significant bits. The
// denominator starts with 1, and has the lowest degree that will do. The numerator's degree
// is one less, which suits a curve that falls like 1/x. Fixed applies to the numerator.
func Rational(bits int, c Curve) (numerator, denominator []float64) {
	points := c.sample(240, crowdAtStart)
	for degree := max(1, len(c.Fixed)); degree <= maxDegree/2; {
		best, worst := remez(points, degree, degree+1)
		if worst <= 1 {
			// The denominator is rounded first. The numerator is then a polynomial fit, which makes up for that.
			denominator = nil
			for i, q := range best.denominator {
				denominator = append(denominator, q.Round(bits))
				best.denominator[i] = exact.Of(denominator[i])
			}
			scaled, hasPole := slices.Clone(points), false
			for i, p := range scaled {
				q := horner(best.denominator, p.x)
				scaled[i].y, scaled[i].tolerance = p.y.Mul(q), p.tolerance.Mul(q.Abs())
				hasPole = hasPole || q.Sign() != horner(best.denominator, points[0].x).Sign()
			}
			if numerator, worst = fitRounded(scaled, c.Fixed, degree, bits); worst <= 1 && !hasPole {
				return numerator, denominator
			}
		}
		// Far from the goal, skip ahead, as Fit does.
		_, missing := math.Frexp(worst)
		degree += max(1, missing/12)
	}
	panic(fmt.Sprintf("fit: no rational function up to degree %d is within tolerance on [%g, %g]", maxDegree/2, c.Lo, c.Hi))
}

// A point is a sample of a curve.
type point struct{ x, y, tolerance exact.Real }

// These map [0, 1] to itself, so that even steps crowd where the extrema of the error do:
// at both ends for a polynomial, and before the curve flattens out for a rational function.
func crowdAtEnds(u exact.Real) exact.Real  { return u.Mul(u).Mul(exact.Of(3).Sub(u.Ldexp(1))) }
func crowdAtStart(u exact.Real) exact.Real { return u.Mul(u).Mul(u) }

// sample evaluates c at n points. It avoids the ends and the middle, where F may be 0/0.
func (c Curve) sample(n int, spacing func(exact.Real) exact.Real) []point {
	points := make([]point, n)
	for i := range points {
		u := spacing(exact.Of(float64(2*i + 1)).Div(exact.Of(float64(2 * n))))
		x := exact.Of(c.Lo).Add(u.Mul(exact.Of(c.Hi - c.Lo)))
		y := c.F(x)
		points[i] = point{x, y, exact.Of(c.Tolerance(x.Float(), y.Float()))}
	}
	return points
}

// fitRounded returns a polynomial of the given degree, and its worst error as a
// multiple of the tolerance. For as long as rounding hurts, it rounds one
// coefficient at a time and fits the rest again, so that they make up for it.
func fitRounded(points []point, fixed []float64, degree, bits int) (coefficients []float64, worst float64) {
	points = slices.Clone(points)
	keep := func(c float64) {
		coefficients = append(coefficients, c)
		// What is left to fit is (y − c)/x.
		for i, p := range points {
			points[i].y = p.y.Sub(exact.Of(c)).Div(p.x)
			points[i].tolerance = p.tolerance.Div(p.x.Abs())
		}
	}
	for _, c := range fixed {
		keep(c)
	}
	for {
		best, ideal := remez(points, degree-len(coefficients), 0)
		rest := best.numerator
		for i, c := range rest {
			rest[i] = exact.Of(c.Round(bits))
		}
		_, worst = residuals(points, best)
		if ideal > 1 {
			return nil, ideal
		}
		if len(rest) == 1 || worst <= min(1, 1.05*ideal) {
			for _, c := range rest {
				coefficients = append(coefficients, c.Float())
			}
			return coefficients, worst
		}
		keep(rest[0].Float())
	}
}

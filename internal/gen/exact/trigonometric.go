package exact

// Sin returns the sine of a, which must be small enough for its Taylor series: a few units.
func (a Real) Sin() Real { return alternating(a, a, 1) }

// Cos returns the cosine of a, likewise.
func (a Real) Cos() Real { return alternating(a, one, 0) }

// alternating sums the Taylor series of sine or cosine, whose first term has the given degree.
func alternating(a, term Real, degree float64) Real {
	step := a.Mul(a).Neg()
	return series(func(k float64) Real {
		if n := 2*k + degree; k > 0 {
			term = term.Mul(step).Div(Of(n * (n - 1)))
		}
		return term
	})
}

// Atan returns the arctangent of a.
func (a Real) Atan() Real {
	const halvings = 3 // of the angle, which speed up the series
	for range halvings {
		a = a.Div(a.Mul(a).Add(one).Sqrt().Add(one))
	}
	return oddSeries(a, -1).Ldexp(halvings)
}

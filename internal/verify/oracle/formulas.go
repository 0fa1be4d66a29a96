package oracle

// The formulas here are arranged so that nothing cancels, except where a
// derivative truly crosses zero.

func sigmoid[N number[N]](x N) N {
	e := abs(x).neg().exp()
	return pick(sign(x) < 0, e, num[N](1)).div(plus(1, e))
}

func sigmoidSlope[N number[N]](x N) N {
	e := abs(x).neg().exp()
	return e.div(square(plus(1, e)))
}

func tanh[N number[N]](x N) N {
	m := times(-2, abs(x)).expm1()
	t := m.div(plus(2, m))
	return pick(sign(x) < 0, t, t.neg())
}

func tanhSlope[N number[N]](x N) N { return times(4, sigmoidSlope(times(2, x))) }

func softplus[N number[N]](x N) N { return relu(x).add(abs(x).neg().exp().log1p()) }

func relu[N number[N]](x N) N { return pick(sign(x) > 0, x, num[N](0)) }

func square[N number[N]](x N) N { return x.mul(x) }

func clamp[N number[N]](x, lo, hi N) N {
	return pick(x.compare(lo) < 0, lo, pick(x.compare(hi) > 0, hi, x))
}

func between[N number[N]](x, lo, hi N) bool { return x.compare(lo) > 0 && x.compare(hi) < 0 }

func indicator[N number[N]](condition bool) N { return num[N](pick(condition, 1.0, 0)) }

func normalPDF[N number[N]](x N) N {
	return times(0.5, sqrt2OverPi[N]()).mul(times(-0.5, square(x)).exp())
}

// exponentialUnit is scale·x above zero, and scale·alpha·(e^(x/width) − 1) elsewhere.
func exponentialUnit[N number[N]](x, alpha, scale, width N) N {
	if sign(x) > 0 {
		return scale.mul(x)
	}
	return scale.mul(alpha).mul(x.div(width).expm1())
}

func exponentialUnitSlope[N number[N]](x, alpha, scale, width N) N {
	if sign(x) > 0 {
		return scale
	}
	return scale.mul(alpha).div(width).mul(x.div(width).exp())
}

// swishSlope is the derivative of x·σ(z), given z and x·z′.
func swishSlope[N number[N]](z, xdz N) N { return sigmoid(z).add(xdz.mul(sigmoidSlope(z))) }

// geluCubic returns 2√(2/π)·(x + k·0.044715x³). With k = 1 that is the z for
// which gelu_tanh is x·σ(z), and with k = 3 it is x·z′.
func geluCubic[N number[N]](x N, k float64) N {
	cubic := times(k*44715, square(x)).div(num[N](1e6))
	return times(2, sqrt2OverPi[N]()).mul(x).mul(plus(1, cubic))
}

func mishSlope[N number[N]](x N) N {
	s := softplus(x)
	return tanh(s).add(x.mul(sigmoid(x)).mul(tanhSlope(s)))
}

func hardswish[N number[N]](x N) N {
	return x.mul(clamp(plus(3, x), num[N](0), num[N](6))).div(num[N](6))
}

func hardswishSlope[N number[N]](x N) N {
	if between(x, num[N](-3), num[N](3)) {
		return plus(1.5, x).div(num[N](3))
	}
	return indicator[N](sign(x) > 0)
}

func tanhshrink[N number[N]](x N) N {
	if abs(x).compare(num[N](0.5)) >= 0 {
		return sub(x, tanh(x))
	}
	// (x·cosh x − sinh x)/cosh x, as two series whose terms all have one sign.
	term, numerator, cosh := num[N](1), num[N](0), num[N](1)
	for n := 2.0; n <= 24; n += 2 {
		term = term.mul(square(x)).div(num[N](n * (n - 1)))
		numerator = numerator.add(times(n, term).div(num[N](n + 1)))
		cosh = cosh.add(term)
	}
	return x.mul(numerator).div(cosh)
}

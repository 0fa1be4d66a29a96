package oracle

import (
	"math"
	"math/big"
	"sync"
)

// The elementary functions of formulas, in extended arithmetic.

func (a extended) isZero() bool { return a.hi == 0 }

func (a extended) sqrt() extended {
	if a.isZero() {
		return a
	}
	odd := a.scale & 1
	guess := normalize(math.Sqrt(math.Ldexp(a.hi, odd)), 0, (a.scale-odd)/2)
	return times(0.5, guess.add(a.div(guess))) // one Newton step doubles the digits
}

// log needs a positive argument.
func (a extended) log() extended {
	const ln2 = 0x1.62e42fefa39efp-1
	k := pick(a.hi < 0.7, a.scale-1, a.scale)
	a.scale -= k
	return times(float64(k), a.constant(ln2, math.Ln2-ln2)).add(plus(-1, a).log1p())
}

// logOfOnePlus is log1p for any argument above −1.
func (a extended) logOfOnePlus() extended {
	if a.scale < 0 {
		return a.log1p()
	}
	return plus(1, a).log()
}

func (a extended) sinh() extended { return times(0.5, sub(a.expm1(), a.neg().expm1())) }

func (a extended) cosh() extended { return times(0.5, a.exp().add(a.neg().exp())) }

func (a extended) asinh() extended {
	y := abs(a).add(square(a).div(plus(1, plus(1, square(a)).sqrt()))).logOfOnePlus()
	return pick(a.hi < 0, y.neg(), y)
}

func extendedPi() extended {
	const hi = 0x1.921fb54442d18p1
	return normalize(hi, math.Pi-hi, 0)
}

// angleBits is enough to reduce any float64 by π/2 and keep 100 bits of the rest.
const angleBits = 1400

// bigHalfPi comes from Machin's formula, π/4 = 4·atan(1/5) − atan(1/239).
var bigHalfPi = sync.OnceValue(func() *big.Float {
	atanOfInverse := func(n, factor int64) *big.Int {
		sum, power := new(big.Int), new(big.Int).Lsh(big.NewInt(factor), angleBits+32)
		power.Quo(power, big.NewInt(n))
		for k := int64(1); power.Sign() != 0; k += 2 {
			sum.Add(sum, new(big.Int).Quo(power, big.NewInt(k)))
			power.Quo(power, big.NewInt(-n*n))
		}
		return sum
	}
	scaled := new(big.Float).SetPrec(angleBits).SetInt(new(big.Int).Sub(atanOfInverse(5, 8), atanOfInverse(239, 2)))
	return scaled.SetMantExp(scaled, -angleBits-32)
})

// sinAfter returns sin(a + quarterTurns·π/2), for an a within the range of float64.
func (a extended) sinAfter(quarterTurns int) extended {
	if a.scale > 0 {
		r := new(big.Float).SetPrec(angleBits).SetFloat64(a.hi)
		r.SetMantExp(r.Add(r, big.NewFloat(a.lo)), a.scale)
		turns := new(big.Float).SetPrec(uint(a.scale)+64).Quo(r, bigHalfPi())
		n, _ := turns.Add(turns, big.NewFloat(math.Copysign(0.5, a.hi))).Int(nil)
		r.Sub(r, new(big.Float).SetPrec(angleBits).Mul(new(big.Float).SetInt(n), bigHalfPi()))
		hi, _ := r.Float64()
		lo, _ := r.Sub(r, big.NewFloat(hi)).Float64()
		a, quarterTurns = normalize(hi, lo, 0), quarterTurns+int(n.Mod(n, big.NewInt(4)).Int64())
	}
	sum := taylorOfSine(a, 1-quarterTurns%2)
	return pick(quarterTurns%4 >= 2, sum.neg(), sum)
}

// taylorOfSine sums the series of sin a, or of cos a if its first term has degree 0.
func taylorOfSine(a extended, degree int) extended {
	term := pick(degree == 0, extend(1), a)
	sum, step := term, square(a).neg()
	for n := float64(degree + 2); !term.isZero() && term.scale > sum.scale-104; n += 2 {
		term = term.mul(step).div(extend(n * (n - 1)))
		sum = sum.add(term)
	}
	return sum
}

func (a extended) sin() extended { return a.sinAfter(0) }

func (a extended) cos() extended { return a.sinAfter(1) }

// sinOfHalfTurns returns sin(πa + quarterTurns·π/2). It first takes whole half turns off a, which is exact.
func (a extended) sinOfHalfTurns(quarterTurns int) extended {
	for range 2 {
		whole := math.Round(a.float64())
		a, quarterTurns = plus(-whole, a), quarterTurns+2*int(math.Abs(math.Mod(whole, 2)))
	}
	return a.mul(extendedPi()).sinAfter(quarterTurns)
}

func (a extended) sinc() extended {
	if a.isZero() {
		return extend(1)
	}
	return a.sinOfHalfTurns(0).div(a.mul(extendedPi()))
}

func (a extended) sincSlope() extended {
	if a.isZero() || a.scale < -2 { // the Taylor series, where the difference below would cancel
		t := a.mul(extendedPi())
		term := t.neg().div(extend(3))
		sum := term
		for n := 2.0; !term.isZero() && term.scale > sum.scale-104; n += 2 {
			term = term.mul(square(t)).div(extend(-n * (n + 3)))
			sum = sum.add(term)
		}
		return extendedPi().mul(sum)
	}
	return sub(a.sinOfHalfTurns(1), a.sinc()).div(a)
}

func (a extended) atan() extended {
	switch {
	case a.scale < -60:
		return a
	case a.scale > 1:
		return sub(times(math.Copysign(0.5, a.hi), extendedPi()), extend(1).div(a).atan())
	}
	guess := extend(math.Atan(a.float64()))
	sin, cos := guess.sin(), guess.cos()
	return guess.add(sub(a.mul(cos), sin).div(cos.add(a.mul(sin)))) // the tangent of what is missing
}

func (a extended) erfc() extended { return times(2, a.neg().mul(extend(2).sqrt()).normalCDF()) }

func (a extended) erfSlope() extended {
	return times(2, square(a).neg().exp()).div(extendedPi().sqrt())
}

func (a extended) erf() extended {
	if a.scale <= 0 { // erf′(a)·(a + 2a³/3 + 4a⁵/15 + …), where 1 − erfc would cancel
		sum, term := a, a
		for n := 3.0; !term.isZero() && term.scale > sum.scale-104; n += 2 {
			term = times(2, term.mul(square(a))).div(extend(n))
			sum = sum.add(term)
		}
		return a.erfSlope().mul(sum)
	}
	return plus(1, a.erfc().neg())
}

// An elementary is a function of one argument, with its derivative.
type elementary struct {
	value, derivative func(extended) extended
	from              float64 // the lower end of its domain, which belongs to it only for sqrt
}

func elementaryNamed(name string) elementary {
	inverse := func(a extended) extended { return extend(1).div(a) }
	signOf := func(a extended) extended { return extend(float64(sign(a))) }
	switch name {
	case "exp":
		return elementary{extended.exp, extended.exp, -inf}
	case "expm1":
		return elementary{extended.expm1, extended.exp, -inf}
	case "log":
		return elementary{extended.log, inverse, 0}
	case "log1p":
		return elementary{extended.logOfOnePlus, func(a extended) extended { return inverse(plus(1, a)) }, -1}
	case "sqrt":
		return elementary{extended.sqrt, func(a extended) extended { return inverse(times(2, a.sqrt())) }, 0}
	case "abs":
		return elementary{abs[extended], signOf, -inf}
	case "sign":
		return elementary{signOf, func(extended) extended { return extended{} }, -inf}
	case "sin":
		return elementary{extended.sin, extended.cos, -inf}
	case "cos":
		return elementary{extended.cos, func(a extended) extended { return a.sin().neg() }, -inf}
	case "sinc":
		return elementary{extended.sinc, extended.sincSlope, -inf}
	case "sinh":
		return elementary{extended.sinh, extended.cosh, -inf}
	case "cosh":
		return elementary{extended.cosh, extended.sinh, -inf}
	case "asinh":
		return elementary{extended.asinh, func(a extended) extended { return inverse(plus(1, square(a)).sqrt()) }, -inf}
	case "atan":
		return elementary{extended.atan, func(a extended) extended { return inverse(plus(1, square(a))) }, -inf}
	case "erf":
		return elementary{extended.erf, extended.erfSlope, -inf}
	case "erfc":
		return elementary{extended.erfc, func(a extended) extended { return a.erfSlope().neg() }, -inf}
	}
	panic("oracle: no elementary function is named " + name)
}

package oracle

import (
	"cmp"
	"math"
)

// extended is the finite number (hi+lo)·2^scale: a double-double. It carries about 100 bits and an
// exponent of its own, so nothing overflows or underflows on the way to a
// result, at a fraction of the cost of math/big.
type extended struct {
	hi, lo float64 // |hi| is 0 or in [½, 1), and is hi+lo rounded
	scale  int
}

// nearInfinity is a finite stand-in for infinity. There every formula has reached its
// limit, whatever its parameters.
var nearInfinity = extended{hi: 0.5, scale: 1 << 14}

// extend converts a float64 other than NaN.
func extend(v float64) extended {
	if math.IsInf(v, 0) {
		return pick(v > 0, nearInfinity, nearInfinity.neg())
	}
	return normalize(v, 0, 0)
}

func normalize(hi, lo float64, scale int) extended {
	hi, lo = twoSum(hi, lo)
	if hi == 0 {
		return extended{}
	}
	fraction, e := math.Frexp(hi)
	return extended{fraction, lo * pow2(-e), scale + e}
}

// pow2 returns 2^n, with n clamped to the exponents of normal numbers.
func pow2(n int) float64 {
	return math.Float64frombits(uint64(min(max(n, -1022), 1023)+1023) << 52)
}

// twoSum returns a+b rounded, and the rounding error.
func twoSum(a, b float64) (sum, err float64) {
	sum = a + b
	kept := sum - a
	return sum, (a - (sum - kept)) + (b - kept)
}

func (a extended) float64() float64 { return math.Ldexp(a.hi, a.scale) }

func (extended) constant(hi, lo float64) extended { return normalize(hi, lo, 0) }

func (a extended) neg() extended { return extended{-a.hi, -a.lo, a.scale} }

func (a extended) compare(b extended) int { return cmp.Compare(a.add(b.neg()).hi, 0) }

func (a extended) add(b extended) extended {
	if a.hi == 0 || b.hi != 0 && a.scale < b.scale {
		a, b = b, a
	}
	if b.hi == 0 || a.scale-b.scale > 200 {
		return a
	}
	align := pow2(b.scale - a.scale)
	hi, err := twoSum(a.hi, b.hi*align)
	return normalize(hi, err+(a.lo+b.lo*align), a.scale)
}

func (a extended) mul(b extended) extended {
	hi := float64(a.hi * b.hi) // the conversion forbids fusing
	return normalize(hi, math.FMA(a.hi, b.hi, -hi)+(a.hi*b.lo+a.lo*b.hi), a.scale+b.scale)
}

func (a extended) div(b extended) extended {
	q := a.hi / b.hi
	remainder := math.FMA(-q, b.hi, a.hi) + (a.lo - q*b.lo)
	return normalize(q, remainder/b.hi, a.scale-b.scale)
}

// inverseFactorials are enough terms for e^x to 100 bits where |x| < ½.
var inverseFactorials = func() (f [24]extended) {
	f[0] = extend(1)
	for n := 1; n < len(f); n++ {
		f[n] = f[n-1].div(extend(float64(n)))
	}
	return f
}()

func (a extended) expm1() extended {
	if a.hi != 0 && a.scale >= 0 {
		return plus(-1, a.exp())
	}
	var sum extended
	for n := len(inverseFactorials) - 1; n > 0; n-- {
		sum = sum.add(inverseFactorials[n]).mul(a)
	}
	return sum
}

func (a extended) exp() extended {
	if a.scale > 14 {
		return pick(a.hi > 0, nearInfinity, extended{})
	}
	const ln2 = 0x1.62e42fefa39efp-1
	k := math.Round(a.float64() / ln2)
	e := plus(1, sub(a, times(k, a.constant(ln2, math.Ln2-ln2))).expm1())
	e.scale += int(k)
	return e
}

func (a extended) log1p() extended {
	if a.scale < -110 {
		return a
	}
	// One Newton step doubles the digits of the guess.
	guess := extend(math.Log1p(a.float64()))
	back := guess.expm1()
	return guess.add(sub(a, back).div(plus(1, back)))
}

func (a extended) normalCDF() extended {
	size := abs(a)
	if size.float64() < 4.5 {
		// ½ + φ(x)·(x + x³/3 + x⁵/15 + …), which cancels 18 bits at most.
		sum, term, square := a, a, a.mul(a)
		for n := 3.0; term.hi != 0 && term.scale > sum.scale-104; n += 2 {
			term = term.mul(square).div(extend(n))
			sum = sum.add(term)
		}
		return plus(0.5, normalPDF(a).mul(sum))
	}
	// Laplace's continued fraction: the tail is φ(x)/(x + 1/(x + 2/(x + …))).
	fraction := size
	for n := 14 + math.Floor(1100/size.mul(size).float64()); n > 0; n-- {
		fraction = size.add(extend(n).div(fraction))
	}
	tail := normalPDF(a).div(fraction)
	return pick(a.hi < 0, tail, plus(1, tail.neg()))
}

package oracle

// An estimate is a number with a bound on its error.
type estimate struct {
	v, err extended
	lost   bool // it is undefined, out of range, or too uncertain to bound
}

var lost = estimate{lost: true}

func exactly(v float64) estimate { return estimate{v: extend(v)} }

func (a estimate) isExactZero() bool { return a == estimate{} }

func (a estimate) neg() estimate { return estimate{a.v.neg(), a.err, a.lost} }

// An arithmetic is a model of rounding. It computes in extended numbers, and keeps a
// running bound on the error that this rounding could have caused.
type arithmetic struct {
	format         Format   // 0 for the extended arithmetic itself
	unit           extended // the relative size of an ULP
	floor, ceiling extended // a smaller result may be flushed to 0, and a larger one overflows
}

// extendedArithmetic bounds the oracle's own error. normalCDF, its least accurate function, keeps 82 bits.
var extendedArithmetic = arithmetic{unit: extend(0x1p-82), floor: extended{hi: 0.5, scale: -16000}, ceiling: extended{hi: 0.5, scale: 16000}}

// arithmeticOf bounds the error of computing each operation, as it is written, within the contract.
func arithmeticOf(f Format) arithmetic {
	return arithmetic{f, extend(f.Epsilon()), extend(f.MinNormal()), extend(f.Max())}
}

// rounded returns the result v of an operation with an error of its own, beside that which its operands cause.
func (m arithmetic) rounded(v, inherited extended, ulps float64) estimate {
	err := inherited.add(times(ulps, m.unit).mul(abs(v))).add(m.floor)
	return estimate{v, err, abs(v).add(err).compare(m.ceiling) > 0}
}

func (m arithmetic) number(v float64) estimate {
	if m.format == Float32 && !isFinite(m.format.Round(v)) {
		return lost
	}
	if m.format == Float32 {
		return estimate{v: extend(v), err: abs(extend(v - m.format.Round(v)))}
	}
	return exactly(v)
}

func (m arithmetic) add(a, b estimate) estimate {
	switch {
	case a.lost || b.lost:
		return lost
	case a.isExactZero():
		return b
	case b.isExactZero():
		return a
	}
	return m.rounded(a.v.add(b.v), a.err.add(b.err), 0.5)
}

func (m arithmetic) mul(a, b estimate) estimate {
	if a.lost || b.lost {
		return lost
	}
	return m.rounded(a.v.mul(b.v), abs(a.v).mul(b.err).add(abs(b.v).add(b.err).mul(a.err)), 0.5)
}

// chain is mul for the chain rule, in which an exact 0 makes the other factor irrelevant.
func (m arithmetic) chain(a, b estimate) estimate {
	if a.isExactZero() || b.isExactZero() {
		return estimate{}
	}
	return m.mul(a, b)
}

func (m arithmetic) div(a, b estimate) estimate {
	if a.lost || b.lost || times(2, b.err).compare(abs(b.v)) >= 0 {
		return lost
	}
	q := a.v.div(b.v)
	return m.rounded(q, a.err.add(abs(q).mul(b.err)).div(sub(abs(b.v), b.err)), 0.5)
}

// apply returns g(a). It finds the effect of a's error by trying both ends of its
// range, which is sound while that range is too short for g to turn within it.
func (m arithmetic) apply(g func(extended) extended, a estimate, ulps float64) estimate {
	if a.lost || times(64, a.err).compare(plus(1, abs(a.v))) > 0 {
		return lost
	}
	v, spread := g(a.v), extended{}
	if !a.err.isZero() {
		for _, end := range []extended{sub(a.v, a.err), a.v.add(a.err)} {
			spread = larger(spread, abs(sub(g(end), v)))
		}
	}
	return m.rounded(v, spread, ulps)
}

func larger(a, b extended) extended { return pick(a.compare(b) > 0, a, b) }

// order compares a with b, and reports whether their errors could change the answer.
func order(a, b estimate) (order int, certain bool) {
	margin := a.err.add(b.err)
	return a.v.compare(b.v), !a.lost && !b.lost && (margin.isZero() || abs(sub(a.v, b.v)).compare(margin) > 0)
}

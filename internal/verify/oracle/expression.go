package oracle

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive/internal/spec/expr"
)

// An evaluation computes a formula's tree, as it is written, on dual numbers. It
// uses none of package expr's algebra, which is among the things that it checks.
type evaluation struct {
	arithmetic
	x        float64
	learned  []expr.Param
	variable int // the learned parameter to differentiate by, or byX or byNothing
}

const (
	byX = -1 - iota
	byNothing
)

// A dual is a value with its derivative.
type dual struct{ value, slope estimate }

func (e *evaluation) of(n *expr.Node) dual {
	switch n.Op {
	case expr.Input:
		return dual{exactly(e.x), exactly(pick(e.variable == byX, 1.0, 0))}
	case expr.Number:
		return dual{value: e.number(n.Value)}
	case expr.Learned:
		return dual{e.number(e.learned[n.Index].Value), exactly(pick(e.variable == n.Index, 1.0, 0))}
	case expr.Activation:
		return e.activation(n.Name, n.Params(), e.of(n.Args[0]))
	case expr.Call:
		return e.call(n)
	}
	a := e.of(n.Args[0])
	if n.Op == expr.Neg {
		return a.neg()
	}
	b := e.of(n.Args[1])
	switch n.Op {
	case expr.Sub:
		b = b.neg()
	case expr.Mul:
		return e.product(a, b)
	case expr.Div:
		q := e.div(a.value, b.value)
		dividend := e.add(a.slope, e.chain(q.neg(), b.slope))
		return dual{q, pick(dividend.isExactZero(), dividend, e.div(dividend, b.value))}
	case expr.Pow:
		ofBase := e.chain(e.chain(b.value, e.pow(a.value, e.decrement(b.value))), a.slope)
		value := e.pow(a.value, b.value)
		if b.slope.isExactZero() {
			return dual{value, ofBase}
		}
		return dual{value, e.add(ofBase, e.chain(e.mul(value, e.elementary("log", dual{value: a.value}).value), b.slope))}
	}
	return dual{e.add(a.value, b.value), e.add(a.slope, b.slope)}
}

func (a dual) neg() dual {
	return dual{a.value.neg(), pick(a.slope.isExactZero(), a.slope, a.slope.neg())}
}

func (e *evaluation) product(a, b dual) dual {
	return dual{e.mul(a.value, b.value), e.add(e.chain(a.slope, b.value), e.chain(a.value, b.slope))}
}

// wholeNumber returns a's value if that is exactly an integer.
func wholeNumber(a estimate) (v float64, ok bool) {
	v = a.v.float64()
	return v, !a.lost && a.err.isZero() && a.v.lo == 0 && v == math.Trunc(v)
}

// decrement returns a − 1, and keeps a whole number exact, so that it remains a power of a negative base.
func (e *evaluation) decrement(a estimate) estimate {
	if v, ok := wholeNumber(a); ok && math.Abs(v) < 1<<24 {
		return exactly(v - 1)
	}
	return e.add(a, exactly(-1))
}

func (e *evaluation) pow(base, exponent estimate) estimate {
	whole, isWhole := wholeNumber(exponent)
	switch side, certain := order(base, estimate{}); {
	case isWhole && whole == 0:
		return exactly(1)
	case base.lost || exponent.lost:
		return lost
	case isWhole && whole > 0 && !certain: // the base may be 0
		bound := times(whole, abs(base.v).add(base.err).log()).exp()
		return e.rounded(extended{}, bound, 0)
	case !certain || side < 0 && !isWhole:
		return lost
	case side == 0:
		return pick(exponent.v.compare(exponent.err) > 0, estimate{}, lost)
	}
	size := estimate{v: abs(base.v), err: base.err}
	// The logarithm and its product are exact, as far as the arithmetic that is modelled can tell.
	y := e.apply(extended.exp, extendedArithmetic.mul(exponent, extendedArithmetic.apply(extended.log, size, 0)), 4)
	return pick(base.v.hi < 0 && math.Mod(whole, 2) != 0, y.neg(), y)
}

func (e *evaluation) call(n *expr.Node) dual {
	switch n.Name {
	case "where":
		condition := n.Args[0]
		side, certain := order(e.of(condition.Args[0]).value, e.of(condition.Args[1]).value)
		if !certain {
			return dual{lost, lost}
		}
		holds := map[expr.Op]bool{expr.Less: side < 0, expr.LessEq: side <= 0, expr.Greater: side > 0, expr.GreaterEq: side >= 0}
		return e.of(n.Args[pick(holds[condition.Op], 1, 2)])
	case "min":
		return e.extreme(-1, e.of(n.Args[0]), e.of(n.Args[1]), false)
	case "max":
		return e.extreme(1, e.of(n.Args[0]), e.of(n.Args[1]), false)
	case "clamp":
		y, constantBounds := e.of(n.Args[0]), isConstant(n.Args[1]) && isConstant(n.Args[2])
		for i, bound := range n.Args[1:] {
			if !math.IsInf(bound.Value, 0) {
				y = e.extreme(1-2*i, y, e.of(bound), constantBounds)
			}
		}
		return y
	}
	return e.elementary(n.Name, e.of(n.Args[0]))
}

func isConstant(n *expr.Node) bool {
	return n.Op != expr.Input && n.Op != expr.Learned && n.Op != expr.Activation &&
		!slices.ContainsFunc(n.Args, func(arg *expr.Node) bool { return !isConstant(arg) })
}

// extreme returns the larger of a and b, or the smaller if direction is −1. At a
// tie PyTorch takes the mean of their derivatives, but 0 for a clamp's constant bound.
func (e *evaluation) extreme(direction int, a, b dual, flatAtTie bool) dual {
	side, certain := order(a.value, b.value)
	y := pick(side == direction, a, b)
	switch {
	case !certain:
		return dual{estimate{y.value.v, larger(a.value.err, b.value.err), a.value.lost || b.value.lost}, lost}
	case side == 0 && !flatAtTie:
		y.slope = e.chain(exactly(0.5), e.add(a.slope, b.slope))
	}
	return y
}

func (e *evaluation) elementary(name string, a dual) dual {
	f, u := elementaryNamed(name), a.value
	side, certain := order(u, exactly(f.from))
	oscillates := name == "sin" || name == "cos" || name == "sinc"
	switch {
	case name == "sqrt" && u.isExactZero():
		return dual{u, e.chain(lost, a.slope)}
	case f.from > -inf && (side <= 0 || !certain), oscillates && (u.v.scale > 1024 || u.err.float64() > 1.0/64):
		return dual{lost, e.chain(lost, a.slope)}
	}
	y := dual{value: e.apply(f.value, u, 4)}
	if !a.slope.isExactZero() {
		slope := e.apply(f.derivative, u, 8)
		if name == "sinc" && u.v.scale >= 0 { // its derivative has zeros, where only an absolute error can be small
			slope.err = slope.err.add(times(4, e.unit).div(larger(abs(u.v), extend(1))))
		}
		y.slope = e.chain(slope, a.slope)
	}
	return y
}

func (e *evaluation) activation(name string, params []float64, a dual) dual {
	def := extendedCatalogue[slices.Index(Names(), name)]
	params = slices.Concat(params, def.fixed)
	u := a.value
	if e.format != 0 && !u.lost && !u.v.isZero() { // the contract's slack, and the rounding of the parameters
		u = e.rounded(u.v, u.err, 2)
	}
	t := def.traits(params)
	curve := func(direction Direction, ulps float64, dips bool) estimate {
		y := e.apply(def.bind(direction, params), u, ulps)
		if dips && times(pick(t.scaled, t.rate, 1), u.v).float64() < dipStart {
			y.err = y.err.add(times(pick(e.format == Float32, 1.0, 4), e.unit))
		}
		return y
	}
	y := dual{value: curve(Value, 4, t.valueDips && e.format == Float32)}
	if !a.slope.isExactZero() {
		y.slope = e.chain(curve(Derivative, 8, t.derivativeDips && e.format != 0), a.slope)
	}
	return y
}

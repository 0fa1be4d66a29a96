package properties

import (
	"math"
	"slices"
)

// A limit is what a curve tends to. low and high differ if it oscillates, and are
// NaN if it is undefined there.
type limit struct{ low, high float64 }

func (l limit) oscillates() bool { return l.low < l.high }

// value returns the limit as one number, which is NaN if there is none.
func (l limit) value() float64 {
	if l.oscillates() {
		return math.NaN()
	}
	return l.low
}

// A trend is a measure of a curve at four inputs that approach a point, or
// infinity, in a geometric sequence.
type trend [4]float64

// diverges reports whether the trend keeps moving one way without slowing down,
// as even a logarithm does.
func (t trend) diverges() bool {
	first, second, third := t[1]-t[0], t[2]-t[1], t[3]-t[2]
	return math.IsInf(t[3], 0) || math.Abs(first) > 1e-5*math.Abs(t[0]) && second/first > 0.9 && third/second > 0.9
}

// converged returns the number that the trend tends to.
func (t trend) converged() float64 {
	steps := [3]float64{t[1] - t[0], t[2] - t[1], t[3] - t[2]}
	best, step := t[3], steps[2]
	switch ratio := steps[2] / steps[1]; {
	case 0 < ratio && ratio < 0.9 && math.Abs(steps[1]/steps[0]-ratio) < ratio/4:
		best += steps[2] * ratio / (1 - ratio) // the steps shrink geometrically, so add the rest of them
	case math.Abs(steps[1]) < math.Abs(steps[2]): // rounding error has taken over
		best, step = t[2], steps[1]
	}
	if math.Abs(best) <= 0.1*math.Abs(step) {
		return 0
	}
	return best
}

// windowSize is the number of inputs that show a curve's range at one distance.
const windowSize = 48

// approach estimates the limit of c from four windows of inputs. Window k covers
// one to two times step·ratioᵏ from origin. It also returns c at the start of each.
func approach(c curve, origin, step, ratio float64) (limit, trend) {
	x := make([]float64, 0, len(trend{})*windowSize)
	for range len(trend{}) {
		for i := range windowSize {
			// Multiples of the golden ratio are never in step with a periodic curve.
			_, fraction := math.Modf(float64(i) * math.Phi)
			x = append(x, origin+step*(1+fraction))
		}
		step *= ratio
	}
	var starts, lows, highs trend
	y := c(x)
	for k := range starts {
		window := slices.DeleteFunc(y[k*windowSize:][:windowSize], math.IsNaN)
		if len(window) == 0 {
			return limit{math.NaN(), math.NaN()}, starts
		}
		starts[k], lows[k], highs[k] = window[0], slices.Min(window), slices.Max(window)
	}

	firstSpread, lastSpread := highs[0]-lows[0], highs[3]-lows[3]
	if IsFinite(lastSpread) && (lastSpread < 0.9*firstSpread || lastSpread <= 1e-6*max(math.Abs(starts[3]), 1)) {
		value := starts.converged()
		if math.Abs(value) <= lastSpread { // this covers a fading oscillation too
			value = 0
		}
		return limit{value, value}, starts
	}
	bound := func(t trend, otherwise float64) float64 {
		switch {
		case math.IsInf(t[3], 0):
			return t[3]
		case t.diverges() && math.Abs(t[3]-t[0]) > firstSpread/4:
			return math.Copysign(math.Inf(1), t[3]-t[0])
		}
		return otherwise
	}
	return limit{bound(lows, slices.Min(lows[:])), bound(highs, slices.Max(highs[:]))}, starts
}

// limitAtJoint returns the limit of c at joint i, from the left for side −1 and from the right for 1.
func (g *graph) limitAtJoint(c curve, i int, side float64) limit {
	if !g.isFormula {
		y := c([]float64{g.joints[i] + side*g.step(i)})[0]
		return limit{y, y}
	}
	l, _ := approach(c, g.joints[i], side*g.step(i), 1.0/16)
	return l
}

// limitAtInfinity returns the limit of c as x tends to side·∞.
func (g *graph) limitAtInfinity(c curve, side float64) limit {
	direct := c([]float64{side * math.Inf(1)})[0]
	if !g.isFormula && !math.IsNaN(direct) {
		return limit{direct, direct}
	}
	outwardX := outward(g.x, side)
	estimate, t := approach(c, 0, outwardX[len(outwardX)-1], 16)
	if math.IsNaN(estimate.low) {
		// Parts of the formula may have overflowed, as in exp(2*x)/(1 + exp(x))². Stop short of that.
		y := c(outwardX)
		last := len(y) - 1
		for last > 0 && math.IsNaN(y[last]) {
			last--
		}
		if side*outwardX[last] < 16 || g.jointNear(outwardX[last]) >= 0 { // its domain ends
			return estimate
		}
		estimate, _ = approach(c, 0, outwardX[last]/32, 2)
		return estimate
	}
	// The value at infinity is exact, unless the curve is not heading there, as for (1 + 1/x)^x.
	if math.Abs(t[3]-direct) <= 0.9*math.Abs(t[0]-direct) && IsFinite(direct) || math.IsInf(direct, 0) && (t[3]-t[2])*direct > 0 {
		return limit{direct, direct}
	}
	return estimate
}

// outward returns sorted x in the order that ends on the given side.
func outward(x []float64, side float64) []float64 {
	if x = slices.Clone(x); side < 0 {
		slices.Reverse(x)
	}
	return x
}

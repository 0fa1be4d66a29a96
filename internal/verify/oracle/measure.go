package oracle

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive/internal/spec/expr"
)

// A FormulaCurve is the value of a formula, or one of its derivatives, in one format.
type FormulaCurve struct {
	formula  *expr.Formula
	format   Format
	variable int
}

// NewFormulaCurve returns the value of f, or its derivative with respect to x.
func NewFormulaCurve(f *expr.Formula, format Format, direction Direction) FormulaCurve {
	return FormulaCurve{f, format, pick(direction == Value, byNothing, byX)}
}

// NewLearnedCurve returns the derivative of f with respect to one of its learned parameters.
func NewLearnedCurve(f *expr.Formula, format Format, index int) FormulaCurve {
	return FormulaCurve{f, format, index}
}

func (c FormulaCurve) at(root *expr.Node, x float64) estimate {
	y := (&evaluation{extendedArithmetic, x, c.formula.Learned, c.variable}).of(root)
	return pick(c.variable == byNothing, y.value, y.slope)
}

// Expect returns the truth at a finite x, and how far from it a result may lie if
// each operation, as it is written, keeps to the contract. ok is false if the
// formula is undefined there, overflows on the way, or is too near a jump to tell.
func (c FormulaCurve) Expect(x float64) (truth, tolerance float64, ok bool) {
	both := (&evaluation{arithmeticOf(c.format), x, c.formula.Learned, c.variable}).of(c.formula.Root)
	y := pick(c.variable == byNothing, both.value, both.slope)
	return y.v.float64(), y.err.float64(), !y.lost && !both.value.lost
}

// A Truth is what the oracle knows of a FormulaCurve at one input.
type Truth struct {
	curve    FormulaCurve
	estimate estimate
}

// At returns the truth at a finite x.
func (c FormulaCurve) At(x float64) Truth { return Truth{c, c.at(c.formula.Root, x)} }

// ULPs returns the error of the result got. known is false if the truth is undefined, or beyond even the oracle's range.
func (t Truth) ULPs(got float64) (ulps float64, known bool) {
	ulps, _ = t.curve.errorFrom(t.estimate, got)
	return ulps, !t.estimate.lost
}

// errorFrom returns the least error that got can have, given what is known of the truth.
func (c FormulaCurve) errorFrom(truth estimate, got float64) (ulps, absolute float64) {
	if math.IsNaN(got) {
		return inf, inf
	}
	distance := relu(sub(c.format.distance(got, truth.v), truth.err))
	return distance.div(extend(c.format.ULP(abs(truth.v).add(truth.err).float64()))).float64(), distance.float64()
}

// FormulaErrors are the worst errors of a formula over a range of inputs.
type FormulaErrors struct {
	ULP, At              float64 // the largest error in ULP of the truth, and its input
	Absolute, AbsoluteAt float64 // the largest error as a share of max(1, |truth|), and its input
	NotFinite            []Span  // the runs of inputs whose results are NaN or infinite; they count in neither error
}

// A Span is a range of inputs, both ends included.
type Span struct{ Lo, Hi float64 }

// MeasureFormula measures what compute makes of f at some 2,000 inputs from lo to hi. Half
// are evenly spaced, and half are spread over the binades. compute must work in the format.
func MeasureFormula(f *expr.Formula, format Format, direction Direction, lo, hi float64, compute func(dst, x []float64)) FormulaErrors {
	inputs := measuringPoints(format, lo, hi)
	results := make([]float64, len(inputs))
	compute(results, inputs)
	return JudgeFormula(f, format, direction, inputs, results)
}

// JudgeFormula returns the worst errors among the results of f for some finite inputs, which are in order.
func JudgeFormula(f *expr.Formula, format Format, direction Direction, inputs, results []float64) FormulaErrors {
	var worst FormulaErrors
	c, simplified := NewFormulaCurve(f, format, direction), f.Simplified()
	if !simplified.IsPrintable() { // an evaluation repeats shared nodes, as printing does
		simplified = f.Root
	}
	for i, x := range inputs {
		if !isFinite(results[i]) {
			if i == 0 || isFinite(results[i-1]) {
				worst.NotFinite = append(worst.NotFinite, Span{Lo: x})
			}
			worst.NotFinite[len(worst.NotFinite)-1].Hi = x
			continue
		}
		truth := c.at(f.Root, x)
		// log(1 + exp(x)) as it is written is too much even for extended numbers, far enough out.
		if truth.lost || times(16, truth.err).float64() > format.ULP(truth.v.float64()) {
			if other := c.at(simplified, x); !other.lost && (truth.lost || other.err.compare(truth.err) < 0) {
				truth = other
			}
		}
		if truth.lost {
			continue
		}
		ulps, absolute := c.errorFrom(truth, results[i])
		if ulps > worst.ULP {
			worst.ULP, worst.At = ulps, x
		}
		if absolute /= max(1, math.Abs(truth.v.float64())); absolute > worst.Absolute {
			worst.Absolute, worst.AbsoluteAt = absolute, x
		}
	}
	return worst
}

// measuringPoints returns numbers of the format from lo to hi, in order.
func measuringPoints(format Format, lo, hi float64) []float64 {
	const count, middle = 1000, 16.0
	points := []float64{lo, hi, 0, 1, -1}
	from, to := lo, hi
	if lo < middle && hi > -middle { // activations change most near 0
		from, to = max(lo, -middle), min(hi, middle)
	}
	top := math.Log2(max(math.Abs(lo), math.Abs(hi)))
	bottom := min(top, 0) - 40
	for i := range count {
		// An irrational offset fills the low bits, which round numbers would leave 0.
		share := (float64(i) + math.Sqrt2 - 1) / count
		points = append(points, from*(1-share)+to*share, pick(i%2 == 0, 1.0, -1)*math.Exp2(bottom+(top-bottom)*share))
	}
	for i, x := range points {
		points[i] = format.Round(x)
	}
	points = slices.DeleteFunc(points, func(x float64) bool { return x < format.Round(lo) || x > format.Round(hi) || !isFinite(x) })
	slices.Sort(points)
	return slices.Compact(points)
}

package show

import (
	"fmt"
	"math"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/render/console"
	"github.com/ogive-go/ogive/internal/verify/oracle"
)

// usualReach bounds the inputs that a network usually gives an activation.
const usualReach = 16

// An Accuracy holds the measured errors of a formula's value or of its derivative.
type Accuracy struct {
	Float32     Error `json:"float32"`       // for |x| ≤ usualReach
	Float64     Error `json:"float64"`       // likewise
	Float32AnyX Error `json:"float32_any_x"` // over all finite inputs
	// NotFinite holds the ranges of finite float32 inputs whose result is NaN or infinite.
	NotFinite [][2]console.JSONFloat `json:"not_finite"`
}

// An Error is the worst one found among the finite results.
type Error struct {
	ULP console.JSONFloat `json:"ulp"`
	At  console.JSONFloat `json:"at_x"`
	// Absolute is the largest error divided by max(1, |true value|). It stays small
	// near a zero of the formula, where any cancellation is many ULP.
	Absolute console.JSONFloat `json:"absolute"`
}

// compute evaluates f or its derivative in type T.
func compute[T float32 | float64](f ogive.Func, direction oracle.Direction, x []float64) []float64 {
	in, out := make([]T, len(x)), slices.Repeat([]T{1}, len(x))
	ogive.Convert(in, x)
	if direction == oracle.Value {
		ogive.Forward(f, out, in)
	} else {
		ogive.Backward(f, out, out, in)
	}
	y := make([]float64, len(x))
	ogive.Convert(y, out)
	return y
}

func measureAccuracy(f ogive.Func, direction oracle.Direction) *Accuracy {
	x := float32Sample(f)
	y := compute[float32](f, direction, x)
	a := &Accuracy{
		Float32:     measureError[float32](f, oracle.Float32, direction, usualReach),
		Float64:     measureError[float64](f, oracle.Float64, direction, usualReach),
		Float32AnyX: measureError[float32](f, oracle.Float32, direction, math.MaxFloat32),
		NotFinite:   notFiniteRanges(f, direction, x, y),
	}
	// The oracle is too slow for many inputs. Use float64 to find the worst of many
	// more, and have the oracle judge just that one.
	truth := oracle.NewFormulaCurve(engine.Func(f).Formula(), oracle.Float32, direction)
	wide := compute[float64](f, direction, x)
	refine := func(e *Error, reach float64) {
		worst, worstULP := 0, 0.0
		for i := range x {
			if math.Abs(x[i]) <= reach && isFinite(y[i]) && math.Abs(wide[i]) >= 0x1p-126 {
				if ulp := math.Abs(y[i]-wide[i]) / oracle.Float32.ULP(wide[i]); ulp > worstULP {
					worst, worstULP = i, ulp
				}
			}
		}
		if ulp, ok := truth.At(x[worst]).ULPs(y[worst]); ok && worstULP > 0 && ulp > float64(e.ULP) {
			e.ULP, e.At = console.JSONFloat(ulp), console.JSONFloat(x[worst])
		}
	}
	refine(&a.Float32, usualReach)
	refine(&a.Float32AnyX, math.MaxFloat32)
	if a.Float32AnyX.ULP < a.Float32.ULP {
		a.Float32AnyX.ULP, a.Float32AnyX.At = a.Float32.ULP, a.Float32.At
	}
	return a
}

func measureError[T float32 | float64](f ogive.Func, format oracle.Format, direction oracle.Direction, reach float64) Error {
	worst := oracle.MeasureFormula(engine.Func(f).Formula(), format, direction, -reach, reach, func(dst, x []float64) {
		copy(dst, compute[T](f, direction, x))
	})
	return Error{console.JSONFloat(worst.ULP), console.JSONFloat(worst.At), console.JSONFloat(worst.Absolute)}
}

// float32Sample returns about 300,000 float32 inputs in order. Most are of a usual
// size, but they include some from every binade, the largest, and the breaks of f.
func float32Sample(f ogive.Func) []float64 {
	const fineStride, coarseStride = 1021, 65521 // primes, so that the low bits vary
	var positive []float64
	for bits := uint32(1); bits < math.Float32bits(math.MaxFloat32); {
		x := float64(math.Float32frombits(bits))
		positive = append(positive, x)
		if 0x1p-10 <= x && x <= usualReach {
			bits += fineStride
		} else {
			bits += coarseStride
		}
	}
	positive = append(positive, math.MaxFloat32)
	var x []float64
	for _, v := range slices.Backward(positive) {
		x = append(x, -v)
	}
	x = append(append(x, 0), positive...)
	for _, b := range properties.Describe(f).Breaks {
		at := float64(float32(b.X))
		if i, found := slices.BinarySearch(x, at); !found && isFinite(at) {
			x = slices.Insert(x, i, at)
		}
	}
	return x
}

func isFinite(y float64) bool { return !math.IsInf(y, 0) && !math.IsNaN(y) }

// notFiniteRanges finds the runs of y that are not finite, and their exact ends
// between the samples x. It keeps the runs nearest to 0, as many as there may be breaks.
func notFiniteRanges(f ogive.Func, direction oracle.Direction, x, y []float64) [][2]console.JSONFloat {
	var runs [][2]int
	for i := range y {
		switch {
		case isFinite(y[i]):
		case i > 0 && !isFinite(y[i-1]):
			runs[len(runs)-1][1] = i
		default:
			runs = append(runs, [2]int{i, i})
		}
	}
	end := func(inside, outside int) console.JSONFloat {
		bad, good := x[inside], x[min(max(outside, 0), len(x)-1)]
		for {
			middle := float64(float32((bad + good) / 2))
			switch {
			case middle == bad || middle == good:
				return console.JSONFloat(bad)
			case isFinite(compute[float32](f, direction, []float64{middle})[0]):
				good = middle
			default:
				bad = middle
			}
		}
	}
	ranges := [][2]console.JSONFloat{}
	for _, run := range properties.NearestToZero(runs, properties.MaxBreaks, func(run [2]int) float64 { return max(x[run[0]], -x[run[1]]) }) {
		ranges = append(ranges, [2]console.JSONFloat{end(run[0], run[0]-1), end(run[1], run[1]+1)})
	}
	return ranges
}

func (a *Accuracy) errorText() string {
	text := fmt.Sprintf("for |x| ≤ %d, the worst found is %s in float32 and %s ULP in float64", usualReach, a.Float32, ulpText(a.Float64.ULP))
	if a.Float32.ULP > 16 {
		text += fmt.Sprintf("; as a share of max(1, |true value|), it is %s in float32", console.Number(float64(a.Float32.Absolute), 2))
	}
	if a.Float32AnyX.ULP > 2*a.Float32.ULP+2 {
		text += fmt.Sprintf("; for larger x, it is %s in float32", a.Float32AnyX)
	}
	return text
}

func ulpText(ulp console.JSONFloat) string { return console.Number(float64(ulp), 2) }

func (e Error) String() string {
	if e.ULP == 0 {
		return "0 ULP"
	}
	return fmt.Sprintf("%s ULP (at x = %s)", ulpText(e.ULP), console.Exact(float64(e.At), 32))
}

func (a *Accuracy) notFiniteText() string {
	var intervals []properties.Interval
	for _, r := range a.NotFinite {
		interval := properties.Interval{From: float64(r[0]), To: float64(r[1])}
		if interval.From == -math.MaxFloat32 {
			interval.From = math.Inf(-1)
		}
		if interval.To == math.MaxFloat32 {
			interval.To = math.Inf(1)
		}
		intervals = append(intervals, interval)
	}
	return properties.DescribeInputs(intervals)
}

// accuracyFacts puts the accuracy of a formula's value and derivative into words.
func accuracyFacts(value, derivative *Accuracy) []fact {
	notFinite := "nowhere: every finite float32 that was tried gives a finite value and derivative"
	switch v, d := value.notFiniteText(), derivative.notFiniteText(); {
	case v != "" && v == d:
		notFinite = "in float32, the value and the derivative for " + v
	case v != "" && d != "":
		notFinite = "in float32, the value for " + v + "; the derivative for " + d
	case v != "":
		notFinite = "in float32, the value for " + v
	case d != "":
		notFinite = "in float32, the derivative for " + d
	}
	return []fact{{"Error of f", value.errorText()}, {"Error of f′", derivative.errorText()}, {"Not finite", notFinite}}
}

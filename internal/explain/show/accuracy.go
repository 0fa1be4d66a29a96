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

// measureAccuracy measures the value or the derivative of f on a sample from [float32Sample].
// The oracle is too slow for so many inputs, so it judges only the [suspects].
func measureAccuracy(f ogive.Func, direction oracle.Direction, x []float64) *Accuracy {
	y := compute[float32](f, direction, x)
	var usual, far []float64
	for _, at := range suspects(x, y, compute[float64](f, direction, x)) {
		if math.Abs(at) <= usualReach {
			usual = append(usual, at)
		} else {
			far = append(far, at)
		}
	}
	a := &Accuracy{
		Float32:     judge[float32](f, oracle.Float32, direction, usual),
		Float32AnyX: judge[float32](f, oracle.Float32, direction, far),
		NotFinite:   notFiniteRanges(f, direction, x, y),
	}
	a.Float32AnyX.Absolute = max(a.Float32AnyX.Absolute, a.Float32.Absolute)
	if a.Float32AnyX.ULP < a.Float32.ULP {
		a.Float32AnyX.ULP, a.Float32AnyX.At = a.Float32.ULP, a.Float32.At
	}

	// A formula cancels at the same inputs in float64. Fill their low bits, or products of them would be exact.
	for i := range usual {
		usual[i] *= 1 - math.Phi*0x1p-30
	}
	a.Float64 = judge[float64](f, oracle.Float64, direction, usual)
	return a
}

// suspects returns the inputs x at which the float32 results y are furthest from the float64
// results precise: the worst in ULP of each of 256 stretches, and the worst in absolute terms.
func suspects(x, y, precise []float64) []float64 {
	const stretches = 256
	worst := func(from, to int, unit func(precise float64) float64) float64 {
		at, largest := x[from], 0.0
		for i := from; i < to; i++ {
			// A result below the smallest normal number may be flushed to 0.
			if err := math.Abs(y[i]-precise[i]) / unit(precise[i]); err > largest && properties.IsFinite(err) && math.Abs(precise[i]) >= oracle.Float32.MinNormal() {
				at, largest = x[i], err
			}
		}
		return at
	}
	from, _ := slices.BinarySearch(x, -usualReach)
	to, _ := slices.BinarySearch(x, usualReach)
	atLeastOne := func(precise float64) float64 { return max(math.Abs(precise), 1) }
	inputs := []float64{worst(from, to, atLeastOne), worst(from, to, oracle.Float32.ULP), worst(0, len(x), atLeastOne)}
	for i := range stretches {
		inputs = append(inputs, worst(i*len(x)/stretches, (i+1)*len(x)/stretches, oracle.Float32.ULP))
	}
	slices.Sort(inputs)
	return slices.Compact(inputs)
}

func judge[T float32 | float64](f ogive.Func, format oracle.Format, direction oracle.Direction, x []float64) Error {
	worst := oracle.JudgeFormula(engine.Func(f).Formula(), format, direction, x, compute[T](f, direction, x))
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
		if i, found := slices.BinarySearch(x, at); !found && properties.IsFinite(at) {
			x = slices.Insert(x, i, at)
		}
	}
	return x
}

func (a *Accuracy) errorText() string {
	if a.Float32AnyX.ULP == 0 && a.Float64.ULP == 0 {
		return "none was found, in float32 or in float64"
	}
	const manyULP = 16
	text := fmt.Sprintf("the worst found for |x| ≤ %d is %s in float32, and %s ULP in float64", usualReach, a.Float32, ulpText(a.Float64.ULP))
	if a.Float32.ULP > manyULP { // as it is wherever a curve crosses 0
		text += fmt.Sprintf(". As a share of max(1, |true value|), the worst in float32 is %s", console.Number(float64(a.Float32.Absolute), 2))
	}
	if a.Float32AnyX.ULP > 2*a.Float32.ULP+2 {
		text += fmt.Sprintf(". For larger x it reaches %s", a.Float32AnyX)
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

// accuracyFacts puts the accuracy of a formula's value and derivative into words.
func accuracyFacts(value, derivative *Accuracy) []fact {
	return []fact{{"Error of f", value.errorText()}, {"Error of f′", derivative.errorText()}, notFiniteFact(value, derivative)}
}

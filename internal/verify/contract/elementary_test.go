package contract

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine/isa"
	"github.com/ogive-go/ogive/internal/spec"
	"github.com/ogive-go/ogive/internal/spec/expr"
	"github.com/ogive-go/ogive/internal/verify/oracle"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

var (
	sweepStride = flag.Uint64("sweep-stride", 0, "try the elementary functions on every float32 from 2⁻¹³ to 2²¹ in size, and on one in so many of the rest")
	samples     = flag.Int("samples", 1, "multiply the inputs of the elementary functions, and the random formulas, by this")
)

// elementaryFunctions pairs each with package math's, which has the special values, and digits to spare for float32.
var elementaryFunctions = []struct {
	name      string
	reference func(float64) float64
}{
	{"exp", math.Exp}, {"expm1", math.Expm1}, {"log", math.Log}, {"log1p", math.Log1p}, {"sqrt", math.Sqrt}, {"abs", math.Abs},
	{"sign", func(x float64) float64 { return fold("sign", x) }}, {"sin", math.Sin}, {"cos", math.Cos},
	{"sinc", func(x float64) float64 { return fold("sinc", min(max(x, -0x1p100), 0x1p100)) }},
	{"sinh", math.Sinh}, {"cosh", math.Cosh}, {"asinh", math.Asinh}, {"atan", math.Atan}, {"erf", math.Erf}, {"erfc", math.Erfc},
}

func fold(function string, x float64) float64 {
	return expr.Evaluate(expr.Function(function), [3]float64{x})
}

// parseBoth returns a spec's Func, and its tree as it is written.
func parseBoth(t *testing.T, text string) (ogive.Func, *expr.Formula) {
	t.Helper()
	tree, err := spec.ParseFormula(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return ogive.MustParse(text), tree
}

// evaluateIn returns f's values or derivatives, computed in a format.
func evaluateIn(format oracle.Format, f ogive.Func, d oracle.Direction, x []float64) []float64 {
	if format == oracle.Float64 {
		return evaluate(f, d, x)
	}
	narrow, results := make([]float32, len(x)), make([]float64, len(x))
	ogive.Convert(narrow, x)
	ogive.Convert(results, evaluate(f, d, narrow))
	return results
}

var realFormats = []oracle.Format{oracle.Float32, oracle.Float64}

// hardInputs returns finite numbers of every size, and those near which the elementary functions change their method.
func hardInputs(rng *rand.Rand, format oracle.Format, n int) []float64 {
	_, top := math.Frexp(format.Max())
	// The last two are the float32 and the float64 that lie nearest to a multiple of π/2.
	x := []float64{0, 1, -1, 0.5, format.Max(), -format.Max(), format.MinNormal(), format.MinNormal() / 8, 1 << 20, 1<<20 + 1, 16367173 * 0x1p72, 6381956970095103 * 0x1p797}
	for i := range n {
		u := 2*rng.Float64() - 1
		x = append(x, [...]float64{
			u, 2 * u, 7 * u, 30 * u, math.Log(format.Max()) * 1.01 * u,
			math.Ldexp(u, rng.IntN(2*top+int(format))-top-int(format)),
			math.Ldexp(u, rng.IntN(90)-30),
			math.Copysign(1, u) + math.Ldexp(u, -rng.IntN(int(format))),
			math.Round(math.Ldexp(u, rng.IntN(24))) * math.Pi / 2,
		}[i%9]*(1-format.Epsilon()*float64(rng.IntN(2))))
	}
	for i, v := range x {
		x[i] = format.Round(v)
	}
	return slices.DeleteFunc(x, func(v float64) bool { return math.IsInf(v, 0) })
}

// checkULPs holds a formula to a bound on each instruction set. Where the oracle has no truth, it takes the reference's.
func checkULPs(t *testing.T, text string, format oracle.Format, d oracle.Direction, bound float64, x []float64, reference func(float64) float64) {
	t.Helper()
	f, tree := parseBoth(t, text)
	curve := oracle.NewFormulaCurve(tree, format, d)
	truths := make([]oracle.Truth, len(x))
	for i, v := range x {
		truths[i] = curve.At(v)
	}
	for _, level := range isa.Available() {
		restore := isa.Use(level)
		results := evaluateIn(format, f, d, x)
		restore()
		worst, at := 0.0, 0.0
		for i, got := range results {
			ulps, known := truths[i].ULPs(got)
			if !known && reference != nil {
				if want := format.Round(reference(x[i])); got != want && (!math.IsNaN(got) || !math.IsNaN(want)) {
					t.Fatalf("%s in %v on %v is %v at %v, want %v", text, format, level, got, x[i], want)
				}
			} else if known && ulps > worst {
				worst, at = ulps, x[i]
			}
		}
		report := t.Logf
		if worst > bound {
			report = t.Errorf
		}
		report("%s, %v in %v on %v: %.3g ULP at %v", text, d, format, level, worst, at)
	}
}

func TestElementaryFunctions(t *testing.T) {
	for _, format := range realFormats {
		x := hardInputs(newRand(), format, *samples*sized(1800, 180))
		for _, e := range elementaryFunctions {
			checkULPs(t, e.name+"(x)", format, oracle.Value, 4, x, e.reference)
			inputs := x[:len(x)/3]
			if e.name == "sinc" { // beyond 1 its derivative has zeros, where only the absolute error is small
				inputs = slices.DeleteFunc(slices.Clone(inputs), func(v float64) bool { return math.Abs(v) > 1.2 })
			}
			checkULPs(t, e.name+"(x)", format, oracle.Derivative, 8, inputs, nil)
		}
	}
}

func TestElementaryFunctionsOfInfinityAndNaN(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		x := []float64{inf, -inf, nan, math.Copysign(nan, -1)}
		for _, format := range realFormats {
			for _, e := range elementaryFunctions {
				for i, got := range evaluateIn(format, ogive.MustParse(e.name+"(x)"), oracle.Value, x) {
					if want := format.Round(e.reference(x[i])); got != want && !identical(got, want) {
						t.Errorf("%s(%v) in %v is %v, want %v", e.name, x[i], format, got, want)
					}
				}
			}
		}
	})
}

func TestElementaryFunctionsAreExactAtTheirPeaks(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		for _, format := range realFormats {
			for name, x := range map[string]float64{"sin": math.Pi / 2, "cos": 0, "-cos": math.Pi, "exp": 0, "cosh": 0, "sinc": 0, "erfc": 0, "erf": 7} {
				if got := evaluateIn(format, ogive.MustParse(name+"(x)"), oracle.Value, []float64{x})[0]; got != 1 {
					t.Errorf("%s(%v) in %v is %v", name, x, format, got)
				}
			}
		}
	})
}

func TestPow(t *testing.T) {
	rng := newRand()
	for _, format := range realFormats {
		largest := math.Log(format.Max())
		for i := range *samples * sized(12, 3) {
			// Each exponent gets bases that take the result over its whole range.
			y := float64(float32(math.Ldexp(2*rng.Float64()-1, []int{-2, 1, 3, 6, 9, 12, 20}[i%7])))
			if i%4 == 3 {
				y = math.Round(y)
			}
			x := hardInputs(rng, format, 90)
			for range 200 {
				x = append(x, format.Round(math.Exp(min(max(1.1*largest*(2*rng.Float64()-1)/y, -largest-10), largest-1))))
			}
			checkULPs(t, fmt.Sprintf("x^%v", y), format, oracle.Value, 4, x, func(x float64) float64 { return math.Pow(x, y) })
		}
		for _, y := range []float64{2, 3, 4, 5, 6, 7, 16, -1, -2, -3, 0.5, -0.5} {
			checkULPs(t, fmt.Sprintf("x^%v", y), format, oracle.Value, 4, hardInputs(rng, format, sized(450, 45)), nil)
		}
	}
}

func TestPowOfSpecialValues(t *testing.T) {
	special := []float64{0, math.Copysign(0, -1), 1, -1, 0.25, -0.25, 4, -4, 1e30, -1e30}
	testkit.ForEachISA(t, func(t *testing.T) {
		for _, format := range realFormats {
			check := func(text string, x []float64, reference func(float64) float64) {
				for i, got := range evaluateIn(format, ogive.MustParse(text), oracle.Value, x) {
					if want := format.Round(reference(format.Round(x[i]))); got != want && !identical(got, want) && !(math.Abs(got/want-1) < 1e-6) {
						t.Errorf("%s at %v in %v is %v, want %v", text, x[i], format, got, want)
					}
				}
			}
			for _, c := range append(special, 5, -5, 1<<23+1, 1<<24+2) {
				x := append(slices.Clone(special), inf, -inf, 5, -5, 1<<23+1)
				check(fmt.Sprintf("x^(%v)", c), x, func(x float64) float64 { return math.Pow(x, format.Round(c)) })
				check(fmt.Sprintf("(%v)^x", c), x, func(x float64) float64 { return math.Pow(format.Round(c), x) })
			}
		}
	})
}

func TestSweepElementaryFunctions(t *testing.T) {
	if *sweepStride == 0 {
		t.Skip("takes minutes: set -sweep-stride")
	}
	const batch = 4096
	x, got, truth := make([]float32, batch), make([]float32, batch), make([]float64, batch)
	for _, e := range elementaryFunctions {
		t.Run(e.name, func(t *testing.T) {
			f, levels := ogive.MustParse(e.name+"(x)"), isa.Available()
			worst, at := make([]float64, len(levels)), make([]float32, len(levels))
			for bits := uint64(0); bits < 1<<32; {
				for i := range x {
					x[i] = math.Float32frombits(uint32(bits))
					truth[i] = e.reference(float64(x[i]))
					if size := math.Abs(float64(x[i])); 0x1p-13 <= size && size < 0x1p21 {
						bits++
					} else {
						bits += *sweepStride
					}
				}
				for l, level := range levels {
					restore := isa.Use(level)
					ogive.Forward(f, got, x)
					restore()
					for i, y := range got {
						if ulps := float32ULPs(y, truth[i]); ulps > worst[l] {
							worst[l], at[l] = ulps, x[i]
						}
					}
				}
			}
			for l, level := range levels {
				if t.Logf("%v: %.3g ULP at %v", level, worst[l], at[l]); worst[l] > 4 {
					t.Errorf("%v: that is above 4 ULP", level)
				}
			}
		})
	}
}

// float32ULPs returns the error of got. It counts a result that is wrong in kind as infinitely wrong.
func float32ULPs(got float32, truth float64) float64 {
	size, y := math.Abs(truth), float64(got)
	switch {
	case got == float32(truth):
		return 0 // at most ½, which is never the worst
	case math.IsNaN(y) && math.IsNaN(truth), got == 0 && size < 0x1p-126, math.IsInf(y, 0) && y*truth > 0 && size > math.MaxFloat32:
		return 0
	case math.IsNaN(y) || math.IsNaN(truth):
		return inf
	}
	return math.Abs(y-truth) / oracle.Float32.ULP(truth)
}

package fit

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/gen/exact"
)

func absolute(tolerance float64) func(x, y float64) float64 {
	return func(_, _ float64) float64 { return tolerance }
}

// worstError measures a fit, in tolerances, on a grid that the fitter has not seen.
func worstError(c Curve, coefficients []float64) (worst float64) {
	const steps = 300
	for i := range steps + 1 {
		x := exact.Of(c.Lo + (c.Hi-c.Lo)*float64(i)/steps)
		y, truth := evaluate(coefficients, x), c.F(x)
		worst = max(worst, y.Sub(truth).Abs().Float()/c.Tolerance(x.Float(), truth.Float()))
	}
	return worst
}

// The best cubic for x⁴ on [−1, 1] is x² − 1/8, with an error of 1/8 (Chebyshev).
func TestFitIsMinimaxAndOfTheLowestDegree(t *testing.T) {
	quartic := Curve{F: func(x exact.Real) exact.Real { return x.Mul(x).Mul(x).Mul(x) }, Lo: -1, Hi: 1}
	for tolerance, want := range map[float64][]float64{0.127: {-0.125, 0, 1}, 0.124: {0, 0, 0, 0, 1}} {
		quartic.Tolerance = absolute(tolerance)
		got := Fit(53, quartic)[0]
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 0.003 }) {
			t.Errorf("within %v: got %v, want %v", tolerance, got, want)
		}
	}
}

func TestCoefficientsAreMachineNumbersWithinTolerance(t *testing.T) {
	for _, bits := range []int{11, 24, 53} {
		relative := func(_, y float64) float64 { return math.Ldexp(y, -bits) }
		c := Curve{F: exact.Real.Exp, Lo: -0.35, Hi: 0.35, Tolerance: relative, Fixed: []float64{1, 1}}
		got := Fit(bits, c)[0]
		if worst := worstError(c, got); worst > 1.01 || !slices.Equal(got[:2], c.Fixed) {
			t.Errorf("%d bits: %v is %v tolerances off, and should start with %v", bits, got, worst, c.Fixed)
		}
		for _, k := range got {
			if exact.Of(k).Round(bits) != k {
				t.Errorf("%x has more than %d bits", k, bits)
			}
		}
	}
}

func TestPiecesShareTheDegreeOfTheHardest(t *testing.T) {
	easy := Curve{F: exact.Real.Log, Lo: 4, Hi: 4.25, Tolerance: absolute(1e-6)}
	hard := Curve{F: exact.Real.Log, Lo: 0.5, Hi: 1, Tolerance: absolute(1e-6)}
	pieces, terms := []Curve{easy, hard, easy}, len(Fit(53, hard)[0])
	for i, got := range Fit(53, pieces...) {
		if worst := worstError(pieces[i], got); len(got) != terms || worst > 1.01 {
			t.Errorf("piece %d has %d terms, want %d, and is %v tolerances off", i, len(got), terms, worst)
		}
	}
}

func TestFitPanicsAtAKink(t *testing.T) {
	defer func() {
		if message, _ := recover().(string); !strings.Contains(message, "no polynomial") {
			t.Errorf("got the panic %q", message)
		}
	}()
	Fit(53, Curve{F: exact.Real.Abs, Lo: -1, Hi: 2, Tolerance: absolute(1e-30)})
}

func evaluate(coefficients []float64, x exact.Real) exact.Real {
	y := exact.Of(0)
	for _, k := range slices.Backward(coefficients) {
		y = y.Mul(x).Add(exact.Of(k))
	}
	return y
}

func TestRationalRecoversARationalFunction(t *testing.T) {
	wantNumerator, wantDenominator := []float64{3, 1}, []float64{1, 0.5, 2}
	numerator, denominator := Rational(24, Curve{
		F:  func(x exact.Real) exact.Real { return evaluate(wantNumerator, x).Div(evaluate(wantDenominator, x)) },
		Hi: 10, Tolerance: absolute(1e-9),
	})
	if !slices.Equal(numerator, wantNumerator) || !slices.Equal(denominator, wantDenominator) {
		t.Errorf("got %v over %v, want %v over %v", numerator, denominator, wantNumerator, wantDenominator)
	}
}

func TestRationalIsWithinToleranceWithFewTerms(t *testing.T) {
	c := Curve{F: exact.Real.Mills, Hi: 20, Tolerance: func(_, y float64) float64 { return 0x1p-20 * y }}
	numerator, denominator := Rational(24, c)
	for i := range 1000 {
		x := exact.Of(c.Hi * float64(i*i) / 1e6)
		got, want := evaluate(numerator, x).Div(evaluate(denominator, x)).Float(), c.F(x).Float()
		if math.Abs(got-want) > 1.02*c.Tolerance(0, want) {
			t.Fatalf("at %v the fit is %v, want %v", x.Float(), got, want)
		}
	}
	for _, k := range slices.Concat(numerator, denominator) {
		if float64(float32(k)) != k {
			t.Errorf("%x is not a float32", k)
		}
	}
	// No polynomial up to the highest degree meets this tolerance.
	if len(denominator) > 6 || len(numerator) != len(denominator)-1 {
		t.Errorf("the ratio has %d terms over %d, want at most 5 over 6", len(numerator), len(denominator))
	}
}

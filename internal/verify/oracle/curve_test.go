package oracle

import (
	"math"
	"math/rand/v2"
	"testing"
)

func newCurve(t *testing.T, f Format, d Direction, name string, params ...float64) *Curve {
	t.Helper()
	c, err := New(f, d, name, params...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// eachActivation gives parameters, which float32 holds exactly, to those that take any.
func eachActivation(t *testing.T, test func(t *testing.T, name string, params []float64)) {
	t.Helper()
	for _, def := range extendedCatalogue {
		t.Run(def.name, func(t *testing.T) { test(t, def.name, []float64{0.375, 0.75}[:len(def.defaults)]) })
	}
}

// The right values are mpmath's, at 300 bits, as the sum of two float64.
func TestExtendedTruthHasSeventyBits(t *testing.T) {
	for _, c := range []struct {
		name      string
		direction Direction
		x, hi, lo float64
	}{
		{"sigmoid", Value, -600.5, 1.6075467697937942e-261, 3.537726128e-279},
		{"sigmoid", Derivative, 37.43, 5.550825086253719e-17, 2.651839651e-34},
		{"tanh", Value, 1e-05, 9.999999999666668e-06, -4.575870153e-22},
		{"tanh", Derivative, -9.0109, 5.960623413985783e-08, 4.803745047e-24},
		{"elu", Value, -0.49, -0.38737360581558394, 1.788670993e-17},
		{"gelu", Value, -4.49, -1.598960247139303e-05, 1.245974032e-21},
		{"gelu", Value, -4.5, -1.5289529061285272e-05, 5.945638017e-22},
		{"gelu", Value, -35.25, -6.04703755935435e-271, 5.034599728e-287},
		{"gelu", Derivative, -0.75, 0.0007742782607648957, -3.962066607e-20},
		{"gelu", Derivative, 5.0, 1.000007146946002, -1.090606886e-16},
		{"gelu_tanh", Value, -19.5, -9.915021025201422e-243, -6.682171861e-259},
		{"gelu_tanh", Derivative, 1.25, 1.1224926322496487, -4.767324868e-17},
		{"silu", Derivative, -1.25, 0.0063191550846875815, -2.703013523e-19},
		{"mish", Value, -0.3, -0.15113317713833457, 5.901888512e-18},
		{"mish", Derivative, 2.5, 1.0411295301313532, -4.290689777e-17},
		{"softplus", Value, -50.0, 1.9287498479639178e-22, -3.754628708e-39},
		{"log_sigmoid", Value, 0.1, -0.6443966600735709, -1.057154097e-17},
		{"tanhshrink", Value, 1e-09, 3.3333333333333338e-28, 1.942226764e-44},
		{"tanhshrink", Value, 0.499, 0.03766965380958061, 1.209587407e-18},
		{"tanhshrink", Value, -0.5, -0.03788284273999024, 1.099921527e-18},
	} {
		got := newCurve(t, Float64, c.direction, c.name).truthNear(c.x, 0)
		want := normalize(c.hi, c.lo, 0)
		if miss := abs(sub(got, want).div(want)).float64(); miss > 0x1p-70 {
			t.Errorf("%s %v at %v is off by %g of itself", c.name, c.direction, c.x, miss)
		}
	}
}

func TestDerivativeIsTheSlopeOfTheValue(t *testing.T) {
	eachActivation(t, func(t *testing.T, name string, params []float64) {
		value, derivative := newCurve(t, Float64, Value, name, params...), newCurve(t, Float64, Derivative, name, params...)
		const h = 0x1p-30
		for x := -12.005; x < 12; x += 0.13 {
			slope := sub(value.truthNear(x, h), value.truthNear(x, -h)).float64() / (2 * h)
			if want := derivative.Truth(x); !(math.Abs(slope-want) <= 1e-14*math.Abs(want)+1e-18) {
				t.Errorf("at %v the slope is %v and the derivative %v", x, slope, want)
			}
		}
	})
}

func TestFastTruthAgreesWithExtended(t *testing.T) {
	eachActivation(t, func(t *testing.T, name string, params []float64) {
		for _, d := range Directions {
			c := newCurve(t, Float32, d, name, params...)
			for _, x := range append(c.EdgeCases(), c.Sample(rand.New(rand.NewPCG(1, 2)), 1000)...) {
				if !isFinite(x) {
					continue
				}
				got, want := c.Truth(x), c.extended(extend(x)).float64()
				units := c.Units(x, want)
				allowed := max(units[ULP], 0x1p-23*units[Absolute]) / (1 << 14)
				if !(math.Abs(got-want) <= allowed) && math.Abs(want) <= math.MaxFloat32 {
					t.Errorf("%v at %v is %v, want %v", d, x, got, want)
				}
			}
		}
	})
}

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		name      string
		params    []float64
		direction Direction
		want      [2]float64
	}{
		{"gelu", nil, Value, [2]float64{0, inf}},
		{"mish", nil, Derivative, [2]float64{0, 1}},
		{"softsign", nil, Value, [2]float64{-1, 1}},
		{"leaky_relu", []float64{0}, Value, [2]float64{0, inf}},
		{"swish", []float64{0}, Value, [2]float64{-inf, inf}},
		{"swish", []float64{-1e-300}, Value, [2]float64{-inf, 0}},
		{"celu", []float64{-2}, Derivative, [2]float64{inf, 1}},
	} {
		curve := newCurve(t, Float64, c.direction, c.name, c.params...)
		if got := [2]float64{curve.Truth(-inf), curve.Truth(inf)}; got != c.want {
			t.Errorf("%s%v %v has the limits %v, want %v", c.name, c.params, c.direction, got, c.want)
		}
	}
}

func TestNewRejectsWhatItCannotAnswer(t *testing.T) {
	for name, params := range map[string][]float64{"gulu": nil, "relu": {1}, "threshold": {1}, "elu": {1e300}} {
		if _, err := New(Float32, Value, name, params...); err == nil {
			t.Errorf("%s%v was accepted", name, params)
		}
	}
}

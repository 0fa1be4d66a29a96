package oracle

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestContractAcceptsTheRoundedTruth(t *testing.T) {
	eachActivation(t, func(t *testing.T, name string, params []float64) {
		for _, f := range []Format{Float32, Float64} {
			for _, d := range Directions {
				c := newCurve(t, f, d, name, params...)
				for _, x := range append(c.EdgeCases(), c.Sample(rand.New(rand.NewPCG(3, 4)), 200)...) {
					e := c.At(x)
					if errors, err := e.Judge(f.Round(c.Truth(x))); err != nil || errors[ULP] > 0.75 {
						t.Fatalf("%v at %v: errors %v, breach %v", f, x, errors, err)
					}
				}
			}
		}
	})
}

func TestContractAcceptsAndRejectsAtEachBound(t *testing.T) {
	// A result is made from the truth and the size of its ULP.
	type result func(truth, ulp float64) float64
	ulps := func(n float64) result { return func(truth, ulp float64) float64 { return truth + n*ulp } }
	add := func(d float64) result { return func(truth, _ float64) float64 { return truth + d } }
	scale := func(k float64) result { return func(truth, _ float64) float64 { return truth * k } }
	is := func(v float64) result { return func(_, _ float64) float64 { return v } }
	nan := math.NaN()

	for _, c := range []struct {
		what         string
		format       Format
		name         string
		direction    Direction
		x            float64
		right, wrong result
	}{
		{"4 ULP", Float32, "identity", Value, 1.5, ulps(4), ulps(5)},
		{"4 ULP below", Float32, "identity", Value, 1.5, ulps(-4), ulps(-5)},
		{"8 ULP", Float32, "relu2", Derivative, 1.5, ulps(8), ulps(9)},
		{"float64 with slack", Float64, "identity", Value, 1.5, ulps(6), ulps(7)},
		{"float64 derivative with slack", Float64, "relu2", Derivative, 1.5, ulps(-10), ulps(-11)},
		{"float64 slack in a tail", Float64, "sigmoid", Value, -600, scale(1 + 0x1.fp-43), scale(1 + 0x1.1p-42)},
		{"float32 slack", Float32, "swish", Value, -70, scale(1 + 0x1.ep-18), scale(1 + 0x1.2p-17)},
		{"no slack for silu", Float32, "silu", Value, -70, ulps(3), ulps(5)},
		{"no slack for softplus(1)", Float32, "softplus", Value, -70, ulps(3), ulps(5)},
		{"slack excuses no value inside a jump", Float64, "hardshrink", Value, 0.5, is(0.5), is(0.25)},
		{"slack excuses no slope inside a kink", Float64, "relu6", Derivative, 6, is(0), is(0.5)},
		{"a kink", Float32, "relu", Derivative, 0, is(0), is(1)},
		{"the dip", Float32, "gelu", Value, -1.9, add(0x1.cp-24), add(0x1.2p-23)},
		{"the dip is below -0.5", Float32, "gelu", Value, -0.5, ulps(3), ulps(5)},
		{"no dip in silu's value", Float32, "silu", Value, -1.9, ulps(3), ulps(5)},
		{"the dip goes by βx", Float32, "quick_gelu", Derivative, -0.45, add(0x1p-23), add(0x1.8p-23)},
		{"the dip bounds the tail", Float32, "gelu", Value, -2.5, add(0x1.fp-24), add(0x1.1p-23)},
		{"the tail's digits", Float32, "gelu", Value, -5.5, scale(1.0019), scale(1.002)},
		{"the tail's floor", Float32, "mish", Derivative, -60, is(-0x1.fp-41), is(-0x1.1p-40)},
		{"the tail's sign", Float32, "gelu_tanh", Value, -100, is(0), is(1e-30)},
		{"the float64 dip", Float64, "silu", Derivative, -1.28, add(0x1p-50), add(0x1p-49)},
		{"no float64 dip in values", Float64, "gelu", Value, -0.75, ulps(3), ulps(6)},
		{"no float64 tail", Float64, "gelu", Derivative, -10, ulps(7), is(0)},
		{"a subnormal may be 0", Float32, "sigmoid", Value, -88, is(0), scale(0.5)},
		{"a float64 subnormal may be 0", Float64, "sigmoid", Value, -720, is(0), scale(0.5)},
		{"a normal may not be 0", Float32, "sigmoid", Value, -87, ulps(1), is(0)},
		{"a normal product of a subnormal factor", Float64, "silu", Value, -712, ulps(1), is(0)},
		{"overflow", Float32, "relu2", Value, 1e20, is(inf), is(math.MaxFloat32)},
		{"overflow's sign", Float64, "relu2", Value, 1e200, is(inf), is(-inf)},
		{"needless overflow", Float32, "swish", Value, math.MaxFloat32, ulps(0), is(inf)},
		{"needless float64 overflow", Float64, "gelu", Value, math.MaxFloat64, ulps(0), is(inf)},
		{"a finite limit", Float32, "tanh", Value, inf, is(1), is(1 - 0x1p-24)},
		{"a zero limit", Float32, "gelu", Value, -inf, is(0), is(-1e-20)},
		{"an infinite limit", Float32, "gelu", Value, inf, is(inf), is(math.MaxFloat32)},
		{"NaN in", Float32, "relu", Derivative, nan, is(nan), is(0)},
		{"NaN out", Float64, "silu", Value, -inf, is(0), is(nan)},
		{"the range", Float32, "tanh", Value, 9, is(1), is(1 + 0x1p-23)},
		{"the range's floor", Float64, "elu", Value, -50, is(-1), is(-1 - 0x1p-52)},
		{"a derivative's range", Float32, "softplus", Derivative, 30, is(1), is(1 + 0x1p-23)},
	} {
		t.Run(c.what, func(t *testing.T) {
			curve, x := newCurve(t, c.format, c.direction, c.name), c.format.Round(c.x)
			e, truth := curve.At(x), curve.Truth(x)
			if _, err := e.Judge(c.format.Round(c.right(truth, c.format.ULP(truth)))); err != nil {
				t.Errorf("a right result was rejected: %v", err)
			}
			wrong := c.format.Round(c.wrong(truth, c.format.ULP(truth)))
			if errors, err := e.Judge(wrong); err == nil {
				t.Errorf("%v was accepted for %v, with errors %v", wrong, truth, errors)
			}
		})
	}
}

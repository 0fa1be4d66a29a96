package sweep

import (
	"math"
	"testing"

	"github.com/ogive-go/ogive/internal/verify/oracle"
)

func newCurve(t *testing.T, d oracle.Direction, name string, params ...float64) *oracle.Curve {
	t.Helper()
	curve, err := oracle.New(oracle.Float32, d, name, params...)
	if err != nil {
		t.Fatal(err)
	}
	return curve
}

// rounded returns a kernel that rounds the truth, and then lets spoil change it.
func rounded(curve *oracle.Curve, spoil func(x, y float32) float32) Kernel[float32] {
	return func(dst, x []float32) {
		for i, v := range x {
			dst[i] = spoil(v, float32(curve.Truth(float64(v))))
		}
	}
}

// outward moves y by n floats away from zero.
func outward(y float32, n uint32) float32 { return math.Float32frombits(math.Float32bits(y) + n) }

func TestScreenFindsOneWrongResult(t *testing.T) {
	off := func(n uint32) func(float32) float32 { return func(y float32) float32 { return outward(y, n) } }
	to := func(v float64) func(float32) float32 { return func(float32) float32 { return float32(v) } }
	for _, c := range []struct {
		what, name string
		x          float32
		spoil      func(y float32) float32
	}{
		{"on a curved stretch", "sigmoid", 0.7, off(5)},
		{"on a steep stretch", "sigmoid", -80.3, off(5)},
		{"where the truth is constant", "sigmoid", 1e-20, off(5)},
		{"where the truth is x", "gelu", 1e20, off(5)},
		{"where the truth overflows", "relu2", 1e30, to(math.MaxFloat32)},
		{"where the truth is subnormal", "sigmoid", -95.3, off(5)},
		{"beside a corner", "hardswish", 2.999999, off(5)},
		{"beyond the input slack", "quick_gelu", -30.1, off(120)},
		{"NaN", "tanh", 0.3, to(math.NaN())},
		{"a number for NaN", "tanh", math.Float32frombits(0x7f801234), to(1)},
		{"zero for a normal number", "sigmoid", -87.3, to(0)},
		{"outside the range", "tanh", 8.8, to(1 + 0x1p-23)},
		{"in the dip", "gelu", -1.1, func(y float32) float32 { return y + 0x1.4p-23 }},
		{"in the tail", "gelu", -6.1, func(y float32) float32 { return y * 1.004 }},
		{"of the wrong sign", "gelu", -20.1, to(1e-30)},
	} {
		t.Run(c.what, func(t *testing.T) {
			curve := newCurve(t, oracle.Value, c.name)
			for _, spoilt := range []bool{false, true} {
				s := screen{curve: curve, stride: 1}
				s.sweep(rounded(curve, func(x, y float32) float32 {
					if spoilt && math.Float32bits(x) == math.Float32bits(c.x) {
						return c.spoil(y)
					}
					return y
				}), math.Float32bits(c.x)-1234, 2*runSize)
				if (s.report.Breach != nil) != spoilt {
					t.Errorf("%s spoilt at %v: %t, yet the breach is %v", c.name, c.x, spoilt, s.report.Breach)
				}
			}
		})
	}
}

func TestScreenAgreesWithJudgingEveryResult(t *testing.T) {
	for _, name := range []string{"tanh", "gelu", "mish", "quick_gelu", "hardswish", "hardsigmoid", "tanhshrink"} {
		for _, d := range oracle.Directions {
			curve := newCurve(t, d, name)
			kernel := rounded(curve, func(x, y float32) float32 {
				return y * (1 - 0x1p-24*float32(math.Float32bits(x)*2654435761>>30))
			})
			for _, start := range []float32{-40, -4, -2.999, -1.999, -1.499, -0.751, -0.5, 1e-39, 1e-12, 0.99, 1e9} {
				var inputs []float64
				const size, stride = 2 * runSize, 3
				for i := uint32(0); i < size; i += stride {
					inputs = append(inputs, float64(outward(start, i)))
				}
				s := screen{curve: curve, stride: stride}
				s.sweep(kernel, math.Float32bits(start), size)
				want := Inputs(curve, kernel, inputs)
				for m, bound := range curve.Bounds() {
					if miss := want.Worst[m] - s.report.Worst[m]; miss < 0 || miss > bound/1000 {
						t.Errorf("%s %v from %v: worst errors %v, want %v", name, d, start, s.report.Worst, want.Worst)
					}
				}
			}
		}
	}
}

func TestFloat32ReportsTheWorstInputOfAnyBinade(t *testing.T) {
	const stride = 1 << 18
	curve := newCurve(t, oracle.Value, "identity")
	for _, bits := range []uint32{binadeSize + stride, 0x7f000000 + 30*stride, 0xff000000 + 31*stride} {
		worst := math.Float32frombits(bits)
		r := Float32(curve, rounded(curve, func(x, y float32) float32 {
			if x == worst {
				return outward(y, 3)
			}
			return y
		}), stride)
		if r.Breach != nil || r.Worst[oracle.ULP] != 3 || r.At[oracle.ULP] != float64(worst) {
			t.Errorf("got %+v, want 3 ULP at %v", r, worst)
		}
	}
}

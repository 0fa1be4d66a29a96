package contract

import (
	"math"
	"slices"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/oracle"
	"github.com/ogive-go/ogive/internal/verify/sweep"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

func TestOracleKnowsTheCatalogue(t *testing.T) {
	if got, want := ogive.Names(), oracle.Names(); !slices.Equal(got, want) {
		t.Errorf("the catalogue is %v, and the oracle's %v", got, want)
	}
}

func TestAccuracy(t *testing.T) {
	byType{float32: testAccuracy[float32], float64: testAccuracy[float64]}.run(t)
}

func testAccuracy[T wideFloat](t *testing.T) {
	forEachFunc(t, allFuncs(), func(t *testing.T, f ogive.Func) {
		for _, d := range oracle.Directions {
			curve := newCurve(t, formatOf[T](), d, f)
			inputs := append(curve.EdgeCases(), curve.Sample(newRand(), sized(thoroughly(10_000, 2000), 300))...)
			expectations := make([]oracle.Expectation, len(inputs))
			for i, x := range inputs {
				expectations[i] = curve.At(x)
			}
			testkit.ForEachISA(t, func(t *testing.T) {
				for i, got := range evaluate(f, d, rounded[T](inputs)) {
					if _, err := expectations[i].Judge(float64(got)); err != nil {
						t.Fatal(err)
					}
				}
			})
		}
	})
}

func TestAccuracyInEveryFloat32Binade(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		forEachFunc(t, defaultFuncs(), func(t *testing.T, f ogive.Func) {
			for _, d := range oracle.Directions {
				kernel := func(dst, x []float32) { copy(dst, evaluate(f, d, x)) }
				report := sweep.Float32(newCurve(t, oracle.Float32, d, f), kernel, sized(20_011, 4_000_037))
				if report.Breach != nil {
					t.Error(report.Breach)
				}
			}
		})
	})
}

// Input slack would let a float64 result come from the wrong side of a corner.
func TestCorners(t *testing.T) {
	byType{float32: testCorners[float32], float64: testCorners[float64]}.runOnEachISA(t)
}

func testCorners[T wideFloat](t *testing.T) {
	format := formatOf[T]()
	forEachFunc(t, allFuncs(), func(t *testing.T, f ogive.Func) {
		if f.Name() == "hardsigmoid" {
			return // its corners are quotients, which fall between floats
		}
		for _, d := range oracle.Directions {
			curve := newCurve(t, format, d, f)
			for _, corner := range curve.Corners() {
				x := rounded[T]([]float64{corner - format.ULP(corner), corner, corner + format.ULP(corner)})
				for i, got := range evaluate(f, d, x) {
					want := curve.Truth(float64(x[i]))
					if !(math.Abs(float64(got)-want) <= 8*format.ULP(want)+format.MinNormal()) {
						t.Errorf("%v at %v is %v, want %v", d, x[i], got, want)
					}
				}
			}
		}
	})
}

func TestDerivativesAtKinksArePyTorchs(t *testing.T) {
	byType{testKinks[float32], testKinks[float64], testKinks[bf16], testKinks[f16]}.runOnEachISA(t)
}

func testKinks[T ogive.Float](t *testing.T) {
	for _, c := range []struct {
		name    string
		x, want float64
	}{
		{"relu", 0, 0}, {"leaky_relu", 0, 0.01}, {"selu", 0, 1.7580993408473766},
		{"relu6", 0, 0}, {"relu6", 6, 0}, {"hardtanh", -1, 0}, {"hardtanh", 1, 0},
		{"hardsigmoid", -3, 0}, {"hardsigmoid", 3, 0}, {"hardswish", -3, 0}, {"hardswish", 3, 1},
		{"hardshrink", -0.5, 0}, {"hardshrink", 0.5, 0}, {"softshrink", -0.5, 0}, {"softshrink", 0.5, 0},
	} {
		got := exact(evaluate(newFunc(c.name), oracle.Derivative, []T{nearest[T](c.x)})[0])
		if want := exact(nearest[T](c.want)); !(math.Abs(got-want) <= 1e-6*want) {
			t.Errorf("%s′(%v) is %v, want %v", c.name, c.x, got, want)
		}
	}
}

func TestBackwardAgreesWithFiniteDifferences(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		forEachFunc(t, defaultFuncs(), func(t *testing.T, f ogive.Func) {
			const h = 1e-6
			curve := newCurve(t, oracle.Float64, oracle.Derivative, f)
			for _, x := range normals[float64](newRand(), 200, 3) {
				y := evaluate(f, oracle.Value, []float64{x - h, x + h})
				got, want := evaluate(f, oracle.Derivative, []float64{x})[0], (y[1]-y[0])/(2*h)
				if !(math.Abs(got-want) <= 1e-7) && !curve.HasCorner(x-h, x+h) {
					t.Fatalf("the derivative at %v is %v, and the slope %v", x, got, want)
				}
			}
		})
	})
}

// The contract would allow a few ULP here, but users check these by eye.
func TestRoundValuesAreExact(t *testing.T) {
	byType{float32: testRoundValues[float32], float64: testRoundValues[float64]}.runOnEachISA(t)
}

func testRoundValues[T wideFloat](t *testing.T) {
	for _, c := range []struct {
		name                 string
		x, value, derivative T
	}{
		{"sigmoid", 0, 0.5, 0.25}, {"tanh", 0, 0, 1}, {"elu", 0, 0, 1},
		{"gelu", 0, 0, 0.5}, {"gelu_tanh", 0, 0, 0.5}, {"silu", 0, 0, 0.5},
		{"gelu", 50, 50, 1}, {"gelu_tanh", 50, 50, 1}, {"silu", 50, 50, 1}, {"mish", 50, 50, 1}, {"softplus", 50, 50, 1},
	} {
		f, x := newFunc(c.name), []T{c.x}
		value, derivative := evaluate(f, oracle.Value, x)[0], evaluate(f, oracle.Derivative, x)[0]
		if value != c.value || derivative != c.derivative {
			t.Errorf("%s(%v) is %v with the derivative %v, want %v and %v", c.name, c.x, value, derivative, c.value, c.derivative)
		}
	}
}

package contract

import (
	"fmt"
	"slices"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/oracle"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

func TestMain(m *testing.M) { testkit.RunWithBallast(m) }

// defaultFuncs returns the catalogue with its default parameters.
func defaultFuncs() []ogive.Func {
	var funcs []ogive.Func
	for _, name := range ogive.Names() {
		if name == "threshold" {
			funcs = append(funcs, newFunc(name, 1, -2))
		} else {
			funcs = append(funcs, newFunc(name))
		}
	}
	return funcs
}

// awkwardParams are valid, but zero, negative, inexact in binary or far from 1.
var awkwardParams = map[string][][]float64{
	"leaky_relu":  {{0}, {-0.5}, {1}, {3.3}},
	"elu":         {{-1.5}, {0}, {0.3}, {1e10}},
	"selu":        {{1.3, -0.7}, {-2, 0.5}, {0, 3}},
	"swish":       {{-1.3}, {0}, {0.1}, {25}, {1e-10}, {1e10}},
	"softplus":    {{0.3}, {-1}, {2}, {100}, {1e-10}, {-1e10}},
	"hardsigmoid": {{-0.3, 0.4}, {0.2, 0.5}, {3, -7}, {0.1, 0}, {0.25, 1}},
	"celu":        {{-0.7}, {0.3}, {2.5}, {1e-10}, {1e10}, {-1e-3}},
	"hardtanh":    {{2, 2}, {-3, -0.1}, {0.1, 1e30}},
	"hardshrink":  {{-1}, {0}, {0.1}},
	"softshrink":  {{0}, {0.1}, {1e10}},
	"threshold":   {{0.1, 20}, {0, 0}, {-1, -1}},
}

// allFuncs returns the catalogue with default and with awkward parameters.
func allFuncs() []ogive.Func {
	funcs := defaultFuncs()
	for _, name := range ogive.Names() {
		for i, params := range awkwardParams[name] {
			if i == 0 || !testing.Short() {
				funcs = append(funcs, newFunc(name, params...))
			}
		}
	}
	return funcs
}

func forEachFunc(t *testing.T, funcs []ogive.Func, test func(t *testing.T, f ogive.Func)) {
	t.Helper()
	for _, f := range funcs {
		t.Run(f.String(), func(t *testing.T) { test(t, f) })
	}
}

// byType holds the instances of a generic test. A type that is left out is not tested.
type byType struct{ float32, float64, bfloat16, float16 func(*testing.T) }

func (b byType) run(t *testing.T) {
	t.Helper()
	names := []string{"float32", "float64", "bfloat16", "float16"}
	for i, test := range []func(*testing.T){b.float32, b.float64, b.bfloat16, b.float16} {
		if test != nil {
			t.Run(names[i], test)
		}
	}
}

func (b byType) runOnEachISA(t *testing.T) {
	t.Helper()
	testkit.ForEachISA(t, b.run)
}

func newCurve(t *testing.T, format oracle.Format, d oracle.Direction, f ogive.Func) *oracle.Curve {
	t.Helper()
	curve, err := oracle.New(format, d, f.Name(), f.Params()...)
	if err != nil {
		t.Fatal(err)
	}
	return curve
}

// evaluate returns f's values at x, or its derivatives.
func evaluate[T ogive.Float](f ogive.Func, d oracle.Direction, x []T) []T {
	dst := make([]T, len(x))
	if d == oracle.Value {
		ogive.Forward(f, dst, x)
	} else {
		ogive.Backward(f, dst, slices.Repeat([]T{nearest[T](1)}, len(x)), x)
	}
	return dst
}

// roundTrip converts to the type U and back.
func roundTrip[T, U ogive.Float](n int) Operation[T] {
	return Operation[T]{
		Name: fmt.Sprintf("Convert to %T and back", U(0)), Outputs: 1, Lengths: []int{n, n},
		Call: func(a [][]T) {
			between := make([]U, n)
			ogive.Convert(between, a[1])
			ogive.Convert(a[0], between)
		},
	}
}

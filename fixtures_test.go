package ogive_test

// This file lists what the tests range over: activations, types and operations.

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"unsafe"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/oracle"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

func TestMain(m *testing.M) { testkit.RunWithBallast(m) }

func newFunc(name string, params ...float64) ogive.Func {
	f, err := ogive.New(name, params...)
	if err != nil {
		panic(err)
	}
	return f
}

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

// An operation is a call that lacks only its slices, so that one test can treat
// every entry point alike. Arguments are in the API's order: outputs first.
type operation[T ogive.Float] struct {
	name    string
	outputs int
	lengths []int
	call    func(args [][]T)
	// prepare, if set, turns finite inputs into ones that the operation is meant for.
	prepare func(args [][]T)
}

func elementwiseOperations[T ogive.Float](f ogive.Func, n int) []operation[T] {
	op := func(name string, outputs, inputs int, call func([][]T)) operation[T] {
		return operation[T]{
			name: fmt.Sprintf("%s(%v)", name, f), outputs: outputs,
			lengths: slices.Repeat([]int{n}, outputs+inputs), call: call,
		}
	}
	return []operation[T]{
		op("Forward", 1, 1, func(a [][]T) { ogive.Forward(f, a[0], a[1]) }),
		op("Backward", 1, 2, func(a [][]T) { ogive.Backward(f, a[0], a[1], a[2]) }),
		op("Gated", 1, 2, func(a [][]T) { ogive.Gated(f, a[0], a[1], a[2]) }),
		op("GatedBackward", 2, 3, func(a [][]T) { ogive.GatedBackward(f, a[0], a[1], a[2], a[3], a[4]) }),
	}
}

// roundTrip converts to the type U and back.
func roundTrip[T, U ogive.Float](n int) operation[T] {
	return operation[T]{
		name: fmt.Sprintf("Convert to %T and back", U(0)), outputs: 1, lengths: []int{n, n},
		call: func(a [][]T) {
			between := make([]U, n)
			ogive.Convert(between, a[1])
			ogive.Convert(a[0], between)
		},
	}
}

// softmaxOperations takes n apart from the shape, which therefore need not fit.
func softmaxOperations[T ogive.Float](n int, shape []int, axis int) []operation[T] {
	var ops []operation[T]
	for _, kind := range softmaxKinds[T]() {
		name := fmt.Sprintf("(%v, %d)", shape, axis)
		ops = append(ops, operation[T]{
			name: kind.name + name, outputs: 1, lengths: []int{n, n},
			call: func(a [][]T) { kind.forward(a[0], a[1], shape, axis) },
		}, operation[T]{
			name: kind.name + "Backward" + name, outputs: 1, lengths: []int{n, n, n},
			call:    func(a [][]T) { kind.backward(a[0], a[1], a[2], shape, axis) },
			prepare: func(a [][]T) { kind.forward(a[2], a[2], shape, axis) },
		})
	}
	return ops
}

func preluOperations[T ogive.Float](n, slopes int, shape []int, axis int) []operation[T] {
	name := fmt.Sprintf("(%d slopes, %v, %d)", slopes, shape, axis)
	return []operation[T]{{
		name: "PReLU" + name, outputs: 1, lengths: []int{n, n, slopes},
		call: func(a [][]T) { ogive.PReLU(a[0], a[1], a[2], shape, axis) },
	}, {
		name: "PReLUBackward" + name, outputs: 2, lengths: []int{n, slopes, n, n, slopes},
		call: func(a [][]T) { ogive.PReLUBackward(a[0], a[1], a[2], a[3], a[4], shape, axis) },
	}}
}

// A tensor is a shape and one of its axes.
type tensor struct {
	shape []int
	axis  int
}

// split returns the number of elements before, along and after the axis.
func (s tensor) split() (outer, along, inner int) {
	axis := (s.axis + len(s.shape)) % len(s.shape)
	outer, inner = 1, 1
	for _, n := range s.shape[:axis] {
		outer *= n
	}
	for _, n := range s.shape[axis+1:] {
		inner *= n
	}
	return outer, s.shape[axis], inner
}

func (s tensor) size() int {
	outer, along, inner := s.split()
	return outer * along * inner
}

func shapedOperations[T ogive.Float](tensors ...tensor) []operation[T] {
	var ops []operation[T]
	for _, s := range tensors {
		_, along, _ := s.split()
		ops = slices.Concat(ops, softmaxOperations[T](s.size(), s.shape, s.axis),
			preluOperations[T](s.size(), along, s.shape, s.axis), preluOperations[T](s.size(), 1, s.shape, s.axis))
	}
	return ops
}

// arguments returns seeded, finite arguments.
func (op operation[T]) arguments() [][]T {
	rng := newRand()
	// Drawing is slower than most operations, so long slices repeat, with a prime period.
	const period = 4099
	args := make([][]T, len(op.lengths))
	for i, n := range op.lengths {
		args[i] = slices.Repeat(normals[T](rng, min(n, period), 3), n/period+1)[:n]
	}
	if op.prepare != nil {
		op.prepare(args)
	}
	return args
}

// results returns a copy of args, as it is after the call.
func (op operation[T]) results(args [][]T) [][]T {
	args = cloneAll(args)
	op.call(args)
	return args
}

// check fails the test unless the slices in want are identical to those in got.
func (op operation[T]) check(t *testing.T, when string, got, want [][]T) {
	t.Helper()
	for i := range want {
		if bytes.Equal(bytesOf(got[i]), bytesOf(want[i])) {
			continue // the usual case, and much the quicker test
		}
		if err := mismatch(got[i], want[i], identical); err != nil {
			t.Fatalf("%s %s: in argument %d, %v", op.name, when, i, err)
		}
	}
}

func cloneAll[T any](args [][]T) [][]T {
	clones := make([][]T, len(args))
	for i, a := range args {
		clones[i] = slices.Clone(a)
	}
	return clones
}

func bytesOf[T ogive.Float](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(T(0))))
}

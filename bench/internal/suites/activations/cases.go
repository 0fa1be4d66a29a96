package activations

import (
	"math/rand/v2"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/tensor"
)

// newWorkload allocates an output and standard normal inputs, all of one shape.
func newWorkload[T ogive.Float](op string, shape []int, inputs int) (w *measure.Workload, out []T, in [][]T) {
	w = &measure.Workload{Op: op}
	w.Output, out = tensor.New[T](shape)
	for seed := range uint64(inputs) {
		t, data := tensor.Random[T](shape, seed, (*rand.Rand).NormFloat64)
		w.Inputs, in = append(w.Inputs, t), append(in, data)
	}
	return w, out, in
}

// Forward is the case of an activation, or of softmax on the last axis.
func Forward[T ogive.Float](function string, shape []int) measure.Case {
	if function == "softmax" {
		return softmax[T](shape, len(shape)-1)
	}
	return measure.NewCase(function, shape, func(shape []int) *measure.Workload {
		f := Func(function)
		w, dst, in := newWorkload[T](function, shape, 1)
		x := in[0]
		w.Run = func() { ogive.Forward(f, dst, x) }
		return w
	})
}

// Backward is the case of an activation's backward pass, in float32.
func Backward(function string, shape []int) measure.Case {
	c := measure.NewCase(function, shape, func(shape []int) *measure.Workload {
		f := Func(function)
		w, dx, in := newWorkload[float32](function+"_backward", shape, 2)
		dy, x := in[0], in[1]
		w.Run = func() { ogive.Backward(f, dx, dy, x) }
		return w
	})
	c.Label += " backward"
	return c
}

func softmax[T ogive.Float](shape []int, axis int) measure.Case {
	return measure.NewCase("softmax", shape, func(shape []int) *measure.Workload {
		w, dst, in := newWorkload[T]("softmax", shape, 1)
		x := in[0]
		w.Axis = axis
		w.Run = func() { ogive.Softmax(dst, x, shape, axis) }
		return w
	})
}

func swiGLU(shape []int) measure.Case {
	return measure.NewCase("swiglu", shape, func(shape []int) *measure.Workload {
		f := Func("silu")
		w, dst, in := newWorkload[float32]("gated_silu", shape, 2)
		gate, up := in[0], in[1]
		w.Run = func() { ogive.Gated(f, dst, gate, up) }
		return w
	})
}

// Func returns a function of the catalogue, with its default parameters.
func Func(name string) ogive.Func {
	withoutDefaults := map[string][]float64{"threshold": {0.5, -1}}
	f, err := ogive.New(name, withoutDefaults[name]...)
	if err != nil {
		panic(err) // the names come from the suites, never from the user
	}
	return f
}

// Cases returns a case for each function.
func Cases(newCase func(string, []int) measure.Case, functions []string, shape []int) []measure.Case {
	var cases []measure.Case
	for _, function := range functions {
		cases = append(cases, newCase(function, shape))
	}
	return cases
}

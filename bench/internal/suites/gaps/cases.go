package gaps

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/suites/activations"
	"github.com/ogive-go/ogive/bench/internal/tensor"
)

// A layout says how the data of a case differs from aligned, normally distributed data in a separate slice.
type layout string

const (
	usual     layout = ""
	unaligned layout = "unaligned" // every slice starts one element past a page boundary
	inPlace   layout = "in place"
	subnormal layout = "subnormal" // x holds subnormal numbers, and dy normal ones
)

// A setting is everything about a call except its function and element type.
type setting struct {
	shape    []int
	axis     int
	layout   layout
	backward bool
}

// newCase returns a case labelled as a call of the Go function.
func (s setting) newCase(function, call, dtype string, build func(setting) *measure.Workload) measure.Case {
	c := measure.NewCase(function, s.shape, func(shape []int) *measure.Workload {
		resized := s
		resized.shape = shape
		return build(resized)
	})
	c.Label = fmt.Sprint(call, " ", dtype, " ", measure.FormatShape(s.shape))
	if len(s.shape) > 1 {
		c.Label += fmt.Sprint(" axis ", s.axis)
	}
	c.Label = strings.TrimSpace(c.Label + " " + string(s.layout))
	c.KeepOverhead = tensor.Elements(s.shape) < measure.KeepOverheadBelow
	return c
}

// byPass returns its first argument for the forward pass, and its second for the backward one.
func (s setting) byPass(forward, backward string) string {
	if s.backward {
		return backward
	}
	return forward
}

// An elementType makes the cases of one of the types in [ogive.Float].
type elementType interface {
	activation(function string, named bool, s setting) measure.Case
	softmax(log bool, s setting) measure.Case
	gated(function string, s setting) measure.Case
	prelu(s setting) measure.Case
	conversions(s setting) []measure.Case
}

type casesFor[T ogive.Float] struct{}

func (casesFor[T]) name() string {
	name, _ := tensor.DescribeType[T]()
	return name
}

func (casesFor[T]) tensor(shape []int, l layout) (tensor.Tensor, []T) {
	if l == unaligned {
		return tensor.NewAt[T](shape, tensor.SizeOf[T]())
	}
	return tensor.New[T](shape)
}

// input adds a random input. Its values repeat after a million, since drawing is slow.
func (t casesFor[T]) input(w *measure.Workload, shape []int, l layout) []T {
	scale := 1.0
	if l == subnormal {
		scale = tensor.SmallestNormal[T]() / 8
	}
	in, data := t.tensor(shape, l)
	drawn := min(len(data), 1_000_003)
	tensor.Fill(data[:drawn], uint64(len(w.Inputs)), func(r *rand.Rand) float64 { return scale * r.NormFloat64() })
	for drawn < len(data) {
		drawn += copy(data[drawn:], data[:drawn])
	}
	w.Inputs = append(w.Inputs, in)
	return data
}

// start returns a workload with its input x and, before that in a backward pass, dy.
func (t casesFor[T]) start(op string, s setting) (w *measure.Workload, dy, x []T) {
	w = &measure.Workload{Op: s.byPass(op, op+"_backward"), Axis: s.axis, InPlace: s.layout == inPlace}
	if s.backward && s.layout == subnormal {
		dy = t.input(w, s.shape, usual)
	} else if s.backward {
		dy = t.input(w, s.shape, s.layout)
	}
	return w, dy, t.input(w, s.shape, s.layout)
}

// finish allocates a workload's output, and has it run call on the output and the first input.
func (t casesFor[T]) finish(w *measure.Workload, shape []int, l layout, call func(out, first []T)) *measure.Workload {
	var out []T
	w.Output, out = t.tensor(shape, l)
	// Some peers round after each of several steps, and take long sums in another order.
	_, tolerance := tensor.DescribeType[T]()
	w.Output.Check = tensor.CompareInTwoParts(out, len(w.Inputs[0].Bytes)/tensor.SizeOf[T](), 4*tolerance)
	first := tensor.View[T](w.Inputs[0].Bytes)
	w.Run = func() { call(out, first) }
	if w.InPlace {
		w.Run = func() { // from a fresh copy, or each call would get the output of the last
			copy(out, first)
			call(out, out)
		}
	}
	return w
}

// activation returns a case that calls the function by its own name, such as GELU, if named
// is set, and otherwise through Forward or Backward.
func (t casesFor[T]) activation(function string, named bool, s setting) measure.Case {
	f, call := activations.Func(function), s.byPass("Forward", "Backward")+"("+function+")"
	pair, hasName := namedPairs[T]()[function]
	if named = named && hasName; named {
		call = s.byPass(pair.name, pair.name+"Backward")
	}
	return s.newCase(function, call, t.name(), func(s setting) *measure.Workload {
		w, _, x := t.start(function, s)
		run := pair.forward
		switch {
		case named && s.backward:
			run = func(dx, dy []T) { pair.backward(dx, dy, x) }
		case s.backward:
			run = func(dx, dy []T) { ogive.Backward(f, dx, dy, x) }
		case !named:
			run = func(dst, x []T) { ogive.Forward(f, dst, x) }
		}
		return t.finish(w, s.shape, s.layout, run)
	})
}

func (t casesFor[T]) softmax(log bool, s setting) measure.Case {
	function, call, forward, backward := "softmax", "Softmax", ogive.Softmax[T], ogive.SoftmaxBackward[T]
	if log {
		function, call, forward, backward = "log_softmax", "LogSoftmax", ogive.LogSoftmax[T], ogive.LogSoftmaxBackward[T]
	}
	return s.newCase(function, s.byPass(call, call+"Backward"), t.name(), func(s setting) *measure.Workload {
		w, _, x := t.start(function, s)
		if !s.backward {
			return t.finish(w, s.shape, s.layout, func(dst, x []T) { forward(dst, x, s.shape, s.axis) })
		}
		forward(x, x, s.shape, s.axis)
		return t.finish(w, s.shape, s.layout, func(dx, dy []T) { backward(dx, dy, x, s.shape, s.axis) })
	})
}

// gated has dgate and dup, end to end, as the output of its backward pass.
func (t casesFor[T]) gated(function string, s setting) measure.Case {
	f := activations.Func(function)
	return s.newCase("gated", s.byPass("Gated", "GatedBackward")+"("+function+")", t.name(), func(s setting) *measure.Workload {
		w, _, gate := t.start("gated_"+function, s)
		up, n := t.input(w, s.shape, s.layout), len(gate)
		if !s.backward {
			return t.finish(w, s.shape, s.layout, func(dst, gate []T) { ogive.Gated(f, dst, gate, up) })
		}
		return t.finish(w, []int{2 * n}, s.layout, func(out, dy []T) { ogive.GatedBackward(f, out[:n], out[n:], dy, gate, up) })
	})
}

// prelu has a slope for each index of the axis, or just one if that is the only axis.
// The output of its backward pass is dx and dslopes, end to end.
func (t casesFor[T]) prelu(s setting) measure.Case {
	return s.newCase("prelu", s.byPass("PReLU", "PReLUBackward"), t.name(), func(s setting) *measure.Workload {
		w, _, x := t.start("prelu", s)
		count, n := s.shape[s.axis], len(x)
		if len(s.shape) == 1 {
			count = 1
		}
		slopes := t.input(w, []int{count}, usual)
		if !s.backward {
			return t.finish(w, s.shape, s.layout, func(dst, x []T) { ogive.PReLU(dst, x, slopes, s.shape, s.axis) })
		}
		return t.finish(w, []int{n + count}, s.layout, func(out, dy []T) {
			ogive.PReLUBackward(out[:n], out[n:], dy, x, slopes, s.shape, s.axis)
		})
	})
}

// conversions are those from T to each other type.
func (t casesFor[T]) conversions(s setting) []measure.Case {
	return slices.Concat(convert[float32](t, s), convert[float64](t, s), convert[ogive.BFloat16](t, s), convert[ogive.Float16](t, s))
}

func convert[D, S ogive.Float](from casesFor[S], s setting) []measure.Case {
	var to casesFor[D]
	if to.name() == from.name() {
		return nil
	}
	return []measure.Case{s.newCase("convert", "Convert", from.name()+"→"+to.name(), func(s setting) *measure.Workload {
		w, _, src := from.start("convert", s)
		var dst []D
		w.Output, dst = to.tensor(s.shape, s.layout)
		w.Run = func() { ogive.Convert(dst, src) }
		return w
	})}
}

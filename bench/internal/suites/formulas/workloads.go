package formulas

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/tensor"
	"github.com/ogive-go/ogive/nn"
)

// A workload is a formula's, in one element type. peers/torch_formulas.py describes its operation.
type workload[T ogive.Float] struct {
	*measure.Workload
	f ogive.Func
}

// start returns a workload in which PyTorch computes the given expression of the named inputs.
func start[T ogive.Float](f formula, training bool, names, expression string) workload[T] {
	mode := map[bool]string{false: "infer", true: "train"}[training]
	return workload[T]{&measure.Workload{Op: fmt.Sprintf("formula_%s_lambda %s: %s", mode, names, expression)}, ogive.MustParse(f.spec)}
}

// input adds an input. Its values repeat after a million, since drawing is slow.
func (w workload[T]) input(draw func(*rand.Rand) float64, shape ...int) []T {
	t, data := tensor.New[T](shape)
	drawn := min(len(data), 1_000_003)
	tensor.Fill(data[:drawn], uint64(len(w.Inputs)), draw)
	for drawn < len(data) {
		drawn += copy(data[drawn:], data[:drawn])
	}
	w.Inputs = append(w.Inputs, t)
	return data
}

func (w workload[T]) normal(shape ...int) []T { return w.input((*rand.Rand).NormFloat64, shape...) }

// outputs returns slices of the given lengths, which are the workload's output end to end.
func (w workload[T]) outputs(lengths ...int) (parts [][]T) {
	total := 0
	for _, length := range lengths {
		total += length
	}
	var all []T
	w.Output, all = tensor.New[T]([]int{total})
	w.Output.Check = func(want []byte) error { return compareMost(all, tensor.View[T](want)) }
	rest := all
	for _, length := range lengths {
		parts, rest = append(parts, rest[:length]), rest[length:]
	}
	return parts
}

// compareMost checks the mean difference. A few elements may differ by much: where
// a peer rounds otherwise, it can land on the other side of a corner.
func compareMost[T ogive.Float](got, want []T) error {
	const sample = 1 << 12
	var difference, size float64
	g, w := make([]float64, sample), make([]float64, sample)
	for from := 0; from < len(want); from += sample {
		n := min(sample, len(want)-from)
		ogive.Convert(g[:n], got[from:from+n])
		ogive.Convert(w[:n], want[from:from+n])
		for i := range n {
			difference, size = difference+math.Abs(g[i]-w[i]), size+math.Abs(w[i])
		}
	}
	if _, tolerance := tensor.DescribeType[T](); !(difference <= 4*tolerance*size) {
		return fmt.Errorf("%w: on average it differs from ogive's by %.2g of its size", tensor.ErrMismatch, difference/size)
	}
	return nil
}

// elementwise is Forward, and in training Backward too.
func elementwise[T ogive.Float](f formula, training bool, shape []int) *measure.Workload {
	w, n := start[T](f, training, "x", f.python), tensor.Elements(shape)
	x := w.normal(n)
	if !training {
		y := w.outputs(n)[0]
		w.Run = func() { ogive.Forward(w.f, y, x) }
		return w.Workload
	}
	dy, out := w.normal(n), w.outputs(n, n)
	w.Run = func() {
		ogive.Forward(w.f, out[0], x)
		ogive.Backward(w.f, out[1], dy, x)
	}
	return w.Workload
}

// gated is Gated, and in training GatedBackward too.
func gated[T ogive.Float](f formula, training bool, shape []int) *measure.Workload {
	w, n := start[T](f, training, "x, up", "("+f.python+")*up"), tensor.Elements(shape)
	gate, up := w.normal(n), w.normal(n)
	if !training {
		y := w.outputs(n)[0]
		w.Run = func() { ogive.Gated(w.f, y, gate, up) }
		return w.Workload
	}
	dy, out := w.normal(n), w.outputs(n, n, n)
	w.Run = func() {
		ogive.Gated(w.f, out[0], gate, up)
		ogive.GatedBackward(w.f, out[1], out[2], dy, gate, up)
	}
	return w.Workload
}

// activationLayer is nn.Activation, on rows and features.
func activationLayer(f formula, training bool, shape []int) *measure.Workload {
	w := start[float32](f, training, "x", f.python)
	return finishLayer(w, nn.Activation{Func: w.f}, training, w.normal(tensor.Elements(shape)))
}

// learnedLayer is nn.LearnedActivation with a set of parameters for each feature, on rows and features.
func learnedLayer(f formula, training bool, shape []int) *measure.Workload {
	names := []string{"x"}
	for _, p := range ogive.MustParse(f.spec).Learned() {
		names = append(names, p.Name)
	}
	w := start[float32](f, training, strings.Join(names, ", "), f.python)
	x, layer := w.normal(shape...), nn.NewLearnedActivation(w.f, shape[1])
	for _, p := range layer.Parameters() {
		copy(p.Value, w.input(func(r *rand.Rand) float64 { return 0.5 + r.Float64() }, shape[1]))
	}
	return finishLayer(w, layer, training, x)
}

// feedForward is the feed-forward block without biases, on rows, an outer width and a hidden width.
func feedForward(f formula, training bool, shape []int) *measure.Workload {
	w := start[float32](f, training, "rows, up, down", "F.linear((lambda x: "+f.python+")(F.linear(rows, up)), down)")
	x := w.normal(shape[:2]...)
	linear := func(in, out int) *nn.Linear {
		return nn.LinearFrom(in, out, w.input(tensor.InitialWeight(in), out, in), nil)
	}
	return finishLayer(w, nn.NewFeedForward(linear(shape[1], shape[2]), w.f, 0, linear(shape[2], shape[1])), training, x)
}

// finishLayer has w run a layer that keeps the shape of x. In training its output is y, dx and the parameters' gradients.
func finishLayer(w workload[float32], layer nn.Layer, training bool, x []float32) *measure.Workload {
	if !training {
		y := w.outputs(len(x))[0]
		w.Output.Shape = w.Inputs[0].Shape
		w.Run = func() { layer.Forward(y, x) }
		return w.Workload
	}
	dy, parameters, lengths := w.normal(w.Inputs[0].Shape...), layer.Parameters(), []int{len(x), len(x)}
	for _, p := range parameters {
		lengths = append(lengths, len(p.Grad))
	}
	out := w.outputs(lengths...)
	w.Run = func() {
		nn.ZeroGrad(parameters)
		layer.Train(out[0], x, nil)
		layer.Backward(out[1], dy, x)
	}
	w.Store = func() {
		for i, p := range parameters {
			copy(out[2+i], p.Grad)
		}
	}
	return w.Workload
}

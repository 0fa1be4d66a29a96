package layers

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/suites/activations"
	"github.com/ogive-go/ogive/bench/internal/tensor"
	"github.com/ogive-go/ogive/nn"
)

// infer makes w a layer's Forward, with an output of the given shape.
func infer(w *measure.Workload, layer nn.Layer, x []float32, shape []int) {
	var y []float32
	w.Output, y = tensor.NewProduct(shape)
	w.Run = func() { layer.Forward(y, x) }
}

// train makes w a forward and a backward pass, where y has the given shape. Its
// output is y, dx and the parameters' gradients, end to end.
func train(w *measure.Workload, layer nn.Layer, x []float32, shape []int) {
	dy := w.AddInput(shape, (*rand.Rand).NormFloat64)
	parameters, size := layer.Parameters(), len(dy)+len(x)
	for _, p := range parameters {
		size += len(p.Grad)
	}
	var out []float32
	w.Output, out = tensor.New[float32]([]int{size})
	w.Output.Check = tensor.CompareInTwoParts(out, len(dy)+len(x), tensor.ProductTolerance)
	y, dx, rng := out[:len(dy)], out[len(dy):][:len(x)], rand.New(rand.NewPCG(0, 0))
	w.Run = func() {
		nn.ZeroGrad(parameters)
		layer.Train(y, x, rng)
		layer.Backward(dx, dy, x)
	}
	w.Store = func() {
		rest := out[len(y)+len(dx):]
		for _, p := range parameters {
			rest = rest[copy(rest, p.Grad):]
		}
	}
}

// A Kind is a layer type of package nn. The shape of its case is the number of rows,
// followed by the widths that the layer needs.
type Kind struct {
	name   string
	random bool // it draws random numbers in training
	// add returns a layer, and adds its parameters to the inputs in their order.
	add func(w *measure.Workload, widths []int) nn.Layer
}

// Linear takes an input and an output width.
var Linear = Kind{name: "Linear", add: func(w *measure.Workload, widths []int) nn.Layer {
	return Block{}.addLinear(w, widths[0], widths[1])
}}

// Sequential is Linear, GELU and Linear, and takes an outer and a hidden width.
var Sequential = Kind{name: "Sequential", add: func(w *measure.Workload, widths []int) nn.Layer {
	up := Block{}.addLinear(w, widths[0], widths[1])
	return nn.NewSequential(up, nn.Activation{Func: activations.Func("gelu")}, Block{}.addLinear(w, widths[1], widths[0]))
}}

// LayerNorm is one of the RowLayers.
var LayerNorm = rowLayer("LayerNorm", false, func(width int) nn.Layer { return nn.NewLayerNorm(width) })

// RowLayers keep the width of a row. peers/torch_layers.py has the same settings.
var RowLayers = []Kind{
	rowLayer("Activation", false, func(int) nn.Layer { return nn.Activation{Func: activations.Func("gelu")} }),
	rowLayer("PReLU", false, func(width int) nn.Layer { return nn.NewPReLU(width, 0.25) }),
	LayerNorm,
	rowLayer("RMSNorm", false, func(width int) nn.Layer { return nn.NewRMSNorm(width) }),
	rowLayer("BatchNorm", false, func(width int) nn.Layer { return nn.NewBatchNorm(width) }),
	rowLayer("RReLU", true, func(int) nn.Layer { return nn.NewRReLU(0.125, 0.375) }),
	rowLayer("Dropout", true, func(int) nn.Layer { return nn.NewDropout(0.1) }),
	rowLayer("AlphaDropout", true, func(int) nn.Layer { return nn.NewAlphaDropout(0.1) }),
}

func rowLayer(name string, random bool, newLayer func(width int) nn.Layer) Kind {
	return Kind{name, random, func(w *measure.Workload, widths []int) nn.Layer {
		layer := newLayer(widths[0])
		for _, p := range layer.Parameters() {
			copy(p.Value, w.AddInput([]int{len(p.Value)}, (*rand.Rand).Float64))
		}
		return layer
	}}
}

// NewCase returns the case of a forward pass or, in training, of a forward and a backward pass.
func (k Kind) NewCase(shape []int, training bool) measure.Case {
	c := measure.NewCase(k.name, shape, func(shape []int) *measure.Workload {
		w := &measure.Workload{Op: k.name}
		x := w.AddInput(shape[:2], (*rand.Rand).NormFloat64)
		layer := k.add(w, shape[1:])
		out := shape[:2]
		if _, width := layer.Dims(); width > 0 {
			out = []int{shape[0], width}
		}
		if !training {
			infer(w, layer, x, out)
			return w
		}
		w.Op += "_train"
		train(w, layer, x, out)
		if k.random {
			w.Output.Check = func(want []byte) error {
				return compareSpread(tensor.View[float32](w.Output.Bytes), tensor.View[float32](want))
			}
		}
		return w
	})
	c.OverheadShape = slices.Repeat([]int{2}, len(shape)) // a batch needs two rows to have a variance
	return Relabel(c, k.name, training)
}

// Relabel labels a case of the gaps suite whose shape is rows and widths.
func Relabel(c measure.Case, name string, training bool) measure.Case {
	method := map[bool]string{false: "Forward", true: "Train+Backward"}[training]
	c.Function, c.Label = name, fmt.Sprintf("nn.%s.%s %s", name, method, measure.FormatShape(c.Shape))
	c.KeepOverhead = tensor.Elements(c.Shape) < measure.KeepOverheadBelow
	if len(c.Shape) == 3 { // a multiply-add takes about a hundredth of the time of an element
		c.KeepOverhead = tensor.Elements(c.Shape) < 100*measure.KeepOverheadBelow
	}
	return c
}

// compareSpread checks outputs that come from different random draws, by their root mean square.
func compareSpread(got, want []float32) error {
	spread := func(x []float32) (sum float64) {
		for _, v := range x {
			sum += float64(v) * float64(v)
		}
		return math.Sqrt(sum / float64(len(x)))
	}
	if g, w := spread(got), spread(want); !(math.Abs(g-w) <= w*3/math.Sqrt(float64(len(want)))) {
		return fmt.Errorf("%w: its root mean square is %g, but ogive's is %g", tensor.ErrMismatch, g, w)
	}
	return nil
}

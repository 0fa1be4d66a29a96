package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive/nn"
)

// infer makes w a layer's Forward, with an output of the given shape.
func (w *workload) infer(layer nn.Layer, x []float32, shape []int) {
	var y []float32
	w.Output, y = newProductTensor(shape)
	w.run = func() { layer.Forward(y, x) }
}

// train makes w a forward and a backward pass, where y has the given shape. Its
// output is y, dx and the parameters' gradients, end to end.
func (w *workload) train(layer nn.Layer, x []float32, shape []int) {
	dy := w.addInput(shape, (*rand.Rand).NormFloat64)
	parameters, size := layer.Parameters(), len(dy)+len(x)
	for _, p := range parameters {
		size += len(p.Grad)
	}
	var out []float32
	w.Output, out = newTensor[float32]([]int{size})
	w.Output.agrees = inTwoParts(out, len(dy)+len(x), productTolerance)
	y, dx, rng := out[:len(dy)], out[len(dy):][:len(x)], rand.New(rand.NewPCG(0, 0))
	w.run = func() {
		nn.ZeroGrad(parameters)
		layer.Train(y, x, rng)
		layer.Backward(dx, dy, x)
	}
	w.store = func() {
		rest := out[len(y)+len(dx):]
		for _, p := range parameters {
			rest = rest[copy(rest, p.Grad):]
		}
	}
}

// A layerKind is a type of package nn. Its shapes are rows and the widths that it needs.
type layerKind struct {
	name   string
	random bool // in training
	// add returns a layer, and adds its parameters to the inputs in their order.
	add func(w *workload, widths []int) nn.Layer
}

var linearLayer = layerKind{name: "Linear", add: func(w *workload, widths []int) nn.Layer {
	return block{}.addLinear(w, widths[0], widths[1])
}}

var sequentialLayer = layerKind{name: "Sequential", add: func(w *workload, widths []int) nn.Layer {
	up := block{}.addLinear(w, widths[0], widths[1])
	return nn.NewSequential(up, nn.Activation{Func: activation("gelu")}, block{}.addLinear(w, widths[1], widths[0]))
}}

var layerNormLayer = rowLayer("LayerNorm", false, func(width int) nn.Layer { return nn.NewLayerNorm(width) })

// rowLayers keep the width of a row. peers/torch_layers.py has the same settings.
var rowLayers = []layerKind{
	rowLayer("Activation", false, func(int) nn.Layer { return nn.Activation{Func: activation("gelu")} }),
	rowLayer("PReLU", false, func(width int) nn.Layer { return nn.NewPReLU(width, 0.25) }),
	layerNormLayer,
	rowLayer("BatchNorm", false, func(width int) nn.Layer { return nn.NewBatchNorm(width) }),
	rowLayer("RReLU", true, func(int) nn.Layer { return nn.NewRReLU(0.125, 0.375) }),
	rowLayer("Dropout", true, func(int) nn.Layer { return nn.NewDropout(0.1) }),
	rowLayer("AlphaDropout", true, func(int) nn.Layer { return nn.NewAlphaDropout(0.1) }),
}

func rowLayer(name string, random bool, newLayer func(width int) nn.Layer) layerKind {
	return layerKind{name, random, func(w *workload, widths []int) nn.Layer {
		layer := newLayer(widths[0])
		for _, p := range layer.Parameters() {
			copy(p.Value, w.addInput([]int{len(p.Value)}, (*rand.Rand).Float64))
		}
		return layer
	}}
}

func (k layerKind) newCase(shape []int, training bool) benchCase {
	c := newCase(k.name, shape, func(shape []int) *workload {
		w := &workload{Op: k.name}
		x := w.addInput(shape[:2], (*rand.Rand).NormFloat64)
		layer := k.add(w, shape[1:])
		out := shape[:2]
		if _, width := layer.Dims(); width > 0 {
			out = []int{shape[0], width}
		}
		if !training {
			w.infer(layer, x, out)
			return w
		}
		w.Op += "_train"
		w.train(layer, x, out)
		if k.random {
			w.Output.agrees = func(want []byte) error { return compareSpread(view[float32](w.Output.bytes), view[float32](want)) }
		}
		return w
	})
	c.tiny = slices.Repeat([]int{2}, len(shape)) // a batch needs two rows to have a variance
	return c.asLayer(k.name, training)
}

// asLayer labels a case of the gaps suite whose shape is rows and widths.
func (c benchCase) asLayer(name string, training bool) benchCase {
	method := map[bool]string{false: "Forward", true: "Train+Backward"}[training]
	c.function, c.label = name, fmt.Sprintf("nn.%s.%s %s", name, method, formatShape(c.shape))
	c.whole = elements(c.shape) < wholeCallsBelow
	if len(c.shape) == 3 { // a multiply-add takes about a hundredth of the time of an element
		c.whole = elements(c.shape) < 100*wholeCallsBelow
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
		return fmt.Errorf("%w: its root mean square is %g, but ogive's is %g", errMismatch, g, w)
	}
	return nil
}

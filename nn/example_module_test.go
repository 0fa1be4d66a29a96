package nn_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/ogive-go/ogive/nn"
)

// LayerScale multiplies the output of an inner layer by a learned number.
type LayerScale struct {
	nn.Module
	inner nn.Layer
	gamma nn.Parameter
	y     []float32 // the inner layer's output in the last Train
}

func NewLayerScale(inner nn.Layer, initial float32) *LayerScale {
	l := &LayerScale{inner: inner}
	l.gamma = l.AddParameter("gamma", 1)
	l.gamma.Value[0] = initial
	l.AddLayer("inner", inner)
	l.AddTemporaries(&l.y)
	return l
}

func (l *LayerScale) Dims() (in, out int) { return l.inner.Dims() }

func (l *LayerScale) scale(dst, y []float32) {
	for i, v := range y {
		dst[i] = l.gamma.Value[0] * v
	}
}

func (l *LayerScale) Forward(dst, x []float32) {
	l.inner.Forward(dst, x)
	l.scale(dst, dst)
}

func (l *LayerScale) Train(dst, x []float32, rng *rand.Rand) {
	x = l.BeginTrain(dst, x)
	l.inner.Train(dst, x, rng)
	l.y = append(l.y[:0], dst...)
	l.scale(dst, dst)
}

func (l *LayerScale) Backward(dx, dy, x []float32) {
	x = l.BeginBackward(x)
	for i, v := range l.y {
		l.gamma.Grad[0] += dy[i] * v
	}
	dinner := make([]float32, len(dy))
	l.scale(dinner, dy)
	l.inner.Backward(dx, dinner, x)
}

// A layer that embeds Module has its tensors named, saved and frozen with the rest.
func ExampleModule() {
	net := nn.NewResidual(NewLayerScale(nn.LinearFrom(1, 1, []float32{3}, nil), 0.5))
	x, y := []float32{2}, make([]float32, 1)
	net.Train(y, x, nil)
	net.Backward(nil, []float32{1}, x)
	fmt.Println("y", y)
	for _, p := range net.Parameters() {
		fmt.Println(p.Name, p.Shape, "gradient", p.Grad)
	}
	// Output:
	// y [5]
	// 0.gamma [1] gradient [6]
	// 0.inner.weight [1 1] gradient [1]
}

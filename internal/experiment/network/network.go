// Package network builds the networks that experiments train, from the layers of package nn.
package network

import (
	"math/rand/v2"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/nn"
	"github.com/ogive-go/ogive/optim"
)

// A Network is a network of any architecture, with its loss. One goroutine uses it at a time.
type Network struct {
	*Learner
	activation Activation
	layers     []nn.Layer
	widths     []int          // of each layer of activations
	watched    []nn.Parameter // the weights before each layer of activations, and then those of the output
}

// New returns an untrained network. Given the same rng, networks with different activations start from the same
// random numbers, so that they differ in nothing else. A gated unit shares them in the layers whose size it leaves alone.
func New(s Shape, a Activation, rng *rand.Rand) *Network {
	b := &builder{Shape: s, activation: a, rng: rng}
	n := &Network{activation: a, widths: s.Widths(a.Gated())}
	n.layers = s.architecture().build(b, n.widths)
	n.Learner, n.watched = NewLearner(nn.NewSequential(n.layers...), s.Loss), b.watched
	return n
}

// GradientNorms returns the norm of the gradient of the weights before each layer of activations, and then of the output layer's.
func (n *Network) GradientNorms() (norms []float64) {
	for i := range n.watched {
		norms = append(norms, optim.GradNorm(n.watched[i:i+1]))
	}
	return norms
}

// Inspect describes each layer of activations on the examples in x.
func (n *Network) Inspect(x []float32) (units []Units) {
	forwardVisiting(n.layers, x, func(activation nn.Layer, input []float32) {
		units = append(units, n.activation.Inspect(activation, input, n.widths[len(units)]))
	})
	return units
}

// forwardVisiting runs the layers in inference, and calls visit with each layer that applies an activation's function, and its input.
func forwardVisiting(layers []nn.Layer, x []float32, visit func(activation nn.Layer, input []float32)) []float32 {
	for _, layer := range layers {
		if residual, ok := layer.(*nn.Residual); ok {
			y := forwardVisiting(residual.Layers(), x, visit)
			engine.Accumulate(y, x)
			x = y
			continue
		}
		in, out := layer.Dims()
		y := make([]float32, len(x)/max(in, 1)*max(out, 1))
		switch l := layer.(type) {
		case nn.Activation, *nn.PReLU, *nn.LearnedActivation:
			visit(l, x)
		case *GatedUnit:
			visit(l.activation, l.Gates(x))
		case *nn.FeedForward:
			l.Train(y, x, nil) // only Train keeps the activation's input; these blocks have no dropout inside
			visit(l.Learned(), l.PreActivations())
		}
		layer.Forward(y, x)
		x = y
	}
	return x
}

// Inits are the choices of initial weights. With auto, a Transformer's are GPT-2's. In the other networks,
// the weights that follow an activation are scaled by its gain, and those of the first and last layers are LeCun's.
// The other choices apply to every linear layer and convolution.
var Inits = []string{"auto", "lecun", "glorot", "he", "uniform"}

var fixedInits = map[string]nn.Init{"lecun": nn.LeCun, "glorot": nn.Glorot, "he": nn.He, "uniform": nn.Uniform}

// Scaled returns init with its weights multiplied by factor.
func Scaled(init nn.Init, factor float64) nn.Init {
	return func(weight []float32, in, out int, rng *rand.Rand) {
		init(weight, in, out, rng)
		engine.Affine(weight, weight, float32(factor), 0)
	}
}

// A builder makes the layers of one network.
type builder struct {
	Shape
	activation Activation
	rng        *rand.Rand
	watched    []nn.Parameter
}

// init returns the initialisation that the user chose, or else auto.
func (b *builder) init(auto nn.Init) nn.Init {
	if init, ok := fixedInits[b.Init]; ok {
		return init
	}
	return auto
}

// watch adds a layer's weights to those whose gradient is reported, and returns the layer.
func (b *builder) watch(layer nn.Layer) nn.Layer {
	b.watched = append(b.watched, layer.Parameters()[0])
	return layer
}

// block returns the layers that follow the projections of width units.
func (b *builder) block(width int, dropout float64) []nn.Layer {
	activation := b.activation.NewLayer()
	if b.activation.Gated() {
		activation = NewGatedUnit(activation, width)
	}
	inputs := b.activation.projections() * width
	layers, _ := Block{b.Norm, dropout, b.activation.NeedsAlphaDropout()}.Layers(inputs, activation)
	if b.Arch == CNN && b.Norm == "batch" {
		layers[0] = nn.NewBatchNorm2d(inputs)
	}
	return layers
}

// Package network builds a multilayer perceptron from package nn, and trains it a batch at a time.
package network

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/explain/health"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/nn"
)

// An Activation is a function, with the initialisation and dropout that suit it.
type Activation struct {
	f       ogive.Func
	learned bool // PReLU, which starts as f
	gain    float64
}

// Fixed returns the Activation of f.
func Fixed(f ogive.Func) Activation {
	const mostGain = 100 // beyond which f passes so little that no gain would help
	gain := properties.Gain(f)
	if gain > mostGain || math.IsNaN(gain) {
		gain = 1
	}
	return Activation{f: f, gain: gain}
}

const initialSlope = 0.25 // PyTorch's

// PReLU returns the Activation that learns one slope for each layer.
func PReLU() Activation {
	a := Fixed(leaky(initialSlope))
	a.learned = true
	return a
}

func leaky(slope float32) ogive.Func {
	f, _ := ogive.New("leaky_relu", float64(slope)) // the identity, if a slope has overflowed
	return f
}

// Gain returns the factor on the weights that follow the activation.
func (a Activation) Gain() float64 { return a.gain }

func (a Activation) layer() nn.Layer {
	if a.learned {
		return nn.NewPReLU(1, initialSlope)
	}
	return nn.Activation{Func: a.f}
}

// A Shape is a network apart from its activation. One output makes a
// regression, with squared error; more are classes, with cross-entropy.
type Shape struct {
	Inputs  int
	Hidden  []int
	Outputs int
	Norm    string
	Dropout float64
}

// Weights counts the weights of the linear layers.
func (s Shape) Weights() (n int64) {
	in := s.Inputs
	for _, out := range append(slices.Clip(s.Hidden), s.Outputs) {
		n, in = n+int64(in)*int64(out), out
	}
	return n
}

// A Network is a perceptron. One goroutine uses it at a time.
type Network struct {
	Shape
	activation    Activation
	chain         *nn.Sequential
	linears       []*nn.Linear
	activationsAt []int // in the chain
	parameters    []nn.Parameter
	state, saved  [][]float32 // what inference depends on, and a copy
	out, dy       []float32
}

// New returns a network in which each hidden layer's input to the activation starts
// with variance 1, given inputs of variance 1. It draws the same numbers from rng
// whatever the activation, so that networks differ in nothing else.
func New(s Shape, a Activation, rng *rand.Rand) *Network {
	n := &Network{Shape: s, activation: a}
	var layers []nn.Layer
	addLinear := func(in, out int, init nn.Init) {
		linear := nn.NewLinear(in, out, init, rng)
		layers, n.linears = append(layers, linear), append(n.linears, linear)
	}
	in, init := s.Inputs, nn.Init(nn.LeCun)
	for _, width := range s.Hidden {
		addLinear(in, width, init)
		block, at := Block{s.Norm, s.Dropout, a.f.Name() == "selu"}.Layers(width, a.layer())
		if norm, ok := block[0].(*nn.BatchNorm); ok {
			mean, variance := norm.Running()
			n.state = append(n.state, mean, variance)
		}
		n.activationsAt, layers = append(n.activationsAt, len(layers)+at), append(layers, block...)
		in, init = width, nn.Normal(a.gain)
	}
	addLinear(in, s.Outputs, nn.LeCun)
	n.chain = nn.NewSequential(layers...)
	n.parameters = n.chain.Parameters()
	for _, p := range n.parameters {
		n.state = append(n.state, p.Value)
	}
	return n
}

// Parameters returns the parameters, in the order of PyTorch's nn.Sequential.
func (n *Network) Parameters() []nn.Parameter { return n.parameters }

// Save keeps a copy of what the network has learned, for Restore.
func (n *Network) Save() {
	if n.saved == nil {
		n.saved = make([][]float32, len(n.state))
	}
	for i, values := range n.state {
		n.saved[i] = append(n.saved[i][:0], values...)
	}
}

// Restore returns to the last Save.
func (n *Network) Restore() {
	for i, values := range n.saved {
		copy(n.state[i], values)
	}
}

// GradientNorms returns the norm of the gradient of each linear layer's weights.
func (n *Network) GradientNorms() []float64 {
	norms := make([]float64, len(n.linears))
	for i, linear := range n.linears {
		norms[i] = math.Sqrt(engine.SumOfSquares(linear.Parameters()[0].Grad))
	}
	return norms
}

// Units returns each hidden layer's dead and saturated shares on the rows of x.
func (n *Network) Units(x []float32) (dead, saturated []float64) {
	layers, rows, from := n.chain.Layers(), len(x)/n.Inputs, 0
	for i, at := range n.activationsAt {
		input := make([]float32, rows*n.Hidden[i])
		nn.NewSequential(layers[from:at]...).Forward(input, x)
		x, from = input, at

		f := n.activation.f
		if n.activation.learned {
			f = leaky(layers[at].Parameters()[0].Value[0])
		}
		d, s := health.Units(f, input, n.Hidden[i])
		dead, saturated = append(dead, d), append(saturated, s)
	}
	return dead, saturated
}

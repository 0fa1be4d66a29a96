package network

import (
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive/nn"
	"github.com/ogive-go/ogive/optim"
)

// Inits are the choices of initial weights. With auto, the weights that follow an activation are
// scaled by its gain, and those of the first and last layers are LeCun's. The rest apply to every layer.
var Inits = []string{"auto", "lecun", "glorot", "he", "uniform"}

var fixedInits = map[string]nn.Init{"lecun": nn.LeCun, "glorot": nn.Glorot, "he": nn.He, "uniform": nn.Uniform}

// A Shape describes a multilayer perceptron, apart from its activation.
type Shape struct {
	Inputs  int
	Hidden  []int
	Outputs int
	Loss    Loss
	Norm    string // one of [Norms]
	Dropout float64
	Init    string // one of [Inits]; empty means auto
}

// Weights counts the weights of the linear layers.
func (s Shape) Weights() (n int64) {
	in := s.Inputs
	for _, out := range append(slices.Clip(s.Hidden), s.Outputs) {
		n, in = n+int64(in)*int64(out), out
	}
	return n
}

// A Perceptron is a multilayer perceptron. One goroutine uses it at a time.
type Perceptron struct {
	*Learner
	shape         Shape
	activation    Activation
	layers        []nn.Layer
	activationsAt []int // in layers
}

// NewPerceptron returns an untrained network. It draws the same numbers from rng
// whatever the activation, so that two networks differ in nothing else.
func NewPerceptron(s Shape, a Activation, rng *rand.Rand) *Perceptron {
	p := &Perceptron{shape: s, activation: a}
	addLinear := func(in, out int, gain float64) {
		init, ok := fixedInits[s.Init]
		if !ok {
			init = nn.Normal(gain)
		}
		p.layers = append(p.layers, nn.NewLinear(in, out, init, rng))
	}
	in, gain, block := s.Inputs, 1.0, Block{s.Norm, s.Dropout, a.NeedsAlphaDropout()}
	for _, width := range s.Hidden {
		addLinear(in, width, gain)
		layers, at := block.Layers(width, a.NewLayer())
		p.activationsAt, p.layers = append(p.activationsAt, len(p.layers)+at), append(p.layers, layers...)
		in, gain = width, a.gain
	}
	addLinear(in, s.Outputs, 1)
	p.Learner = NewLearner(nn.NewSequential(p.layers...), s.Loss)
	return p
}

// GradientNorms returns the norm of the gradient of each linear layer's weights.
func (p *Perceptron) GradientNorms() (norms []float64) {
	for i, parameter := range p.parameters {
		if optim.Matrices(parameter) {
			norms = append(norms, optim.GradNorm(p.parameters[i:i+1]))
		}
	}
	return norms
}

// Inspect describes each hidden layer's activations on the rows of x.
func (p *Perceptron) Inspect(x []float32) (units []Units) {
	rows, from := len(x)/p.shape.Inputs, 0
	for i, at := range p.activationsAt {
		input := make([]float32, rows*p.shape.Hidden[i])
		nn.NewSequential(p.layers[from:at]...).Forward(input, x)
		x, from = input, at
		units = append(units, p.activation.Inspect(p.layers[at], input, p.shape.Hidden[i]))
	}
	return units
}

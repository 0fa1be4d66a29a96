package depth

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/health"
	"github.com/ogive-go/ogive/nn"
)

// A block is one layer of the network: linear, normalisation, activation and dropout.
// A residual block has a second linear layer after those, and adds its input to the result.
type block struct {
	activation   explain.Activation
	width        int // of its input and output
	units        int // of the activation
	residual     bool
	steps        []nn.Layer  // the linear one first
	activationAt int         // its index in steps
	values       [][]float32 // the input of each step, and then the output
}

// projections returns how many inputs an activation takes for each output.
func projections(a explain.Activation) int {
	if a.Kind == explain.Gated {
		return 2
	}
	return 1
}

func newBlock(a explain.Activation, c Config, init nn.Init, rng *rand.Rand) *block {
	var activation nn.Layer = nn.Activation{Func: a.Func}
	units := c.Width
	if a.Kind == explain.Gated {
		if c.Residual { // three matrices then hold as many weights as two would
			units = int(math.Round(float64(c.Width) * 2 / 3))
		}
		activation = network.NewGatedUnit(activation, units)
	}
	hidden := projections(a) * units
	settings := network.Block{Norm: c.Norm, Dropout: max(c.Dropout, c.AlphaDropout), AlphaDropout: c.AlphaDropout > 0}
	rest, at := settings.Layers(hidden, activation)
	first := init
	if c.Residual && c.Init == "auto" { // the activation's gain belongs to the layer after it
		first = nn.Normal(c.Gain)
	}
	steps := append([]nn.Layer{nn.NewLinear(c.Width, hidden, first, rng)}, rest...)
	if c.Residual {
		steps = append(steps, nn.NewLinear(units, c.Width, network.Scaled(init, network.BranchScale(c.Depth)), rng))
	}
	return &block{activation: a, width: c.Width, units: units, residual: c.Residual, steps: steps, activationAt: at + 1}
}

// A failure is why a signal did not get through a block.
type failure int

const (
	noFailure failure = iota
	overflow
	undefined // the activation gave NaN for inputs of ordinary size
)

// forward returns the block's output.
func (b *block) forward(x []float32, masks *rand.Rand) []float32 {
	b.values = [][]float32{x}
	for _, step := range b.steps {
		in, out := step.Dims()
		y := make([]float32, len(x)/max(in, 1)*max(out, 1))
		step.Train(y, x, masks)
		b.values, x = append(b.values, y), y
	}
	if b.residual {
		engine.Accumulate(x, b.values[0])
	}
	return x
}

// measure describes the forward pass.
func (b *block) measure() (Layer, failure) {
	var layer Layer
	for i := range b.steps {
		x, y := b.values[i], b.values[i+1]
		if layer.Mean, layer.Variance = moments(y); math.IsNaN(layer.Variance) {
			if i == b.activationAt && isUndefinedAtAny(b.activation.Func, b.gates(x)) {
				return Layer{}, undefined
			}
			return Layer{}, overflow
		}
		if i == b.activationAt {
			layer.Dead, layer.Saturated = health.Units(b.activation.Func, b.gates(x), b.units)
		}
	}
	return layer, noFailure
}

// gates returns the part of the activation's input that its function is applied
// to: all of it, or the first half of each row for a gated unit.
func (b *block) gates(x []float32) []float32 {
	if unit, ok := b.steps[b.activationAt].(*network.GatedUnit); ok {
		return unit.Gates(x)
	}
	return x
}

// isUndefinedAtAny reports whether f gives NaN for some x too small for an
// overflow inside f to be the cause, as log does for a negative one.
func isUndefinedAtAny(f ogive.Func, x []float32) bool {
	y := make([]float32, len(x))
	ogive.Forward(f, y, x)
	for i := range y {
		if math.IsNaN(float64(y[i])) && math.Abs(float64(x[i])) < 1e6 {
			return true
		}
	}
	return false
}

// backward returns the gradient of the block's input, given that of its output.
func (b *block) backward(dy []float32) []float32 {
	shortcut := dy
	for i, step := range slices.Backward(b.steps) {
		dx := make([]float32, len(b.values[i]))
		step.Backward(dx, dy, b.values[i])
		dy = dx
	}
	if b.residual {
		engine.Accumulate(dy, shortcut)
	}
	return dy
}

package depth

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/health"
	"github.com/ogive-go/ogive/nn"
)

// A block is one layer of the network: linear, normalisation, activation and dropout.
type block struct {
	activation   explain.Activation
	width        int
	steps        []nn.Layer  // the linear one first
	activationAt int         // its index in steps
	inputs       [][]float32 // of each step, kept for the backward pass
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
	if a.Kind == explain.Gated {
		activation = gatedUnit{nn.Activation{Func: a.Func}, c.Width}
	}
	hidden := projections(a) * c.Width
	settings := network.Block{Norm: c.Norm, Dropout: max(c.Dropout, c.AlphaDropout), AlphaDropout: c.AlphaDropout > 0}
	rest, at := settings.Layers(hidden, activation)
	steps := append([]nn.Layer{nn.NewLinear(c.Width, hidden, init, rng)}, rest...)
	return &block{activation: a, width: c.Width, steps: steps, activationAt: at + 1}
}

// A failure is why a signal did not get through a block.
type failure int

const (
	noFailure failure = iota
	overflow
	undefined // the activation gave NaN for inputs of ordinary size
)

// forward returns the block's output and its measures.
func (b *block) forward(x []float32, masks *rand.Rand) ([]float32, Layer, failure) {
	var layer Layer
	rows := len(x) / b.width
	for i, step := range b.steps {
		width := b.width
		if i < b.activationAt {
			width *= projections(b.activation)
		}
		y := make([]float32, rows*width)
		step.Train(y, x, masks)
		if layer.Mean, layer.Variance = moments(y); math.IsNaN(layer.Variance) {
			if i == b.activationAt && isUndefinedAtAny(b.activation.Func, b.gates(x)) {
				return nil, Layer{}, undefined
			}
			return nil, Layer{}, overflow
		}
		if i == b.activationAt {
			layer.Dead, layer.Saturated = health.Units(b.activation.Func, b.gates(x), b.width)
		}
		b.inputs, x = append(b.inputs, x), y
	}
	return x, layer, noFailure
}

// gates returns the part of the activation's input that its function is applied
// to: all of it, or the first half of each row for a gated unit.
func (b *block) gates(x []float32) []float32 {
	if b.activation.Kind != explain.Gated {
		return x
	}
	var gates []float32
	for row := range slices.Chunk(x, 2*b.width) {
		gates = append(gates, row[:b.width]...)
	}
	return gates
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
	for i, step := range slices.Backward(b.steps) {
		dx := make([]float32, len(b.inputs[i]))
		step.Backward(dx, dy, b.inputs[i])
		dy = dx
	}
	return dy
}

// A gatedUnit maps each row (gate, up), of 2·width values, to f(gate)·up. Only
// Train and Backward are used here.
type gatedUnit struct {
	nn.Activation
	width int
}

func (g gatedUnit) halves(x []float32, row int) (gate, up []float32) {
	x = x[2*row*g.width:]
	return x[:g.width], x[g.width : 2*g.width]
}

func (g gatedUnit) Train(dst, x []float32, _ *rand.Rand) {
	for row := range len(dst) / g.width {
		gate, up := g.halves(x, row)
		ogive.Gated(g.Func, dst[row*g.width:][:g.width], gate, up)
	}
}

func (g gatedUnit) Backward(dx, dy, x []float32) {
	for row := range len(dy) / g.width {
		gate, up := g.halves(x, row)
		dgate, dup := g.halves(dx, row)
		ogive.GatedBackward(g.Func, dgate, dup, dy[row*g.width:][:g.width], gate, up)
	}
}

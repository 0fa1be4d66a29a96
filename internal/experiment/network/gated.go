package network

import (
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/nn"
)

// A GatedUnit maps each row (gate, up), of 2·width values, to f(gate)·up. Unlike [nn.FeedForward] it has no
// linear layers of its own, so it can follow a convolution or a norm. One goroutine uses it at a time.
type GatedUnit struct {
	nn.Module
	activation nn.Layer
	width      int

	// The two halves of the last input, and f(gate). Backward overwrites the last two with gradients.
	gate, up, activated []float32
}

// NewGatedUnit returns a gated unit whose f is the given layer, which may have learned parameters.
func NewGatedUnit(activation nn.Layer, width int) *GatedUnit {
	g := &GatedUnit{activation: activation, width: width}
	g.AddLayer("activation", activation)
	return g
}

// Dims returns twice the width, and the width.
func (g *GatedUnit) Dims() (in, out int) { return 2 * g.width, g.width }

// Gates returns the first half of each row of x, in a slice that the next call of any method reuses.
func (g *GatedUnit) Gates(x []float32) []float32 {
	g.gate, g.up = g.gate[:0], g.up[:0]
	for row := range slices.Chunk(x, 2*g.width) {
		g.gate, g.up = append(g.gate, row[:g.width]...), append(g.up, row[g.width:]...)
	}
	return g.gate
}

// Forward sets dst to f(gate)·up.
func (g *GatedUnit) Forward(dst, x []float32) {
	g.activation.Forward(dst, g.Gates(x))
	engine.Multiply(dst, dst, g.up)
}

// Train is Forward, and keeps what Backward needs.
func (g *GatedUnit) Train(dst, x []float32, rng *rand.Rand) {
	g.activated = resized(g.activated, len(dst))
	g.activation.Train(g.activated, g.Gates(x), rng)
	engine.Multiply(dst, g.activated, g.up)
}

// Backward may be called once after each Train.
func (g *GatedUnit) Backward(dx, dy, _ []float32) {
	dgate, dup := g.up, g.activated
	engine.Multiply(dup, g.activated, dy)
	engine.Multiply(dgate, g.up, dy)
	g.activation.Backward(dgate, dgate, g.gate)
	for at := 0; at < len(dx)/2; at += g.width {
		copy(dx[2*at:], dgate[at:at+g.width])
		copy(dx[2*at+g.width:], dup[at:at+g.width])
	}
}

package network

import "github.com/ogive-go/ogive/nn"

// Norms are the choices of normalisation before each activation.
var Norms = []string{"none", "batch", "layer"}

// A Block is what follows each hidden linear layer: normalisation, the activation, and dropout.
type Block struct {
	Norm         string  // one of [Norms]
	Dropout      float64 // the share of values that training drops
	AlphaDropout bool    // drop them in the way that keeps SELU's mean and variance
}

// Layers returns the block's layers for rows of the given width, in order, and the index of the activation among them.
func (b Block) Layers(width int, activation nn.Layer) (layers []nn.Layer, activationAt int) {
	switch b.Norm {
	case "batch":
		layers = append(layers, nn.NewBatchNorm(width))
	case "layer":
		layers = append(layers, nn.NewLayerNorm(width))
	}
	activationAt, layers = len(layers), append(layers, activation)
	switch {
	case b.Dropout > 0 && b.AlphaDropout:
		layers = append(layers, nn.NewAlphaDropout(b.Dropout))
	case b.Dropout > 0:
		layers = append(layers, nn.NewDropout(b.Dropout))
	}
	return layers, activationAt
}

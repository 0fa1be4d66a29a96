package network

import "github.com/ogive-go/ogive/nn"

// Norms are the choices of normalisation before each activation.
var Norms = []string{"none", "batch", "layer", "rms"}

// A Block is what follows each hidden linear layer: normalisation, the activation, and dropout.
type Block struct {
	Norm         string  // one of [Norms]
	Dropout      float64 // the share of values that training drops
	AlphaDropout bool    // drop them in the way that keeps SELU's mean and variance
}

// Layers returns the block's layers for rows of the given width, in order, and the index of the activation among them.
func (b Block) Layers(width int, activation nn.Layer) (layers []nn.Layer, activationAt int) {
	norm := b.norm(width)
	return append(append(norm, activation), b.dropout()...), len(norm)
}

func (b Block) norm(width int) []nn.Layer {
	switch b.Norm {
	case "batch":
		return []nn.Layer{nn.NewBatchNorm(width)}
	case "layer":
		return []nn.Layer{nn.NewLayerNorm(width)}
	case "rms":
		return []nn.Layer{nn.NewRMSNorm(width)}
	}
	return nil
}

func (b Block) dropout() []nn.Layer {
	switch {
	case b.Dropout > 0 && b.AlphaDropout:
		return []nn.Layer{nn.NewAlphaDropout(b.Dropout)}
	case b.Dropout > 0:
		return []nn.Layer{nn.NewDropout(b.Dropout)}
	}
	return nil
}

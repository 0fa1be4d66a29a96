package depth

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/engine/headroom"
	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/nn"
)

// A Config describes a network of equal layers: linear, normalisation,
// activation and dropout.
type Config struct {
	Depth        int     `json:"depth"`
	Width        int     `json:"width"`
	Rows         int     `json:"rows"`
	Init         string  `json:"init"`
	Gain         float64 `json:"gain"` // multiplies the weights that Init draws
	Norm         string  `json:"norm"`
	Residual     bool    `json:"residual"` // each layer ends in a second linear layer, and is added to its input
	Dropout      float64 `json:"dropout"`
	AlphaDropout float64 `json:"alpha_dropout"`
	Seed         uint64  `json:"seed"`
}

// Default is the network that the command runs unless told otherwise.
var Default = Config{Depth: 50, Width: 256, Rows: 256, Init: "auto", Gain: 1, Norm: "none", Seed: 1}

// Inits lists the choices of [Config.Init].
var Inits = []string{"auto", "lecun", "glorot", "he", "uniform"}

// The limits of a [Config].
const (
	MaxDepth = 1000
	MaxWidth = 4096
	MaxRows  = 16384
	// MaxSize limits depth × width × (width + rows), and with it the time and the memory.
	MaxSize = 50_000_000
	MaxGain = 1e6
)

// String describes the network in words.
func (c Config) String() string {
	text := fmt.Sprintf("%d layers of %d units, on %d rows, with --init %s", c.Depth, c.Width, c.Rows, c.Init)
	if c.Gain != 1 {
		text += fmt.Sprintf(" times %v", c.Gain)
	}
	if c.Norm != "none" {
		text += ", " + c.Norm + " normalisation"
	}
	if c.Residual {
		text += ", residual connections"
	}
	if c.Dropout > 0 {
		text += fmt.Sprintf(", dropout %v", c.Dropout)
	}
	if c.AlphaDropout > 0 {
		text += fmt.Sprintf(", alpha dropout %v", c.AlphaDropout)
	}
	return fmt.Sprintf("%s and seed %d", text, c.Seed)
}

// check returns an error if the network cannot be built around a, or is past a limit.
func (c Config) check(a explain.Activation) error {
	if err := a.NeedsVector("it cannot be the activation of a hidden layer"); err != nil {
		return err
	}
	within := func(x, from, to float64) bool { return from <= x && x <= to } // false for NaN
	matrices := projections(a)
	if c.Residual {
		matrices = 2
	}
	switch size := float64(matrices) * float64(c.Depth) * float64(c.Width) * (float64(c.Width) + float64(c.Rows)); {
	case c.Depth < 1 || c.Depth > MaxDepth:
		return fmt.Errorf("the depth must be from 1 to %d", MaxDepth)
	case c.Width < 2 || c.Width > MaxWidth:
		return fmt.Errorf("the width must be from 2 to %d", MaxWidth)
	case c.Rows < 2 || c.Rows > MaxRows:
		return fmt.Errorf("the number of rows must be from 2 to %d", MaxRows)
	case size > MaxSize:
		return fmt.Errorf("the network is too large: depth × width × (width + rows), doubled for a gated unit or --residual, is %.0f, and the limit is %d", size, MaxSize)
	case !slices.Contains(Inits, c.Init):
		return fmt.Errorf("unknown initialisation %.40q: want one of %s", c.Init, strings.Join(Inits, ", "))
	case !slices.Contains(network.Norms, c.Norm):
		return fmt.Errorf("unknown normalisation %.40q: want one of %s", c.Norm, strings.Join(network.Norms, ", "))
	case !within(c.Gain, 1/MaxGain, MaxGain):
		return errors.New("the gain must be from 1e-6 to 1e6")
	case !within(c.Dropout, 0, 0.99) || !within(c.AlphaDropout, 0, 0.99):
		return errors.New("a dropout rate must be from 0 to 0.99")
	case c.Dropout > 0 && c.AlphaDropout > 0:
		return errors.New("choose dropout or alpha dropout, not both")
	}
	if c.Init == "auto" && c.Gain*properties.Gain(a.Func) > MaxGain*MaxGain {
		return fmt.Errorf("%s passes almost no signal, so it has no gain of its own: choose an initialisation with --init", a.Name)
	}
	inputBytes := 4 * float64(c.Depth+1) * float64(c.Rows*c.Width) // of each block, and the gradient
	if err := headroom.Check("the network", inputBytes+float64(c.keptBlocks(a))*c.blockBytes(a)); err != nil {
		return fmt.Errorf("%w: lower --rows or --width", err)
	}
	return nil
}

// keptBytes limits the blocks that stay in memory. It is enough for all of the default network.
var keptBytes = 128e6

// keptBlocks returns how many blocks stay in memory between the two passes.
func (c Config) keptBlocks(a explain.Activation) int {
	return min(max(int(keptBytes/c.blockBytes(a)), 1), c.Depth)
}

// blockBytes estimates the memory of one block while it runs forward and backward.
func (c Config) blockBytes(a explain.Activation) float64 {
	matrices, tensors := projections(a), 5 // the outputs and the gradients of the linear layer and the activation, and scratch
	if a.Kind == explain.Gated {
		tensors = 13 // its input is twice as wide, and it keeps the halves apart
	}
	if c.Norm != "none" {
		tensors += 2 * projections(a)
	}
	if c.Dropout > 0 || c.AlphaDropout > 0 {
		tensors += 3 // with the mask
	}
	if c.Residual {
		matrices, tensors = 2, tensors+2
	}
	const copies = 4 // of a matrix: its weights, their gradient, and packed copies for the two passes
	return 4 * float64(c.Width) * float64(copies*matrices*c.Width+tensors*c.Rows)
}

// weights returns the initialisation for an activation, and its gain: the standard
// deviation of a weight times √fan-in. The layers count as square, so Glorot's
// initialisation equals LeCun's.
func (c Config) weights(a explain.Activation) (nn.Init, float64) {
	gain := c.Gain
	switch c.Init {
	case "uniform":
		return network.Scaled(nn.Uniform, gain), gain / math.Sqrt(3)
	case "he":
		gain *= math.Sqrt2
	case "auto":
		// A formula that is partly undefined has no gain. The run will show that.
		if own := properties.Gain(a.Func); !math.IsNaN(own) {
			gain *= own
		}
	}
	return nn.Normal(gain), gain
}

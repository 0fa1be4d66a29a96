package network

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/render/console"
	"github.com/ogive-go/ogive/nn"
)

// The architectures.
const (
	MLP     = "mlp"
	CNN     = "cnn"
	Encoder = "transformer-encoder" // on the patches of an image
	Decoder = "transformer-decoder" // on the bytes of a text
)

// Archs are the choices of [Shape.Arch].
var Archs = []string{MLP, CNN, Encoder, Decoder}

// The limits on a network.
const (
	MaxLayers  = 100
	MaxWidth   = 8192
	MaxContext = 8192 // tokens, or patches
	MaxWeights = 50_000_000
)

// A Shape describes a network, apart from its activation. The user chooses the fields that appear in JSON, and the data decides the rest.
type Shape struct {
	Arch     string  `json:"arch"` // empty means MLP
	Hidden   []int   `json:"hidden,omitzero"`
	Residual bool    `json:"residual,omitzero"`
	Channels []int   `json:"channels,omitzero"`
	Layers   int     `json:"layers,omitzero"`
	Width    int     `json:"width,omitzero"`
	Heads    int     `json:"heads,omitzero"`
	Context  int     `json:"context,omitzero"`
	Patch    int     `json:"patch,omitzero"`
	Norm     string  `json:"norm"` // one of [Norms]
	Dropout  float64 `json:"dropout"`
	Init     string  `json:"init"` // one of [Inits]; empty means auto

	Inputs  int           `json:"-"` // of an MLP
	Image   nn.ImageShape `json:"-"` // of a CNN or an encoder
	Outputs int           `json:"-"` // for each target; also a decoder's vocabulary
	Loss    Loss          `json:"-"`
}

// An architecture is one family of networks. Its functions take the width of each layer of activations.
type architecture struct {
	flags    []string // that describe it, besides those that every architecture has
	defaults Shape
	norms    []string
	widths   func(Shape) []int // with an activation that is not gated
	size     func(s Shape, widths []int, projections float64) Size
	build    func(b *builder, widths []int) []nn.Layer
	describe func(Shape) string
}

var architectures = map[string]*architecture{MLP: &perceptron, CNN: &convolutional, Encoder: &encoder, Decoder: &decoder}

func (s Shape) architecture() *architecture { return architectures[cmp.Or(s.Arch, MLP)] }

// Complete returns the shape with its architecture's defaults in place of zeros, or an error if a setting is out of range.
func (s Shape) Complete() (Shape, error) {
	s.Arch = cmp.Or(s.Arch, MLP)
	if err := console.CheckChoice("arch", s.Arch, Archs); err != nil {
		return s, err
	}
	if err := s.checkFlagsApply(); err != nil {
		return s, err
	}
	d := s.architecture().defaults
	if s.Hidden == nil {
		s.Hidden = d.Hidden
	}
	if s.Channels == nil {
		s.Channels = d.Channels
	}
	s.Layers, s.Width, s.Heads, s.Context = cmp.Or(s.Layers, d.Layers), cmp.Or(s.Width, d.Width), cmp.Or(s.Heads, d.Heads), cmp.Or(s.Context, d.Context)
	s.Norm, s.Init = cmp.Or(s.Norm, d.Norm), cmp.Or(s.Init, "auto")
	return s, s.checkRanges()
}

func (s Shape) checkFlagsApply() error {
	isSet := map[string]bool{
		"hidden": s.Hidden != nil, "residual": s.Residual, "channels": s.Channels != nil, "layers": s.Layers != 0,
		"width": s.Width != 0, "heads": s.Heads != 0, "context": s.Context != 0, "patch": s.Patch != 0,
	}
	own := s.architecture().flags
	for _, flag := range slices.Sorted(maps.Keys(isSet)) {
		if isSet[flag] && !slices.Contains(own, flag) {
			return fmt.Errorf("--%s does not apply to --arch %s, which takes --%s", flag, s.Arch, strings.Join(own, ", --"))
		}
	}
	return nil
}

func (s Shape) checkRanges() error {
	list := func(flag string, widths []int) error {
		if widths != nil && (len(widths) == 0 || len(widths) > MaxLayers || slices.Min(widths) < 1 || slices.Max(widths) > MaxWidth) {
			return fmt.Errorf("--%s takes 1 to %d widths, each from 1 to %d", flag, MaxLayers, MaxWidth)
		}
		return nil
	}
	number := func(flag string, value, limit int) error {
		if value < 0 || value > limit {
			return fmt.Errorf("--%s must be from 1 to %d, not %d", flag, limit, value)
		}
		return nil
	}
	err := cmp.Or(
		list("hidden", s.Hidden), list("channels", s.Channels), number("layers", s.Layers, MaxLayers), number("width", s.Width, MaxWidth),
		number("heads", s.Heads, MaxWidth), number("context", s.Context, MaxContext), number("patch", s.Patch, MaxWidth),
		console.CheckChoice("norm", s.Norm, s.architecture().norms), console.CheckChoice("init", s.Init, Inits),
	)
	switch {
	case err != nil:
		return err
	case s.Heads > 0 && s.Width%s.Heads != 0:
		return fmt.Errorf("--heads must divide --width, and %d does not divide %d", s.Heads, s.Width)
	case !(s.Dropout >= 0 && s.Dropout < 1):
		return fmt.Errorf("--dropout must be at least 0 and below 1, not %g", s.Dropout)
	}
	return nil
}

// TakesImages reports whether the architecture needs its examples to be images.
func (s Shape) TakesImages() bool { return s.Arch == CNN || s.Arch == Encoder }

// Fit makes the choices that depend on the data, once its fields are set, and checks the network against the limits.
func (s *Shape) Fit() error {
	if s.Arch == Encoder {
		const patchesOnASide = 4
		longer := max(s.Image.Height, s.Image.Width)
		if s.Patch = cmp.Or(s.Patch, intmath.CeilDiv(longer, patchesOnASide)); s.Patch > longer {
			return fmt.Errorf("--patch must be at most %d, the longer side of an image", longer)
		}
		if s.tokens() > MaxContext {
			return fmt.Errorf("an image would have %d patches, and the limit is %d: raise --patch", s.tokens(), MaxContext)
		}
	}
	if weights := s.Size(false).Weights; weights > MaxWeights {
		return fmt.Errorf("the network would have %.0f weights; the limit is %d", weights, MaxWeights)
	}
	return nil
}

// Describe says in a sentence or two how the network is built.
func (s Shape) Describe() string { return s.architecture().describe(s) }

// A Size measures a network. The counts are floats, since those of a network that is refused may overflow an integer.
type Size struct {
	Weights      float64 // in matrices, filters and embeddings
	Values       float64 // that training keeps for each example
	MultiplyAdds float64 // in the forward pass of one example
}

// addLinear counts a linear layer that is applied at some positions of an example.
func (z *Size) addLinear(in, out, positions float64) {
	z.Weights += in * out
	z.Values += out * positions
	z.MultiplyAdds += in * out * positions
}

// addBlock counts the layers of a [Block].
func (z *Size) addBlock(s Shape, units, projections float64) {
	if z.Values += units * (2*projections - 1); projections > 1 { // a gated unit keeps its two inputs apart
		z.Values += units
	}
	if s.Norm != "none" {
		z.Values += units * projections
	}
	if s.Dropout > 0 {
		z.Values += units
	}
}

// Size measures the network with a gated unit, or with any other activation.
func (s Shape) Size(gated bool) Size {
	if gated {
		return s.architecture().size(s, s.Widths(true), 2)
	}
	return s.architecture().size(s, s.Widths(false), 1)
}

// Widths returns the number of units in each layer of activations. A gated unit takes two projections for each,
// so its layers are narrowed, all in proportion, until the network has as many weights as with any other activation.
func (s Shape) Widths(gated bool) []int {
	arch := s.architecture()
	plain := arch.widths(s)
	if !gated {
		return plain
	}
	// Whole units are coarse steps in a narrow network, so each layer is fixed in turn, and the later ones make up for its rounding.
	const nearEnough, leastFactor = 0.002, 0.25
	wanted, widths := arch.size(s, plain, 1).Weights, slices.Clone(plain)
	for first := range widths {
		// excess scales the layers from first on, and returns the share by which the weights are then too many.
		excess := func(factor float64) float64 {
			for i := first; i < len(widths); i++ {
				widths[i] = max(int(math.Round(factor*float64(plain[i]))), 1)
			}
			return arch.size(s, widths, 2).Weights/wanted - 1
		}
		if math.Abs(excess(nearestRoot(excess, leastFactor, 1))) < nearEnough {
			break
		}
	}
	return widths
}

// nearestRoot returns the point between low and high at which a rising function, which may jump, is nearest to 0.
func nearestRoot(f func(float64) float64, low, high float64) float64 {
	for range 20 {
		if middle := (low + high) / 2; f(middle) > 0 {
			high = middle
		} else {
			low = middle
		}
	}
	if -f(low) < f(high) {
		return low
	}
	return high
}

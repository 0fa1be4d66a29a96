package hf

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/nn"
)

// A feedForward is a feed-forward block with its projections, which blocks with other activations can share.
type feedForward struct {
	*nn.FeedForward
	gate, up, down *nn.Linear // gate is nil in a plain block
}

func (f feedForward) withActivation(activation ogive.Func) *feedForward {
	if f.gate == nil {
		f.FeedForward = nn.NewFeedForward(f.up, activation, 0, f.down)
	} else {
		f.FeedForward = nn.NewGatedFeedForward(f.gate, f.up, activation, f.down)
	}
	return &f
}

// forwardObserved is Forward in separate steps, so that observe can see the values around the activation.
func (f *feedForward) forwardObserved(dst, x []float32, layer int, observe Observer) {
	scratch, size := memory.Borrow(), gemm.BlockRows*f.Dim()
	defer scratch.Release()
	most := min(size, len(x)) / f.Dim() * f.Hidden()
	inputBuffer, outputBuffer := memory.Take[float32](scratch, most), memory.Take[float32](scratch, most)
	for rows := range slices.Chunk(x, size) {
		n := len(rows) / f.Dim() * f.Hidden()
		inputs, outputs := inputBuffer[:n], outputBuffer[:n]
		if f.gate == nil {
			f.up.Forward(inputs, rows)
			ogive.Forward(f.Activation(), outputs, inputs)
		} else {
			f.gate.Forward(inputs, rows)
			f.up.Forward(outputs, rows)
			ogive.Gated(f.Activation(), outputs, inputs, outputs)
		}
		observe(layer, inputs, outputs)
		f.down.Forward(dst[:len(rows)], outputs)
		dst = dst[len(rows):]
	}
}

// findFeedForward returns the projections of the layer whose tensors' names start with prefix, and its activation.
func (m config) findFeedForward(c *checkpoint, prefix string) ([]projection, ogive.Func, error) {
	// The index is checked first, since a quantised checkpoint lacks the weights that would be looked
	// for next. Finding those opens shards, which may hold more tensors than the index lists.
	if err := m.checkNoUnknownTensors(c, prefix); err != nil {
		return nil, ogive.Func{}, err
	}
	projections, err := m.findProjections(c, prefix)
	if err := cmp.Or(err, m.checkNoUnknownTensors(c, prefix)); err != nil {
		return nil, ogive.Func{}, err
	}
	activation, err := readActivation(c, prefix+m.family.block.activation, m.activation)
	return projections, activation, err
}

// newFeedForward returns a block on two projections or, if it is gated, on three.
func newFeedForward(linears []*nn.Linear, activation ogive.Func) *feedForward {
	f := feedForward{up: linears[len(linears)-2], down: linears[len(linears)-1]}
	if len(linears) == 3 {
		f.gate = linears[0]
	}
	return f.withActivation(activation)
}

// linears returns the names of the block's linear modules.
func (n blockNames) linears() []string {
	if n.gate == "" {
		return []string{n.up, n.down}
	}
	return []string{n.gate, n.up, n.down}
}

// checkNoUnknownTensors refuses a block that has a tensor that ogive would not apply, such as an
// extra norm, the scales of a quantiser or an adapter's matrices: it would change the result.
func (m config) checkNoUnknownTensors(c *checkpoint, prefix string) error {
	names := m.family.block
	var known []string
	for _, linear := range names.linears() {
		known = append(known, linear+".weight", linear+".bias")
	}
	for _, parameter := range learnedActivations[m.activation].tensors {
		known = append(known, names.activation+"."+parameter)
	}
	for _, parameter := range []string{"weight", "bias", "gamma", "beta"} { // the last two are in old BERT checkpoints
		known = append(known, m.family.norms.feedForward.sum+"."+parameter)
	}
	for _, parent := range names.parents {
		for _, tensor := range c.namesUnder(prefix + parent + ".") {
			name := strings.TrimPrefix(tensor, prefix)
			if slices.Contains(known, name) {
				continue
			}
			if slices.ContainsFunc(names.linears(), func(linear string) bool { return strings.HasPrefix(name, linear+".") }) {
				return fmt.Errorf("%s has the tensor %.200q: the checkpoint is quantised or has an adapter; use plain weights", c.listing, tensor)
			}
			return fmt.Errorf("%s has the tensor %.200q, which the feed-forward block of a %s model does not have: the result would be wrong without it",
				c.listing, tensor, m.modelType)
		}
	}
	return nil
}

// findProjections returns the block's projections, in the order gate (if any), up, down.
func (m config) findProjections(c *checkpoint, prefix string) ([]projection, error) {
	names := m.family.block
	hasBias := slices.ContainsFunc(names.linears(), func(linear string) bool { return c.has(prefix + linear + ".bias") })
	if hasBias && !m.biased {
		return nil, fmt.Errorf("%s has biases in %s*, but a %s model with this config.json has none", c.listing, prefix, m.modelType)
	}
	// A family that always has biases may be saved without any, and they are then zero.
	// If the config asks for them, they must be there.
	biased := hasBias || m.biased && names.biasKey != ""

	var projections []projection
	for i, linear := range names.linears() {
		p := projection{in: m.dim, out: m.hidden, transposed: names.transposed}
		outputs := m.hidden // of the whole tensor
		switch {
		case linear == names.down:
			p.in, p.out, outputs = m.hidden, m.dim, m.dim
		case names.gate == names.up:
			p.firstOutput, outputs = i*m.hidden, 2*m.hidden
		}
		if err := p.find(c, prefix+linear, outputs, biased); err != nil {
			return nil, err
		}
		projections = append(projections, p)
	}
	return projections, nil
}

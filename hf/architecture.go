package hf

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/nn"
)

// An architecture is all that config.json says about a model, checked so that no layer of nn will refuse it.
type architecture struct {
	config
	vocabulary, positionCount, tokenTypeCount int
	bucketCount                               int // of the position bias
	paddingID                                 int // −1 unless positions skip padding
	maxLength                                 int

	attention              nn.AttentionConfig // what all layers share
	attentionBiased        bool
	outBiased              bool
	scaledByLayer          bool
	window                 int
	slides                 func(layer int) bool
	rotary, slidingRotary  rotary
	epsilon, logitsSoftCap float64
	tied                   bool
}

// maxIDs bounds the vocabulary and the positions. float32 holds every whole number up to it.
const maxIDs = 1 << 24

// alwaysRequired is family.required for the keys that any config may have.
var alwaysRequired = map[string]string{"add_cross_attention": "false", "pruned_heads": "{}", "per_layer_config": "{}"}

func parseArchitecture(m config) (*architecture, error) {
	f, p, a := m.family, &parser{settings: m.text}, &architecture{config: m, paddingID: -1}
	if f.notPlain != "" {
		return nil, fmt.Errorf("a %s model has %s, which ogive does not implement; only its feed-forward blocks can be loaded", m.modelType, f.notPlain)
	}
	p.require(alwaysRequired)
	p.require(f.required)

	a.vocabulary, a.positionCount = getBetween(p, f.embeddings.vocabulary, 1, maxIDs), getBetween(p, f.embeddings.positionCount, 1, maxIDs)
	a.tokenTypeCount = p.size(f.embeddings.tokenTypeCount)
	if f.embeddings.skipsPadding {
		if a.paddingID = getBetween(p, f.embeddings.paddingID, 0, maxIDs); a.paddingID+1 >= a.positionCount {
			p.fail("max_position_embeddings is %d, but positions start at %d", a.positionCount, a.paddingID+1)
		}
	}
	a.epsilon = max(getBetween(p, f.norms.epsilon, 0, 1e9), engine.MinEpsilon)
	a.logitsSoftCap = p.positive(f.head.softCap)
	a.parseAttention(p)
	a.parseWindow(p)
	if p.err == nil && f.rotary.base.fallback != 0 {
		a.parseRotary(p)
	}
	a.maxLength = max(a.positionCount-(a.paddingID+1), a.rotary.extendedLength)

	p.settings = m.top
	a.tied = get(p, f.head.tied)
	return a, p.err
}

// require refuses any key that is set to something other than its value in required.
func (p *parser) require(required map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(required)) {
		if p.settings.has(key) && p.settings.text(key) != required[key] {
			p.fail("%s is %.60s, but ogive implements only %s", key, p.settings.text(key), required[key])
		}
	}
}

func (a *architecture) parseAttention(p *parser) {
	design, c := a.family.attention, &a.attention
	if c.Heads = getBetween(p, design.heads, 1, math.MaxInt16); p.err != nil {
		return
	}
	if c.KeyValueHeads = cmp.Or(p.size(design.keyValueHeads), c.Heads); p.err == nil && c.Heads%c.KeyValueHeads != 0 {
		p.fail("num_key_value_heads is %d, which does not divide the %d attention heads", c.KeyValueHeads, c.Heads)
	}
	if c.HeadSize = p.size(design.headSize); c.HeadSize == 0 && a.dim%c.Heads != 0 {
		p.fail("%d attention heads do not divide a hidden size of %d", c.Heads, a.dim)
	}
	if c.HeadSize = cmp.Or(c.HeadSize, a.dim/c.Heads); c.HeadSize > math.MaxInt16 || c.HeadSize > maxSize/c.Heads {
		p.fail("the attention heads are too large: %d of %d features, and a head may have at most %d", c.Heads, c.HeadSize, math.MaxInt16)
	}
	c.Causal, c.SoftCap, c.Scale = !get(p, design.bidirectional), p.positive(design.softCap), 1
	if get(p, design.scaled) {
		c.Scale = 1 / math.Sqrt(cmp.Or(p.positive(design.scalar), float64(c.HeadSize)))
	}
	a.scaledByLayer, a.attentionBiased, a.outBiased = get(p, design.scaledByLayer), get(p, design.biased), get(p, design.outBiased)
	a.bucketCount = getBetween(p, design.bucketCount, 32, maxSize) // transformers uses the first 32 of them
}

// The values of layer_types.
const (
	fullAttention    = "full_attention"
	slidingAttention = "sliding_attention"
)

func (a *architecture) parseWindow(p *parser) {
	design := a.family.window
	if get(p, design.enabled) {
		a.window = getBetween(p, design.size, 1, math.MaxInt32)
	}
	if a.window > 0 && !a.attention.Causal {
		a.window = a.window/2 + 1 // the config gives the width of both sides together
	}
	types := get(p, design.layerTypes)
	if types == nil {
		first, fullEvery := get(p, design.firstLayer), p.size(design.fullEvery)
		a.slides = func(layer int) bool { return layer >= first && (fullEvery == 0 || (layer+1)%fullEvery != 0) }
		return
	}
	if len(types) != a.layers {
		p.fail("layer_types lists %d layers, but the model has %d", len(types), a.layers)
	}
	for _, name := range types {
		if name != fullAttention && name != slidingAttention {
			p.fail("layer_types has %.60q, but ogive implements only %s and %s", name, fullAttention, slidingAttention)
		} else if name == slidingAttention && a.window == 0 {
			p.fail("layer_types has %s, but sliding_window is null or use_sliding_window is false", name)
		}
	}
	a.slides = func(layer int) bool { return types[layer] == slidingAttention }
}

// attentionOf returns the settings of a layer's attention, for short texts or for LongRoPE's long ones.
func (a *architecture) attentionOf(layer int, long bool) nn.AttentionConfig {
	c, r := a.attention, a.rotary
	if a.slides(layer) {
		c.Window, r = a.window, a.slidingRotary
	}
	if c.Rotary, c.RotaryFactor = r.frequencies, r.factor; long {
		c.Rotary = r.longFrequencies
	}
	if a.scaledByLayer {
		c.Scale /= float64(layer + 1)
	}
	return c
}

// specialIDs returns the ids under a key such as eos_token_id, which holds one or a list. They do not
// affect the model's outputs, so anything else there counts as none.
func (a *architecture) specialIDs(key string) []int {
	settings := a.text
	if a.top.has(key) {
		settings = a.top
	}
	ids, err := withDefault[[]int](nil, key).read(settings)
	if err != nil {
		ids = nil
		if id, err := withDefault(0, key).read(settings); err == nil {
			ids = []int{id}
		}
	}
	return slices.DeleteFunc(ids, func(id int) bool { return id < 0 || id >= a.vocabulary })
}

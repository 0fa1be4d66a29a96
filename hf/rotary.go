package hf

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/nn"
)

// A rotary holds the rotary positions of a layer. The frequencies are rounded to float32 at the
// same steps as in transformers, since an error in one grows with the position.
type rotary struct {
	frequencies []float32
	factor      float64 // of the features that are turned

	extendedLength  int       // YaRN's limit on a text, which may exceed max_position_embeddings
	longAbove       int       // with LongRoPE, a longer text uses longFrequencies for all its tokens
	longFrequencies []float32 // nil without LongRoPE
	dynamic         bool
}

// A rotaryParser reads one set of rope_parameters.
type rotaryParser struct {
	parser
	rotary
	base                   float64
	originalLength, length int // of the texts in pretraining, and max_position_embeddings
}

// rotaryScalings is keyed by rope_type. Each changes the plain frequencies.
var rotaryScalings = map[string]func(*rotaryParser){
	"default": func(*rotaryParser) {},
	// Dynamic scaling changes nothing up to max_position_embeddings, and longer texts are refused.
	"dynamic":  func(r *rotaryParser) { r.dynamic = true },
	"linear":   (*rotaryParser).linear,
	"llama3":   (*rotaryParser).llama3,
	"yarn":     (*rotaryParser).yarn,
	"longrope": (*rotaryParser).longRoPE,
}

// parseRotary takes both spellings: rope_parameters, and the older rope_theta and rope_scaling.
func (a *architecture) parseRotary(p *parser) {
	design := a.family.rotary
	current, old := get(p, withDefault(design.fallback, "rope_parameters")), get(p, withDefault(object{}, "rope_scaling"))
	if design.slidingBase.fallback == 0 {
		if len(old) > 0 {
			current = old
		}
		if current.has(fullAttention) || current.has(slidingAttention) {
			p.fail("rope_parameters has a set for each type of layer, which a %s model does not take", a.modelType)
		}
		a.rotary = a.parseRotarySet(p, current, design.base)
		a.slidingRotary = a.rotary
		return
	}
	sets := &parser{settings: current}
	full, sliding := get(sets, withDefault(object{}, fullAttention)), get(sets, withDefault(object{}, slidingAttention))
	if sets.err != nil || len(current) > 0 && len(full)+len(sliding) == 0 {
		p.fail("rope_parameters must hold an object for %s or %s in a %s model", fullAttention, slidingAttention, a.modelType)
		return
	}
	maps.Copy(full, old)
	a.rotary, a.slidingRotary = a.parseRotarySet(p, full, design.base), a.parseRotarySet(p, sliding, design.slidingBase)
	if a.rotary.longFrequencies != nil || a.slidingRotary.longFrequencies != nil {
		p.fail("rope_type is longrope, which ogive does not implement for a %s model", a.modelType)
	}
}

// parseRotarySet reads one set of parameters. p has the config around them, with the older keys.
func (a *architecture) parseRotarySet(p *parser, parameters object, base setting[float64]) rotary {
	const mostBase = 1e30
	design, r := a.family.rotary, &rotaryParser{parser: parser{settings: parameters}, length: a.positionCount}
	r.base = getBetween(&r.parser, withDefault(getBetween(p, base, 2, mostBase), "rope_theta"), 2, mostBase)
	r.originalLength = cmp.Or(getBetween(p, design.originalLength, 2, maxIDs),
		getBetween(&r.parser, withDefault(r.length, "original_max_position_embeddings"), 2, maxIDs))

	const shareKey = "partial_rotary_factor"
	share := getBetween(&r.parser, withDefault(getBetween(p, withDefault(1.0, shareKey), 0, 1), shareKey), 0, 1)
	features := int(float64(a.attention.HeadSize) * share)
	kind := get(&r.parser, withDefault("default", "rope_type", "type"))
	scale, known := rotaryScalings[cmp.Or(design.aliases[kind], kind)]
	switch {
	case p.err != nil || r.err != nil:
	case !known:
		r.fail("rope_type is %.60q, but ogive implements only %s", kind, strings.Join(slices.Sorted(maps.Keys(rotaryScalings)), ", "))
	case share != 1 && !design.partial:
		r.fail("%s is %v, but a %s model turns whole heads", shareKey, share, a.modelType)
	case features < 2 || features%2 != 0:
		r.fail("rotary positions need an even number of features, but head_dim and %s give %d", shareKey, features)
	default:
		r.frequencies, r.factor = nn.RotaryFrequencies(features, r.base), 1
		scale(r)
		if r.factor < 1e-9 || r.factor > 1e9 {
			r.fail("mscale and mscale_all_dim give an attention factor of %v", r.factor)
		}
	}
	if r.err != nil {
		p.fail("rotary positions: %w", r.err)
	}
	return r.rotary
}

// required reads a positive number that has no default.
func (r *rotaryParser) required(key string) float64 {
	if !r.settings.has(key) {
		r.fail("%s is missing", key)
	}
	return r.positive(withDefault(1.0, key))
}

// stretch returns how many times longer than in pretraining a text may be.
func (r *rotaryParser) stretch() float64 {
	return r.positive(withDefault(float64(r.length)/float64(r.originalLength), "factor"))
}

// slowed returns frequency i divided by a factor, which YaRN and LongRoPE apply before they take the inverse.
func (r *rotaryParser) slowed(i int, factor float64) float32 {
	exponent := float32(i) / float32(len(r.frequencies))
	return 1 / (float32(factor) * float32(math.Pow(float64(float32(r.base)), float64(exponent))))
}

func (r *rotaryParser) linear() {
	factor := float32(r.required("factor"))
	for i := range r.frequencies {
		r.frequencies[i] /= factor
	}
}

// llama3 slows the frequencies that turn few times within the original length, keeps those that turn often, and blends between.
func (r *rotaryParser) llama3() {
	factor, few, many := float32(r.required("factor")), r.required("low_freq_factor"), r.required("high_freq_factor")
	if many < few {
		r.fail("high_freq_factor is below low_freq_factor")
	}
	length := float64(r.originalLength)
	for i, f := range r.frequencies {
		switch wavelength := 1 / f * float32(2*math.Pi); {
		case wavelength >= float32(length/few):
			r.frequencies[i] = f / factor
		case wavelength >= float32(length/many):
			kept := (float32(1/wavelength*float32(length)) - float32(few)) / float32(many-few)
			r.frequencies[i] = (1-kept)*f/factor + float32(kept*f)
		}
	}
}

// yarn blends like llama3, but linearly in the index of the frequency, and it also scales the scores.
func (r *rotaryParser) yarn() {
	factor, pairs := r.stretch(), float64(len(r.frequencies))
	r.extendedLength = int(min(factor*float64(r.originalLength), maxIDs))
	optional := func(key string) float64 { return getBetween(&r.parser, withDefault(0.0, key), 0, 1e9) }

	// indexOf returns the index of the frequency that turns this many times within the original length.
	indexOf := func(turns float64) float64 {
		return pairs * math.Log(float64(r.originalLength)/(2*math.Pi*max(turns, 1e-9))) / math.Log(r.base)
	}
	first, last := indexOf(cmp.Or(optional("beta_fast"), 32)), indexOf(cmp.Or(optional("beta_slow"), 1))
	if get(&r.parser, withDefault(true, "truncate")) {
		first, last = math.Floor(first), math.Ceil(last)
	}
	if first, last = max(first, 0), min(last, 2*pairs-1); first == last {
		last += 0.001
	}
	for i, f := range r.frequencies {
		kept := 1 - min(max((float32(i)-float32(first))/float32(last-first), 0), 1)
		r.frequencies[i] = float32(r.slowed(i, factor)*(1-kept)) + float32(f*kept)
	}

	gain := func(weight float64) float64 { return 1 + 0.1*weight*math.Log(max(factor, 1)) }
	r.factor = gain(1)
	if above, below := optional("mscale"), optional("mscale_all_dim"); above != 0 && below != 0 {
		r.factor = gain(above) / gain(below)
	}
	r.factor = r.positive(withDefault(r.factor, "attention_factor"))
}

// longRoPE has a factor for each frequency: one list for texts up to the original length, and one for longer ones.
func (r *rotaryParser) longRoPE() {
	frequencies := func(key string) []float32 {
		factors := get(&r.parser, withDefault[[]float64](nil, key))
		if len(factors) != len(r.frequencies) || slices.Min(factors) < 1e-9 || slices.Max(factors) > 1e9 {
			r.fail("%s must list %d positive numbers", key, len(r.frequencies))
			return r.frequencies
		}
		slowed := make([]float32, len(factors))
		for i, factor := range factors {
			slowed[i] = r.slowed(i, factor)
		}
		return slowed
	}
	r.frequencies, r.longFrequencies, r.longAbove = frequencies("short_factor"), frequencies("long_factor"), r.originalLength
	gain := math.Sqrt(1 + math.Log(max(r.stretch(), 1))/math.Log(float64(max(r.originalLength, 2))))
	r.factor = r.positive(withDefault(gain, "attention_factor"))
}

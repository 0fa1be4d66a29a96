package hf

import (
	"fmt"
	"math"
	"math/bits"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/nn"
)

// A loader builds a model's layers from a checkpoint. After its first error it reads nothing more.
type loader struct {
	*architecture
	c    *checkpoint
	root string // what the names of the model's tensors start with
	err  error
}

func load(dir string) (*Model, error) {
	config, err := readConfig(dir)
	if err != nil {
		return nil, err
	}
	a, err := parseArchitecture(config)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, configFile), err)
	}
	c, err := openCheckpoint(dir, a.weightsFile)
	if err != nil {
		return nil, err
	}
	defer c.close()
	prefix, err := a.layerPrefix(c, 0)
	if err != nil {
		return nil, err
	}
	l := &loader{architecture: a, c: c, root: strings.TrimSuffix(prefix, a.family.layerList+"0.")}
	m := l.model()
	return m, l.err
}

func (l *loader) model() *Model {
	m := &Model{
		modelType: l.modelType, causal: l.attention.Causal, logitsSoftCap: float32(l.logitsSoftCap),
		maxLength: l.maxLength, longAbove: math.MaxInt, dynamicRotary: l.rotary.dynamic,
		beginIDs: l.specialIDs("bos_token_id"), endIDs: l.specialIDs("eos_token_id"),
	}
	if l.rotary.longFrequencies != nil {
		m.longAbove = l.rotary.longAbove
	}
	l.attention.PositionBias = l.positionBias()
	for i := 0; i < l.layers && l.err == nil; i++ {
		m.layers = append(m.layers, l.layer(i))
	}
	m.finalNorm = l.norm(l.root, l.family.norms.final, l.dim)
	m.embeddings = l.embeddings()
	m.head = l.head(m.embeddings.tokens)
	l.checkAllFound(l.root)
	return m
}

func (l *loader) layer(index int) (y layer) {
	prefix, norms := fmt.Sprintf("%s%s%d.", l.root, l.family.layerList, index), l.family.norms
	if y.feedForward, l.err = l.readFeedForward(l.c, prefix); l.err != nil {
		return y
	}
	y.attentionNorms, y.feedForwardNorms = l.residualNorms(prefix, norms.attention), l.residualNorms(prefix, norms.feedForward)

	design, size := l.family.attention, l.attention.HeadSize
	in := l.queriesKeysAndValues(prefix)
	out := l.read(l.projection(prefix+design.out, l.attention.Heads*size, l.dim, l.outBiased))
	queryNorm, keyNorm := l.norm(prefix, design.queryNorm, size), l.norm(prefix, design.keyNorm, size)
	if l.checkAllFound(prefix); l.err != nil {
		return y
	}
	attention := func(long bool) *nn.MultiheadAttention {
		config := l.attentionOf(index, long)
		if config.QueryNorm, config.KeyNorm = queryNorm, keyNorm; len(in) == 1 {
			return nn.AttentionFromFused(in[0], out, config)
		}
		return nn.AttentionFrom(in[0], in[1], in[2], out, config)
	}
	if y.attention = attention(false); l.rotary.longFrequencies != nil {
		y.longAttention = attention(true)
	}
	return y
}

// queriesKeysAndValues returns their three projections, or one for all where the heads have no norms.
// One larger product is easier to share among threads.
func (l *loader) queriesKeysAndValues(prefix string) []*nn.Linear {
	design := l.family.attention
	queries, keys := l.attention.Heads*l.attention.HeadSize, l.attention.KeyValueHeads*l.attention.HeadSize
	find := func(module string, out int) projection {
		return l.projection(prefix+module, l.dim, out, l.attentionBiased)
	}
	if design.key == "" {
		return []*nn.Linear{l.read(find(design.query, queries+2*keys))}
	}
	query, key, value := find(design.query, queries), find(design.key, keys), find(design.value, keys)
	if l.err == nil && design.queryNorm == "" {
		if all, ok := joined(query, key, value); ok {
			return []*nn.Linear{l.read(all)}
		}
	}
	return []*nn.Linear{l.read(query), l.read(key), l.read(value)}
}

func (l *loader) embeddings() embeddings {
	design := l.family.embeddings
	e := embeddings{paddingID: l.paddingID, norm: l.norm(l.root, l.family.norms.embeddings, l.dim)}
	if design.positions != "" {
		e.positions = l.embedding(l.root+design.positions, l.positionCount)
	}
	if design.tokenTypes != "" {
		e.tokenType = l.floats(l.dim, l.root+design.tokenTypes+".weight", l.tokenTypeCount, l.dim)
	}
	if design.scaled {
		e.scale = float32(math.Sqrt(float64(l.dim)))
	}
	tokens := l.root + design.tokens
	if head := l.headName(); l.tied && head != "" && !l.c.has(tokens+".weight") {
		tokens = head // tied weights may be saved under either name
	}
	e.tokens = l.embedding(tokens, l.vocabulary) // the largest comes last, so that no huge page is left half empty
	return e
}

// headName returns the name of the projection to logits, or "" if the checkpoint does not store one.
func (l *loader) headName() string {
	for _, name := range l.family.head.names {
		if l.c.has(name + ".weight") {
			return name
		}
	}
	return ""
}

// head returns the projection to logits, or nil if the model has none. A checkpoint may store
// tied weights twice. As in transformers, they are then tied only if they are equal.
func (l *loader) head(tokens *nn.Embedding) (head *nn.Linear) {
	if !l.attention.Causal {
		return nil
	}
	name, table, tied := l.headName(), l.root+l.family.embeddings.tokens+".weight", l.tied
	if tied && name != "" && l.c.has(table) {
		if a, b := l.tensor(table, l.vocabulary, l.dim), l.tensor(name+".weight", l.vocabulary, l.dim); l.err == nil {
			tied, l.err = a.equal(b)
		}
	}
	switch {
	case l.err != nil:
	case tied:
		head = tokens.TiedLinear()
	case name != "":
		head = l.read(l.find(projection{in: l.dim, out: l.vocabulary}, name, false))
	}
	for _, name := range l.family.head.names {
		l.checkAllFound(name + ".")
	}
	return head
}

// positionBias expands MPNet's buckets to a bias for each head and distance. On each side of the query, distances
// below 8 have a bucket each. Beyond that a bucket spans a factor of √2, and the 16th takes all the rest.
func (l *loader) positionBias() [][]float32 {
	const bucketsPerSide, exact, reach = 16, 8, 128
	name, heads := l.family.attention.positionBias, l.attention.Heads
	if name == "" {
		return nil
	}
	table := l.floats(2*bucketsPerSide*heads, l.root+name+".weight", l.bucketCount, heads)
	if l.err != nil {
		return nil
	}
	biases := make([][]float32, heads)
	for offset := -reach; offset <= reach; offset++ {
		bucket := max(offset, -offset)
		if bucket >= exact {
			bucket = min(exact+bits.Len(uint(bucket*bucket/(exact*exact)))-1, bucketsPerSide-1)
		}
		if offset > 0 {
			bucket += bucketsPerSide
		}
		for head := range biases {
			biases[head] = append(biases[head], table[bucket*heads+head])
		}
	}
	return biases
}

func (l *loader) tensor(name string, shape ...int) (t *tensor) {
	if l.err == nil {
		var sizes []int64
		for _, n := range shape {
			sizes = append(sizes, int64(n))
		}
		t, l.err = l.c.tensor(name, sizes...)
	}
	return t
}

// floats returns the first n elements of a tensor.
func (l *loader) floats(n int, name string, shape ...int) (values []float32) {
	if t := l.tensor(name, shape...); l.err == nil {
		values, l.err = t.floats(0, n)
	}
	return values
}

func (l *loader) embedding(module string, count int) (e *nn.Embedding) {
	if t := l.tensor(module+".weight", count, l.dim); l.err == nil {
		e, l.err = dtypes[t.DType].readEmbedding(t)
	}
	return e
}

// projection finds a linear module inside a layer.
func (l *loader) projection(module string, in, out int, biased bool) projection {
	return l.find(projection{in: in, out: out, transposed: l.family.block.transposed}, module, biased)
}

func (l *loader) find(p projection, module string, biased bool) projection {
	if l.err == nil {
		l.err = p.find(l.c, module, p.out, biased)
	}
	return p
}

func (l *loader) read(p projection) (linear *nn.Linear) {
	if l.err == nil {
		linear, l.err = p.read()
	}
	return linear
}

func (l *loader) residualNorms(prefix string, names normNames) residualNorms {
	return residualNorms{l.norm(prefix, names.input, l.dim), l.norm(prefix, names.output, l.dim), l.norm(prefix, names.sum, l.dim)}
}

// oldNormNames are the names that a norm's tensors have in the first BERT checkpoints.
var oldNormNames = map[string]string{"weight": "gamma", "bias": "beta"}

// norm reads a norm of the family's kind, or returns nil if name is empty.
func (l *loader) norm(prefix, name string, features int) (norm nn.Layer) {
	if name == "" || l.err != nil {
		return nil
	}
	if l.family.norms.rms {
		norm = nn.NewRMSNorm(features).WithEpsilon(l.epsilon)
	} else {
		norm = nn.NewLayerNorm(features).WithEpsilon(l.epsilon)
	}
	for _, parameter := range nn.State(norm) {
		stored := prefix + name + "." + parameter.Name
		if old := prefix + name + "." + oldNormNames[parameter.Name]; !l.c.has(stored) && l.c.has(old) {
			stored = old
		}
		values := l.floats(features, stored, features)
		if l.err != nil {
			return nil
		}
		if l.family.norms.plusOne {
			engine.Affine(values, values, 1, 1)
		}
		parameter.Write(values)
	}
	return norm
}

var (
	// staleBuffers end the names of constants that older versions of transformers saved, and that it now computes.
	staleBuffers = []string{"embeddings.position_ids", "embeddings.token_type_ids", "rotary_emb.inv_freq", ".attn.bias", ".attn.masked_bias"}
	// taskHeads are modules that take the model's output. They may lie directly under its root.
	taskHeads = []string{"pooler", "cls", "classifier", "score", "qa_outputs", "lm_head"}
)

// checkAllFound refuses any tensor under prefix that has no place in the model.
func (l *loader) checkAllFound(prefix string) {
	for _, name := range l.c.namesUnder(prefix) {
		module, _, _ := strings.Cut(strings.TrimPrefix(name, prefix), ".")
		harmless := prefix == l.root && slices.Contains(taskHeads, module) ||
			slices.ContainsFunc(staleBuffers, func(end string) bool { return strings.HasSuffix(name, end) })
		if l.err == nil && !l.c.found[name] && !harmless {
			l.err = fmt.Errorf("%s has the tensor %.200q, which a %s model with this config.json does not have: the result could be wrong without it",
				l.c.listing, name, l.modelType)
		}
	}
}

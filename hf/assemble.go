package hf

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ogive-go/ogive/internal/file/safetensors"
	"github.com/ogive-go/ogive/nn"
)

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
	m.embeddings.tokens, m.head = l.tokensAndHead() // the largest come last, so that no huge page is left half empty
	l.checkAllFound(l.root)
	return m
}

func (l *loader) feedForward(layer int) *feedForward {
	projections, activation, err := l.findFeedForward(l.c, l.root+l.layerName(layer))
	l.err = err
	var linears []*nn.Linear
	for _, p := range projections {
		linears = append(linears, l.read(p))
	}
	if l.err != nil || l.dryRun {
		return nil
	}
	return newFeedForward(linears, activation)
}

func (l *loader) layer(index int) (y layer) {
	prefix, norms := l.root+l.layerName(index), l.family.norms
	y.feedForward = l.feedForward(index)
	y.attentionNorms, y.feedForwardNorms = l.residualNorms(prefix, norms.attention), l.residualNorms(prefix, norms.feedForward)

	design, size := l.family.attention, l.attention.HeadSize
	in := l.queriesKeysAndValues(prefix)
	out := l.read(l.projection(prefix+design.out, l.attention.Heads*size, l.dim, l.outBiased))
	queryNorm, keyNorm := l.norm(prefix, design.queryNorm, size), l.norm(prefix, design.keyNorm, size)
	if l.checkAllFound(prefix); l.err != nil || l.dryRun {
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

// embeddings reads all of them but the table of tokens.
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

// tokensAndHead returns the table of tokens, and the projection to logits or nil. A checkpoint may store tied
// weights under either name, or under both. As in transformers, they are then tied only if they are equal.
func (l *loader) tokensAndHead() (tokens *nn.Embedding, head *nn.Linear) {
	tableName, headName, tied := l.root+l.family.embeddings.tokens, l.headName(), l.tied
	if tied && headName != "" && !l.c.has(tableName+".weight") {
		tableName, headName = headName, ""
	}
	if !l.attention.Causal {
		return l.embedding(tableName, l.vocabulary), nil
	}
	if tied && headName != "" {
		tied = l.equalTables(tableName+".weight", headName+".weight")
	}
	toLogits := func(module string) *nn.Linear {
		return l.read(l.find(projection{in: l.dim, out: l.vocabulary}, module, false))
	}
	if tied {
		if head = toLogits(tableName); head != nil {
			tokens = head.TiedEmbedding()
		}
	} else if tokens = l.embedding(tableName, l.vocabulary); headName != "" {
		head = toLogits(headName)
	}
	for _, name := range l.family.head.names {
		l.checkAllFound(name + ".")
	}
	return tokens, head
}

// equalTables reports whether two tables of tokens hold the same values. A dry run compares only their first rows.
func (l *loader) equalTables(first, second string) bool {
	if l.dryRun {
		return slices.Equal(l.floats(l.dim, first, l.vocabulary, l.dim), l.floats(l.dim, second, l.vocabulary, l.dim))
	}
	a, b := l.tensor(first, l.vocabulary, l.dim), l.tensor(second, l.vocabulary, l.dim)
	if l.err != nil {
		return false
	}
	equal, err := safetensors.Equal(a.Tensor, b.Tensor)
	l.err = b.labelled(err)
	return equal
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

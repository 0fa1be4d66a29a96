package hf

// A family is one row of the table of supported models: which config keys describe a model,
// and what its tensors are called. Keys, names and defaults are those of transformers 5.17.
// A setting that a row leaves out is 0 or false, and an empty name is a part that the family lacks.
type family struct {
	section string // the part of the config that holds the keys, if it is not the top level

	dim, layers setting[int]
	hidden      setting[int] // the width inside the feed-forward block; a default of 0 means 4·dim
	activation  setting[string]
	// tanhGELUKey is a key under which "gelu" means the tanh form, and not the erf form.
	tanhGELUKey string

	// The tensors of layer N are named root + layerList + "N." + the name within the layer.
	roots     []string // which one a checkpoint has depends on its task head
	layerList string
	block     blockNames

	// notPlain, unless it is empty, says what the family has that nn's layers lack. Only its
	// feed-forward blocks can then be loaded, and the fields below are not used.
	notPlain string
	// required maps the keys that ogive implements for one value only to that value, as JSON.
	required map[string]string

	embeddings embeddingDesign
	attention  attentionDesign
	rotary     rotaryDesign
	window     windowDesign
	norms      normDesign
	head       headDesign
}

// blockNames are the names of a feed-forward block's modules within a layer.
type blockNames struct {
	// gate is empty in a block that is not gated. If it equals up, that module holds both, gate first.
	gate, up, down string
	activation     string // it has tensors only if it has learned parameters
	// parents hold those modules. Every tensor in them belongs to the block, except those of a norm.
	parents []string

	transposed bool   // weights have the shape [in, out], in attention too
	biased     bool   // the linear modules have biases
	biasKey    string // or they have biases if this config key is true
}

// An embeddingDesign describes the way from ids to the input of the first layer. Its names follow the root.
type embeddingDesign struct {
	vocabulary, positionCount, tokenTypeCount setting[int]
	tokens, positions, tokenTypes             string

	// If skipsPadding, positions count from paddingID + 1, and padding tokens are not counted, as in RoBERTa.
	skipsPadding bool
	paddingID    setting[int]
	scaled       bool // the tokens' vectors are multiplied by √dim
}

// An attentionDesign describes self-attention. Its names are within a layer, except positionBias.
type attentionDesign struct {
	heads         setting[int]
	keyValueHeads setting[int] // 0 means as many as heads
	headSize      setting[int] // 0 means dim/heads
	bidirectional setting[bool]

	// If key and value are empty, query holds all three.
	query, key, value, out string
	queryNorm, keyNorm     string
	biased, outBiased      setting[bool]

	// If scaled, scores are divided by the root of scalar, where 0 means the size of a head.
	// If scaledByLayer, those of layer N are also divided by N + 1.
	scaled, scaledByLayer setting[bool]
	scalar, softCap       setting[float64]

	positionBias string       // MPNet's table of biases by distance, which all layers share
	bucketCount  setting[int] // the rows of that table
}

// A rotaryDesign describes rotary positions.
type rotaryDesign struct {
	base setting[float64] // 0 in a family without them
	// slidingBase is set in a family whose layers with a window have parameters of their own.
	slidingBase    setting[float64]
	originalLength setting[int]      // overrides the value inside rope_parameters
	partial        bool              // partial_rotary_factor is followed
	fallback       object            // the parameters of a config that has none
	aliases        map[string]string // old names of kinds of scaling
}

// A windowDesign says which layers have a sliding window.
type windowDesign struct {
	enabled setting[bool]
	size    setting[int]
	// Unless layerTypes lists them, the layers from firstLayer on have it, except one in each fullEvery.
	layerTypes            setting[[]string]
	firstLayer, fullEvery setting[int]
}

// A normDesign gives the kind of a family's norms, and their names.
type normDesign struct {
	epsilon setting[float64]
	rms     bool
	plusOne bool // the scale is 1 + weight

	embeddings, final      string // these follow the root
	attention, feedForward normNames
}

// normNames name the norms around a part of a layer, which computes sum(x + output(part(input(x)))).
type normNames struct{ input, output, sum string }

// A headDesign describes the projection to logits.
type headDesign struct {
	names   []string      // it has one of these whole names, unless it is tied
	tied    setting[bool] // at the top level of the config
	softCap setting[float64]
}

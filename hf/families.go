package hf

// families is keyed by model_type.
var families = map[string]family{
	"bert":        bertLike("bert.", 30522),
	"roberta":     bertLike("roberta.", 50265, robertaPositions),
	"xlm-roberta": bertLike("roberta.", 30522, robertaPositions),
	"camembert":   bertLike("roberta.", 30522, robertaPositions),
	"mpnet": bertLike("mpnet.", 30527, func(f *family) {
		e, a := &f.embeddings, &f.attention
		e.tokenTypes, e.skipsPadding, e.paddingID = "", true, withDefault(1)
		a.query, a.key, a.value, a.out = "attention.attn.q", "attention.attn.k", "attention.attn.v", "attention.attn.o"
		a.positionBias, a.bucketCount = "encoder.relative_attention_bias", withDefault(32, "relative_attention_num_buckets")
		f.norms.attention.sum = "attention.LayerNorm"
	}),
	"distilbert": bertLike("distilbert.", 30522, func(f *family) {
		f.dim, f.hidden = withDefault(768, "hidden_size", "dim"), withDefault(3072, "hidden_dim")
		f.layers, f.activation = withDefault(6, "num_hidden_layers", "n_layers"), withDefault("gelu", "activation")
		f.layerList, f.embeddings.tokenTypes = "transformer.layer.", ""
		f.block = blockNames{up: "ffn.lin1", down: "ffn.lin2", activation: "ffn.activation", parents: []string{"ffn"}, biased: true}
		a := &f.attention
		a.heads = withDefault(12, "num_attention_heads", "n_heads")
		a.query, a.key, a.value, a.out = "attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin"
		f.norms.epsilon, f.norms.attention.sum, f.norms.feedForward.sum = withDefault(1e-12), "sa_layer_norm", "output_layer_norm"
	}),
	"gpt2": {
		dim:        withDefault(768, "hidden_size", "n_embd"),
		hidden:     withDefault(0, "n_inner"),
		layers:     withDefault(12, "num_hidden_layers", "n_layer"),
		activation: withDefault("gelu_new", "activation_function"),
		roots:      []string{"", "transformer."},
		layerList:  "h.",
		block:      blockNames{up: "mlp.c_fc", down: "mlp.c_proj", activation: "mlp.act", parents: []string{"mlp"}, biased: true, transposed: true},
		required:   map[string]string{"is_causal": "true"},
		embeddings: embeddingDesign{
			vocabulary: withDefault(50257, "vocab_size"), positionCount: withDefault(1024, "max_position_embeddings", "n_positions"),
			tokens: "wte", positions: "wpe",
		},
		attention: attentionDesign{
			heads: withDefault(12, "num_attention_heads", "n_head"),
			query: "attn.c_attn", out: "attn.c_proj", biased: always, outBiased: always,
			scaled: withDefault(true, "scale_attn_weights"), scaledByLayer: withDefault(false, "scale_attn_by_inverse_layer_idx"),
		},
		norms: normDesign{
			epsilon:   withDefault(1e-5, "layer_norm_epsilon"),
			attention: normNames{input: "ln_1"}, feedForward: normNames{input: "ln_2"}, final: "ln_f",
		},
		head: headDesign{names: []string{"lm_head"}, tied: withDefault(true, "tie_word_embeddings")},
	},

	"llama": llamaLike(defaults{dim: 4096, hidden: 11008, layers: 32, heads: 32, vocabulary: 32000, positions: 2048}, optionalAttentionBias,
		func(f *family) { f.block.biasKey = "mlp_bias" }),
	"mistral": llamaLike(defaults{dim: 4096, hidden: 14336, layers: 32, heads: 32, keyValueHeads: 8, vocabulary: 32000, positions: 131072}, func(f *family) {
		f.window = windowDesign{enabled: always, size: unlessNull(4096, "sliding_window")}
		f.required["layer_types"] = "null" // MistralModel ignores it, but AutoModel follows it
	}),
	"qwen2": llamaLike(qwenDefaults, qwenWindow, func(f *family) { f.attention.biased = always }),
	"qwen3": llamaLike(qwenDefaults, qwenWindow, optionalAttentionBias, normsOfHeads, func(f *family) { f.attention.headSize.fallback = 128 }),
	"phi3": llamaLike(defaults{dim: 3072, hidden: 8192, layers: 32, heads: 32, vocabulary: 32064, positions: 4096}, func(f *family) {
		f.block.gate, f.block.up, f.block.activation = "mlp.gate_up_proj", "mlp.gate_up_proj", "mlp.activation_fn"
		f.attention.query, f.attention.key, f.attention.value = "self_attn.qkv_proj", "", ""
		f.window, f.norms.epsilon.fallback = windowDesign{enabled: always, size: withDefault(0, "sliding_window")}, 1e-5
		f.rotary.partial, f.rotary.originalLength.fallback = true, 4096
		f.rotary.aliases = map[string]string{"su": "longrope", "yarn": "longrope"}
	}),
	// Gemma 1 was trained with the tanh form, but its first configs said "gelu" in hidden_act.
	// The key hidden_activation was added to correct that, and means what it says.
	"gemma": llamaLike(defaults{dim: 3072, hidden: 24576, layers: 28, heads: 16, keyValueHeads: 16, vocabulary: 256000, positions: 8192}, gemma, func(f *family) {
		f.activation, f.tanhGELUKey = withDefault("gelu_pytorch_tanh", "hidden_activation", "hidden_act"), "hidden_act"
	}),
	"gemma2":      llamaLike(gemma2Defaults, gemma, gemma2),
	"gemma3_text": llamaLike(gemma2Defaults, gemma, gemma2, gemma3),
	"gemma3": llamaLike(gemma2Defaults, gemma, gemma2, gemma3, insideVisionModel, func(f *family) {
		f.head.names, f.head.softCap = []string{"lm_head", "language_model.lm_head"}, setting[float64]{}
	}),

	"qwen3_vl_text": llamaLike(qwenDefaults, alsoInsideVisionModel, notPlain("rotary positions with three axes")),
	"qwen3_vl":      llamaLike(qwenDefaults, insideVisionModel, notPlain("rotary positions with three axes")),
	"qwen3_5_text":  llamaLike(defaults{dim: 4096, hidden: 12288, layers: 32}, alsoInsideVisionModel, notPlain("linear attention")),
	"qwen3_5":       llamaLike(defaults{dim: 4096, hidden: 12288, layers: 32}, insideVisionModel, notPlain("linear attention")),
	"apertus": llamaLike(defaults{dim: 4096, hidden: 14336, layers: 32, heads: 32, vocabulary: 131072, positions: 65536}, optionalAttentionBias, normsOfHeads, func(f *family) {
		f.block.gate, f.activation.fallback = "", "xielu"
		f.norms.attention.input, f.norms.feedForward.input, f.norms.epsilon.fallback = "attention_layernorm", "feedforward_layernorm", 1e-5
		f.rotary.base.fallback, f.rotary.fallback = 12e6, object{
			"rope_type": []byte(`"llama3"`), "rope_theta": []byte("12e6"), "original_max_position_embeddings": []byte("8192"),
			"factor": []byte("8"), "low_freq_factor": []byte("1"), "high_freq_factor": []byte("4"),
		}
	}),
}

var always = withDefault(true)

// bertLike returns a family with BERT's design, whose task heads put the encoder under root, and any differences from it.
func bertLike(root string, vocabulary int, differences ...func(*family)) family {
	return family{
		dim:        withDefault(768, "hidden_size"),
		hidden:     withDefault(3072, "intermediate_size"),
		layers:     withDefault(12, "num_hidden_layers"),
		activation: withDefault("gelu", "hidden_act"),
		roots:      []string{"", root},
		layerList:  "encoder.layer.",
		block: blockNames{
			up: "intermediate.dense", down: "output.dense", activation: "intermediate.intermediate_act_fn",
			parents: []string{"intermediate", "output"}, biased: true,
		},
		required: map[string]string{"is_decoder": "false", "is_causal": "false", "position_embedding_type": `"absolute"`},
		embeddings: embeddingDesign{
			vocabulary: withDefault(vocabulary, "vocab_size"), tokens: "embeddings.word_embeddings",
			positionCount: withDefault(512, "max_position_embeddings"), positions: "embeddings.position_embeddings",
			tokenTypeCount: withDefault(2, "type_vocab_size"), tokenTypes: "embeddings.token_type_embeddings",
		},
		attention: attentionDesign{
			heads: withDefault(12, "num_attention_heads"), bidirectional: always, scaled: always, biased: always, outBiased: always,
			query: "attention.self.query", key: "attention.self.key", value: "attention.self.value", out: "attention.output.dense",
		},
		norms: normDesign{
			epsilon: withDefault(1e-12, "layer_norm_eps"), embeddings: "embeddings.LayerNorm",
			attention: normNames{sum: "attention.output.LayerNorm"}, feedForward: normNames{sum: "output.LayerNorm"},
		},
		// An encoder has no logits, but its table of tokens may be stored only as the tied weights of a masked language model.
		head: headDesign{names: []string{"cls.predictions.decoder", "lm_head.decoder", "vocab_projector"}, tied: withDefault(true, "tie_word_embeddings")},
	}.with(differences)
}

func robertaPositions(f *family) {
	f.embeddings.skipsPadding, f.embeddings.paddingID = true, withDefault(1, "pad_token_id")
}

// defaults are the sizes of a model whose config gives none.
type defaults struct{ dim, hidden, layers, heads, keyValueHeads, vocabulary, positions int }

var (
	qwenDefaults   = defaults{dim: 4096, hidden: 22016, layers: 32, heads: 32, keyValueHeads: 32, vocabulary: 151936, positions: 32768}
	gemma2Defaults = defaults{dim: 2304, hidden: 9216, layers: 26, heads: 8, keyValueHeads: 4, vocabulary: 256000, positions: 8192}
)

// llamaLike returns a family with Llama's design, the given default sizes, and any differences from it.
func llamaLike(d defaults, differences ...func(*family)) family {
	return family{
		dim:        withDefault(d.dim, "hidden_size"),
		hidden:     withDefault(d.hidden, "intermediate_size"),
		layers:     withDefault(d.layers, "num_hidden_layers"),
		activation: withDefault("silu", "hidden_act"),
		roots:      []string{"", "model.", "transformer."},
		layerList:  "layers.",
		block:      blockNames{gate: "mlp.gate_proj", up: "mlp.up_proj", down: "mlp.down_proj", activation: "mlp.act_fn", parents: []string{"mlp"}},
		required:   map[string]string{"is_causal": "true", "use_bidirectional_attention": "false"},
		embeddings: embeddingDesign{
			vocabulary: withDefault(d.vocabulary, "vocab_size"), positionCount: withDefault(d.positions, "max_position_embeddings"),
			tokens: "embed_tokens",
		},
		attention: attentionDesign{
			heads: withDefault(d.heads, "num_attention_heads"), keyValueHeads: unlessNull(d.keyValueHeads, "num_key_value_heads"),
			headSize: withDefault(0, "head_dim"), scaled: always,
			query: "self_attn.q_proj", key: "self_attn.k_proj", value: "self_attn.v_proj", out: "self_attn.o_proj",
		},
		rotary: rotaryDesign{base: withDefault(1e4, "rope_theta"), originalLength: withDefault(0, "original_max_position_embeddings")},
		norms: normDesign{
			epsilon: withDefault(1e-6, "rms_norm_eps"), rms: true,
			attention: normNames{input: "input_layernorm"}, feedForward: normNames{input: "post_attention_layernorm"}, final: "norm",
		},
		head: headDesign{names: []string{"lm_head"}, tied: withDefault(false, "tie_word_embeddings")},
	}.with(differences)
}

func (f family) with(differences []func(*family)) family {
	for _, apply := range differences {
		apply(&f)
	}
	return f
}

func optionalAttentionBias(f *family) {
	f.attention.biased = withDefault(false, "attention_bias")
	f.attention.outBiased = f.attention.biased
}

func normsOfHeads(f *family) {
	f.attention.queryNorm, f.attention.keyNorm = "self_attn.q_norm", "self_attn.k_norm"
}

var layerTypes = withDefault[[]string](nil, "layer_types")

func qwenWindow(f *family) {
	f.window = windowDesign{
		enabled: withDefault(false, "use_sliding_window"), size: unlessNull(4096, "sliding_window"),
		layerTypes: layerTypes, firstLayer: withDefault(28, "max_window_layers"),
	}
}

// gemma makes the changes that all three Gemmas have.
func gemma(f *family) {
	optionalAttentionBias(f)
	f.embeddings.scaled, f.norms.plusOne, f.head.tied.fallback, f.attention.headSize.fallback = true, true, true, 256
}

func gemma2(f *family) {
	f.activation = withDefault("gelu_pytorch_tanh", "hidden_activation")
	f.norms.attention = normNames{input: "input_layernorm", output: "post_attention_layernorm"}
	f.norms.feedForward = normNames{input: "pre_feedforward_layernorm", output: "post_feedforward_layernorm"}
	f.attention.scalar = withDefault(256.0, "query_pre_attn_scalar")
	f.attention.softCap, f.head.softCap = unlessNull(50.0, "attn_logit_softcapping"), unlessNull(30.0, "final_logit_softcapping")
	f.window = windowDesign{enabled: always, size: unlessNull(4096, "sliding_window"), layerTypes: layerTypes, fullEvery: withDefault(2)}
}

// gemma3 makes the changes from Gemma 2.
func gemma3(f *family) {
	normsOfHeads(f)
	f.embeddings.vocabulary.fallback, f.embeddings.positionCount.fallback = 262208, 131072
	f.attention.softCap, f.head.softCap.fallback = setting[float64]{}, 0
	f.window.fullEvery = withDefault(6, "sliding_window_pattern")
	f.rotary = rotaryDesign{base: withDefault(1e6, "rope_theta"), slidingBase: withDefault(1e4, "rope_local_base_freq")}
	f.attention.bidirectional = withDefault(false, "use_bidirectional_attention") // as in EmbeddingGemma
	delete(f.required, "use_bidirectional_attention")
}

var languageModelRoots = []string{"language_model.", "language_model.model.", "model.language_model."}

// insideVisionModel selects the text model of a model that also takes images.
func insideVisionModel(f *family) { f.section, f.roots = "text_config", languageModelRoots }

// alsoInsideVisionModel is for a text model that may keep the tensor names of the model that it was taken from.
func alsoInsideVisionModel(f *family) { f.roots = append(f.roots, languageModelRoots...) }

func notPlain(part string) func(*family) { return func(f *family) { f.notPlain = part } }

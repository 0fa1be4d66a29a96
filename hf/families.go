package hf

// A family is one row of the table of supported models: which config keys give a model's
// sizes, and what its tensors are called. Keys, names and defaults are those of transformers 5.17.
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
}

// blockNames are the names of a feed-forward block's modules within a layer.
type blockNames struct {
	// gate is empty in a block that is not gated. If it equals up, that module holds both, gate first.
	gate, up, down string
	activation     string // it has tensors only if it has learned parameters
	// parents hold those modules. Every tensor in them belongs to the block, except those of the norm.
	parents []string
	norm    string

	transposed bool   // weights have the shape [in, out]
	biased     bool   // the linear modules have biases
	biasKey    string // or they have biases if this config key is true
}

// families is keyed by model_type.
var families = map[string]family{
	"bert":        bertLike("bert."),
	"roberta":     bertLike("roberta."),
	"xlm-roberta": bertLike("roberta."),
	"camembert":   bertLike("roberta."),
	"mpnet":       bertLike("mpnet."),
	"distilbert": {
		dim:        withDefault(768, "hidden_size", "dim"),
		hidden:     withDefault(3072, "hidden_dim"),
		layers:     withDefault(6, "num_hidden_layers", "n_layers"),
		activation: withDefault("gelu", "activation"),
		roots:      []string{"", "distilbert."},
		layerList:  "transformer.layer.",
		block:      blockNames{up: "ffn.lin1", down: "ffn.lin2", activation: "ffn.activation", parents: []string{"ffn"}, biased: true},
	},
	"gpt2": {
		dim:        withDefault(768, "hidden_size", "n_embd"),
		hidden:     withDefault(0, "n_inner"),
		layers:     withDefault(12, "num_hidden_layers", "n_layer"),
		activation: withDefault("gelu_new", "activation_function"),
		roots:      []string{"", "transformer."},
		layerList:  "h.",
		block:      blockNames{up: "mlp.c_fc", down: "mlp.c_proj", activation: "mlp.act", parents: []string{"mlp"}, biased: true, transposed: true},
	},

	"llama":         llamaLike(4096, 11008, 32, func(f *family) { f.block.biasKey = "mlp_bias" }),
	"mistral":       llamaLike(4096, 14336, 32),
	"qwen2":         llamaLike(4096, 22016, 32),
	"qwen3":         llamaLike(4096, 22016, 32),
	"qwen3_vl_text": llamaLike(4096, 22016, 32, alsoInsideVisionModel),
	"qwen3_vl":      llamaLike(4096, 22016, 32, insideVisionModel),
	"qwen3_5_text":  llamaLike(4096, 12288, 32, alsoInsideVisionModel),
	"qwen3_5":       llamaLike(4096, 12288, 32, insideVisionModel),
	"phi3": llamaLike(3072, 8192, 32, func(f *family) {
		f.block.gate, f.block.up, f.block.activation = "mlp.gate_up_proj", "mlp.gate_up_proj", "mlp.activation_fn"
	}),
	"apertus": llamaLike(4096, 14336, 32, func(f *family) { f.block.gate, f.activation.fallback = "", "xielu" }),
	// Gemma 1 was trained with the tanh form, but its first configs said "gelu" in hidden_act.
	// The key hidden_activation was added to correct that, and means what it says.
	"gemma": llamaLike(3072, 24576, 28, func(f *family) {
		f.activation, f.tanhGELUKey = withDefault("gelu_pytorch_tanh", "hidden_activation", "hidden_act"), "hidden_act"
	}),
	"gemma2":      llamaLike(2304, 9216, 26, gemmaActivation),
	"gemma3_text": llamaLike(2304, 9216, 26, gemmaActivation),
	"gemma3":      llamaLike(2304, 9216, 26, gemmaActivation, insideVisionModel),
}

// bertLike returns a family with BERT's design, whose task heads put the encoder under root.
func bertLike(root string) family {
	return family{
		dim:        withDefault(768, "hidden_size"),
		hidden:     withDefault(3072, "intermediate_size"),
		layers:     withDefault(12, "num_hidden_layers"),
		activation: withDefault("gelu", "hidden_act"),
		roots:      []string{"", root},
		layerList:  "encoder.layer.",
		block: blockNames{
			up: "intermediate.dense", down: "output.dense", activation: "intermediate.intermediate_act_fn",
			parents: []string{"intermediate", "output"}, norm: "output.LayerNorm", biased: true,
		},
	}
}

// llamaLike returns a family with Llama's design, the given default sizes, and any differences from it.
func llamaLike(dim, hidden, layers int, differences ...func(*family)) family {
	f := family{
		dim:        withDefault(dim, "hidden_size"),
		hidden:     withDefault(hidden, "intermediate_size"),
		layers:     withDefault(layers, "num_hidden_layers"),
		activation: withDefault("silu", "hidden_act"),
		roots:      []string{"", "model.", "transformer."},
		layerList:  "layers.",
		block:      blockNames{gate: "mlp.gate_proj", up: "mlp.up_proj", down: "mlp.down_proj", activation: "mlp.act_fn", parents: []string{"mlp"}},
	}
	for _, apply := range differences {
		apply(&f)
	}
	return f
}

func gemmaActivation(f *family) { f.activation = withDefault("gelu_pytorch_tanh", "hidden_activation") }

var languageModelRoots = []string{"language_model.", "language_model.model.", "model.language_model."}

// insideVisionModel selects the text model of a model that also takes images.
func insideVisionModel(f *family) { f.section, f.roots = "text_config", languageModelRoots }

// alsoInsideVisionModel is for a text model that may keep the tensor names of the model that it was taken from.
func alsoInsideVisionModel(f *family) { f.roots = append(f.roots, languageModelRoots...) }

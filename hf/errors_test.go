package hf

import (
	"encoding/binary"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/verify/testkit"
)

const lfsPointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 4242\n"

func wantError(t *testing.T, dir string, layer int, want string) {
	t.Helper()
	if block, err := LoadFeedForward(dir, layer); block != nil || err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %q, want one with %q", err, want)
	}
}

// wantErrors makes each change to its own copy of a model. The keys are what the errors must say.
func wantErrors(t *testing.T, model string, changes map[string]func(folder)) {
	t.Helper()
	for want, change := range changes {
		t.Run(want, func(t *testing.T) {
			f := copyOf(t, model)
			change(f)
			wantError(t, f.dir, 1, want)
		})
	}
}

func TestWrongArguments(t *testing.T) {
	wantError(t, models+"/bert", 2, "layer 2 is out of range: the model has layers 0 to 1")
	wantError(t, models+"/bert", -1, "layer -1 is out of range")
	wantError(t, models+"/bert/config.json", 0, "not a folder")
	wantError(t, models+"/absent", 0, "absent")
	wantError(t, models, 0, "config.json")
}

func TestBadConfig(t *testing.T) {
	wantErrors(t, "llama", map[string]func(folder){
		`unknown model_type "mixtral"; the known ones are apertus, bert,`: func(f folder) { f.set("model_type", "mixtral") },

		"no model_type":                            func(f folder) { f.set("model_type", nil) },
		`activation "gleu" in hidden_act`:          func(f folder) { f.set("hidden_act", "gleu") },
		`activation "x"`:                           func(f folder) { f.set("hidden_act", "x") },
		`activation "leaky_relu(2)"`:               func(f folder) { f.set("hidden_act", "leaky_relu(2)") },
		`hidden_size is "NaN", not a whole number`: func(f folder) { f.setText(`"hidden_size": NaN`) },
		`activation "swiglu"`:                      func(f folder) { f.set("hidden_act", "swiglu") },
		"no tensor layers.1.mlp.act_fn.weight":     func(f folder) { f.set("hidden_act", "prelu") },
		`activation ""`:                            func(f folder) { f.set("hidden_act", "") },
		"hidden_act is 3, not a string":            func(f folder) { f.set("hidden_act", 3) },
		"hidden_size is 8.5, not a whole number":   func(f folder) { f.set("hidden_size", 8.5) },
		"intermediate_size is 0, not between":      func(f folder) { f.set("intermediate_size", 0) },
		"quantised (it has a quantization_c":       func(f folder) { f.set("quantization_config", map[string]int{"bits": 4}) },
		"[19 8], but config.json implies [20 8]":   func(f folder) { f.set("intermediate_size", 20) },
		"no tensor layers.1.mlp.gate_proj.bias":    func(f folder) { f.set("mlp_bias", true) },
		"with any prefix that a gemma3 model":      func(f folder) { f.set("model_type", "gemma3") },
		"invalid JSON on line 2":                   func(f folder) { f.write(configFile, "{\n,}") },
		"invalid JSON on line 1":                   func(f folder) { f.write(configFile, "") },
		"not a JSON object":                        func(f folder) { f.write(configFile, "[]") },
		"config.json is a Git LFS pointer":         func(f folder) { f.write(configFile, lfsPointer) },
		"inside snapshots":                         func(f folder) { f.rename(configFile, "snapshots") },
	})
	wantErrors(t, "apertus", map[string]func(folder){
		"no tensor model.layers.1.mlp.act_fn.beta":     func(f folder) { f.replace("1.mlp.act_fn.beta", "1.unused") },
		`has the tensor "model.layers.1.mlp.act_fn.al`: func(f folder) { f.set("hidden_act", "silu") },
	})
	wantErrors(t, "llama-biased", map[string]func(folder){
		"has biases in transformer.layers.1.*, but": func(f folder) { f.set("mlp_bias", false) },
	})
	wantErrors(t, "gemma3", map[string]func(folder){
		"is quantised": func(f folder) { f.set("text_config", map[string]any{"quantization_config": struct{}{}}) },
	})
}

func TestBadWeights(t *testing.T) {
	const up = "encoder.layer.1.intermediate.dense.weight"
	edit := func(edit func(*entry)) func(folder) { return func(f folder) { f.editTensor(up, edit) } }
	wantErrors(t, "bert", map[string]func(folder){
		"neither model.safetensors nor":            func(f folder) { f.remove(singleFile) },
		"pytorch_model.bin is a pickle":            func(f folder) { f.rename(singleFile, "pytorch_model.bin") },
		"model.safetensors is a Git LFS pointer":   func(f folder) { f.write(singleFile, lfsPointer) },
		"broken symbolic link":                     func(f folder) { f.remove(singleFile); f.link(singleFile, "gone") },
		"not a regular file":                       func(f folder) { f.remove(singleFile); must(f, os.Mkdir(f.path(singleFile), 0o700)) },
		"0 bytes are too few":                      func(f folder) { f.write(singleFile, "") },
		"not a safetensors file":                   func(f folder) { f.write(singleFile, "<!doctype html>") },
		"malformed safetensors header":             func(f folder) { f.write(singleFile, "\x01\x00\x00\x00\x00\x00\x00\x00{") },
		"the file is truncated":                    func(f folder) { s := f.read(singleFile); f.write(singleFile, string(s[:len(s)-1])) },
		"the last tensor ends":                     func(f folder) { f.write(singleFile, string(f.read(singleFile))+" ") },
		"no tensor encoder.layer.1.output.dense.b": func(f folder) { f.replace("1.output.dense.bias", "other") },
		"has layer 1 twice":                        func(f folder) { f.replace("encoder.layer.0.", "bert.encoder.layer.1.") },
		`qweight": the checkpoint is quantised`:    func(f folder) { f.replace("dense.weight", "dense.qweight") },
		`weight_scale": the checkpoint is quanti`:  func(f folder) { f.replace("pooler.dense.bias", up+"_scale") },
		`type "I32", not BF16`:                     edit(func(e *entry) { e.DType = "I32" }),
		"span 608 bytes, but its shape":            edit(func(e *entry) { e.DType = "F16" }),
		"has shape [8 19]":                         edit(func(e *entry) { e.Shape = []int{8, 19} }),
		"but the data before it ends":              edit(func(e *entry) { e.Offsets[0] -= 4; e.Offsets[1] -= 4 }),
		"not a range of bytes":                     edit(func(e *entry) { e.Offsets[0] = -4 }),
		"and the limit is": func(f folder) {
			f.set("intermediate_size", maxSize)
			f.set("hidden_size", maxSize)
			f.editTensor(up, func(e *entry) { e.Shape = []int{maxSize, maxSize} })
		},
	})
}

func TestUnknownTensorInsideTheBlock(t *testing.T) {
	for _, test := range []struct{ model, spare, unknown string }{
		{"llama", "norm.weight", "layers.1.mlp.ffn_layernorm.weight"},
		{"llama", "norm.weight", "layers.1.mlp.act_fn.weight"},
		{"phi3", "lm_head.weight", "model.layers.1.mlp.gate_proj.weight"},
		{"gpt2", "wpe.weight", "h.1.mlp.c_fc2.weight"},
		{"distilbert", "embeddings.LayerNorm.bias", "transformer.layer.1.ffn.scale"},
		{"bert", "pooler.dense.bias", "encoder.layer.1.intermediate.LayerNorm.weight"},
		{"bert", "pooler.dense.bias", "encoder.layer.1.output.adapters.task.down.weight"},
		{"llama", "norm.weight", "base_model.model.layers.1.mlp.up_proj.lora_A.weight"},
	} {
		f := copyOf(t, test.model)
		f.editTensors(func(name *string, _ *entry) {
			if *name == test.spare {
				*name = test.unknown
			}
		})
		wantError(t, f.dir, 1, `has the tensor "`+test.unknown+`"`)
	}
}

func TestUnknownTensorThatTheIndexLeavesOut(t *testing.T) {
	f, shards := copyOf(t, "llama"), map[string]string{}
	f.editTensors(func(name *string, _ *entry) {
		if *name == "norm.weight" {
			*name = "layers.1.mlp.norm.weight"
		} else {
			shards[*name] = "shard"
		}
	})
	f.rename(singleFile, "shard")
	f.write(indexFile, "{}")
	f.editJSON(indexFile, func(index map[string]any) { index["weight_map"] = shards })
	wantError(t, f.dir, 1, `has the tensor "layers.1.mlp.norm.weight"`)
}

func TestAdapters(t *testing.T) {
	wantErrors(t, "llama", map[string]func(folder){
		"adapter_config.json belongs to a PEFT adapter":       func(f folder) { f.write("adapter_config.json", "{}") },
		"adapter_model.safetensors belongs to a PEFT adapter": func(f folder) { f.write("adapter_model.safetensors", "") },
		"merge_and_unload": func(f folder) { f.rename(configFile, "adapter_config.json") }, // an adapter without its model
	})
}

func TestBadIndex(t *testing.T) {
	const down = "model.layers.1.mlp.down_proj.weight"
	wantErrors(t, "llama-sharded", map[string]func(folder){
		"missing shard":                   func(f folder) { f.setShard(down, "gone.safetensors") },
		"lfs is a Git LFS pointer":        func(f folder) { f.setShard(down, "lfs"); f.write("lfs", lfsPointer) },
		"although the index says so":      func(f folder) { f.setShard(down, "expected.safetensors") },
		"has no weight_map":               func(f folder) { f.write(indexFile, "{}") },
		"not an object of strings":        func(f folder) { f.setShard(down, 1) },
		"index.json: invalid JSON on lin": func(f folder) { f.write(indexFile, "{") },
	})

	f := copyOf(t, "llama-sharded")
	c, err := openCheckpoint(f.dir, "")
	must(t, err)
	shard := c.shardOf[down]
	f.write("../outside", string(f.read(shard)))
	for _, name := range []string{"../outside", "a/../../outside", `..\outside`, f.path("../outside"), ""} {
		f.setShard(down, name)
		wantError(t, f.dir, 1, "leads outside the folder")
	}
	f.set("transformers_weights", "../outside")
	wantError(t, f.dir, 1, "leads outside the folder")
}

// FuzzLoad replaces the config, the index or the header of the weights of a model.
func FuzzLoad(f *testing.F) {
	targets := []struct {
		folder
		file string
	}{
		{copyOf(f, "gpt2-head"), configFile}, {copyOf(f, "gemma3"), configFile}, {copyOf(f, "llama-sharded"), indexFile}, {copyOf(f, "phi3"), singleFile},
		{varied(f, "phi3", variations(f)["phi3"]["longrope"]), configFile}, {copyOf(f, "mpnet"), configFile}, {copyOf(f, "apertus"), configFile},
	}
	weights := targets[3].read(singleFile)
	headerEnd := 8 + binary.LittleEndian.Uint64(weights)
	for i, target := range targets {
		if target.file == singleFile {
			f.Add(uint8(i), weights[8:headerEnd])
		} else {
			f.Add(uint8(i), target.read(target.file))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, contents []byte) {
		target := targets[int(which)%len(targets)]
		if target.file == singleFile { // with the right length, or nearly every change would fail the first check
			contents = slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(contents))), contents, weights[headerEnd:])
		}
		model := folder{t, target.dir}
		model.write(target.file, string(contents))
		testkit.Bounded(t, 16<<20+runtime.GOMAXPROCS(0)*3<<20+200*len(contents), func() {
			if block, err := LoadFeedForward(model.dir, 1); err == nil {
				x := make([]float32, block.Dim())
				block.Forward(x, x)
			} else if !strings.Contains(err.Error(), model.dir) {
				t.Errorf("the error %q names no file", err)
			}
			if m, err := Load(model.dir); err == nil {
				must(t, m.Encode(make([]float32, m.Dim()), []int{0}))
				if m.CanDecode() {
					must(t, newDecoder(t, m).Next(make([]float32, m.Vocabulary()), make([]int, min(3, m.MaxLength()))...))
				}
			} else if !strings.Contains(err.Error(), model.dir) {
				t.Errorf("the error %q names no file", err)
			}
		})
	})
}

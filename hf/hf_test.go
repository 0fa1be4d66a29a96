package hf

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/fixtures"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

const models = "testdata/models"

// wantOutput checks a layer of the model in dir against what transformers computed.
func wantOutput(t *testing.T, dir string, layer int) {
	t.Helper()
	block, err := LoadFeedForward(dir, layer)
	if err != nil {
		t.Fatal(err)
	}
	expected := fixtures.Read(t, filepath.Join(dir, "expected.safetensors"))
	y := make([]float32, len(expected["x"]))
	block.Forward(y, expected["x"])
	fixtures.Near(t, fmt.Sprintf("%s, layer %d", dir, layer), y, expected[fmt.Sprint("y", layer)])
}

func TestBlocksMatchTransformers(t *testing.T) {
	dirs, err := filepath.Glob(models + "/*")
	if err != nil {
		t.Fatal(err)
	}
	tested := map[string]bool{}
	for _, dir := range dirs {
		m, _ := readConfig(dir)
		tested[m.modelType] = true
	}
	for name := range families {
		if !tested[name] {
			t.Errorf("no fixture for %s", name)
		}
	}
	testkit.ForEachISA(t, func(t *testing.T) {
		for _, dir := range dirs {
			wantOutput(t, dir, 0)
			wantOutput(t, dir, 1)
		}
	})
}

func TestDefaultsMatchTransformers(t *testing.T) {
	var defaults map[string]struct {
		Dim, Hidden, Layers int
		Activation          string

		Vocabulary, Positions, Heads, KeyValueHeads, HeadSize, Window int
		Epsilon                                                       float64
	}
	must(t, json.Unmarshal(folder{t, "testdata"}.read("defaults.json"), &defaults))
	for name := range families {
		m, err := parseConfig(object{"model_type": fmt.Appendf(nil, "%q", name)})
		want := defaults[name]
		if err != nil || m.dim != want.Dim || m.hidden != want.Hidden || m.layers != want.Layers || m.activation != want.Activation {
			t.Errorf("%s: got %d, %d, %d, %v, %v; want %+v", name, m.dim, m.hidden, m.layers, m.activation, err, want)
		}
		if m.family.notPlain != "" {
			continue
		}
		a, err := parseArchitecture(m)
		must(t, err)
		got := want
		got.Vocabulary, got.Positions, got.Window, got.Epsilon = a.vocabulary, a.positionCount, a.window, a.epsilon
		got.Heads, got.KeyValueHeads, got.HeadSize = a.attention.Heads, a.attention.KeyValueHeads, a.attention.HeadSize
		if got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestVariationsOfAFolder(t *testing.T) {
	for name, test := range map[string]struct {
		model  string
		change func(folder)
	}{
		"Gemma's original config":    {"gemma", func(f folder) { f.set("hidden_act", "gelu"); f.set("hidden_activation", nil) }},
		"Gemma 2 has both keys":      {"gemma2", func(f folder) { f.set("hidden_act", "gelu") }},
		"Gemma's corrected config":   {"gemma", func(f folder) { f.set("hidden_act", "gelu"); f.set("hidden_activation", "gelu_pytorch_tanh") }},
		"BERT's old names for norms": {"bert", func(f folder) { f.replace("Norm.weight", "Norm.gamma"); f.replace("Norm.bias", "Norm.beta") }},
		"a tensor in another block":  {"bert", func(f folder) { f.replace("pooler.dense.bias", "encoder.layer.0.output.scale") }},
		"Infinity and NaN":           {"llama", func(f folder) { f.setText(`"limits": [-Infinity,NaN, Infinity], "a \" NaN\\": "Infinity"`) }},
		"Qwen3.5's text model alone": {"qwen3-5-text", func(f folder) { f.replace("model.layers.", "model.language_model.layers.") }},
		"GPT-2 under generic keys":   {"gpt2", func(f folder) { f.set("n_embd", nil); f.set("hidden_size", 8) }},
		"a null quantization":        {"qwen2", func(f folder) { f.set("quantization_config", nil) }},
		"keys in another case":       {"qwen2", func(f folder) { f.set("HIDDEN_ACT", "relu") }},
		"a byte order mark":          {"bert", func(f folder) { f.write(configFile, "\ufeff"+string(f.read(configFile))) }},
		"a stale index":              {"bert", func(f folder) { f.write(indexFile, "{") }},
		"only the shards needed":     {"llama-sharded", folder.keepShardsOfLayer1},
		"weights under a name":       {"bert", func(f folder) { f.rename(singleFile, "w"); f.set("transformers_weights", "w") }},
		"Gemma 3 as it is in torch":  {"gemma3", func(f folder) { f.replace("language_model.model.", "model.language_model.") }},
		"the links of a cache":       {"llama-sharded", folder.moveToBlobs},
	} {
		t.Run(name, func(t *testing.T) {
			f := copyOf(t, test.model)
			test.change(f)
			wantOutput(t, f.dir, 1)
		})
	}
}

func TestGemmaFollowsHiddenActivation(t *testing.T) {
	f := copyOf(t, "gemma")
	f.set("hidden_activation", "gelu")
	for _, legacy := range []any{nil, "gelu", "gelu_pytorch_tanh"} {
		f.set("hidden_act", legacy)
		block, err := LoadFeedForward(f.dir, 0)
		must(t, err)
		if got := block.Activation(); got != ogive.MustParse("gelu") {
			t.Errorf("with hidden_act %v the activation is %v, want the erf form", legacy, got)
		}
	}
}

// Every activation of transformers that has no learned parameters is in activations.safetensors.
func TestActivationsMatchTransformers(t *testing.T) {
	f, expected := copyOf(t, "llama"), fixtures.Read(t, "testdata/activations.safetensors")
	x := fixtures.Read(t, f.path("expected.safetensors"))["x"]
	for name, want := range expected {
		f.set("hidden_act", name)
		block, err := LoadFeedForward(f.dir, 0)
		if err != nil {
			t.Error(err)
			continue
		}
		y := make([]float32, len(x))
		block.Forward(y, x)
		fixtures.Near(t, name, y, want)
	}
}

func (f folder) keepShardsOfLayer1() {
	c, err := openCheckpoint(f.dir, "")
	must(f, err)
	var needed []string
	for _, name := range c.namesUnder("model.layers.1.mlp.") {
		needed = append(needed, c.shardOf[name])
	}
	const first = "model-00001-of-00004.safetensors"
	if slices.Contains(needed, first) {
		f.Fatal("the fixture has no shard to spare")
	}
	f.remove(first)
}

func (f folder) moveToBlobs() {
	entries, err := os.ReadDir(f.dir)
	must(f, err)
	for _, entry := range entries {
		blob := filepath.Join("..", "blob-"+entry.Name())
		f.rename(entry.Name(), blob)
		f.link(entry.Name(), blob)
	}
}

func TestAbsentBiasesAreZero(t *testing.T) {
	f := copyOf(t, "bert")
	f.editTensors(func(name *string, _ *entry) {
		if strings.HasSuffix(*name, "dense.bias") {
			*name = "unused." + *name
		}
	})
	block, err := LoadFeedForward(f.dir, 0)
	must(t, err)
	x := make([]float32, block.Dim())
	if block.Forward(x, x); slices.Min(x) != 0 || slices.Max(x) != 0 || len(block.Parameters()) != 2 {
		t.Errorf("zeros gave %v, with %d parameters", x, len(block.Parameters()))
	}
}

func TestLargeTensorsAreReadWhole(t *testing.T) {
	testkit.SkipUnderRace(t, "it is slow there")
	const dim, hidden = 8, 300_001
	weights := make([]float32, 2*dim*hidden)
	for i := range weights {
		weights[i] = float32(i%1009-504) / 1024
	}
	data, err := binary.Append(nil, binary.LittleEndian, weights)
	must(t, err)
	f := folder{t, t.TempDir()}
	f.write(configFile, fmt.Sprintf(`{"model_type": "bert", "hidden_size": %d, "intermediate_size": %d}`, dim, hidden))
	f.writeWeights(map[string]entry{
		"encoder.layer.0.intermediate.dense.weight": {"F32", []int{hidden, dim}, []int{0, len(data) / 2}},
		"encoder.layer.0.output.dense.weight":       {"F32", []int{dim, hidden}, []int{len(data) / 2, len(data)}},
	}, data)
	block, err := LoadFeedForward(f.dir, 0)
	must(t, err)
	var got []float32
	for _, p := range block.Parameters() {
		if strings.HasSuffix(p.Name, "weight") {
			got = append(got, p.Value...)
		}
	}
	if !slices.Equal(got, weights) {
		t.Error("the block's weights differ from the file's")
	}
}

func TestLoadingTakesLittleMoreMemoryThanTheBlock(t *testing.T) {
	testkit.SkipUnderRace(t, "pools drop buffers at random")
	const dim, hidden, size = 512, 2048, 512 * 2048 * 2
	f := folder{t, t.TempDir()}
	f.write(configFile, fmt.Sprintf(`{"model_type": "llama", "hidden_size": %d, "intermediate_size": %d}`, dim, hidden))
	header := map[string]entry{}
	for i, name := range []string{"0.mlp.gate", "0.mlp.up", "0.mlp.down", "1.mlp.down"} {
		e := entry{"BF16", []int{hidden, dim}, []int{i * size, (i + 1) * size}}
		if i >= 2 {
			slices.Reverse(e.Shape)
		}
		header["layers."+name+"_proj.weight"] = e
	}
	f.writeWeights(header, make([]byte, 4*size))

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // each thread has its own scratch
	testkit.Bounded(t, 4.5*size, func() {
		_, err := LoadFeedForward(f.dir, 0)
		must(t, err)
	})
}

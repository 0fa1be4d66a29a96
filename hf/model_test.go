package hf

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/file/safetensors"
	"github.com/ogive-go/ogive/internal/verify/fixtures"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

func (f folder) load() *Model {
	f.Helper()
	m, err := Load(f.dir)
	must(f, err)
	return m
}

func (f folder) expected() map[string][]float32 {
	return fixtures.Read(f, f.path("expected.safetensors"))
}

func encode(tb testing.TB, m *Model, texts ...[]int) []float32 {
	tb.Helper()
	hidden := make([]float32, len(slices.Concat(texts...))*m.Dim())
	must(tb, m.Encode(hidden, texts...))
	return hidden
}

func newDecoder(tb testing.TB, m *Model) *Decoder {
	tb.Helper()
	d, err := m.NewDecoder()
	must(tb, err)
	return d
}

func randomText(rng *rand.Rand, m *Model, length int) []int {
	text := make([]int, length)
	for i := range text {
		text[i] = rng.IntN(m.Vocabulary())
	}
	return text
}

// wantOutputs checks a model against the hidden states and the logits that transformers computed.
func wantOutputs(t *testing.T, what string, m *Model, expected map[string][]float32) {
	t.Helper()
	var ids []int
	for _, id := range expected["ids"] {
		ids = append(ids, int(id))
	}
	fixtures.Near(t, what+", hidden states", encode(t, m, ids), expected["hidden"])
	if m.CanDecode() != (expected["logits"] != nil) {
		t.Errorf("%s: CanDecode is %v", what, m.CanDecode())
	} else if m.CanDecode() {
		d, logits := newDecoder(t, m), make([]float32, len(ids)*m.Vocabulary())
		for i, id := range ids {
			must(t, d.Next(logits[i*m.Vocabulary():][:m.Vocabulary()], id))
		}
		fixtures.Near(t, what+", logits", logits, expected["logits"])
	}
}

func TestModelsMatchTransformers(t *testing.T) {
	dirs, err := filepath.Glob(models + "/*")
	must(t, err)
	if testing.Short() {
		dirs = []string{models + "/roberta"}
	}
	testkit.ForEachISA(t, func(t *testing.T) {
		for _, dir := range dirs {
			f := folder{t, dir}
			if expected := f.expected(); expected["hidden"] != nil {
				wantOutputs(t, dir, f.load(), expected)
			} else if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), "only its feed-forward blocks") {
				t.Errorf("%s has no expected outputs, and loading it gave %v", dir, err)
			}
		}
	})
}

// variations returns the changes to configs that generate.py made, by model and then by title.
func variations(tb testing.TB) (all map[string]map[string]map[string]any) {
	must(tb, json.Unmarshal(folder{tb, "testdata"}.read("variations.json"), &all))
	return all
}

func varied(tb testing.TB, model string, changes map[string]any) folder {
	f := copyOf(tb, model)
	f.editJSON(configFile, func(config map[string]any) {
		for key, value := range changes {
			if config[key] = value; value == "absent" {
				delete(config, key)
			}
		}
	})
	return f
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs many models, which is slow under the race detector")
	}
}

func TestSettingsMatchTransformers(t *testing.T) {
	skipIfShort(t)
	outputs := fixtures.Read(t, "testdata/variations.safetensors")
	for model, byTitle := range variations(t) {
		for title, changes := range byTitle {
			name := model + "/" + title
			t.Run(name, func(t *testing.T) {
				f := varied(t, model, changes)
				expected := map[string][]float32{"ids": f.expected()["ids"], "hidden": outputs[name+"/hidden"], "logits": outputs[name+"/logits"]}
				wantOutputs(t, name, f.load(), expected)
			})
		}
	}
}

// addTensor adds a copy of a tensor under another name.
func (f folder) addTensor(name, copyOf string) {
	header, data := f.readWeights()
	e := header[copyOf]
	added := data[e.Offsets[0]:e.Offsets[1]]
	header[name] = entry{e.DType, e.Shape, []int{len(data), len(data) + len(added)}}
	f.writeWeights(header, append(data, added...))
}

// widen stores a 16-bit tensor as float32.
func (f folder) widen(name string) {
	header, data := f.readWeights()
	e := header[name]
	wide := safetensors.Encode(nil, safetensors.Float32, safetensors.Decode(e.DType, data[e.Offsets[0]:e.Offsets[1]]))
	header["unused"], header[name] = e, entry{safetensors.Float32, e.Shape, []int{len(data), len(data) + len(wide)}}
	f.writeWeights(header, append(data, wide...))
}

func TestVariationsOfAWholeModel(t *testing.T) {
	skipIfShort(t)
	const table, spare = "model.embed_tokens.weight", "model.norm.weight"
	for name, test := range map[string]struct {
		model  string
		change func(folder)
	}{
		"BERT's old names for norms": {"bert", func(f folder) { f.replace("Norm.weight", "Norm.gamma"); f.replace("Norm.bias", "Norm.beta") }},
		"BERT's stored positions":    {"bert", func(f folder) { f.addTensor("embeddings.position_ids", "pooler.dense.bias") }},
		"a head of the user's own":   {"bert-head", func(f folder) { f.addTensor("linear.weight", "cls.predictions.bias") }},
		"BERT's table as the head":   {"bert-head", func(f folder) { f.replace("bert.embeddings.word_embeddings", "cls.predictions.decoder") }},
		"GPT-2's stored masks":       {"gpt2", func(f folder) { f.addTensor("h.0.attn.bias", "ln_f.bias") }},
		"stored frequencies":         {"mistral", func(f folder) { f.addTensor("model.layers.0.self_attn.rotary_emb.inv_freq", spare) }},
		"projections of two types":   {"qwen2", func(f folder) { f.widen("model.layers.0.self_attn.k_proj.weight") }},
		"tied weights stored twice":  {"gemma", func(f folder) { f.addTensor("lm_head.weight", table) }},
		"tied weights as the head":   {"gemma", func(f folder) { f.replace(table, "lm_head.weight") }},
		"Gemma 3 as it is in torch":  {"gemma3-head", func(f folder) { f.replace("language_model.model.", "model.language_model.") }},
		"settings at their defaults": {"bert", func(f folder) { f.setText(`"pruned_heads": {}, "is_decoder": false, "per_layer_config": null`) }},
	} {
		t.Run(name, func(t *testing.T) {
			f := copyOf(t, test.model)
			test.change(f)
			wantOutputs(t, name, f.load(), f.expected())
		})
	}
}

// longModels returns models of each kind of position. Those without a table of positions take texts that span several passes.
func longModels(t *testing.T) []*Model {
	longRoPE := varied(t, "phi3", variations(t)["phi3"]["longrope"])
	longRoPE.set("original_max_position_embeddings", 100)
	if testing.Short() {
		longRoPE.set("max_position_embeddings", 130)
		return []*Model{longRoPE.load()}
	}
	all := []*Model{copyOf(t, "roberta").load(), copyOf(t, "mpnet").load(), copyOf(t, "gpt2").load()}
	for _, f := range []folder{copyOf(t, "qwen3"), copyOf(t, "gemma3-text"), longRoPE} {
		f.set("max_position_embeddings", 600)
		all = append(all, f.load())
	}
	return all
}

func TestATextsBitsDoNotDependOnItsNeighbours(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, m := range longModels(t) {
		texts, alone := [][]int{nil, randomText(rng, m, m.MaxLength())}, []float32(nil)
		for range 12 {
			texts = append(texts, randomText(rng, m, rng.IntN(min(m.MaxLength(), 130))))
		}
		for _, text := range texts {
			alone = append(alone, encode(t, m, text)...)
		}
		var callers sync.WaitGroup
		for range 3 {
			callers.Go(func() {
				together := make([]float32, len(alone))
				if err := m.Encode(together, texts...); err != nil || !slices.Equal(together, alone) {
					t.Errorf("%s: the texts differ together and alone (error: %v)", m.Type(), err)
				}
			})
		}
		callers.Wait()
	}
}

func TestDecoderGivesTheBitsOfEncode(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	for _, m := range slices.DeleteFunc(longModels(t), func(m *Model) bool { return !m.CanDecode() }) {
		d, got, want := newDecoder(t, m), make([]float32, m.Vocabulary()), make([]float32, m.Vocabulary())
		for _, steps := range [][]int{{1, 1, 7, 91, 1, 1, 154, 1, 344}, {3, 500, 1}} {
			text := randomText(rng, m, m.MaxLength())
			for _, step := range steps {
				end := min(d.Len()+step, len(text))
				if end == d.Len() {
					break
				}
				must(t, d.Next(got, text[d.Len():end]...))
				must(t, m.Logits(want, encode(t, m, text[:end])[(end-1)*m.Dim():]))
				if !slices.Equal(got, want) {
					t.Errorf("%s, after %d tokens: got %v, want %v", m.Type(), end, got, want)
				}
			}
			d.Reset()
		}
	}
}

func TestDecodersShareAModel(t *testing.T) {
	for _, name := range []string{"gpt2", "gemma3-text"} {
		m := copyOf(t, name).load()
		swapped, err := m.WithActivation(ogive.MustParse("x*tanh(x)"), 0)
		must(t, err)
		var callers sync.WaitGroup
		for i, m := range []*Model{m, m, swapped, swapped, m.WithObserver(func(int, []float32, []float32) {})} {
			text, got, want := randomText(rand.New(rand.NewPCG(5, uint64(i))), m, 12), make([]float32, m.Vocabulary()), make([]float32, m.Vocabulary())
			callers.Go(func() {
				hidden := make([]float32, len(text)*m.Dim())
				d, err := m.NewDecoder()
				err = errors.Join(err, m.Encode(hidden, text), m.Logits(want, hidden[len(hidden)-m.Dim():]))
				for _, id := range text {
					err = errors.Join(err, d.Next(got, id))
				}
				if err != nil || !slices.Equal(got, want) {
					t.Errorf("%s, goroutine %d: got %v, want %v (error: %v)", name, i, got, want, err)
				}
			})
		}
		callers.Wait()
	}
}

func TestOtherActivations(t *testing.T) {
	for _, model := range []string{"bert", "llama"} {
		f, text := copyOf(t, model), []int{1, 2, 3}
		m := f.load()
		before := encode(t, m, text)
		swap := func(m *Model, layers ...int) *Model {
			m, err := m.WithActivation(ogive.MustParse("tanh"), layers...)
			must(t, err)
			return m
		}
		f.set("hidden_act", "tanh")
		want := encode(t, f.load(), text)
		if !slices.Equal(encode(t, swap(m), text), want) || !slices.Equal(encode(t, swap(swap(m, 1), 0), text), want) {
			t.Errorf("%s: swapping differs from changing the config", model)
		}
		if one := swap(m, 1); one.FeedForward(0) != m.FeedForward(0) || !slices.Equal(encode(t, m, text), before) {
			t.Errorf("%s: swapping changed another layer, or the original", model)
		}
	}
}

func TestObserverSeesEachTokenAndChangesNothing(t *testing.T) {
	for _, m := range longModels(t) {
		text, seen := randomText(rand.New(rand.NewPCG(3, 0)), m, m.MaxLength()), make([]int, m.Layers())
		observed := m.WithObserver(func(layer int, inputs, outputs []float32) {
			seen[layer] += len(inputs) / m.FeedForward(layer).Hidden()
			if m.layers[layer].feedForward.gate == nil {
				want := make([]float32, len(inputs))
				ogive.Forward(m.FeedForward(layer).Activation(), want, inputs)
				fixtures.Near(t, m.Type(), outputs, want)
			}
		})
		if !slices.Equal(encode(t, observed, text), encode(t, m, text)) || !slices.Equal(seen, []int{len(text), len(text)}) {
			t.Errorf("%s: the observer changed the result, or saw %v of %d tokens", m.Type(), seen, len(text))
		}
	}
}

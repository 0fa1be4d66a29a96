package models

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/ogive-go/ogive/bench/internal/peer"
	"github.com/ogive-go/ogive/bench/internal/tensor"
	"github.com/ogive-go/ogive/hf"
	"github.com/ogive-go/ogive/internal/file/safetensors"
)

// A shape has the sizes of a published model, or of one that is made up to try an extreme. It is a BERT in float32 or a Qwen 3 in bfloat16.
type shape struct {
	name, modelType                string
	dim, hidden, layers            int
	heads, keyValueHeads, headSize int
	vocabulary, positions          int
}

var (
	miniLM   = shape{"MiniLM", "bert", 384, 1536, 6, 12, 12, 32, 30522, 512}
	bertBase = shape{"BERT-base", "bert", 768, 3072, 12, 12, 12, 64, 30522, 512}
	qwen3    = shape{"Qwen3", "qwen3", 1024, 3072, 28, 16, 8, 128, 151936, 40960}
	tiny     = shape{"Tiny", "qwen3", 64, 192, 4, 8, 4, 8, 512, 512}
	deep     = shape{"Deep", "bert", 64, 128, 250, 2, 2, 32, 1000, 512}
)

// keysAndValues returns the bytes of a decoder's keys and values, which are float32.
func (s shape) keysAndValues(tokens int) int {
	return 4 * 2 * s.layers * s.keyValueHeads * s.headSize * tokens
}

// bytesPerToken returns what decoding a token must read: the matrices in bfloat16, and the keys and values.
func (s shape) bytesPerToken(context int) int {
	layer := s.dim * (2*(s.heads+s.keyValueHeads)*s.headSize + 3*s.hidden)
	return 2*(s.layers*layer+s.vocabulary*s.dim) + s.keysAndValues(context)
}

// latest is the last model that was loaded, which the next case probably needs too.
var latest struct {
	dir   string
	model *hf.Model
}

// load returns a model of this shape with random weights, and the folder from which the peers can read it.
func (s shape) load() (*hf.Model, string) {
	if dir := s.folder(); latest.dir != dir {
		model, err := hf.Load(dir)
		check(err)
		latest.dir, latest.model = dir, model
	}
	return latest.model, latest.dir
}

// folder returns the folder of a model of this shape, which it writes on first use.
func (s shape) folder() string {
	temporary, err := peer.TempDir()
	check(err)
	dir := filepath.Join(temporary, s.name)
	if _, err := os.Stat(dir); err != nil {
		check(s.write(dir))
	}
	return dir
}

func (s shape) write(dir string) error {
	config, err := json.Marshal(map[string]any{
		"model_type": s.modelType, "hidden_size": s.dim, "intermediate_size": s.hidden, "num_hidden_layers": s.layers,
		"num_attention_heads": s.heads, "num_key_value_heads": s.keyValueHeads, "head_dim": s.headSize,
		"vocab_size": s.vocabulary, "max_position_embeddings": s.positions, "tie_word_embeddings": true,
	})
	if err := errors.Join(err, os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "config.json"), config, 0o600)); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(dir, "model.safetensors"))
	if err != nil {
		return err
	}
	tensors := s.bertTensors
	if s.modelType == "qwen3" {
		tensors = s.qwenTensors
	}
	// Syncing keeps the disk's work out of the timings.
	return errors.Join(safetensors.Write(file, tensors()), file.Sync(), file.Close())
}

func (s shape) bertTensors() []safetensors.Entry {
	c := newCheckpoint(safetensors.Float32)
	c.add("embeddings.word_embeddings.weight", c.weights, s.vocabulary, s.dim)
	c.add("embeddings.position_embeddings.weight", c.weights, s.positions, s.dim)
	c.add("embeddings.token_type_embeddings.weight", c.weights, 2, s.dim)
	biased := func(module string, values []byte, shape ...int) {
		c.add(module+".weight", values, shape...)
		c.add(module+".bias", c.weights, shape[0])
	}
	biased("embeddings.LayerNorm", c.gains, s.dim)
	for layer := range s.layers {
		prefix := fmt.Sprintf("encoder.layer.%d.", layer)
		for _, module := range []string{"self.query", "self.key", "self.value", "output.dense"} {
			biased(prefix+"attention."+module, c.weights, s.dim, s.dim)
		}
		biased(prefix+"attention.output.LayerNorm", c.gains, s.dim)
		biased(prefix+"intermediate.dense", c.weights, s.hidden, s.dim)
		biased(prefix+"output.dense", c.weights, s.dim, s.hidden)
		biased(prefix+"output.LayerNorm", c.gains, s.dim)
	}
	return c.entries
}

func (s shape) qwenTensors() []safetensors.Entry {
	c, queries, keys := newCheckpoint(safetensors.BFloat16), s.heads*s.headSize, s.keyValueHeads*s.headSize
	c.add("model.embed_tokens.weight", c.weights, s.vocabulary, s.dim)
	c.add("model.norm.weight", c.gains, s.dim)
	for layer := range s.layers {
		add := func(module string, values []byte, shape ...int) {
			c.add(fmt.Sprintf("model.layers.%d.%s.weight", layer, module), values, shape...)
		}
		add("input_layernorm", c.gains, s.dim)
		add("self_attn.q_proj", c.weights, queries, s.dim)
		add("self_attn.k_proj", c.weights, keys, s.dim)
		add("self_attn.v_proj", c.weights, keys, s.dim)
		add("self_attn.o_proj", c.weights, s.dim, queries)
		add("self_attn.q_norm", c.gains, s.headSize)
		add("self_attn.k_norm", c.gains, s.headSize)
		add("post_attention_layernorm", c.gains, s.dim)
		add("mlp.gate_proj", c.weights, s.hidden, s.dim)
		add("mlp.up_proj", c.weights, s.hidden, s.dim)
		add("mlp.down_proj", c.weights, s.dim, s.hidden)
	}
	return c.entries
}

// A checkpoint collects tensors. Each is made of pieces of a pool of random numbers, since drawing them all would take longer than the timings.
type checkpoint struct {
	dtype          string
	weights, gains []byte // the pools: around 0, and around 1 for the norms
	entries        []safetensors.Entry
}

const poolSize = 1 << 20

func newCheckpoint(dtype string) *checkpoint {
	pool := func(mean float64) []byte {
		values := make([]float32, poolSize)
		tensor.Fill(values, 1, func(rng *rand.Rand) float64 { return mean + 0.02*rng.NormFloat64() })
		return safetensors.Encode(nil, dtype, values)
	}
	return &checkpoint{dtype: dtype, weights: pool(0), gains: pool(1)}
}

func (c *checkpoint) add(name string, pool []byte, shape ...int) {
	entry, size, seed := safetensors.Entry{Name: name, DType: c.dtype}, len(pool)/poolSize, uint64(len(c.entries))
	for _, n := range shape {
		entry.Shape = append(entry.Shape, int64(n))
	}
	entry.Data = func(yield func([]byte) bool) {
		rng := rand.New(rand.NewPCG(seed, 0))
		for left := tensor.Elements(shape); left > 0; left -= poolSize / 2 {
			if !yield(pool[size*rng.IntN(poolSize/2):][:size*min(left, poolSize/2)]) {
				return
			}
		}
	}
	c.entries = append(c.entries, entry)
}

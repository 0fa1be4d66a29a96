package hf

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/verify/testkit"
)

// A llamaShape gives the sizes of a model with eight heads, and with tied weights that are stored twice.
type llamaShape struct{ dim, hidden, layers, vocabulary int }

// write writes such a model in bfloat16, with weights of 0. It returns the bytes of its distinct weights.
func (s llamaShape) write(tb testing.TB) (f folder, size int) {
	f = folder{tb, tb.TempDir()}
	f.write(configFile, fmt.Sprintf(`{"model_type": "llama", "hidden_size": %d, "intermediate_size": %d, "num_hidden_layers": %d,
		"num_attention_heads": 8, "vocab_size": %d, "tie_word_embeddings": true}`, s.dim, s.hidden, s.layers, s.vocabulary))
	header := map[string]entry{}
	add := func(name string, shape ...int) {
		bytes := 2
		for _, n := range shape {
			bytes *= n
		}
		header[name+".weight"] = entry{"BF16", shape, []int{size, size + bytes}}
		size += bytes
	}
	for layer := range s.layers {
		prefix := fmt.Sprintf("model.layers.%d.", layer)
		for _, name := range []string{"q", "k", "v", "o"} {
			add(prefix+"self_attn."+name+"_proj", s.dim, s.dim)
		}
		add(prefix+"mlp.gate_proj", s.hidden, s.dim)
		add(prefix+"mlp.up_proj", s.hidden, s.dim)
		add(prefix+"mlp.down_proj", s.dim, s.hidden)
		add(prefix+"input_layernorm", s.dim)
		add(prefix+"post_attention_layernorm", s.dim)
	}
	add("model.norm", s.dim)
	add("model.embed_tokens", s.vocabulary, s.dim)
	distinct := size
	add("lm_head", s.vocabulary, s.dim)
	f.writeWeights(header, nil)
	must(tb, os.Truncate(f.path(singleFile), int64(len(f.read(singleFile))+size)))
	return f, distinct
}

func TestWeightsStayAt16BitsAndAreHeldOnce(t *testing.T) {
	skipIfShort(t)
	f, size := llamaShape{dim: 512, hidden: 1024, layers: 2, vocabulary: 4096}.write(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // each thread has its own scratch
	testkit.Bounded(t, size*115/100, func() { encode(t, f.load(), []int{1, 2, 3}) })
}

func TestSizesAreThoseOfTheMemory(t *testing.T) {
	skipIfShort(t)
	f, weights := llamaShape{dim: 256, hidden: 1024, layers: 2, vocabulary: 1024}.write(t)
	whole, err := Size(f.dir)
	must(t, err)
	block, err := FeedForwardSize(f.dir, 1)
	must(t, err)
	for got, want := range map[int64]int64{whole: int64(weights), block: 3 * 256 * 1024 * 2} {
		if got < want || got > want*105/100 {
			t.Errorf("weights of %d bytes have a size of %d", want, got)
		}
	}
	const tokens, threadsOwn = 600, 1 << 20
	m, hidden := f.load(), make([]float32, tokens*256)
	d := newDecoder(t, m)
	testkit.Bounded(t, int(m.DecoderSize(tokens))*105/100, func() { d.Grow(tokens) })
	testkit.Bounded(t, int(m.WorkingSize(tokens))+threadsOwn, func() { must(t, m.Encode(hidden, make([]int, tokens))) })
}

// statusBytes returns a size from /proc/self/status.
func statusBytes(t *testing.T, field string) (bytes int) {
	status, err := os.ReadFile("/proc/self/status")
	must(t, err)
	_, rest, _ := strings.Cut(string(status), field+":")
	_, err = fmt.Sscan(rest, &bytes)
	must(t, err)
	return bytes << 10
}

// The model has MiniLM's widths and 90 MB of weights, as MiniLM has. Working memory does not depend
// on the count of layers, so it has one. The peak is that of a process of its own.
func TestPeakMemoryIsTheWeightsPlus15Percent(t *testing.T) {
	const variable, longest = "OGIVE_TEST_MODEL", 512
	if dir := os.Getenv(variable); dir != "" {
		before, m := statusBytes(t, "VmRSS"), folder{t, dir}.load()
		hidden, text, rng := make([]float32, longest*m.Dim()), make([]int, longest), rand.New(rand.NewPCG(4, 0))
		for i := range 24 {
			length := (i + 1) * longest / 16
			if length > longest {
				length = 1 + rng.IntN(longest)
			}
			must(t, m.Encode(hidden[:length*m.Dim()], text[:length]))
		}
		fmt.Println(statusBytes(t, "VmHWM") - before)
		return
	}
	testkit.SkipUnderRace(t, "it has memory of its own")
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("it reads /proc, and under an emulator a test cannot start itself")
	}
	f, size := llamaShape{dim: 384, hidden: 1536, layers: 1, vocabulary: 111_000}.write(t)
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), variable+"="+f.dir, "GOMAXPROCS=2")
	out, err := cmd.CombinedOutput()
	var peak int
	if _, scanErr := fmt.Sscan(string(out), &peak); err != nil || scanErr != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if t.Logf("%d bytes for %d of weights", peak, size); peak > size*115/100 {
		t.Error("that is more than 15% over")
	}
}

// allocationsOfTokens decodes a first token, and counts what the next ones allocate.
func allocationsOfTokens(t *testing.T, m *Model, tokens int) uint64 {
	d, logits := newDecoder(t, m), make([]float32, m.Vocabulary())
	d.Grow(1 + tokens)
	must(t, d.Next(logits, 0))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for i := range tokens {
		must(t, d.Next(logits, i%m.Vocabulary()))
	}
	runtime.ReadMemStats(&after)
	return after.Mallocs - before.Mallocs
}

func TestAWarmTokenAllocatesNothing(t *testing.T) {
	skipIfShort(t)
	testkit.SkipUnderRace(t, "it empties pools at random")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	// A collection empties the pools, and tokens never cause one.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	large, _ := llamaShape{dim: 512, hidden: 2048, layers: 1, vocabulary: 16384}.write(t) // enough to wake a second thread
	for _, m := range slices.DeleteFunc(append(longModels(t), large.load()), func(m *Model) bool { return !m.CanDecode() }) {
		// Each thread's pool must fill first, and the runtime allocates when it starts a thread. That passes, so it may try again.
		const attempts = 6
		tokens, count := min(m.MaxLength()-1, m.longAbove-1, 60), uint64(1)
		for i := 0; i < attempts && count > 0; i++ {
			count = allocationsOfTokens(t, m, tokens)
		}
		if count > 0 {
			t.Errorf("%s: %d tokens made %d allocations", m.Type(), tokens, count)
		}
	}
}

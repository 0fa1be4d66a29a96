package inspect

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/hf"
	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/file/npy"
	"github.com/ogive-go/ogive/internal/verify/fixtures"
	"github.com/ogive-go/ogive/internal/verify/testkit"
	"github.com/ogive-go/ogive/nn"
)

const models = "../../../hf/testdata/models/"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func near[T ~float64](t *testing.T, what string, got T, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func idsFile(t *testing.T, header npy.Header, ids ...float32) string {
	header.ItemSize = 4
	file, err := binary.Append(header.Bytes(), binary.LittleEndian, ids)
	must(t, err)
	path := filepath.Join(t.TempDir(), "ids.npy")
	must(t, os.WriteFile(path, file, 0o600))
	return path
}

func shape(sizes ...int64) npy.Header { return npy.Header{Shape: sizes} }

func swaps(t *testing.T, specs string) []explain.Activation {
	activations, err := explain.ParseAll([]string{specs})
	must(t, err)
	return activations
}

// The expected values come from the outputs of transformers for a model and for a copy with another activation.
func TestSwapMatchesTransformers(t *testing.T) {
	original, varied := fixtures.Read(t, models+"mistral/expected.safetensors"), fixtures.Read(t, models+"../variations.safetensors")
	ids := original["ids"]
	r, err := Run(t.Context(), Request{Dir: models + "mistral", IDsPath: idsFile(t, shape(int64(len(ids))), ids...), Swaps: swaps(t, "tanh,swiglu")})
	must(t, err)

	var distance, norm, topChanged float64
	for i, x := range original["hidden"] {
		distance, norm = math.Hypot(distance, float64(varied["mistral/tanh/hidden"][i]-x)), math.Hypot(norm, float64(x))
	}
	before, after := slices.Collect(slices.Chunk(original["logits"], 7)), slices.Collect(slices.Chunk(varied["mistral/tanh/logits"], 7))
	var next []int
	for i, id := range ids {
		if slices.Index(before[i], slices.Max(before[i])) != slices.Index(after[i], slices.Max(after[i])) {
			topChanged++
		}
		next = append(next, int(id))
	}
	next = append(next[1:], nn.IgnoreClass)
	near(t, "the loss", *r.Loss, nn.CrossEntropy(nil, original["logits"], next), 1e-5)
	near(t, "the loss with tanh", *r.Swaps[0].Loss, nn.CrossEntropy(nil, varied["mistral/tanh/logits"], next), 1e-5)
	near(t, "the change", r.Swaps[0].Change, distance/norm, 1e-5)
	near(t, "the share of other top tokens", *r.Swaps[0].TopChanged, topChanged/float64(len(ids)), 0)
	if same := r.Swaps[1]; topChanged == 0 || same.Change != 0 || *same.Loss != *r.Loss || *same.TopChanged != 0 {
		t.Errorf("tanh changed %v top tokens, and the model's own activation gave %+v", topChanged, same)
	}
}

func TestMeasuresOfALayer(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	m := newMeter(nn.NewFeedForward(nn.NewLinear(1, 4, nn.FixedNormal(1), rng), ogive.MustParse("relu6"), 0, nn.NewLinear(4, 1, nn.FixedNormal(1), rng)))
	m.add([]float32{-1, 2, -3, 0.01}, []float32{0, 2, 0, 0.01})
	m.add([]float32{-2, 1, 1, -1, -4, 3, 8, -4.01}, []float32{0, 1, 1, 0, 0, 3, 6, 0})
	l := m.layer(0, [][]int{{0}, {0, 0}})
	for what, pair := range map[string][2]float{
		"mean": {l.Mean, 0}, "variance": {l.Deviation * l.Deviation, 126.0802 / 12}, "min": {l.Min, -4.01}, "max": {l.Max, 8},
		"negative": {l.Negative, 0.5}, "dead": {l.Dead, 0.25}, "saturated": {l.Saturated, 1.0 / 12}, "sparsity": {l.Sparsity, 7.0 / 12},
	} {
		near(t, what, pair[0], float64(pair[1]), 1e-5)
	}
	if want := []Place{{6, 2, 1, 1}, {3, 1, 1, 1}}; !slices.Equal(l.Largest[:2], want) {
		t.Errorf("the largest values are %v, want %v", l.Largest, want)
	}
}

func TestHistogramOfANormalDistribution(t *testing.T) {
	rng, d, values := rand.New(rand.NewPCG(1, 0)), new(distribution), make([]float32, 200_000)
	for i := range values {
		values[i] = float32(2*rng.NormFloat64() - 1)
	}
	d.add(append(values, float32(math.Inf(1)), float32(math.NaN()), -1e9))
	from, to := d.bulk()
	near(t, "the start", from, -1-2*3.09, 0.15)
	near(t, "the end", to, -1+2*3.09, 0.15)
	below := func(x int) float64 { return math.Erfc(-float64(x+1)/(2*math.Sqrt2)) / 2 }
	for i, share := range d.histogram(-6, 6, 12).Shares {
		near(t, "a bin", share, below(i-5)-below(i-6), 0.003)
	}
}

func TestLayoutsOfIDs(t *testing.T) {
	for _, path := range []string{
		idsFile(t, shape(2, 3), 1, 2, 3, 4, 5, Padding),
		idsFile(t, shape(2, 3), 1, 2, 3, Padding, 4, 5),
		idsFile(t, npy.Header{Shape: []int64{2, 3}, Fortran: true}, 1, 4, 2, 5, 3, Padding),
	} {
		if texts, err := readTexts(path); !reflect.DeepEqual(texts, [][]int{{1, 2, 3}, {4, 5}}) {
			t.Errorf("got %v, %v", texts, err)
		}
	}
	if paddingNotes([][]int{{1, 2, 3, 4, 5}}) != nil || paddingNotes([][]int{{1, 0, 0, 0, 0}}) == nil {
		t.Error("only a run of one id should get a note")
	}
}

func TestADecoderWritesItsOwnTexts(t *testing.T) {
	write := func(seed uint64) [][]int {
		r, err := Run(t.Context(), Request{Dir: models + "gemma2", Seed: seed})
		must(t, err)
		return r.Written
	}
	texts := write(1)
	if len(texts) != WrittenTexts || !reflect.DeepEqual(texts, write(1)) || reflect.DeepEqual(texts, write(2)) {
		t.Errorf("the texts must depend on the seed alone, but are %v", texts)
	}
	for _, text := range texts {
		if end := slices.Index(text, 2); text[0] != 1 || end != len(text)-1 && (end >= 0 || len(text) != 24) {
			t.Errorf("%v does not run from the first id to an end", text)
		}
	}
}

func TestSwapInSomeLayers(t *testing.T) {
	change := func(layers string) float {
		r, err := Run(t.Context(), Request{Dir: models + "bert", IDsPath: idsFile(t, shape(3), 1, 2, 3), Swaps: swaps(t, "x*x"), Layers: layers})
		must(t, err)
		if r.Loss != nil || r.Swaps[0].TopChanged != nil {
			t.Error("an encoder has a loss")
		}
		return r.Swaps[0].Change
	}
	if all := change(""); change("0-1") != all || change("1, 0") != all || change("0") == all || change("1") == all || change("1") == 0 {
		t.Error("--layers picks the wrong layers")
	}
}

// A batch ends inside the list of texts, and the rows of logits end inside a text.
func TestTheLossIsTheMeanOverAllTexts(t *testing.T) {
	ids := fixtures.Read(t, models+"mistral/expected.safetensors")["ids"][:7]
	report := func(copies int) *Report {
		path := idsFile(t, shape(int64(copies), 7), slices.Repeat(ids, copies)...)
		r, err := Run(t.Context(), Request{Dir: models + "mistral", IDsPath: path, Swaps: swaps(t, "tanh")})
		must(t, err)
		return r
	}
	one, many := report(1), report(batchTokens/7+5)
	near(t, "the loss", *many.Loss, float64(*one.Loss), 1e-6)
	near(t, "the change", many.Swaps[0].Change, float64(one.Swaps[0].Change), 1e-9)
	near(t, "the share of other top tokens", *many.Swaps[0].TopChanged, float64(*one.Swaps[0].TopChanged), 1e-9)
	if !slices.Equal(many.Layers[1].Largest, one.Layers[1].Largest) {
		t.Errorf("the largest values are %v, want %v", many.Layers[1].Largest, one.Layers[1].Largest)
	}
}

func TestWhatCannotFitIsRefused(t *testing.T) {
	model, err := hf.Load(models + "mistral")
	must(t, err)
	long, path := make([]int, 1<<20), idsFile(t, shape(1<<20), make([]float32, 1<<20)...)
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(16 << 20))
	_, err = readTexts(path)
	for want, err := range map[string]error{"reading its ids needs": err, "2 layers on a text of 1048576 tokens needs": checkMemory(model, [][]int{{1}, long})} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %q, want one with %q", err, want)
		}
	}
}

// FuzzIDs takes the header's text apart from the data, so that its length stays right.
func FuzzIDs(f *testing.F) {
	f.Add("{'descr': '<i2', 'fortran_order': False, 'shape': (2, 2)}", []byte{1, 0, 2, 0, 3, 0, 0x9c, 0xff})
	f.Add("{'descr': '|u1', 'fortran_order': True, 'shape': (3, 2)}", []byte{1, 2, 3, 4, 5, 6})
	f.Add("{'descr': '>f4', 'fortran_order': False, 'shape': (1,)}", []byte{0x40, 0, 0, 0})
	model, err := hf.Load(models + "mistral")
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, header string, data []byte) {
		file := slices.Concat(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), []byte(header), data)
		var texts [][]int
		testkit.Bounded(t, 4<<20+200*len(file), func() {
			if array, err := npy.NewReader(bytes.NewReader(file), int64(len(file))); err == nil {
				texts, _ = textsOf(array)
			}
		})
		if paddingNotes(texts); len(texts) > 0 && model.Check(texts...) == nil {
			for b, r := (&batch{logits: make([]float32, 3*model.Vocabulary())}), (&run{model: model}); len(texts) > 0; {
				texts = b.take(texts)
				must(t, r.add(make([]float32, len(b.next)*model.Dim()), b))
			}
		}
	})
}

func TestErrors(t *testing.T) {
	good := idsFile(t, shape(2), 1, 2)
	for want, q := range map[string]Request{
		"is an encoder":                      {},
		"ids.npy: text 1: id 7, at position": {IDsPath: idsFile(t, shape(2, 1), 1, 7)},
		"id -100, at position 1":             {IDsPath: idsFile(t, shape(3), 1, Padding, 1)},
		"25 tokens are too long":             {IDsPath: idsFile(t, shape(25), make([]float32, 25)...)},
		"1.5 at position 0, which is not":    {IDsPath: idsFile(t, shape(1), 1.5)},
		"its shape is [1 1 1]":               {IDsPath: idsFile(t, shape(1, 1, 1), 1)},
		"its shape is [0]":                   {IDsPath: idsFile(t, shape(0))},
		"nothing but padding":                {IDsPath: idsFile(t, shape(1), Padding)},
		"geglu needs a gate":                 {IDsPath: good, Swaps: swaps(t, "geglu")},
		"softmax works on a vector":          {IDsPath: good, Swaps: swaps(t, "softmax")},
		"--layers has 2, but the model has":  {IDsPath: good, Layers: "1-2"},
		`--layers has "-1"`:                  {IDsPath: good, Layers: "-1"},
		`--layers has "1-0"`:                 {IDsPath: good, Layers: "1-0"},
	} {
		q.Dir = models + "bert"
		if _, err := Run(t.Context(), q); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %q, want one with %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, Request{Dir: models + "gemma2"}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gave %v", err)
	}
}

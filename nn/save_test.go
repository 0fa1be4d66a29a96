package nn_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/fixtures"
	"github.com/ogive-go/ogive/internal/verify/testkit"
	"github.com/ogive-go/ogive/nn"
)

// releasedFile was written by Save, and every later release must load it. It is never
// written again. generate.py loads it into PyTorch, and records the outputs there.
const releasedFile = "testdata/saved/network.safetensors"

// savedNetwork is the network of releasedFile, and of saved_network in generate.py.
func savedNetwork(seed uint64) *nn.Sequential {
	rng := seeded(seed)
	linear := func(in, out int) *nn.Linear { return nn.NewLinear(in, out, nn.LeCun, rng) }
	brain, half := make([]ogive.BFloat16, 6*7), make([]ogive.Float16, 7*3)
	ogive.Convert(brain, standardNormal(len(brain), seed))
	ogive.Convert(half, standardNormal(len(half), seed))
	return nn.NewSequential(
		linear(5, 6), nn.NewBatchNorm(6), nn.NewPReLU(6, 0.25), nn.NewDropout(0.1),
		nn.NewResidual(nn.NewLayerNorm(6), nn.NewGatedFeedForward(linear(6, 9).WithoutBias(), linear(6, 9).WithoutBias(), ogive.MustParse("silu"), linear(9, 6).WithoutBias())),
		nn.LinearFrom(6, 7, brain, nil), activationLayer("tanh"), nn.LinearFrom(7, 3, half, standardNormal(3, seed)))
}

// trained returns layer after some steps of gradient descent on random rows.
func trained[L nn.Layer](layer L) L {
	in, out := layer.Dims()
	parameters, y := layer.Parameters(), make([]float32, 8*out)
	for step := range uint64(5) {
		x := standardNormal(8*in, step)
		layer.Train(y, x, seeded(step))
		nn.MeanSquaredError(y, y, standardNormal(len(y), step))
		nn.ZeroGrad(parameters)
		layer.Backward(nil, y, x)
		for _, p := range parameters {
			for i, g := range p.Grad {
				p.Value[i] -= 0.05 * g
			}
		}
	}
	return layer
}

func outputOf(layer nn.Layer, x []float32) []float32 {
	in, out := layer.Dims()
	y := make([]float32, len(x)/in*out)
	layer.Forward(y, x)
	return y
}

func stateOf(layer nn.Layer) (all []float32) {
	for _, tensor := range nn.State(layer) {
		values := make([]float32, tensor.Len())
		tensor.Read(values)
		all = append(all, values...)
	}
	return all
}

func saved(t testing.TB, layer nn.Layer) (path string) {
	path = filepath.Join(t.TempDir(), "saved.safetensors")
	if err := nn.Save(path, layer); err != nil {
		t.Fatal(err)
	}
	return path
}

func contents(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func fileWith(t testing.TB, data []byte) (path string) {
	path = filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLoadGivesPyTorchsOutputs(t *testing.T) {
	r := recorded(t, "saved_outputs")
	for path, want := range map[string][]float32{releasedFile: r["from_ogive"], "testdata/torch/state_dict.safetensors": r["from_torch"]} {
		network := savedNetwork(2)
		if err := nn.Load(path, network); err != nil {
			t.Fatal(err)
		}
		fixtures.Near(t, path, outputOf(network, r["x"]), want)
	}
}

// PyTorch has accepted the released file, so it accepts what Save writes today.
func TestSaveWritesTheReleasedFileAgain(t *testing.T) {
	network := savedNetwork(2)
	if err := nn.Load(releasedFile, network); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(contents(t, saved(t, network)), contents(t, releasedFile)) {
		t.Error("the files differ")
	}
}

func TestLoadKeepsTheSlicesOfParameters(t *testing.T) {
	original, x := trained(savedNetwork(1)), standardNormal(4*5, 3)
	path := saved(t, original)
	for state, prepare := range map[string]func(*nn.Sequential){
		"new": func(*nn.Sequential) {}, "in training": func(s *nn.Sequential) { trained(s) }, "frozen": func(s *nn.Sequential) { trained(s).Freeze() },
	} {
		copied := savedNetwork(2)
		parameters := copied.Parameters()
		prepare(copied)
		if err := nn.Load(path, copied); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(outputOf(copied, x), outputOf(original, x)) || !slices.Equal(stateOf(copied), stateOf(original)) {
			t.Errorf("%s: the copy differs", state)
		}
		for i, p := range original.Parameters() {
			if !slices.Equal(parameters[i].Value, p.Value) {
				t.Errorf("%s: the old slice of %s is stale", state, p.Name)
			}
		}
	}
}

// bareContainer is a user's layer that has nothing but the methods of nn.Layer.
type bareContainer struct {
	nn.Layer
	own nn.Parameter
}

func (c bareContainer) Parameters() []nn.Parameter {
	all := []nn.Parameter{c.own}
	for _, p := range c.Layer.Parameters() {
		p.Name = "inner." + p.Name
		all = append(all, p)
	}
	return all
}

// extendedLinear is a user's layer that embeds one of the package's, and has a parameter more.
type extendedLinear struct {
	*nn.Linear
	own nn.Parameter
}

func (l extendedLinear) Parameters() []nn.Parameter { return append(l.Linear.Parameters(), l.own) }

// scaled is a user's layer that is built on nn.Module. Only its state is of interest.
type scaled struct {
	nn.Module
	nn.Activation
}

func (s *scaled) Parameters() []nn.Parameter { return s.Module.Parameters() }

func usersNetwork(rng *rand.Rand) nn.Layer {
	own := func() nn.Parameter {
		return nn.Parameter{Name: "own", Value: []float32{rng.Float32(), rng.Float32()}, Grad: make([]float32, 2)}
	}
	s := new(scaled)
	s.AddParameter("scale", 1, 2).Value[1], s.AddBuffer("seen")[0] = rng.Float32(), rng.Float32()
	s.AddLayer("slope", nn.NewPReLU(1, rng.Float64()))
	return nn.NewSequential(extendedLinear{nn.NewLinear(3, 4, nn.He, rng), own()}, bareContainer{nn.NewSequential(nn.NewBatchNorm(4)), own()}, s)
}

func TestUsersLayersAreSavedWhole(t *testing.T) {
	original, copied := trained(usersNetwork(seeded(1))), usersNetwork(seeded(2))
	if err := nn.Load(saved(t, original), copied); err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, tensor := range nn.State(copied) {
		names = append(names, tensor.Name)
	}
	const want = "0.weight 0.bias 0.own 1.own 1.inner.0.weight 1.inner.0.bias 1.inner.0.running_mean 1.inner.0.running_var " +
		"1.inner.0.num_batches_tracked 2.scale 2.seen 2.slope.weight"
	if got := strings.Join(names, " "); got != want || !slices.Equal(stateOf(copied), stateOf(original)) {
		t.Errorf("the copy differs, or its names are wrong: %s", got)
	}
}

func TestTiedWeights(t *testing.T) {
	pair := func(first, second nn.Layer) nn.Layer {
		s := new(scaled)
		s.AddLayer("a", first)
		if second != nil {
			s.AddLayer("b", second)
		}
		return s
	}
	linear := func(seed uint64) nn.Layer { return nn.NewLinear(2, 3, nn.He, seeded(seed)) }
	shared := linear(1)
	tied := pair(shared, shared)
	if len(tied.Parameters()) != 2 || nn.CountParameters(tied) != 9 || len(nn.State(tied)) != 4 {
		t.Error("tied weights must be learned once, and saved under both names")
	}
	if err := nn.Load(saved(t, pair(linear(2), nil)), tied); err != nil || !slices.Equal(stateOf(shared), stateOf(linear(2))) {
		t.Errorf("a file with one of the names did not load: %v", err)
	}
	if err := nn.Load(saved(t, pair(linear(2), linear(3))), tied); err == nil || !strings.Contains(err.Error(), "ties them") {
		t.Errorf("a file with two values gave %v", err)
	}
}

func TestABadFileChangesNothing(t *testing.T) {
	good := contents(t, releasedFile)
	replaced := func(old, new string) string { return fileWith(t, bytes.ReplaceAll(good, []byte(old), []byte(new))) }
	flipped := slices.Clone(good)
	flipped[len(flipped)-1] ^= 1
	for want, path := range map[string]string{
		"no such file":      filepath.Join(t.TempDir(), "no such file"),
		"truncated":         fileWith(t, good[:len(good)-1]),
		"too few":           fileWith(t, nil),
		"not a safetensors": fileWith(t, []byte("PK\x03\x04 is how torch.save starts a file")),
		"checksum":          fileWith(t, flipped),
		`lacks "7.bias"; the layer has no "7.bios"`: replaced("7.bias", "7.bios"),
		"[7 3] in the file, but [3 7] in the layer": replaced("[3,7]", "[7,3]"),
		`its type is "I16"`:                         replaced(`"F16"`, `"I16"`),
		"its shape [3 7] needs 168":                 replaced(`"F16"`, `"F64"`),
		"and 12 more":                               saved(t, activationLayer("relu")),
	} {
		network := savedNetwork(2)
		before := stateOf(network)
		if err := nn.Load(path, network); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got the error %v, want one with the path and %q", err, want)
		}
		if !slices.Equal(stateOf(network), before) {
			t.Errorf("%s: the layer changed", want)
		}
	}
}

func TestSaveReplacesOnlyItsOwnKind(t *testing.T) {
	table := fileWith(t, []byte("a,b\n1,2\n"))
	if err := nn.Save(table, savedNetwork(1)); err == nil || string(contents(t, table)) != "a,b\n1,2\n" {
		t.Errorf("saving over a table gave %v", err)
	}
	if err := nn.Save(filepath.Join(t.TempDir(), "absent", "file"), savedNetwork(1)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("saving to a missing folder gave %v", err)
	}
	path := saved(t, savedNetwork(1))
	before, twice := contents(t, path), new(scaled)
	twice.AddBuffer("a")
	twice.AddBuffer("a")
	if err := nn.Save(path, twice); err == nil || !bytes.Equal(contents(t, path), before) {
		t.Errorf("a layer with a name twice gave %v", err)
	}
	if err := nn.Save(path, savedNetwork(2)); err != nil || bytes.Equal(contents(t, path), before) {
		t.Errorf("saving over an older network gave %v", err)
	}
}

func FuzzLoad(f *testing.F) {
	for _, path := range []string{releasedFile, "testdata/torch/state_dict.safetensors"} {
		file := contents(f, path)
		end := 8 + binary.LittleEndian.Uint64(file)
		f.Add(file[8:end], file[end:])
	}
	path := filepath.Join(f.TempDir(), "file")
	f.Fuzz(func(t *testing.T, header, data []byte) {
		file := slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, data)
		if err := os.WriteFile(path, file, 0o600); err != nil {
			t.Fatal(err)
		}
		network := savedNetwork(2)
		before := stateOf(network)
		var err error
		testkit.Bounded(t, 4<<20+200*len(file), func() { err = nn.Load(path, network) })
		if err != nil && !slices.Equal(stateOf(network), before) {
			t.Errorf("the layer changed, although Load gave %v", err)
		}
	})
}

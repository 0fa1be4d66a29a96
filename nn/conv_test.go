package nn_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ogive-go/ogive/internal/verify/fixtures"
	"github.com/ogive-go/ogive/internal/verify/testkit"
	"github.com/ogive-go/ogive/nn"
	"github.com/ogive-go/ogive/optim"
)

var recordedImage = nn.ImageShape{Channels: 3, Height: 7, Width: 5}

func smallCNN() *nn.Sequential {
	first := nn.NewConv2d(recordedImage, 5, nn.Window{Size: 3, Padding: 1}, nn.He, seeded(1)).WithoutBias()
	pool := nn.NewMaxPool2d(first.Output(), nn.Window{Size: 2})
	second := nn.NewConv2d(pool.Output(), 4, nn.Window{Size: 2}, nn.He, seeded(2))
	return nn.NewSequential(first, nn.NewBatchNorm2d(5), activationLayer("gelu"), pool, second,
		nn.NewFlatten(second.Output()), nn.NewLinear(8, 3, nn.He, seeded(3)))
}

// These join the layers of TestLayersMatchAutograd.
func init() {
	in, plain, overlapping := recordedImage, nn.Window{Size: 2}, nn.Window{Size: 3, Stride: 2, Padding: 1}
	for name, build := range map[string]func() nn.Layer{
		"conv": func() nn.Layer { return nn.NewConv2d(in, 4, nn.Window{Size: 3, Padding: 1}, nn.He, seeded(1)) },
		"conv_strided": func() nn.Layer {
			return nn.NewConv2d(in, 18, nn.Window{Size: 4, Stride: 2, Padding: 2}, nn.He, seeded(1)).WithoutBias()
		},
		"max_pool":             func() nn.Layer { return nn.NewMaxPool2d(in, plain) },
		"max_pool_overlapping": func() nn.Layer { return nn.NewMaxPool2d(in, overlapping) },
		"avg_pool":             func() nn.Layer { return nn.NewAvgPool2d(in, plain) },
		"avg_pool_overlapping": func() nn.Layer { return nn.NewAvgPool2d(in, overlapping) },
		"global_avg_pool":      func() nn.Layer { return nn.NewGlobalAvgPool2d(in) },
		"flatten":              func() nn.Layer { return nn.NewFlatten(in) },
		"small_cnn":            func() nn.Layer { return smallCNN() },
	} {
		torchLayers[name] = func(r recording) nn.Layer { return r.fill("", build()) }
	}
}

func TestCNNSharesItsStateDictWithPyTorch(t *testing.T) {
	const stateDict = "testdata/torch/small_cnn_state_dict.safetensors"
	r, network := recorded(t, "small_cnn"), smallCNN()
	if err := nn.Load(stateDict, network); err != nil {
		t.Fatal(err)
	}
	x := r["x_channels_first"]
	recordedImage.ToChannelsLast(x, x)
	fixtures.Near(t, "inference", logitsOf(network, x), r["inference"])

	// Load has checked the names and the shapes, so it remains to see that Save writes the same values.
	if got, want := tensorsIn(t, saved(t, network)), tensorsIn(t, stateDict); got != want {
		t.Errorf("saved %s, want %s", got, want)
	}
}

func tensorsIn(t *testing.T, path string) string {
	t.Helper()
	network := smallCNN()
	if err := nn.Load(path, network); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(stateOf(network))
}

// hashedNoise returns numbers between −1 and 1 that the script of the fixtures computes too.
func hashedNoise(count, seed int) []float32 {
	noise := make([]float32, count)
	for k := range noise {
		i := int64(k + 7919*seed)
		noise[k] = float32(i*i%65521*(i+12345)%65521-32760) / 32768
	}
	return noise
}

// fourLayerCNN returns the network of docs/convolutions.md.
func fourLayerCNN(activation string) *nn.Sequential {
	shape, rng := nn.ImageShape{Channels: 1, Height: 28, Width: 28}, seeded(1)
	var layers []nn.Layer
	for i, channels := range []int{16, 16, 32, 32} {
		conv := nn.NewConv2d(shape, channels, nn.Window{Size: 3, Padding: 1}, nn.He, rng).WithoutBias()
		layers, shape = append(layers, conv, nn.NewBatchNorm2d(channels), activationLayer(activation)), conv.Output()
		if i%2 == 1 {
			pool := nn.NewMaxPool2d(shape, nn.Window{Size: 2})
			layers, shape = append(layers, pool), pool.Output()
		}
	}
	return nn.NewSequential(append(layers, nn.NewFlatten(shape), nn.NewLinear(shape.Len(), 10, nn.He, rng))...)
}

func TestCNNTrainsAsInPyTorch(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow to emulate")
	}
	const batch = 8
	r, network := recorded(t, "cnn_training"), fourLayerCNN("gelu")
	parameters := network.Parameters()
	for seed, p := range parameters {
		if len(p.Shape) > 1 {
			for i, v := range hashedNoise(len(p.Value), seed) {
				p.Value[i] = v / float32(math.Sqrt(float64(len(p.Value)/p.Shape[0])))
			}
		}
	}
	optimizer, logits, classes := optim.NewSGD(parameters, 0.003, 0.9), make([]float32, batch*10), make([]int, batch)
	var x, losses []float32
	for step := range 20 {
		x = hashedNoise(batch*28*28, 100+step%4)
		for i := range classes {
			classes[i] = (i + step%4) % 10
		}
		nn.ZeroGrad(parameters)
		network.Train(logits, x, nil)
		losses = append(losses, float32(nn.CrossEntropy(logits, logits, classes)))
		network.Backward(nil, logits, x)
		optimizer.Step()
	}
	fixtures.Near(t, "losses", losses, r["losses"])
	fixtures.Near(t, "the first weights", parameters[0].Value, r["0.weight"])
	fixtures.Near(t, "inference", logitsOf(network, x), r["inference"])
}

func TestSequentialKeepsImagesWhole(t *testing.T) {
	const images, size = 50, 28 * 28 // more than Forward takes at once
	network, x := fourLayerCNN("relu"), standardNormal(images*size, 1)
	all := logitsOf(network, x)
	for _, i := range []int{0, 20, 21, images - 1} {
		if !slices.Equal(logitsOf(network, x[i*size:][:size]), all[i*10:][:10]) {
			t.Errorf("image %d has another output when it is alone", i)
		}
	}
}

// Sequential fuses a BatchNorm2d with the Activation and the MaxPool2d after it, unless a Sequential of its own hides one.
func TestFusedLayersMatchSeparateOnes(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		for i, size := range [][3]int{{16, 28, 28}, {11, 6, 10}, {1, 2, 2}, {200, 4, 14}, {3, 7, 5}, {1100, 2, 2}} {
			in := nn.ImageShape{Channels: size[0], Height: size[1], Width: size[2]}
			for _, pooled := range []bool{false, true} {
				results := func(wrap func(nn.Layer) nn.Layer) [][]float32 {
					layers := []nn.Layer{wrap(nn.NewBatchNorm2d(in.Channels)), activationLayer([]string{"gelu", "x*sin(x)"}[i%2])}
					width := in.Len()
					if pooled {
						pool := nn.NewMaxPool2d(in, nn.Window{Size: 2})
						layers, width = append(layers, pool), pool.Output().Len()
					}
					network, x, dy := nn.NewSequential(layers...), standardNormal(7*in.Len(), 1), standardNormal(7*width, 2)
					parameters, y, dx := network.Parameters(), unset(dy), slices.Clone(x)
					copy(parameters[0].Value, standardNormal(in.Channels, 3))
					copy(parameters[1].Value, standardNormal(in.Channels, 4))
					network.Train(y, dx, nil)
					network.Backward(nil, dy, dx)
					network.Backward(dx, dy, dx)
					return [][]float32{y, dx, parameters[0].Grad, parameters[1].Grad, logitsOf(network, x)}
				}
				got, want := results(func(l nn.Layer) nn.Layer { return l }), results(func(l nn.Layer) nn.Layer { return nn.NewSequential(l) })
				for k, name := range []string{"y", "dx", "dweight", "dbias", "inference"} {
					fixtures.Near(t, fmt.Sprint(in, ", pooled ", pooled, ": ", name), got[k], want[k])
				}
			}
		}
	})
}

func TestImageLayersLetDxReplaceAnInput(t *testing.T) {
	for _, name := range []string{"conv", "flatten", "max pool", "avg pool"} {
		layer, x := squareLayers()[name], standardNormal(guardRows*guardWidth, 3)
		layer.Train(unset(x), x, nil)
		want := gradientsOf(layer, x)[:len(x)]
		dy := standardNormal(len(x), 9)
		if layer.Backward(dy, dy, x); !slices.Equal(dy, want) {
			t.Errorf("%s has another gradient when dx is dy", name)
		}
		if layer.Backward(x, standardNormal(len(x), 9), x); !slices.Equal(x, want) {
			t.Errorf("%s has another gradient when dx is x", name)
		}
	}
}

func TestFrozenConvolutionSeesNewWeights(t *testing.T) {
	in := nn.ImageShape{Channels: 16, Height: 8, Width: 12}
	newConv := func(seed uint64) *nn.Conv2d {
		return nn.NewConv2d(in, 20, nn.Window{Size: 3, Padding: 1}, nn.He, seeded(seed))
	}
	layer, x := newConv(1), standardNormal(2*in.Len(), 1)
	expectLike := func(when string, other nn.Layer) {
		t.Helper()
		if !slices.Equal(logitsOf(layer, x), logitsOf(other, x)) {
			t.Errorf("the output is wrong %s", when)
		}
	}
	first, trained := logitsOf(layer, x), make([]float32, 2*layer.Output().Len())
	if layer.Train(trained, x, nil); !slices.Equal(trained, first) {
		t.Error("Train has other bits than a frozen Forward")
	}
	weight := layer.Parameters()[0].Value
	layer.Freeze()
	expectLike("after Freeze", newConv(1))
	copy(weight, newConv(2).Parameters()[0].Value)
	expectLike("after a write to a parameter", newConv(2))
	if err := nn.Load(saved(t, newConv(3)), layer); err != nil {
		t.Fatal(err)
	}
	expectLike("after Load", newConv(3))
}

// Many goroutines run one network from its first call on, which packs the weights, and each trains one of its own.
func TestImageLayersOnManyGoroutines(t *testing.T) {
	newNetwork := func() *nn.Sequential {
		first := nn.NewConv2d(nn.ImageShape{Channels: 3, Height: 20, Width: 20}, 16, nn.Window{Size: 5}, nn.He, seeded(1))
		overlapping := nn.NewMaxPool2d(first.Output(), nn.Window{Size: 3, Stride: 1, Padding: 1})
		second := nn.NewConv2d(overlapping.Output(), 20, nn.Window{Size: 3, Padding: 1}, nn.He, seeded(2))
		halving := nn.NewMaxPool2d(second.Output(), nn.Window{Size: 2})
		mean := nn.NewAvgPool2d(halving.Output(), nn.Window{Size: 3})
		return nn.NewSequential(first, nn.NewBatchNorm2d(16), overlapping,
			second, nn.NewBatchNorm2d(20), activationLayer("relu"), halving, mean, nn.NewGlobalAvgPool2d(mean.Output()))
	}
	x, dy := standardNormal(4*3*20*20, 1), standardNormal(4*20, 2)
	gradient := func() []float32 {
		network, dx := newNetwork(), unset(x)
		network.Train(unset(dy), x, nil)
		network.Backward(dx, dy, x)
		return dx
	}
	shared, wantY, wantDx := newNetwork(), logitsOf(newNetwork(), x), gradient()
	var running sync.WaitGroup
	for i := range 8 {
		running.Go(func() {
			if i%4 == 1 {
				shared.Parameters()
				shared.Freeze()
			}
			if !slices.Equal(logitsOf(shared, x), wantY) || !slices.Equal(gradient(), wantDx) {
				t.Errorf("goroutine %d has other results", i)
			}
		})
	}
	running.Wait()
}

func TestBatchNorm2dMatchesItsDefinition(t *testing.T) {
	rng := seeded(1)
	for range 30 {
		channels := 1 + rng.IntN(1<<rng.IntN(12))
		pixels := 4 + rng.IntN(1+(1<<rng.IntN(17))/channels)
		x, dy, wantY, wantDx := standardNormal(pixels*channels, 1), standardNormal(pixels*channels, 2), make([]float32, pixels*channels), make([]float32, pixels*channels)
		for c := range channels {
			mean := func(term func(i int) float64) (sum float64) {
				for i := c; i < len(x); i += channels {
					sum += term(i)
				}
				return sum / float64(pixels)
			}
			centre := mean(func(i int) float64 { return float64(x[i]) })
			rstd := 1 / math.Sqrt(mean(func(i int) float64 { return math.Pow(float64(x[i])-centre, 2) })+1e-5)
			y := func(i int) float64 { return (float64(x[i]) - centre) * rstd }
			meanDy, meanDot := mean(func(i int) float64 { return float64(dy[i]) }), mean(func(i int) float64 { return float64(dy[i]) * y(i) })
			for i := c; i < len(x); i += channels {
				wantY[i], wantDx[i] = float32(y(i)), float32((float64(dy[i])-meanDy-y(i)*meanDot)*rstd)
			}
		}
		norm, y, dx := nn.NewBatchNorm2d(channels), unset(x), unset(x)
		norm.Train(y, x, nil)
		norm.Backward(dx, dy, x)
		fixtures.Near(t, fmt.Sprint("y for ", pixels, " pixels of ", channels), y, wantY)
		fixtures.Near(t, fmt.Sprint("dx for ", pixels, " pixels of ", channels), dx, wantDx)
	}
}

func TestCNNTakesAnEmptyBatch(t *testing.T) {
	network := smallCNN()
	network.Forward(nil, nil)
	network.Train(nil, nil, nil)
	network.Backward([]float32{}, nil, nil)
	for _, p := range network.Parameters() {
		if slices.Max(p.Grad) != 0 || slices.Min(p.Grad) != 0 {
			t.Errorf("%s has a gradient", p.Name)
		}
	}
}

func TestCNNInferenceDoesNotAllocate(t *testing.T) {
	testkit.SkipUnderRace(t, "the race detector empties pools at random")
	smooth := nn.NewAvgPool2d(nn.ImageShape{Channels: 1, Height: 28, Width: 28}, nn.Window{Size: 5, Stride: 1, Padding: 2})
	network, x, logits := nn.NewSequential(smooth, fourLayerCNN("relu")), standardNormal(28*28, 1), make([]float32, 10)
	for range 10 { // for the pooled buffers to grow
		network.Forward(logits, x)
	}
	if allocations := testing.AllocsPerRun(5, func() { network.Forward(logits, x) }); allocations > 0 {
		t.Errorf("Forward makes %g allocations", allocations)
	}
}

func TestImageLayersRefuseShapesThatDoNotFit(t *testing.T) {
	conv := func(in nn.ImageShape, channels int, w nn.Window) nn.Layer {
		return nn.NewConv2d(in, channels, w, nn.He, seeded(1))
	}
	in, one := recordedImage, nn.Window{Size: 1}
	for want, call := range map[string]func(){
		"a window of 8×8 does not fit an image of 7×5 with a padding of 1": func() { conv(in, 4, nn.Window{Size: 8, Padding: 1}) },
		"layer 2 takes images of 5×7 pixels, but gets 7×5": func() {
			nn.NewSequential(conv(in, 3, one), nn.NewBatchNorm2d(3), nn.NewFlatten(nn.ImageShape{Channels: 3, Height: 5, Width: 7}))
		},
		"the size of a window must be":           func() { conv(in, 4, nn.Window{}) },
		"the stride must be":                     func() { conv(in, 4, nn.Window{Size: 1, Stride: -1}) },
		"the padding must be":                    func() { conv(in, 4, nn.Window{Size: 1, Padding: -1}) },
		"cannot have 7×5 pixels with 0 channels": func() { conv(in, 0, one) },
		"cannot have 60007×60005 pixels":         func() { conv(in, 4, nn.Window{Size: 1, Padding: 30000}) },
		"cannot have 30000×3×200×200 weights":    func() { conv(in, 30000, nn.Window{Size: 200, Padding: 100}) },
		"Backward needs a Train before it": func() {
			nn.NewMaxPool2d(in, one).Backward(make([]float32, 105), make([]float32, 105), make([]float32, 105))
		},
		"cannot have 0×0 pixels":                             func() { nn.NewFlatten(nn.ImageShape{Channels: 1}) },
		"more than half a pooling window":                    func() { nn.NewMaxPool2d(in, nn.Window{Size: 3, Padding: 2}) },
		"104 elements are not whole rows of 105":             func() { conv(in, 4, one).Forward(make([]float32, 140), make([]float32, 104)) },
		"layer 1 takes rows of 35 positions with 3 features": func() { nn.NewSequential(conv(in, 4, one), conv(in, 4, one)) },
	} {
		if got := fmt.Sprint(testkit.PanicOf(call)); !strings.Contains(got, want) {
			t.Errorf("got the panic %q, want %q", got, want)
		}
	}
}

func BenchmarkCNNStep(b *testing.B) {
	network, x := fourLayerCNN("relu"), standardNormal(64*28*28, 1)
	parameters, logits, classes := network.Parameters(), make([]float32, 640), make([]int, 64)
	for i := range classes {
		classes[i] = i % 10
	}
	optimizer := optim.NewAdamW(parameters, 1e-3, 0.01)
	for b.Loop() {
		nn.ZeroGrad(parameters)
		network.Train(logits, x, nil)
		nn.CrossEntropy(logits, logits, classes)
		network.Backward(nil, logits, x)
		optimizer.Step()
	}
}

func logitsOf(network nn.Layer, x []float32) []float32 {
	in, out := network.Dims()
	logits := make([]float32, len(x)/in*out)
	network.Forward(logits, x)
	return logits
}

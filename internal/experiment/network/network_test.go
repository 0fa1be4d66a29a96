package network

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/ogive-go/ogive/nn"
	"github.com/ogive-go/ogive/optim"
)

func named(name string) Activation {
	a, err := ParseActivation(name)
	if err != nil {
		panic(err)
	}
	return a
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func normal(n int) []float32 {
	x, rng := make([]float32, n), rand.New(rand.NewPCG(3, 4))
	for i := range x {
		x[i] = float32(rng.NormFloat64())
	}
	return x
}

func TestTrainingFollowsPyTorch(t *testing.T) {
	const inputs, batch, batches, tolerance = 5, 8, 4, 1e-4
	var cases []struct {
		Activation, Norm, Optimizer string
		Outputs                     int
		Rate, Clip, Inference       float64
		Parameters                  [][]float32
		X, Y                        []float32
		Losses                      []float64
	}
	file, err := os.ReadFile("testdata/torch.json")
	if err == nil {
		err = json.Unmarshal(file, &cases)
	}
	if err != nil || len(cases) == 0 {
		t.Fatal(err)
	}
	for _, c := range cases {
		shape := Shape{Inputs: inputs, Hidden: []int{7, 6}, Outputs: c.Outputs, Norm: c.Norm}
		if c.Outputs == 1 {
			shape.Loss = SquaredError
		}
		n := New(shape, named(c.Activation), seeded())
		for i, p := range n.Parameters() {
			copy(p.Value, c.Parameters[i])
		}
		optimizer, worst := optim.Optimizer(optim.NewAdam(n.Parameters(), c.Rate)), 0.0
		if c.Optimizer == "sgd" {
			optimizer = optim.NewSGD(n.Parameters(), c.Rate, 0.9)
		}
		for step, want := range c.Losses {
			at := step % batches * batch
			worst = max(worst, math.Abs(n.Learn(c.X[at*inputs:][:batch*inputs], c.Y[at:][:batch], nil)-want))
			if c.Clip > 0 {
				optim.ClipGradNorm(n.Parameters(), c.Clip)
			}
			optimizer.Step()
		}
		out, loss := n.Predict(c.X[:batch*inputs]), 0.0
		for i, y := range c.Y[:batch] {
			if c.Outputs == 1 {
				loss += math.Pow(float64(out[i]-y), 2) / batch
			} else {
				loss -= float64(out[i*c.Outputs+int(y)]) / batch
			}
		}
		worst = max(worst, math.Abs(loss-c.Inference))
		if t.Logf("%s: within %.1e over %d steps", c.Activation, worst, len(c.Losses)); !(worst <= tolerance) {
			t.Errorf("%s: a loss is %g from PyTorch's", c.Activation, worst)
		}
	}
}

func TestEachActivationKeepsTheVariance(t *testing.T) {
	const width, rows = 256, 32
	x := normal(rows * width)
	for _, name := range []string{"relu", "prelu", "gelu", "selu", "tanh", "sigmoid"} {
		n := New(Shape{Inputs: width, Hidden: []int{width, width}, Outputs: 1}, named(name), seeded())
		second, squares := make([]float32, rows*width), 0.0
		nn.NewSequential(n.layers[:3]...).Forward(second, x)
		for _, v := range second {
			squares += float64(v * v)
		}
		if variance := squares / (rows * width); math.Abs(variance-1) > 0.2 {
			t.Errorf("%s: the second layer's variance is %.2f", name, variance)
		}
	}
}

func TestSELUGetsAlphaDropout(t *testing.T) {
	for name, want := range map[string]bool{"selu": true, "elu": false} {
		n := New(Shape{Inputs: 2, Hidden: []int{3}, Outputs: 2, Dropout: 0.1}, named(name), seeded())
		if _, got := n.layers[2].(*nn.AlphaDropout); got != want {
			t.Errorf("%s is followed by %T", name, n.layers[2])
		}
	}
}

func TestRestoreUndoesTraining(t *testing.T) {
	n := New(Shape{Inputs: 3, Hidden: []int{4}, Outputs: 1, Norm: "batch", Loss: AbsoluteError}, named("prelu"), seeded())
	x, y := normal(24), normal(8)
	before := slices.Clone(n.Predict(x))
	n.Save()
	n.Learn(x, y, nil)
	optim.NewAdam(n.Parameters(), 0.1).Step()
	during := slices.Clone(n.Predict(x))
	n.Restore()
	if after := n.Predict(x); !slices.Equal(after, before) || slices.Equal(during, before) {
		t.Errorf("outputs before, during and after: %g, %g, %g", before, during, after)
	}
}

func TestInspectFindsADeadUnit(t *testing.T) {
	for name, want := range map[string][]Units{"relu": {{}, {Dead: 0.25}}, "prelu": {{Learned: []float64{0.25}}, {Learned: []float64{0.25}}}} {
		n := New(Shape{Inputs: 8, Hidden: []int{16, 4}, Outputs: 2}, named(name), seeded())
		n.layers[2].Parameters()[1].Value[2] = -1000 // a bias of the second linear layer
		if got := n.Inspect(normal(800)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestInitsSetTheVarianceOfEveryLayer(t *testing.T) {
	const in, width = 100, 300
	for init, want := range map[string][2]float64{
		"auto": {1.0 / in, 2.0 / width}, "lecun": {1.0 / in, 1.0 / width}, "he": {2.0 / in, 2.0 / width},
		"glorot": {2.0 / (in + width), 1.0 / width}, "uniform": {1.0 / 3 / in, 1.0 / 3 / width},
	} {
		n := New(Shape{Inputs: in, Hidden: []int{width, width}, Outputs: 2, Init: init}, named("relu"), seeded())
		for layer, variance := range want {
			weights, squares := n.Parameters()[2*layer].Value, 0.0
			for _, w := range weights {
				squares += float64(w * w)
			}
			if got := squares / float64(len(weights)); math.Abs(got/variance-1) > 0.05 {
				t.Errorf("%s: layer %d has a variance of %g, want %g", init, layer+1, got, variance)
			}
		}
	}
}

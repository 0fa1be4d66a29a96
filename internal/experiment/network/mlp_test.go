package network

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/nn"
)

func named(name string) Activation {
	if name == "prelu" {
		return PReLU()
	}
	return Fixed(ogive.MustParse(name))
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
		n := New(Shape{Inputs: inputs, Hidden: []int{7, 6}, Outputs: c.Outputs, Norm: c.Norm}, named(c.Activation), seeded())
		for i, p := range n.Parameters() {
			copy(p.Value, c.Parameters[i])
		}
		optimizer, worst := NewOptimizer(n, c.Optimizer, c.Rate, c.Clip), 0.0
		for step, want := range c.Losses {
			at := step % batches * batch
			worst = max(worst, math.Abs(n.Learn(c.X[at*inputs:][:batch*inputs], c.Y[at:][:batch], nil)-want))
			optimizer.Step()
		}
		worst = max(worst, math.Abs(n.Judge(make([]float64, batch), c.X[:batch*inputs], c.Y[:batch])/batch-c.Inference))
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
		nn.NewSequential(n.chain.Layers()[:n.activationsAt[1]]...).Forward(second, x)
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
		if _, got := n.chain.Layers()[2].(*nn.AlphaDropout); got != want {
			t.Errorf("%s is followed by %T", name, n.chain.Layers()[2])
		}
	}
}

func TestRestoreUndoesTraining(t *testing.T) {
	n := New(Shape{Inputs: 3, Hidden: []int{4}, Outputs: 1, Norm: "batch"}, PReLU(), seeded())
	x, y, errors := normal(24), normal(8), make([]float64, 8)
	before := n.Judge(errors, x, y)
	n.Save()
	n.Learn(x, y, nil)
	NewOptimizer(n, "adam", 0.1, 0).Step()
	during := n.Judge(errors, x, y)
	n.Restore()
	if after := n.Judge(errors, x, y); after != before || during == before {
		t.Errorf("losses before, during and after: %g, %g, %g", before, during, after)
	}
}

func TestUnits(t *testing.T) {
	for name, want := range map[string][2][]float64{"relu": {{0, 0.25}, {0, 0}}, "prelu": {{0, 0}, {0, 0}}} {
		n := New(Shape{Inputs: 8, Hidden: []int{16, 4}, Outputs: 2}, named(name), seeded())
		n.linears[1].Parameters()[1].Value[2] = -1000
		if dead, saturated := n.Units(normal(800)); !slices.Equal(dead, want[0]) || !slices.Equal(saturated, want[1]) {
			t.Errorf("%s: dead %v and saturated %v, want %v", name, dead, saturated, want)
		}
	}
}

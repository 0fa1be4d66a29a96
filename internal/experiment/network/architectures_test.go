package network

import (
	"math"
	"slices"
	"testing"

	"github.com/ogive-go/ogive/nn"
	"github.com/ogive-go/ogive/optim"
)

// smallShapes has each architecture, on images whose sides divide neither by the pooling nor into patches.
func smallShapes(t *testing.T) []Shape {
	t.Helper()
	image := nn.ImageShape{Channels: 3, Height: 9, Width: 7}
	shapes := []Shape{
		{Hidden: []int{24, 20}}, {Hidden: []int{24, 40}, Residual: true, Norm: "layer"},
		{Arch: CNN, Channels: []int{12, 12, 20}}, {Arch: CNN, Channels: []int{12, 20}, Norm: "rms"},
		{Arch: Encoder, Width: 12, Heads: 2, Patch: 4}, {Arch: Decoder, Width: 12, Heads: 3, Context: 6, Norm: "rms"},
	}
	for i, s := range shapes {
		s, err := s.Complete()
		if s.Inputs, s.Image, s.Outputs = image.Len(), image, 5; err != nil || s.Fit() != nil {
			t.Fatalf("%+v: %v", s, err)
		}
		shapes[i] = s
	}
	return shapes
}

func someExamples(s Shape) (x, y []float32) {
	const examples = 4
	classes := func(n, step int) (values []float32) {
		for i := range n {
			values = append(values, float32(i*step/2%s.Outputs))
		}
		return values
	}
	if s.Arch == Decoder {
		return classes(examples*s.Context, 3), classes(examples*s.Context, 7)
	}
	return normal(examples * s.Inputs), classes(examples, 7)
}

func TestGatedUnitsHaveAsManyWeights(t *testing.T) {
	for _, s := range smallShapes(t) {
		var counts []float64
		for _, a := range []Activation{named("gelu"), named("geglu")} {
			count := 0.0
			for _, p := range New(s, a, seeded()).Parameters() {
				if optim.Matrices(p) {
					count += float64(len(p.Value))
				}
			}
			if counts = append(counts, count); count != s.Size(a.Gated()).Weights {
				t.Errorf("%s: with %v it has %g weights, but counts %g", s.Describe(), a, count, s.Size(a.Gated()).Weights)
			}
		}
		if math.Abs(counts[1]/counts[0]-1) > 0.03 { // half of one channel, in the smallest CNN
			t.Errorf("%s: %g weights, and %g if gated", s.Describe(), counts[0], counts[1])
		}
	}
	nanoGPT := Shape{Arch: Decoder, Layers: 4, Width: 128, Context: 64, Outputs: 65}
	if got := nanoGPT.Widths(true); !slices.Equal(got, []int{341, 341, 341, 341}) {
		t.Errorf("got widths of %v, want two thirds of 512", got)
	}
}

// A step of a known length against the gradient must change the loss by that length times the gradient's norm.
func TestGradientsMatchDifferences(t *testing.T) {
	for _, s := range smallShapes(t) {
		for _, spec := range []string{"gelu", "swiglu", "gated(x*sigmoid(b*x); learn b=1)"} {
			n := New(s, named(spec), seeded())
			x, y := someExamples(s)
			n.Learn(x, y, nil)
			const change = 1e-3
			norm := optim.GradNorm(n.Parameters())
			var direction [][]float32
			for _, p := range n.Parameters() {
				direction = append(direction, slices.Clone(p.Grad))
			}
			lossAfter := func(steps float64) float64 {
				for i, p := range n.Parameters() {
					for k, g := range direction[i] {
						p.Value[k] += float32(steps*change/(norm*norm)) * g
					}
				}
				return n.Learn(x, y, nil)
			}
			if got := (lossAfter(1) - lossAfter(-2)) / 2; math.Abs(got/change-1) > 0.02 {
				t.Errorf("%s: with %s the loss changed by %g, not %g", s.Describe(), spec, got, change)
			}
		}
	}
}

func TestEveryLayerOfActivationsIsInspected(t *testing.T) {
	for _, s := range smallShapes(t) {
		for spec, dead := range map[string]float64{"relu(x-100)": 1, "gated(relu(x-100))": 1, "prelu": 0, "gated(prelu)": 0} {
			a := named(spec)
			n := New(s, a, seeded())
			x, _ := someExamples(s)
			units := n.Inspect(x)
			if layers := len(s.Widths(false)); len(units) != layers || len(n.GradientNorms()) != layers+1 {
				t.Fatalf("%s: %d layers of %s were inspected, and %d gradients", s.Describe(), len(units), spec, len(n.GradientNorms()))
			}
			for _, u := range units {
				if u.Dead != dead || len(u.Learned) != len(a.Learned()) {
					t.Errorf("%s: a layer of %s has %+v", s.Describe(), spec, u)
				}
			}
		}
	}
}

func TestActivationsStartFromTheSameWeights(t *testing.T) {
	for _, s := range smallShapes(t) {
		s.Init = "he"
		others := []string{"tanh"}
		if s.Layers > 0 { // a Transformer's attention and embeddings do not depend on the gating
			others = append(others, "swiglu")
		}
		for _, spec := range others {
			values := map[string][]float32{}
			for _, p := range New(s, named(spec), seeded()).Parameters() {
				values[p.Name] = p.Value
			}
			for _, p := range New(s, named("relu"), seeded()).Parameters() {
				if len(values[p.Name]) == len(p.Value) && !slices.Equal(values[p.Name], p.Value) {
					t.Errorf("%s: %s differs with %s", s.Describe(), p.Name, spec)
				}
			}
		}
	}
}

func TestADecoderCannotSeeAhead(t *testing.T) {
	s := smallShapes(t)[5]
	n, x := New(s, named("gelu"), seeded()), []float32{0, 1, 2, 3, 4, 0}
	before := slices.Clone(n.Predict(x))
	x[4] = 1
	if after, seen := n.Predict(x), 4*s.Outputs; !slices.Equal(after[:seen], before[:seen]) || slices.Equal(after[seen:], before[seen:]) {
		t.Errorf("changing the fifth token changed %v into %v", before, after)
	}
}

func TestPatchesOverhangWithZeros(t *testing.T) {
	got := normal(16)
	patches{nn.ImageShape{Channels: 1, Height: 3, Width: 3}, 2}.Forward(got, []float32{1, 2, 3, 4, 5, 6, 7, 8, 9})
	if want := []float32{1, 2, 4, 5, 3, 0, 6, 0, 7, 8, 0, 0, 9, 0, 0, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

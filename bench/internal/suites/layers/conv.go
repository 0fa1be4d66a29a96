package layers

import (
	"fmt"
	"math/rand/v2"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/peer"
	"github.com/ogive-go/ogive/internal/engine/isa"
	"github.com/ogive-go/ogive/nn"
)

// A Sliding is a convolution or a pooling layer, on a batch of square images.
type Sliding struct {
	Layer                 string // Conv2d, MaxPool2d or AvgPool2d
	Images, Side, In, Out int
	Size, Stride, Padding int
}

// SlidingGaps are the cases of the gaps suite, and the first of the conv suite.
var SlidingGaps = []Sliding{
	{"Conv2d", 8, 32, 3, 24, 5, 1, 2}, {"Conv2d", 8, 17, 13, 37, 3, 2, 1}, {"Conv2d", 8, 28, 16, 1, 3, 1, 1}, {"Conv2d", 1, 14, 96, 40, 1, 1, 0},
	{"MaxPool2d", 8, 27, 20, 20, 3, 2, 1}, {"AvgPool2d", 8, 32, 3, 3, 2, 2, 0},
}

var moreSlidingCases = []Sliding{
	{"Conv2d", 32, 28, 1, 16, 3, 1, 1}, {"Conv2d", 32, 28, 1, 6, 5, 1, 2}, {"Conv2d", 8, 64, 3, 3, 3, 1, 1}, {"Conv2d", 1, 224, 3, 64, 7, 2, 3},
	{"Conv2d", 8, 32, 3, 96, 4, 4, 0}, {"Conv2d", 16, 28, 11, 22, 3, 1, 1}, {"Conv2d", 8, 19, 33, 17, 7, 1, 3},
	{"Conv2d", 2, 56, 64, 64, 3, 1, 1}, {"Conv2d", 2, 56, 64, 128, 3, 2, 1}, {"Conv2d", 2, 56, 64, 256, 1, 1, 0}, {"Conv2d", 4, 28, 128, 256, 1, 2, 0},
	{"Conv2d", 1, 14, 256, 256, 3, 1, 1}, {"Conv2d", 8, 7, 256, 256, 3, 1, 1}, {"Conv2d", 64, 4, 64, 64, 3, 1, 1}, {"Conv2d", 64, 1, 128, 128, 1, 1, 0},
	{"MaxPool2d", 32, 28, 16, 16, 2, 2, 0}, {"MaxPool2d", 1, 112, 64, 64, 3, 2, 1}, {"AvgPool2d", 8, 28, 64, 64, 2, 2, 0},
}

func convSuite() measure.Suite {
	s := measure.Suite{Name: "conv", Title: "Convolutions and pooling (images × height × width × channels), float32", Unit: measure.PerFlop, HalfRounds: true}
	for _, training := range []bool{false, true} {
		for _, list := range [][]Sliding{SlidingGaps, moreSlidingCases} {
			for _, l := range list {
				s.Cases = append(s.Cases, l.NewCase(training))
			}
		}
	}
	t, torch := lineups()[0], peer.PyTorch.LimitedTo(isa.Current().String())
	s.Contenders, s.Ratios = []measure.Contender{t.ogive, torch}, []measure.Ratio{t.over("over PyTorch", torch, measure.EachAtLeast(1))}
	return s
}

// NewCase returns the case of a forward pass or, in training, of a forward and a backward pass, which count as
// three forward passes. A convolution has two operations for each product in its definition, and pooling one for each tap.
func (l Sliding) NewCase(training bool) measure.Case {
	side := (l.Side+2*l.Padding-l.Size)/l.Stride + 1
	in, out := []int{l.Images, l.Side, l.Side, l.In}, []int{l.Images, side, side, l.Out}
	op, method := fmt.Sprint(l.Layer, "_", l.Size, "_", l.Stride, "_", l.Padding), "Forward"
	operations := int64(l.Images * side * side * l.Out * l.Size * l.Size)
	if l.Layer == "Conv2d" {
		operations *= 2 * int64(l.In)
	}
	if training {
		op, method, operations = op+"_train", "Train+Backward", 3*operations
	}
	return measure.Case{
		Function: l.Layer, Shape: in, Units: operations, KeepOverhead: true,
		Label: fmt.Sprintf("nn.%s.%s %s to %d, %d×%[5]d, stride %d", l.Layer, method, measure.FormatShape(in), l.Out, l.Size, l.Stride),
		Build: func([]int) *measure.Workload {
			w := &measure.Workload{Op: op}
			x, layer := w.AddInput(in, (*rand.Rand).NormFloat64), l.newLayer()
			addParameters(w, layer.Parameters())
			if training {
				train(w, layer, x, out)
			} else {
				infer(w, layer, x, out)
			}
			return w
		},
	}
}

func (l Sliding) newLayer() nn.Layer {
	in, window := nn.ImageShape{Channels: l.In, Height: l.Side, Width: l.Side}, nn.Window{Size: l.Size, Stride: l.Stride, Padding: l.Padding}
	switch l.Layer {
	case "MaxPool2d":
		return nn.NewMaxPool2d(in, window)
	case "AvgPool2d":
		return nn.NewAvgPool2d(in, window)
	}
	return nn.NewConv2d(in, l.Out, window, nn.LeCun, rand.New(rand.NewPCG(1, 0)))
}

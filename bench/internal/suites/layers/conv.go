package layers

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/peer"
	"github.com/ogive-go/ogive/nn"
)

// An ImageLayer is a layer of package nn on a batch of square images.
type ImageLayer struct {
	Layer                 string // its type
	Images, Side, In, Out int
	Size, Stride, Padding int
}

// ImageGaps are the cases of the gaps suite, and the first of the conv suite.
var ImageGaps = []ImageLayer{
	{"Conv2d", 8, 32, 3, 24, 5, 1, 2}, {"Conv2d", 8, 17, 13, 37, 3, 2, 1}, {"Conv2d", 8, 28, 16, 1, 3, 1, 1}, {"Conv2d", 1, 14, 96, 40, 1, 1, 0},
	{"Conv2d", 32, 28, 1, 6, 5, 1, 2}, {"Conv2d", 1, 224, 3, 64, 7, 2, 3}, {"Conv2d", 8, 19, 33, 17, 7, 1, 3}, {"Conv2d", 2, 56, 64, 64, 3, 1, 1},
	{"Conv2d", 1, 14, 256, 256, 3, 1, 1}, {"Conv2d", 64, 4, 64, 64, 3, 1, 1},
	{"MaxPool2d", 8, 27, 20, 20, 3, 2, 1}, {"MaxPool2d", 32, 28, 16, 16, 2, 2, 0}, {"AvgPool2d", 8, 32, 3, 3, 2, 2, 0},
	{"GlobalAvgPool2d", 8, 7, 300, 300, 7, 1, 0}, {"BatchNorm2d", 8, 27, 20, 20, 1, 1, 0},
}

var moreImageLayers = []ImageLayer{
	{"Conv2d", 32, 28, 1, 16, 3, 1, 1}, {"Conv2d", 8, 64, 3, 3, 3, 1, 1}, {"Conv2d", 1, 300, 1, 1, 5, 1, 0}, {"Conv2d", 8, 32, 3, 96, 4, 4, 0},
	{"Conv2d", 16, 28, 11, 22, 3, 1, 1}, {"Conv2d", 4, 45, 24, 40, 5, 2, 2}, {"Conv2d", 1, 100, 32, 3, 1, 1, 0},
	{"Conv2d", 2, 56, 64, 128, 3, 2, 1}, {"Conv2d", 2, 56, 64, 256, 1, 1, 0}, {"Conv2d", 4, 28, 128, 256, 1, 2, 0},
	{"Conv2d", 1, 7, 512, 512, 3, 1, 1}, {"Conv2d", 8, 7, 256, 256, 3, 1, 1}, {"Conv2d", 1, 7, 1024, 256, 1, 1, 0}, {"Conv2d", 64, 1, 128, 128, 1, 1, 0},
	{"MaxPool2d", 1, 112, 64, 64, 3, 2, 1}, {"MaxPool2d", 8, 65, 1, 1, 2, 2, 0}, {"MaxPool2d", 2, 20, 128, 128, 5, 1, 2},
	{"AvgPool2d", 8, 28, 64, 64, 2, 2, 0}, {"AvgPool2d", 4, 35, 48, 48, 3, 1, 1}, {"GlobalAvgPool2d", 4, 64, 3, 3, 64, 1, 0},
	{"BatchNorm2d", 4, 100, 3, 3, 1, 1, 0}, {"BatchNorm2d", 2, 56, 64, 64, 1, 1, 0}, {"BatchNorm2d", 1, 7, 512, 512, 1, 1, 0},
}

func convSuite() measure.Suite {
	var cases []measure.Case
	for _, training := range []bool{false, true} {
		for _, l := range slices.Concat(ImageGaps, moreImageLayers) {
			cases = append(cases, l.NewCase(training))
		}
	}
	rivals := measure.Against(peer.PyTorch, peer.OneDNN, peer.ONNXRuntime)
	s := measure.Versus("conv", "Layers on images (images × height × width × channels), float32", cases, measure.OneThread, rivals,
		measure.EachAtLeast(1), measure.MeanAtLeast(1))
	s.Unit, s.HalfRounds = measure.PerFlop, true
	return s
}

// NewCase returns the case of a forward pass or, in training, of a forward and a backward pass, which count as
// three forward passes. A convolution has two operations for each product in its definition, and another layer one for each tap.
func (l ImageLayer) NewCase(training bool) measure.Case {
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
		Label: fmt.Sprintf("nn.%s.%s %s%s", l.Layer, method, measure.FormatShape(in), l.settings()),
		Build: func([]int) *measure.Workload {
			w := &measure.Workload{Op: op}
			x, layer := w.AddInput(in, (*rand.Rand).NormFloat64), l.newLayer()
			addParameters(w, layer.Parameters())
			if training {
				train(w, layer, x, out)
			} else {
				layer.Freeze()
				infer(w, layer, x, out)
			}
			return w
		},
	}
}

// settings ends the label of a case.
func (l ImageLayer) settings() string {
	window := fmt.Sprintf(", %d×%[1]d, stride %d", l.Size, l.Stride)
	switch l.Layer {
	case "Conv2d":
		return fmt.Sprint(" to ", l.Out, window)
	case "MaxPool2d", "AvgPool2d":
		return window
	}
	return ""
}

func (l ImageLayer) newLayer() interface {
	nn.Layer
	Freeze()
} {
	in, window := nn.ImageShape{Channels: l.In, Height: l.Side, Width: l.Side}, nn.Window{Size: l.Size, Stride: l.Stride, Padding: l.Padding}
	switch l.Layer {
	case "MaxPool2d":
		return nn.NewMaxPool2d(in, window)
	case "AvgPool2d":
		return nn.NewAvgPool2d(in, window)
	case "GlobalAvgPool2d":
		return nn.NewGlobalAvgPool2d(in)
	case "BatchNorm2d":
		return nn.NewBatchNorm2d(l.In)
	}
	return nn.NewConv2d(in, l.Out, window, nn.LeCun, rand.New(rand.NewPCG(1, 0)))
}

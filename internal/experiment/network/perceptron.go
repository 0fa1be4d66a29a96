package network

import (
	"fmt"
	"strconv"

	"github.com/ogive-go/ogive/nn"
)

// perceptron is a multilayer perceptron. With Residual, a linear layer first takes the inputs to the width of
// the first hidden layer. Each hidden layer is then a branch, which a second linear layer brings back to that width.
var perceptron = architecture{
	flags:    []string{"hidden", "residual"},
	defaults: Shape{Hidden: []int{128, 128}, Norm: "none"},
	norms:    Norms,
	widths:   func(s Shape) []int { return s.Hidden },
	size:     perceptronSize,
	build:    buildPerceptron,
	describe: describePerceptron,
}

func perceptronSize(s Shape, widths []int, projections float64) Size {
	in := float64(s.Inputs)
	z := Size{Values: in}
	if s.Residual {
		z.addLinear(in, float64(s.Hidden[0]), 1)
		in = float64(s.Hidden[0])
	}
	for _, width := range widths {
		z.addLinear(in, projections*float64(width), 1)
		if z.addBlock(s, float64(width), projections); s.Residual {
			z.addLinear(float64(width), in, 1)
		} else {
			in = float64(width)
		}
	}
	z.addLinear(in, float64(s.Outputs), 1)
	return z
}

func buildPerceptron(b *builder, widths []int) (layers []nn.Layer) {
	linear := func(in, out int, gain float64) nn.Layer { return nn.NewLinear(in, out, b.init(nn.Normal(gain)), b.rng) }
	hidden := func(in, width int, gain float64) []nn.Layer {
		return append([]nn.Layer{b.watch(linear(in, b.activation.projections()*width, gain))}, b.block(width, b.Dropout)...)
	}
	in, gain := b.Inputs, 1.0
	if b.Residual {
		layers, in = append(layers, linear(in, b.Hidden[0], 1)), b.Hidden[0]
	}
	for _, width := range widths {
		if b.Residual {
			init := Scaled(b.init(nn.Normal(b.activation.gain)), BranchScale(len(widths)))
			layers = append(layers, nn.NewResidual(append(hidden(in, width, 1), nn.NewLinear(width, in, init, b.rng))...))
		} else {
			layers = append(layers, hidden(in, width, gain)...)
			in, gain = width, b.activation.gain
		}
	}
	return append(layers, b.watch(linear(in, b.Outputs, 1)))
}

func describePerceptron(s Shape) string {
	text := strconv.Itoa(s.Inputs)
	for _, width := range s.Hidden {
		text += " → " + strconv.Itoa(width)
	}
	if text += " → " + strconv.Itoa(s.Outputs); s.Residual {
		text += fmt.Sprintf(", with each hidden layer as a residual branch beside a width of %d", s.Hidden[0])
	}
	return text + s.describeBlock("")
}

// describeBlock ends a description with the norm, the dropout and the initial weights.
func (s Shape) describeBlock(whereDropoutIs string) (text string) {
	if s.Norm != "none" {
		text += ", with " + s.Norm + " normalisation"
	}
	if s.Dropout > 0 {
		text += fmt.Sprintf(", with dropout %g%s (alpha dropout for selu)", s.Dropout, whereDropoutIs)
	}
	return text + s.describeInit()
}

func (s Shape) describeInit() string {
	if s.Init == "auto" {
		return ". Initial weights are scaled to suit each activation."
	}
	return ". Every activation starts from the same weights, drawn by --init " + s.Init + "."
}

// Package gomlx has the suites that time ogive beside the Go backend of GoMLX.
package gomlx

import (
	"slices"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/peer"
	"github.com/ogive-go/ogive/bench/internal/suites/activations"
	"github.com/ogive-go/ogive/bench/internal/suites/layers"
)

// Suites returns the suites against GoMLX.
func Suites() []measure.Suite { return []measure.Suite{goSuite(), goLinearSuite()} }

// functions are the activations that GoMLX has with ogive's default parameters.
var functions = []string{"gelu", "gelu_tanh", "tanh", "sigmoid", "silu", "selu", "softplus", "hardswish", "relu", "relu2"}

func versusGoMLX(name, title string, cases []measure.Case) measure.Suite {
	return measure.Suite{
		Name: name, Title: title, Cases: cases,
		Contenders: []measure.Contender{measure.OneThread, peer.GoMLX, peer.GoMLXSIMD},
		Ratios: []measure.Ratio{
			measure.NewRatio("over default", measure.Against(peer.GoMLX), measure.OneThread, measure.EachAtLeast(1)),
			measure.NewRatio("over SIMD", measure.Against(peer.GoMLXSIMD), measure.OneThread, measure.EachAtLeast(1)),
		},
	}
}

func goSuite() measure.Suite {
	// The SIMD build swaps x and x³ in this derivative, and fails the check.
	derivatives := slices.DeleteFunc(slices.Clone(functions), func(name string) bool { return name == "gelu_tanh" })
	return versusGoMLX("go", "Against GoMLX, float32, 64×1024", slices.Concat(
		activations.Cases(activations.Forward[float32], append(slices.Clone(functions), "softmax"), activations.InL2), activations.Cases(activations.Backward, derivatives, activations.InL2)))
}

func goLinearSuite() measure.Suite {
	var cases []measure.Case
	for _, shape := range [][]int{
		{1, 768, 3072}, {16, 768, 3072}, {512, 768, 3072}, {1, 2048, 5632}, {5, 100, 1000}, {33, 1000, 10}, {1000, 257, 129},
	} {
		c := layers.Linear.NewCase(shape, false)
		c.Label, c.Units, c.KeepOverhead = measure.FormatShape(shape), 2*c.Units, false
		cases = append(cases, c)
	}
	s := versusGoMLX("go-linear", "Linear against GoMLX's fused dense layer, float32, rows×in×out", cases)
	s.Unit = measure.PerFlop
	return s
}

// Package gaps has the suites that time every feature of the library, to find the slowest.
package gaps

import (
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/peer"
	"github.com/ogive-go/ogive/bench/internal/suites/formulas"
	"github.com/ogive-go/ogive/bench/internal/suites/layers"
	"github.com/ogive-go/ogive/bench/internal/tensor"
)

// Suites returns the suites gaps and from-input.
func Suites() []measure.Suite { return []measure.Suite{gapsSuite(), fromInputSuite()} }

// gapsSuite looks for anything that is slow. It covers each feature in each type, and
// cycles through the sizes, layouts and interfaces, since all combinations would take too long.
func gapsSuite() measure.Suite {
	rivals := measure.Against(peer.PyTorch, peer.OneDNN, formulas.Compiled())
	if ogive.ISA() != "portable" { // ONNX Runtime cannot be lowered towards scalar code, as the others can
		rivals = append(rivals, peer.ONNXRuntime)
	}
	s := measure.Versus("gaps", "Every feature, from the worst ratio to the best",
		slices.Concat(activationGaps(), softmaxGaps(), gatedGaps(), preluGaps(), convertGaps(), layerGaps(), layers.StepGaps(), layers.MatMulGaps(), formulas.Gaps(), hugeGaps()),
		measure.OneThread, rivals, measure.EachAtLeast(1))
	s.Contenders = append(s.Contenders, measure.Copy)
	s.Ranked, s.HalfRounds = true, true
	return s
}

// fromInputSuite has the derivatives that PyTorch takes from what its forward pass saved.
// Here it has nothing saved, and so does the same work as ogive.
func fromInputSuite() measure.Suite {
	var cases []measure.Case
	for _, t := range elementTypes {
		s := vector(mediumSize, usual, true)
		for _, function := range []string{"sigmoid", "tanh", "log_sigmoid", "tanhshrink"} {
			cases = append(cases, t.activation(function, true, s))
		}
		cases = append(cases, t.gated("sigmoid", s))
	}
	for i, c := range cases {
		cases[i].Build = func(shape []int) *measure.Workload {
			w := c.Build(shape)
			w.Op += "_unsaved"
			return w
		}
	}
	return measure.Versus("from-input", "Derivatives, when PyTorch too has only the input", cases, measure.OneThread, measure.Against(peer.PyTorch), measure.EachAtLeast(1))
}

var (
	f32, f64, bf16, f16 elementType = casesFor[float32]{}, casesFor[float64]{}, casesFor[ogive.BFloat16]{}, casesFor[ogive.Float16]{}

	elementTypes = []elementType{f32, f64, bf16, f16}
	smallSizes   = []int{1, 7, 100, 1000, 4097}
	passes       = []bool{false, true} // whether it is the backward one
)

const (
	mediumSize = 100_003
	hugeSize   = 50_000_000
)

// cycle indexes a list cyclically. Lists of coprime lengths reach every combination.
func cycle[T any](list []T, step int) T { return list[step%len(list)] }

func vector(size int, l layout, backward bool) setting {
	return setting{shape: []int{size}, layout: l, backward: backward}
}

func activationGaps() (cases []measure.Case) {
	for i, function := range ogive.Names() {
		for pass, backward := range passes {
			step := i + pass
			add := func(t elementType, size int, l layout) {
				cases = append(cases, t.activation(function, (step+len(cases))%3 > 0, vector(size, l, backward)))
			}
			for _, t := range elementTypes {
				add(t, mediumSize, usual)
			}
			add(f32, cycle(smallSizes, step), usual)
			add(cycle(elementTypes[1:], step), cycle(smallSizes, step+2), usual)
			add(cycle([]elementType{f32, f32, f64, f32, bf16}, step), mediumSize, cycle([]layout{subnormal, unaligned, subnormal, inPlace}, step))
		}
	}
	return cases
}

func along(axis int, shape ...int) setting { return setting{shape: shape, axis: axis} }

func (s setting) in(l layout) setting {
	s.layout = l
	return s
}

func (s setting) backwards() setting {
	s.backward = true
	return s
}

func softmaxGaps() (cases []measure.Case) {
	settings := []setting{
		along(0, 7), along(0, 100), along(0, 4097), along(0, mediumSize),
		along(1, 33335, 3), along(1, 14287, 7), along(1, 3031, 33), along(1, 1001, 100), along(1, 25, 4097),
		along(0, 3, 33335), along(0, 1001, 100), along(1, 101, 331, 3), along(1, 7, 21, 681), along(1, 3, 7, 5),
		along(1, 101, 1000).in(unaligned), along(1, 101, 1000).in(inPlace), along(1, 101, 1000).in(subnormal),
	}
	for i, s := range settings {
		for variant := range 4 {
			s.backward = variant%2 == 1
			cases = append(cases, f32.softmax(variant >= 2, s), cycle(elementTypes[1:], i+variant).softmax(variant >= 2, s))
		}
	}
	return cases
}

func gatedGaps() (cases []measure.Case) {
	for _, backward := range passes {
		for i, function := range []string{"silu", "gelu", "relu", "sigmoid"} {
			for _, t := range elementTypes {
				cases = append(cases, t.gated(function, vector(mediumSize, usual, backward)))
			}
			cases = append(cases,
				cycle(elementTypes, i).gated(function, vector(smallSizes[i+1], usual, backward)),
				f32.gated(function, vector(mediumSize, cycle([]layout{subnormal, unaligned}, i), backward)))
		}
	}
	return append(cases, f32.gated("silu", vector(mediumSize, inPlace, false)))
}

func preluGaps() (cases []measure.Case) {
	settings := []setting{
		along(0, 7), along(1, 10, 100), along(0, mediumSize), along(1, 14287, 7), along(1, 101, 1000),
		along(1, 7, 21, 681), along(1, 101, 331, 3), along(1, 101, 1000).in(unaligned), along(1, 101, 1000).in(subnormal),
	}
	for i, s := range settings {
		for pass, backward := range passes {
			s.backward = backward
			cases = append(cases, f32.prelu(s), cycle(elementTypes[1:], i+pass).prelu(s))
		}
	}
	return append(cases, f32.prelu(along(1, 101, 1000).in(inPlace)))
}

func convertGaps() (cases []measure.Case) {
	for i, t := range elementTypes {
		cases = slices.Concat(cases,
			t.conversions(vector(mediumSize, usual, false)),
			t.conversions(vector(smallSizes[i+1], usual, false)),
			t.conversions(vector(mediumSize, cycle([]layout{subnormal, unaligned, unaligned}, i), false)))
	}
	return cases
}

func layerGaps() (cases []measure.Case) {
	for _, training := range passes {
		for _, shape := range [][]int{
			{1, 7, 3}, {5, 100, 1000}, {33, 1000, 10}, {1000, 257, 129}, {1, 4097, 1000}, {7, 1000, 4097}, {4097, 7, 100}, {mediumSize, 100, 1},
		} {
			cases = append(cases, layers.Linear.NewCase(shape, training))
		}
		for _, shape := range [][]int{{1, 7, 3}, {33, 100, 1000}, {1000, 129, 257}} {
			cases = append(cases, layers.Sequential.NewCase(shape, training))
			for i, name := range []string{"FeedForward", "GatedFeedForward"} {
				b := layers.Block{Dim: shape[1], Hidden: shape[2], Gated: i == 1}
				c := b.Inference(shape[0])
				if training {
					c = b.Training(shape[0])
				}
				cases = append(cases, layers.Relabel(c, name, training))
			}
		}
		cases = append(cases, layers.AttentionGaps(training)...)
		for _, l := range layers.ImageGaps {
			c := l.NewCase(training)
			c.Units = int64(tensor.Elements(c.Shape))
			cases = append(cases, c)
		}
		for _, kind := range layers.RowLayers {
			for _, shape := range [][]int{{7, 100}, {14287, 7}, {1001, 100}, {25, 4097}} {
				cases = append(cases, kind.NewCase(shape, training))
			}
		}
	}
	return cases
}

// hugeGaps are few, since each takes seconds.
func hugeGaps() []measure.Case {
	forward, backward := vector(hugeSize, usual, false), vector(hugeSize, usual, true)
	return []measure.Case{
		f32.activation("relu", true, forward),
		f32.activation("sigmoid", false, forward.in(unaligned)),
		f32.activation("silu", false, backward),
		f64.activation("hardswish", true, forward),
		bf16.activation("tanh", true, forward.in(inPlace)),
		f32.softmax(false, along(1, 50_000, 1000)),
		f16.softmax(true, along(1, 50, 1000, 1000)),
		bf16.gated("silu", forward),
		f32.prelu(along(1, 50, 1000, 1000)),
		f32.conversions(forward)[1],
		f32.softmax(false, along(1, 500_000, 100)),
		f32.softmax(false, along(0, 500_000, 100)),
		f32.softmax(true, along(1, 390, 128_256)),
		f32.softmax(false, along(1, 3500, 21, 681)),
		f32.softmax(false, along(1, 50_000, 1000).backwards()),
		bf16.softmax(true, along(1, 390, 128_256).backwards()),
		f32.gated("silu", backward),
		f32.prelu(along(1, 50_000, 1000)),
		f32.prelu(along(1, 50, 1000, 1000).backwards()),
		layers.LayerNorm.NewCase([]int{50_000, 1000}, false),
	}
}

package layers

import (
	"math/rand/v2"
	"strconv"

	"github.com/ogive-go/ogive/bench/internal/gpt"
	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/process"
	"github.com/ogive-go/ogive/bench/internal/tensor"
)

var smallDecoder, largerDecoder = gpt.Shape{Layers: 2, Dim: 64}, gpt.Shape{Layers: 4, Dim: 128}

func decoderSuite() measure.Suite {
	s := measure.Suite{
		Name: "decoder", Title: "Training a decoder on 12 texts of 64 tokens, float32", Unit: measure.PerFlop, HalfRounds: true, ByThreads: true,
		Cases: []measure.Case{decoderCase(smallDecoder), decoderCase(largerDecoder)},
	}
	target := func(shape gpt.Shape, bound float64) measure.Target {
		return measure.EachAtLeast(bound).Only(shape.String(), func(c measure.Case) bool { return c.Label == shape.String() })
	}
	for _, t := range lineups() {
		eager, compiled := t.torch.WithScript("peer_decoder.py"), t.torch.WithScript("peer_decoder_compiled.py").Titled("torch.compile"+t.suffix)
		s.Contenders = append(s.Contenders, t.ogive, eager, compiled, t.atPeak)
		s.Ratios = append(s.Ratios,
			measure.NewRatio("over PyTorch"+t.suffix, measure.Against(eager, compiled), t.ogive, target(smallDecoder, 1.8), target(largerDecoder, 1.4)),
			t.over("of peak", t.atPeak))
	}
	return s
}

// decoderCase trains from the same weights in every call. Its inputs are the texts and the parameters, and its output is the losses.
func decoderCase(shape gpt.Shape) measure.Case {
	const steps = 10
	return measure.Case{Function: "decoder", Label: shape.String(), Units: steps * shape.Flops(), KeepOverhead: true, Build: func([]int) *measure.Workload {
		w, model := &measure.Workload{Op: "decoder"}, gpt.New(shape, rand.New(rand.NewPCG(1, 0)))
		texts := w.AddInput([]int{steps, gpt.Batch, gpt.Length + 1}, gpt.RandomID)
		restore := addParameters(w, model.Parameters())
		var losses []float32
		w.Output, losses = tensor.NewProduct([]int{steps})
		w.Run = func() {
			restore()
			model.Fit(losses, texts)
		}
		return w
	}}
}

func decoderMemorySuite() measure.Suite {
	s := memorySuite("decoder-memory", "The peak memory of training a decoder for 50 steps")
	for _, shape := range []gpt.Shape{smallDecoder, largerDecoder} {
		layers, dim := strconv.Itoa(shape.Layers), strconv.Itoa(shape.Dim)
		c := process.NewCase(shape.String(), func(f *process.Folder) error {
			f.AddPython("PyTorch", "decoder", layers, dim, "50")
			f.AddPython("PyTorch, no step", "decoder", layers, dim, "0")
			return f.AddTimer("ogive", "bench/internal/gpt/steps", "-layers", layers, "-dim", dim, "-steps", "50")
		})
		c.Function = "decoder"
		s.Cases = append(s.Cases, c)
	}
	return s
}

package layers

import (
	"math/rand/v2"

	"github.com/ogive-go/ogive/bench/internal/cnn"
	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/process"
	"github.com/ogive-go/ogive/bench/internal/tensor"
)

const cnnLabel = "16, 16, 32 and 32 channels"

func cnnSuite() measure.Suite {
	s := measure.Suite{
		Name: "cnn", Title: "Training a CNN on 64 images of 28×28, float32", Unit: measure.PerFlop, HalfRounds: true, ByThreads: true,
		Cases: []measure.Case{cnnCase()},
	}
	for _, t := range lineups() {
		eager, compiled := t.torch.WithScript("peer_cnn.py"), t.torch.WithScript("peer_cnn_compiled.py").Titled("torch.compile"+t.suffix)
		s.Contenders = append(s.Contenders, t.ogive, eager, compiled, t.atPeak)
		s.Ratios = append(s.Ratios,
			measure.NewRatio("over PyTorch"+t.suffix, measure.Against(eager, compiled), t.ogive, measure.EachAtLeast(2)),
			t.over("of peak", t.atPeak))
	}
	return s
}

// cnnCase trains from the same weights in every call. Its inputs are the images and the parameters, and its output is the losses.
func cnnCase() measure.Case {
	const steps = 5
	model := cnn.New(rand.New(rand.NewPCG(1, 0)))
	return measure.Case{Function: "cnn", Label: cnnLabel, Units: steps * model.Flops, KeepOverhead: true, Build: func([]int) *measure.Workload {
		w, model := &measure.Workload{Op: "cnn"}, cnn.New(rand.New(rand.NewPCG(1, 0)))
		images := w.AddInput([]int{steps, cnn.Batch, 1, cnn.Side, cnn.Side}, (*rand.Rand).NormFloat64)
		restore := addParameters(w, model.Parameters())
		var losses []float32
		w.Output, losses = tensor.New[float32]([]int{steps})
		// Rounding moves a few values across ReLU's corner, and Adam magnifies that in the smallest gradients.
		w.Output.Check = func(want []byte) error { return tensor.Compare(losses, tensor.View[float32](want), 1e-3) }
		w.Run = func() {
			restore()
			model.Fit(losses, images)
		}
		return w
	}}
}

func cnnMemorySuite() measure.Suite {
	c := process.NewCase(cnnLabel, func(f *process.Folder) error {
		f.AddPython("PyTorch", "cnn", "50")
		f.AddPython("PyTorch, no step", "cnn", "0")
		return f.AddTimer("ogive", "bench/internal/cnn/steps", "-steps", "50")
	})
	c.Function = "cnn"
	return memorySuite("cnn-memory", "The peak memory of training a CNN for 50 steps", c)
}

package layers

import (
	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/process"
	"github.com/ogive-go/ogive/bench/internal/tensor"
	"github.com/ogive-go/ogive/nn"
)

// addParameters adds a copy of each parameter to w's inputs. restore sets the parameters back to those.
func addParameters(w *measure.Workload, parameters []nn.Parameter) (restore func()) {
	var starts [][]float32
	for _, p := range parameters {
		t, start := tensor.New[float32](p.Shape)
		w.Inputs, starts = append(w.Inputs, t), append(starts, start)
		copy(start, p.Value)
	}
	return func() {
		for i, p := range parameters {
			copy(p.Value, starts[i])
		}
	}
}

// memorySuite compares the peak memory of processes that train a network.
func memorySuite(name, title string, cases ...measure.Case) measure.Suite {
	ogive, torch, imports := process.PeakMemory("ogive"), process.PeakMemory("PyTorch"), process.PeakMemory("PyTorch, no step")
	return measure.Suite{
		Name: name, Title: title, Unit: measure.WholeProcess, HalfRounds: true, Cases: cases,
		Contenders: []measure.Contender{ogive, torch, imports},
		Ratios:     []measure.Ratio{measure.NewRatio("PyTorch over ogive", measure.Against(torch), ogive, measure.EachAtLeast(2))},
	}
}

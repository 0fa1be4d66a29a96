package layers

import (
	"fmt"
	"math/rand/v2"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/tensor"
	"github.com/ogive-go/ogive/nn"
	"github.com/ogive-go/ogive/optim"
)

// StepGaps are the cases of what a training step does around its layers: the lookup of embeddings, the loss and the optimiser.
// peers/torch_steps.py has the same settings.
func StepGaps() (cases []measure.Case) {
	add := func(function string, build func(shape []int) *measure.Workload, shapes ...[]int) {
		for _, shape := range shapes {
			c := measure.NewCase(function, shape, build)
			c.Label = fmt.Sprint(function, " ", measure.FormatShape(shape))
			c.KeepOverhead = tensor.Elements(shape) < measure.KeepOverheadBelow
			cases = append(cases, c)
		}
	}
	add("nn.Embedding.Forward", embeddingWorkload, []int{1, 1000}, []int{77, 100}, []int{1001, 384})
	add("nn.CrossEntropy", crossEntropyWorkload, []int{7, 3}, []int{14287, 7}, []int{1001, 100}, []int{5, 50257})
	add("nn.BinaryCrossEntropy", elementLoss("binary", nn.BinaryCrossEntropy), []int{100}, []int{100_003})
	add("nn.MeanSquaredError", elementLoss("squared", nn.MeanSquaredError), []int{100}, []int{100_003})
	// The shapes of the optimisers' cases are the number of parameters and the length of each.
	add("optim.AdamW", optimizerStep("adamw", func(p []nn.Parameter) optim.Optimizer { return optim.NewAdamW(p, 0.1, 0.01) }),
		[]int{200, 33}, []int{3, 33335}, []int{2, 2_000_003})
	add("optim.SGD", optimizerStep("sgd", func(p []nn.Parameter) optim.Optimizer { return optim.NewSGD(p, 0.1, 0) }),
		[]int{3, 33335}, []int{2, 2_000_003})
	return cases
}

// addIndices adds an input of whole numbers below count.
func addIndices(w *measure.Workload, n, count int) []float32 {
	return w.AddInput([]int{n}, func(r *rand.Rand) float64 { return float64(r.IntN(count)) })
}

func embeddingWorkload(shape []int) *measure.Workload {
	const count = 5003
	w := &measure.Workload{Op: "step_embedding"}
	ids := addIndices(w, shape[0], count)
	infer(w, nn.EmbeddingFrom(count, shape[1], w.AddInput([]int{count, shape[1]}, (*rand.Rand).NormFloat64)), ids, shape)
	return w
}

// crossEntropyWorkload computes a loss and its gradient, which is the output.
func crossEntropyWorkload(shape []int) *measure.Workload {
	w := &measure.Workload{Op: "step_classes"}
	logits := w.AddInput(shape, (*rand.Rand).NormFloat64)
	var classes []int
	for _, class := range addIndices(w, shape[0], shape[1]) {
		classes = append(classes, int(class))
	}
	output, gradient := tensor.New[float32](shape)
	w.Output, w.Run = output, func() { nn.CrossEntropy(gradient, logits, classes) }
	return w
}

// elementLoss is crossEntropyWorkload for a loss with a target for each element.
func elementLoss(name string, loss func(dy, y, targets []float32) float64) func(shape []int) *measure.Workload {
	return func(shape []int) *measure.Workload {
		w := &measure.Workload{Op: "step_" + name}
		y, targets := w.AddInput(shape, (*rand.Rand).NormFloat64), w.AddInput(shape, (*rand.Rand).Float64)
		output, gradient := tensor.New[float32](shape)
		w.Output, w.Run = output, func() { loss(gradient, y, targets) }
		return w
	}
}

// optimizerStep copies in the weights and their gradients, and takes a step. With the same gradients
// each time, the new weights do not depend on how many steps came before.
func optimizerStep(name string, newOptimizer func([]nn.Parameter) optim.Optimizer) func(shape []int) *measure.Workload {
	return func(shape []int) *measure.Workload {
		w := &measure.Workload{Op: "step_" + name}
		firstWeights, gradients := w.AddInput(shape, (*rand.Rand).NormFloat64), w.AddInput(shape, (*rand.Rand).NormFloat64)
		output, weights := tensor.New[float32](shape)
		_, grad := tensor.New[float32](shape)
		parameters, n := make([]nn.Parameter, shape[0]), shape[1]
		for i := range parameters {
			parameters[i] = nn.Parameter{Value: weights[i*n:][:n], Grad: grad[i*n:][:n]}
		}
		optimizer := newOptimizer(parameters)
		w.Output, w.Run = output, func() {
			copy(weights, firstWeights)
			copy(grad, gradients)
			optimizer.Step()
		}
		return w
	}
}

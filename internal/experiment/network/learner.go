package network

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/nn"
)

// A Loss is what training minimises.
type Loss int

// The losses. The first takes the index of a class as its target, and the others a number.
const (
	CrossEntropy Loss = iota
	SquaredError
	AbsoluteError
)

// A Learner is any network together with its loss. One goroutine uses it at a time.
type Learner struct {
	network         nn.Layer
	loss            Loss
	inputs, outputs int // for each target
	parameters      []nn.Parameter
	state           []nn.Tensor
	saved           [][]float32 // a copy of state
	classes         []int
	out, gradient   []float32
}

// NewLearner returns the Learner of a network that has a target for each example or, if its output is a sequence, for each token.
func NewLearner(network nn.Layer, loss Loss) *Learner {
	l := &Learner{network: network, loss: loss, parameters: network.Parameters(), state: nn.State(network)}
	l.saved = make([][]float32, len(l.state))
	l.inputs, l.outputs = network.Dims()
	if sequence, ok := network.(nn.Positional); ok {
		_, targets := sequence.Positions()
		l.inputs, l.outputs = l.inputs/targets, l.outputs/targets
	}
	return l
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Parameters returns the parameters, in PyTorch's order.
func (l *Learner) Parameters() []nn.Parameter { return l.parameters }

// Learn adds the gradient of a batch's mean loss to the parameters' gradients, and returns that loss.
func (l *Learner) Learn(x, y []float32, rng *rand.Rand) (loss float64) {
	l.out, l.gradient = resized(l.out, len(y)*l.outputs), resized(l.gradient, len(y)*l.outputs)
	l.network.Train(l.out, x, rng)
	switch l.loss {
	case CrossEntropy:
		l.classes = resized(l.classes, len(y))
		for i, class := range y {
			l.classes[i] = int(class)
		}
		loss = nn.CrossEntropy(l.gradient, l.out, l.classes)
	case SquaredError:
		loss = nn.MeanSquaredError(l.gradient, l.out, y)
	case AbsoluteError:
		loss = meanAbsoluteError(l.gradient, l.out, y)
	}
	l.network.Backward(nil, l.gradient, x)
	return loss
}

func meanAbsoluteError(gradient, out, targets []float32) (loss float64) {
	n := float64(len(targets))
	for i, target := range targets {
		residual := float64(out[i]) - float64(target)
		loss, gradient[i] = loss+math.Abs(residual)/n, float32(math.Copysign(1/n, residual))
	}
	return loss
}

// Predict returns the log-probabilities of the classes, or the number, for each target of the examples in x. The next call reuses the slice.
func (l *Learner) Predict(x []float32) []float32 {
	rows := len(x) / l.inputs
	l.out = resized(l.out, rows*l.outputs)
	l.network.Forward(l.out, x)
	if l.loss == CrossEntropy {
		ogive.LogSoftmax(l.out, l.out, []int{rows, l.outputs}, 1)
	}
	return l.out
}

// Save keeps a copy of the parameters and the running statistics, for Restore.
func (l *Learner) Save() {
	for i, tensor := range l.state {
		l.saved[i] = resized(l.saved[i], tensor.Len())
		tensor.Read(l.saved[i])
	}
}

// Restore returns to the last Save.
func (l *Learner) Restore() {
	for i, tensor := range l.state {
		tensor.Write(l.saved[i])
	}
}

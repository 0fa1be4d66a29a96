package hf

import (
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/nn"
)

// A projection is a linear layer in a checkpoint, which has been checked but not yet read.
type projection struct {
	in, out     int
	firstOutput int  // where its outputs start, if its tensors hold several projections
	transposed  bool // the weight has the shape [in, out]
	// Each has a tensor for each module. The outputs of several modules follow one another.
	weights, biases []*tensor
}

// find looks up, checks and adds the tensors of module, which has the given number of outputs in all.
func (p *projection) find(c *checkpoint, module string, outputs int, biased bool) error {
	shape := []int64{int64(outputs), int64(p.in)}
	if p.transposed {
		slices.Reverse(shape)
	}
	weight, err := c.tensor(module+".weight", shape...)
	if p.weights = append(p.weights, weight); err != nil || !biased {
		return err
	}
	bias, err := c.tensor(module+".bias", int64(outputs))
	p.biases = append(p.biases, bias)
	return err
}

// joined returns one projection with the outputs of all the parts, if their weights are of one type and not too many.
func joined(parts ...projection) (whole projection, ok bool) {
	whole.in = parts[0].in
	for _, p := range parts {
		if p.transposed || p.weights[0].DType != parts[0].weights[0].DType || whole.out+p.out > maxElements/2/p.in {
			return projection{}, false
		}
		whole.out, whole.weights, whole.biases = whole.out+p.out, append(whole.weights, p.weights...), append(whole.biases, p.biases...)
	}
	return whole, true
}

// size returns the bytes that the projection takes in memory, where its outputs are padded to whole panels.
func (p projection) size() int64 {
	const bytesPerBias = 8 // with its gradient
	return int64(p.in+1)*int64(intmath.RoundUp(p.out, gemm.PanelWidth))*p.weights[0].heldSize() + int64(p.out)*bytesPerBias
}

func (p projection) read() (*nn.Linear, error) {
	var bias []float32
	for _, t := range p.biases {
		values, err := t.floats(t.len())
		if err != nil {
			return nil, err
		}
		bias = append(bias, values...)
	}
	if bias != nil {
		bias = bias[p.firstOutput:][:p.out]
	}
	return dtypes[p.weights[0].DType].readLinear(p, bias)
}

func readLinear[T ogive.Float](p projection, bias []float32) (*nn.Linear, error) {
	return nn.ReadLinear(p.in, p.out, p.transposed, func(dst []T, first int) error {
		first += p.firstOutput * p.in
		for _, t := range p.weights {
			if n := min(len(dst), t.len()-first); n > 0 {
				if err := read(t, dst[:n], first); err != nil {
					return err
				}
				dst, first = dst[n:], first+n
			}
			first -= t.len()
		}
		return nil
	}, bias)
}

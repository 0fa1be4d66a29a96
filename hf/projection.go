package hf

import (
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/nn"
)

// A projection is a linear layer in a checkpoint, which has been checked but not yet read.
type projection struct {
	in, out      int
	firstOutput  int  // where its outputs start, if its tensors hold several projections
	transposed   bool // the weight has the shape [in, out]
	weight, bias *tensor
}

// find looks up and checks the tensors of module, which has the given number of outputs in all.
func (p *projection) find(c *checkpoint, module string, outputs int, biased bool) (err error) {
	shape := []int64{int64(outputs), int64(p.in)}
	if p.transposed {
		slices.Reverse(shape)
	}
	if p.weight, err = c.tensor(module+".weight", shape...); err == nil && biased {
		p.bias, err = c.tensor(module+".bias", int64(outputs))
	}
	return err
}

func (p projection) read() (linear *nn.Linear, err error) {
	var bias []float32
	if p.bias != nil {
		if bias, err = p.bias.floats(p.firstOutput, p.out); err != nil {
			return nil, err
		}
	}
	return dtypes[p.weight.DType].readLinear(p, bias)
}

func readLinear[T ogive.Float](p projection, bias []float32) (*nn.Linear, error) {
	readWeight := func(dst []T, first int) error { return read(p.weight, dst, p.firstOutput*p.in+first) }
	return nn.ReadLinear(p.in, p.out, p.transposed, readWeight, bias)
}

package hf

import (
	"fmt"
	"math"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/file/safetensors"
	"github.com/ogive-go/ogive/nn"
)

// A tensor is an entry of a shard.
type tensor struct {
	safetensors.Tensor
	label string // for errors
}

// A dtype has the code for one element type.
type dtype struct {
	size   int64
	bias   func(p projection) ([]float32, error)
	linear func(p projection, bias []float32) (*nn.Linear, error)
}

var dtypes = map[string]dtype{
	"BF16": {2, readBias[ogive.BFloat16], readLinear[ogive.BFloat16]},
	"F16":  {2, readBias[ogive.Float16], readLinear[ogive.Float16]},
	"F32":  {4, readBias[float32], readLinear[float32]},
	"F64":  {8, readBias[float64], readLinear[float64]},
}

// maxElements bounds the memory that a tensor can take.
const maxElements = min(math.MaxInt32, math.MaxInt/8)

func (t *tensor) check(shape []int64) error {
	d, ok := dtypes[t.DType]
	if !ok {
		return fmt.Errorf("%s has type %.20q, not BF16, F16, F32 or F64: the checkpoint is quantised or damaged", t.label, t.DType)
	}
	if !slices.Equal(t.Shape, shape) {
		return fmt.Errorf("%s has shape %v, but config.json implies %v", t.label, t.Shape[:min(len(t.Shape), 8)], shape)
	}
	elements := int64(1)
	for _, n := range shape {
		elements *= n
	}
	if elements > maxElements {
		return fmt.Errorf("%s has %d elements, and the limit is %d", t.label, elements, maxElements)
	}
	if t.Bytes() != elements*d.size {
		return fmt.Errorf("%s has offsets that span %d bytes, but its shape %v needs %d", t.label, t.Bytes(), shape, elements*d.size)
	}
	return nil
}

// read fills dst with the elements of t from index on.
func read[T ogive.Float](t *tensor, dst []T, index int) error {
	if err := safetensors.Read(t.Tensor, dst, int64(index)); err != nil {
		return fmt.Errorf("%s: %w", t.label, err)
	}
	return nil
}

func readLinears(projections []projection) (linears []*nn.Linear, err error) {
	for _, p := range projections {
		var bias []float32
		if p.bias != nil {
			if bias, err = dtypes[p.bias.DType].bias(p); err != nil {
				return nil, err
			}
		}
		linear, err := dtypes[p.weight.DType].linear(p, bias)
		if err != nil {
			return nil, err
		}
		linears = append(linears, linear)
	}
	return linears, nil
}

func readBias[T ogive.Float](p projection) ([]float32, error) {
	stored, bias := make([]T, p.out), make([]float32, p.out)
	err := read(p.bias, stored, p.first)
	ogive.Convert(bias, stored)
	return bias, err
}

func readLinear[T ogive.Float](p projection, bias []float32) (*nn.Linear, error) {
	return nn.ReadLinear(p.in, p.out, p.transposed, func(dst []T, first int) error { return read(p.weight, dst, p.first*p.in+first) }, bias)
}

package hf

import (
	"fmt"
	"math"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/file/safetensors"
	"github.com/ogive-go/ogive/nn"
)

// A tensor is a tensor in an open shard.
type tensor struct {
	safetensors.Tensor
	label string // the file and the tensor, as error messages name them
}

// A dtype is a type in which tensors are stored, with the functions that read it.
type dtype struct {
	size       int64 // of an element, in bytes
	readFloats func(t *tensor, index, n int) ([]float32, error)
	readLinear func(p projection, bias []float32) (*nn.Linear, error)
}

// dtypes is keyed by the names that safetensors uses.
var dtypes = map[string]dtype{
	"BF16": {2, readFloats[ogive.BFloat16], readLinear[ogive.BFloat16]},
	"F16":  {2, readFloats[ogive.Float16], readLinear[ogive.Float16]},
	"F32":  {4, readFloats[float32], readLinear[float32]},
	"F64":  {8, readFloats[float64], readLinear[float64]},
}

// maxElements bounds the memory that a tensor can take.
const maxElements = min(math.MaxInt32, math.MaxInt/8)

// check returns an error unless t holds floats in the given shape.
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

// floats returns n elements of t from index on, as float32.
func (t *tensor) floats(index, n int) ([]float32, error) {
	return dtypes[t.DType].readFloats(t, index, n)
}

func readFloats[T ogive.Float](t *tensor, index, n int) ([]float32, error) {
	stored, values := make([]T, n), make([]float32, n)
	err := read(t, stored, index)
	ogive.Convert(values, stored)
	return values, err
}

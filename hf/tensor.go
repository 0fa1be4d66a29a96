package hf

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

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
	size          int64 // of an element, in bytes
	readLinear    func(p projection, bias []float32) (*nn.Linear, error)
	readEmbedding func(t *tensor) (*nn.Embedding, error)
}

// dtypes is keyed by the names that safetensors uses.
var dtypes = map[string]dtype{
	"BF16": dtypeOf[ogive.BFloat16](),
	"F16":  dtypeOf[ogive.Float16](),
	"F32":  dtypeOf[float32](),
	"F64":  dtypeOf[float64](),
}

func dtypeOf[T ogive.Float]() dtype {
	return dtype{int64(unsafe.Sizeof(T(0))), readLinear[T], readEmbedding[T]}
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
		return fmt.Errorf("%s has shape %v, but config.json implies %v", t.label, t.Shape, shape)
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

// len returns the number of elements of a tensor that has been checked.
func (t *tensor) len() int {
	n := 1
	for _, size := range t.Shape {
		n *= int(size)
	}
	return n
}

// read fills dst with the elements of t from index on.
func read[T ogive.Float](t *tensor, dst []T, index int) error {
	return t.labelled(safetensors.Read(t.Tensor, dst, int64(index)))
}

// floats returns the first n elements of t, as float32.
func (t *tensor) floats(n int) ([]float32, error) {
	values := make([]float32, n)
	return values, t.labelled(t.ReadFloats(values, 0))
}

func (t *tensor) labelled(err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", t.label, err)
	}
	return nil
}

func readEmbedding[T ogive.Float](t *tensor) (*nn.Embedding, error) {
	return nn.ReadEmbedding(int(t.Shape[0]), int(t.Shape[1]), func(dst []T, first int) error { return read(t, dst, first) })
}

// heldSize returns the bytes that an element of t takes in a model. float64 becomes float32.
func (t *tensor) heldSize() int64 { return min(dtypes[t.DType].size, floatSize) }

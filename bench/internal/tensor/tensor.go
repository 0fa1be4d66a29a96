// Package tensor allocates the data of benchmarks, and compares the contenders' outputs.
package tensor

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"unsafe"

	"github.com/ogive-go/ogive"
)

// A Tensor is row-major data of any element type, as a worker receives it.
type Tensor struct {
	DType string `json:"dtype"`
	Shape []int  `json:"shape"`
	// Offset is how many bytes past a page boundary the data starts.
	Offset int    `json:"offset"`
	Bytes  []byte `json:"-"`
	// Check checks the contents against the bytes of a tensor like this one.
	Check func(want []byte) error `json:"-"`
}

// New allocates on a page boundary, as the workers do.
func New[T ogive.Float](shape []int) (Tensor, []T) { return NewAt[T](shape, 0) }

// NewAt allocates offset bytes past a page boundary.
func NewAt[T ogive.Float](shape []int, offset int) (Tensor, []T) {
	size, page := Elements(shape)*SizeOf[T](), os.Getpagesize()
	bytes := make([]byte, size+page+offset)
	skip := offset + int(-uintptr(unsafe.Pointer(&bytes[0]))%uintptr(page))
	bytes = bytes[skip : skip+size]
	data := View[T](bytes)
	dtype, tolerance := DescribeType[T]()
	agrees := func(want []byte) error { return Compare(data, View[T](want), tolerance) }
	return Tensor{dtype, shape, offset, bytes, agrees}, data
}

// NewProduct is for the results of long float32 sums, which depend on their order.
func NewProduct(shape []int) (Tensor, []float32) {
	t, data := New[float32](shape)
	t.Check = func(want []byte) error { return Compare(data, View[float32](want), ProductTolerance) }
	return t, data
}

// ProductTolerance is how far the results of float32 matrix products may differ.
const ProductTolerance = 5e-5

// CompareInTwoParts returns a check for data whose elements from split on are sums over
// rows, and so are larger: each part is compared on its own scale.
func CompareInTwoParts[T ogive.Float](data []T, split int, tolerance float64) func(want []byte) error {
	return func(want []byte) error {
		w := View[T](want)
		return errors.Join(Compare(data[:split], w[:split], tolerance), Compare(data[split:], w[split:], tolerance))
	}
}

// Random returns the same values whenever the seed is the same.
func Random[T ogive.Float](shape []int, seed uint64, draw func(*rand.Rand) float64) (Tensor, []T) {
	t, data := New[T](shape)
	Fill(data, seed, draw)
	return t, data
}

// Fill sets data to values from draw, which depend only on the seed.
func Fill[T ogive.Float](data []T, seed uint64, draw func(*rand.Rand) float64) {
	random := rand.New(rand.NewPCG(seed, 0))
	block := make([]float64, blockSize)
	for rest := data; len(rest) > 0; {
		n := min(len(rest), blockSize)
		for i := range n {
			block[i] = draw(random)
		}
		ogive.Convert(rest[:n], block[:n])
		rest = rest[n:]
	}
}

// blockSize is how many elements are held as float64 at a time.
const blockSize = 4096

// DescribeType returns the name of T and how far a peer's results may be from
// ogive's. For float32 that is close enough to tell gelu from gelu_tanh.
func DescribeType[T ogive.Float]() (name string, tolerance float64) {
	switch any(*new(T)).(type) {
	case float64:
		return "float64", 1e-12
	case ogive.BFloat16:
		return "bfloat16", 0x1p-6
	case ogive.Float16:
		return "float16", 0x1p-9
	}
	return "float32", 1e-5
}

// SmallestNormal returns the smallest positive T that is not subnormal.
func SmallestNormal[T ogive.Float]() float64 {
	switch any(*new(T)).(type) {
	case float64:
		return 0x1p-1022
	case ogive.Float16:
		return 0x1p-14
	}
	return 0x1p-126
}

// ErrMismatch means that an output differs from ogive's. The other cases can still be timed.
var ErrMismatch = errors.New("wrong output")

// Compare checks each element to a tolerance that is relative to its own size
// plus the mean size in its block: the peers are imprecise near zero.
// Either side may flush a subnormal result to 0.
func Compare[T ogive.Float](got, want []T, tolerance float64) error {
	flushed := SmallestNormal[T]()
	g, w := make([]float64, blockSize), make([]float64, blockSize)
	for start := 0; start < len(want); start += blockSize {
		n := min(len(want)-start, blockSize)
		ogive.Convert(g[:n], got[start:start+n])
		ogive.Convert(w[:n], want[start:start+n])
		sum := 0.0
		for _, v := range w[:n] {
			sum += math.Abs(v)
		}
		mean := sum / float64(n)
		for i, v := range w[:n] {
			// A NaN or an infinity on either side fails too.
			if near := math.Abs(g[i]-v) <= tolerance*(math.Abs(v)+mean)+flushed; !near || math.IsInf(v, 0) {
				return fmt.Errorf("%w: element %d is %g, but ogive's is %g", ErrMismatch, start+i, g[i], v)
			}
		}
	}
	return nil
}

// View returns the same memory as elements of type T.
func View[T ogive.Float](bytes []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(&bytes[0])), len(bytes)/SizeOf[T]())
}

// SizeOf returns the size of a T in bytes.
func SizeOf[T ogive.Float]() int { return int(unsafe.Sizeof(*new(T))) }

// Elements returns the number of elements in a shape.
func Elements(shape []int) int {
	n := 1
	for _, d := range shape {
		n *= d
	}
	return n
}

// InitialWeight draws uniform weights that keep the variance of a layer's inputs.
func InitialWeight(inputs int) func(*rand.Rand) float64 {
	bound := math.Sqrt(3 / float64(inputs))
	return func(r *rand.Rand) float64 { return bound * (2*r.Float64() - 1) }
}

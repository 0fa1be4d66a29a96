package nn

import (
	"bytes"
	"cmp"
	"sync/atomic"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/file/safetensors"
)

// A form is one way to hold the weights of a weightMatrix.
type form struct {
	weights gemm.Weights // Wᵀ, the right factor of x·Wᵀ, unless there are rows
	rows    rowTable     // if packed in the row layout
	dtype   string       // of either
	plain   []float32    // if thawed
	loan    *loan        // if lent
}

// A layout is the order of packed weights.
type layout bool

const (
	panelLayout layout = false // for matrix products
	rowLayout   layout = true  // for an embedding's lookups, which in panels would take a cache line for each element
)

// weightTypes has a row for each type that weights can be held in, by its name in a safetensors file.
var weightTypes = map[string]struct {
	read func(w *weightMatrix, stored safetensors.Tensor) (form, error)
	// narrow packs float32 values in the type. It reports false if some would have to be rounded.
	narrow func(w *weightMatrix, values []float32) (form, bool)
}{
	safetensors.BFloat16: {readForm[ogive.BFloat16], narrowForm[ogive.BFloat16]},
	safetensors.Float16:  {readForm[ogive.Float16], narrowForm[ogive.Float16]},
	safetensors.Float32:  {readForm[float32], nil},
}

func is16Bits(dtype string) bool {
	return dtype == safetensors.BFloat16 || dtype == safetensors.Float16
}

// formOf packs source, which is Wᵀ. In the row layout it must be stored as W.
func formOf[T ogive.Float](layout layout, source gemm.Source[T]) form {
	f, rows := form{dtype: safetensors.Float32}, copyRows[float32, T]
	switch any(T(0)).(type) {
	case ogive.BFloat16:
		f.dtype, rows = safetensors.BFloat16, copyRows[T, T]
	case ogive.Float16:
		f.dtype, rows = safetensors.Float16, copyRows[T, T]
	}
	if layout == rowLayout {
		f.rows = rows(source)
	} else {
		f.weights = source.Pack()
	}
	return f
}

// sourceOf returns values, which have the shape of w, as a source.
func sourceOf[T ogive.Float](w *weightMatrix, values []T) gemm.Source[T] {
	return gemm.Source[T]{Data: values, Rows: w.in, Columns: w.out, Transposed: true}
}

// untilFailure turns read into the Read of a source. That does nothing after the first error, which failure then returns.
func untilFailure[T ogive.Float](read func(dst []T, first int) error) (readPart func(dst []T, first int), failure func() error) {
	var first atomic.Pointer[error]
	first.Store(new(error))
	failure = func() error { return *first.Load() }
	return func(dst []T, index int) {
		if none := first.Load(); *none == nil {
			if err := read(dst, index); err != nil {
				first.CompareAndSwap(none, new(err))
			}
		}
	}, failure
}

func readForm[T ogive.Float](w *weightMatrix, stored safetensors.Tensor) (form, error) {
	stored, checkSum := stored.Summing()
	read, failure := untilFailure(func(dst []T, first int) error { return safetensors.Read(stored, dst, int64(first)) })
	source := sourceOf[T](w, nil)
	source.Read = read
	f := formOf(w.layout, source)
	return f, cmp.Or(failure(), checkSum())
}

func narrowForm[T ogive.Float](w *weightMatrix, values []float32) (form, bool) {
	narrow, widened := make([]T, len(values)), make([]float32, w.in)
	for row := range w.out {
		from, to := row*w.in, (row+1)*w.in
		ogive.Convert(narrow[from:to], values[from:to])
		ogive.Convert(widened, narrow[from:to])
		if !bytes.Equal(bytesOf(widened), bytesOf(values[from:to])) {
			return form{}, false
		}
	}
	return formOf(w.layout, sourceOf(w, narrow)), true
}

// readRows fills dst with whole rows of W, from the given one on.
func (f *form) readRows(dst []float32, first, in int) {
	switch {
	case f.plain != nil:
		copy(dst, f.plain[first*in:])
	case f.rows != nil:
		f.rows.read(dst, first*in)
	case len(dst) == in:
		f.weights.Column(dst, first)
	default:
		f.weights.UnpackColumns(dst, first)
	}
}

// lookUp fills dst with the given rows of W.
func (f *form) lookUp(dst []float32, ids []int, in int) {
	plain := f.plain
	if rows, ok := f.rows.(rowsOfType[float32]); ok {
		plain = rows
	}
	for i, id := range ids {
		if plain != nil {
			copy(dst[i*in:][:in], plain[id*in:])
		} else {
			f.readRows(dst[i*in:][:in], id, in)
		}
	}
}

// A rowTable holds W row by row, in any type.
type rowTable interface {
	read(dst []float32, first int)
	packed(in, out int) gemm.Weights
}

type rowsOfType[T ogive.Float] []T

func copyRows[D, S ogive.Float](source gemm.Source[S]) rowTable {
	return rowsOfType[D](gemm.Copy[D](source))
}

func (r rowsOfType[T]) read(dst []float32, first int) { engine.Convert(dst, r[first:][:len(dst)]) }

func (r rowsOfType[T]) packed(in, out int) gemm.Weights {
	return gemm.Source[T]{Data: r, Rows: in, Columns: out, Transposed: true}.Pack()
}

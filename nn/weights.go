package nn

import (
	"bytes"
	"sync"
	"sync/atomic"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/file/safetensors"
)

// A weightMatrix holds learned weights of shape [out, in], in one of three forms:
//
//	packed   in panels for the matrix product, perhaps at 16 bits. It starts so, and Freeze returns to it.
//	lent     packed, with a plain copy that Parameters has handed out. See loan.go.
//	thawed   plain only, so that each product packs it anew. Training needs this.
//
// The plain copy is one float32 slice: the weights row by row, and then their gradient.
type weightMatrix struct {
	in, out int
	form    atomic.Pointer[form] // replaced whole, so that Forward needs no lock

	mutex     sync.Mutex // for changing the form, and for the fields below
	dtype     string     // the type that it packs to, as long as that loses nothing
	handedOut bool       // the caller may hold the plain copy
	justLent  bool       // Parameters has been called since the last Freeze
}

type form struct {
	weights gemm.Weights // Wᵀ, the right factor of x·Wᵀ
	dtype   string       // of those weights
	plain   []float32    // if thawed
	loan    *loan        // if lent
}

// packers has a row for each type that weights can be held in, by its name in a safetensors
// file. A packer reports false if some weight would have to be rounded.
var packers = map[string]func(values []float32, in, out int) (gemm.Weights, bool){
	safetensors.BFloat16: packNarrow[ogive.BFloat16],
	safetensors.Float16:  packNarrow[ogive.Float16],
	safetensors.Float32: func(values []float32, in, out int) (gemm.Weights, bool) {
		return packRows(values, in, out), true
	},
}

func packRows[T ogive.Float](values []T, in, out int) gemm.Weights {
	return gemm.Source[T]{Data: values, Rows: in, Columns: out, Transposed: true}.Pack()
}

func packNarrow[T ogive.Float](values []float32, in, out int) (gemm.Weights, bool) {
	narrow, widened := make([]T, len(values)), make([]float32, in)
	for row := range out {
		from, to := row*in, (row+1)*in
		ogive.Convert(narrow[from:to], values[from:to])
		ogive.Convert(widened, narrow[from:to])
		if !bytes.Equal(bytesOf(widened), bytesOf(values[from:to])) {
			return gemm.Weights{}, false
		}
	}
	return packRows(narrow, in, out), true
}

// newWeightMatrix packs source, which is Wᵀ.
func newWeightMatrix[T ogive.Float](source gemm.Source[T]) *weightMatrix {
	w := &weightMatrix{in: source.Rows, out: source.Columns, dtype: safetensors.Float32}
	switch any(T(0)).(type) {
	case ogive.BFloat16:
		w.dtype = safetensors.BFloat16
	case ogive.Float16:
		w.dtype = safetensors.Float16
	}
	w.form.Store(&form{weights: source.Pack(), dtype: w.dtype})
	return w
}

// split returns the two halves of the plain copy.
func (w *weightMatrix) split(plain []float32) (values, grad []float32) {
	n := w.in * w.out
	return plain[:n:n], plain[n:]
}

// current returns the form, after taking in any write to a copy that is lent.
func (w *weightMatrix) current() *form {
	if f := w.form.Load(); f.loan == nil || f.loan.isUnchanged() {
		return f
	}
	plain := w.lock()
	defer w.mutex.Unlock()
	w.takeInWrites(plain)
	return w.form.Load()
}

// operand returns Wᵀ, for the product x·Wᵀ.
func (w *weightMatrix) operand() gemm.Weights { return w.current().weights }

// readRows fills dst with whole rows of W, from the given one on.
func (f *form) readRows(dst []float32, first, in int) {
	if f.plain != nil {
		copy(dst, f.plain[first*in:])
	} else {
		f.weights.UnpackColumns(dst, first)
	}
}

// thaw returns the plain weights and their gradient, for training.
func (w *weightMatrix) thaw() (values, grad []float32) {
	if plain := w.form.Load().plain; plain != nil {
		return w.split(plain)
	}
	plain := w.lock()
	defer w.mutex.Unlock()
	if plain == nil {
		plain = w.unpack()
	}
	w.setThawed(plain)
	return w.split(plain)
}

// freeze packs the weights. It reports whether a plain copy is out that the caller may have dropped.
func (w *weightMatrix) freeze() (newlyLent bool) {
	if f := w.form.Load(); f.loan != nil && f.loan.frozen.Load() {
		return false
	}
	plain := w.lock()
	defer w.mutex.Unlock()
	if plain == nil {
		return false
	}
	if f := w.form.Load(); f.loan == nil || f.loan.differsFrom(plain) {
		values, _ := w.split(plain)
		w.setPacked(w.pack(values), plain)
	}
	if l := w.form.Load().loan; l != nil {
		l.frozen.Store(true)
	}
	newlyLent, w.justLent = w.justLent && w.handedOut, false
	return newlyLent
}

// write replaces the weights. If they came in a 16-bit type, they are packed in it from now on.
func (w *weightMatrix) write(values []float32, dtype string) {
	plain := w.lock()
	defer w.mutex.Unlock()
	if packers[dtype] != nil && dtype != safetensors.Float32 {
		w.dtype = dtype
	}
	copy(plain, values)
	if w.form.Load().plain == nil {
		w.setPacked(w.pack(values), plain)
	}
}

// The functions below need the mutex.

func (w *weightMatrix) unpack() (plain []float32) {
	plain = make([]float32, 2*w.in*w.out)
	values, _ := w.split(plain)
	w.form.Load().readRows(values, 0, w.in)
	return plain
}

func (w *weightMatrix) pack(values []float32) form {
	if weights, exact := packers[w.dtype](values, w.in, w.out); exact {
		return form{weights: weights, dtype: w.dtype}
	}
	return form{weights: packRows(values, w.in, w.out), dtype: safetensors.Float32}
}

func (w *weightMatrix) setThawed(plain []float32) {
	if l := w.form.Load().loan; l != nil {
		l.cancel(plain)
	}
	values, _ := w.split(plain)
	w.form.Store(&form{weights: gemm.Live(gemm.Dense(values, w.in).T()), dtype: safetensors.Float32, plain: plain})
}

// setPacked makes packed the form, with a loan of plain if the caller may hold that.
func (w *weightMatrix) setPacked(packed form, plain []float32) {
	old := w.form.Load().loan
	if old != nil {
		old.cancel(plain)
	}
	if w.handedOut {
		packed.loan = w.newLoan(plain)
		packed.loan.frozen.Store(old != nil && old.frozen.Load())
	}
	w.form.Store(&packed)
}

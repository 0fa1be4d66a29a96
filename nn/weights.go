package nn

import (
	"sync"
	"sync/atomic"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/file/safetensors"
)

// A weightMatrix holds learned weights of shape [out, in], in one of three forms:
//
//	packed   in its layout for inference, perhaps at 16 bits. It starts so, and Freeze returns to it.
//	lent     packed, with a plain copy that Parameters has handed out. See loan.go.
//	thawed   plain only, so that each product packs it anew. Training needs this.
//
// The plain copy is one float32 slice: the weights row by row, and then their gradient.
type weightMatrix struct {
	in, out int
	form    atomic.Pointer[form] // replaced whole, so that Forward needs no lock

	mutex     sync.Mutex // for changing the form, and for the fields below
	dtype     string     // the type that it packs to, as long as that loses nothing
	layout    layout
	handedOut bool // the caller may hold the plain copy
	justLent  bool // Parameters has been called since the last Freeze
}

// newWeightMatrix packs source, which is Wᵀ.
func newWeightMatrix[T ogive.Float](source gemm.Source[T]) *weightMatrix {
	return newWeightsIn(panelLayout, source)
}

func newWeightsIn[T ogive.Float](layout layout, source gemm.Source[T]) *weightMatrix {
	f := formOf(layout, source)
	w := &weightMatrix{in: source.Rows, out: source.Columns, dtype: f.dtype, layout: layout}
	w.form.Store(&f)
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

// usePanels readies an embedding's table for matrix products.
func (w *weightMatrix) usePanels() {
	w.lock()
	defer w.mutex.Unlock()
	w.layout = panelLayout
	if f := *w.form.Load(); f.rows != nil {
		f.weights, f.rows = f.rows.packed(w.in, w.out), nil
		w.form.Store(&f)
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
	if is16Bits(dtype) {
		w.dtype = dtype
	}
	copy(plain, values)
	if w.form.Load().plain == nil {
		w.setPacked(w.pack(values), plain)
	}
}

// readStored reads new weights straight into a packed form, for replace. It returns nil if
// they must go through write: there is a plain copy, or they may yet fit in 16 bits.
func (w *weightMatrix) readStored(stored safetensors.Tensor) (*form, error) {
	plain := w.lock()
	defer w.mutex.Unlock()
	read := weightTypes[stored.DType].read
	if plain != nil || read == nil || is16Bits(w.dtype) && !is16Bits(stored.DType) {
		return nil, nil
	}
	f, err := read(w, stored)
	return &f, err
}

func (w *weightMatrix) replace(f *form) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.dtype = f.dtype
	w.form.Store(f)
}

// The functions below need the mutex.

func (w *weightMatrix) unpack() (plain []float32) {
	plain = make([]float32, 2*w.in*w.out)
	values, _ := w.split(plain)
	w.form.Load().readRows(values, 0, w.in)
	return plain
}

func (w *weightMatrix) pack(values []float32) form {
	if is16Bits(w.dtype) {
		if f, exact := weightTypes[w.dtype].narrow(w, values); exact {
			return f
		}
	}
	return formOf(w.layout, sourceOf(w, values))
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

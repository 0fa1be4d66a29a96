package nn

import (
	"hash/crc32"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
	"weak"

	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// A loan watches the plain copy of packed weights, which the caller of Parameters may write to
// at any time, and may drop without a word.
//
// Writes are found by checksums, which each Forward compares. The matrix holds only a weak
// pointer to the copy, so the collector finds out when the caller has dropped it. A finalizer
// then takes in any last write, and ends the loan, and with it the cost of the checksums.
type loan struct {
	plain     weak.Pointer[float32]
	count     int         // of the weights
	checksums []uint32    // of each piece of them, when they were packed
	frozen    atomic.Bool // Freeze has been called, so a write does not thaw the matrix
	open      sync.Mutex  // locked until the loan ends
}

// checksumPiece is how many weights share a checksum.
const checksumPiece = 1 << 15

// lend returns the plain weights and their gradient, for the caller of Parameters to keep.
func (w *weightMatrix) lend() (values, grad []float32) {
	plain := w.lock()
	defer w.mutex.Unlock()
	w.handedOut, w.justLent = true, true
	if plain == nil {
		plain = w.unpack()
		w.setPacked(*w.form.Load(), plain)
	} else if l := w.form.Load().loan; l != nil {
		l.frozen.Store(false)
	}
	return w.split(plain)
}

func (w *weightMatrix) newLoan(plain []float32) *loan {
	l := &loan{plain: weak.Make(&plain[0]), count: w.in * w.out}
	for piece := range slices.Chunk(plain[:l.count], checksumPiece) {
		l.checksums = append(l.checksums, crc32.ChecksumIEEE(bytesOf(piece)))
	}
	l.open.Lock()
	runtime.SetFinalizer(&plain[0], w.takeBack)
	return l
}

// cancel ends the loan.
func (l *loan) cancel(plain []float32) {
	runtime.SetFinalizer(&plain[0], nil)
	l.open.Unlock()
}

// takeBack is the finalizer of a plain copy that the caller has dropped.
func (w *weightMatrix) takeBack(first *float32) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	packed := *w.form.Load()
	l, plain := packed.loan, packed.loan.slice(first)
	values, grad := w.split(plain)
	w.handedOut, packed.loan = false, nil
	switch changed := l.differsFrom(plain); {
	case !l.frozen.Load() && (changed || slices.ContainsFunc(grad, func(g float32) bool { return g != 0 })):
		w.setThawed(plain)
	case changed:
		w.setPacked(w.pack(values), plain)
	default:
		w.setPacked(packed, plain)
	}
}

// takeInWrites makes the form agree with plain, if that is lent and has changed. It needs the mutex.
func (w *weightMatrix) takeInWrites(plain []float32) {
	switch l := w.form.Load().loan; {
	case l == nil || !l.differsFrom(plain):
	case l.frozen.Load():
		w.setPacked(w.pack(plain[:l.count]), plain)
	default:
		w.setThawed(plain)
	}
}

// lock locks the mutex, and returns the plain copy, or nil if there is none.
func (w *weightMatrix) lock() (plain []float32) {
	for {
		w.mutex.Lock()
		f := w.form.Load()
		if f.loan == nil {
			return f.plain
		}
		if first := f.loan.plain.Value(); first != nil {
			return f.loan.slice(first)
		}
		// The caller has dropped it, and only the finalizer can reach it now.
		w.mutex.Unlock()
		f.loan.open.Lock()
		f.loan.open.Unlock() //nolint:staticcheck // the point is to wait
	}
}

// awaitReturn waits for the end of a loan whose copy the collector has found to be dropped.
func (w *weightMatrix) awaitReturn() {
	w.lock()
	w.mutex.Unlock()
}

func (l *loan) slice(first *float32) (plain []float32) { return unsafe.Slice(first, 2*l.count) }

// isUnchanged reports whether the caller still holds the copy, and has not written to it.
func (l *loan) isUnchanged() bool {
	first := l.plain.Value()
	return first != nil && !l.differsFrom(l.slice(first))
}

func (l *loan) differsFrom(plain []float32) bool {
	scratch := memory.Borrow()
	defer scratch.Release()
	differs := &memory.Take[atomic.Bool](scratch, 1)[0] // since Forward must not allocate
	differs.Store(false)
	const weightsPerNanosecond = 8
	parallel.Do(checksumJob{plain[:l.count], l.checksums, differs}, len(l.checksums), time.Duration(l.count/weightsPerNanosecond))
	return differs.Load()
}

type checksumJob struct {
	values    []float32
	checksums []uint32
	differs   *atomic.Bool
}

func (j checksumJob) Run(i int) {
	piece := j.values[i*checksumPiece : min((i+1)*checksumPiece, len(j.values))]
	if !j.differs.Load() && crc32.ChecksumIEEE(bytesOf(piece)) != j.checksums[i] {
		j.differs.Store(true)
	}
}

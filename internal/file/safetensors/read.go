package safetensors

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// readAt fills dst with the tensor's bytes from an offset on.
func (t Tensor) readAt(dst []byte, offset int64) error {
	if int64(len(dst)) > t.Bytes()-offset {
		return io.ErrUnexpectedEOF
	} else if len(dst) == 0 {
		return nil
	}
	if _, err := t.data.ReadAt(dst, t.Offsets[0]+offset); errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	} else if err != nil {
		return err
	}
	if t.sum != nil {
		t.sum.add(dst, t.Bytes()-offset-int64(len(dst)))
	}
	return nil
}

// Read fills dst with the elements from index on. T must be the tensor's type.
func Read[T ogive.Float](t Tensor, dst []T, index int64) error {
	raw, size := view[byte](dst), int(unsafe.Sizeof(dst[0]))
	err := t.readAt(raw, index*int64(size))
	swapIfBigEndian(raw, size)
	return err
}

// ReadFloats is Read for a tensor of any floating-point type, which it converts.
func (t Tensor) ReadFloats(dst []float32, index int64) error {
	d, scratch := dtypes[t.DType], memory.Borrow()
	defer scratch.Release()
	data := memory.Take[byte](scratch, len(dst)*d.size)
	err := t.readAt(data, index*int64(d.size))
	d.decode(dst, data)
	return err
}

// partSize is how many elements a task of inParts has. They stay in the L2 cache.
const partSize = 1 << 15

// inParts calls do, from several goroutines, on each part of a range from 0 to n. It stops after an error, and returns it.
func inParts(n int64, do func(first int64, count int) error) error {
	var failure atomic.Pointer[error]
	parallel.For(int((n+partSize-1)/partSize), time.Duration(n/2), func(task int) {
		if first := int64(task) * partSize; failure.Load() == nil {
			if err := do(first, int(min(partSize, n-first))); err != nil {
				failure.CompareAndSwap(nil, new(err))
			}
		}
	})
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

// ReadAll returns the tensor's bytes. It checks them against its shape and, if it has one, its checksum.
func (t Tensor) ReadAll() ([]byte, error) {
	if err := t.CheckSize(); err != nil {
		return nil, err
	}
	t, checkSum := t.Summing()
	data := memory.MakeHuge[byte](int(t.Bytes()))
	size := int64(dtypes[t.DType].size)
	err := inParts(t.Bytes()/size, func(first int64, count int) error {
		return t.readAt(data[first*size:][:int64(count)*size], first*size)
	})
	return data, cmp.Or(err, checkSum())
}

// Equal reports whether two tensors with as many elements hold the same values, bit for bit. If
// their types differ, they must be floating-point types, and are compared as float32.
func Equal(a, b Tensor) (bool, error) {
	differ, size := errors.New("they differ"), int64(dtypes[a.DType].size)
	err := inParts(a.Bytes()/size, func(first int64, count int) error {
		scratch := memory.Borrow()
		defer scratch.Release()
		read := func(t Tensor) ([]byte, error) {
			if a.DType == b.DType {
				data := memory.Take[byte](scratch, count*int(size))
				return data, t.readAt(data, first*size)
			}
			values := memory.Take[float32](scratch, count)
			return view[byte](values), t.ReadFloats(values, first)
		}
		x, errA := read(a)
		y, errB := read(b)
		if errA == nil && errB == nil && !bytes.Equal(x, y) {
			return differ
		}
		return cmp.Or(errA, errB)
	})
	if errors.Is(err, differ) {
		return false, nil
	}
	return err == nil, err
}

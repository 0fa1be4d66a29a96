package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"os"
	"unsafe"

	"github.com/ogive-go/ogive/internal/file/regular"
)

// A File is an array on disk.
type File struct {
	Header
	file  *os.File
	start int64 // the offset of the first element
}

// Open opens an array for reading. It allocates little memory, whatever sizes the header claims.
func Open(path string) (*File, error) {
	file, size, err := regular.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file}
	if f.Header, f.start, err = readHeader(file, size); err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Create starts an array in an empty file. The caller writes every element.
func Create(file *os.File, h Header) (*File, error) {
	n, err := file.Write(h.Bytes())
	if err != nil {
		return nil, err
	}
	return &File{h, file, int64(n)}, nil
}

// Close closes the underlying file.
func (f *File) Close() error { return f.file.Close() }

// An Element is a Go type for the elements of an array. Its size must be the header's ItemSize.
type Element interface {
	~uint16 | ~float32 | ~float64
}

// Read fills dst with the elements from index on, in the file's order.
func Read[T Element](f *File, dst []T, index int64) error {
	raw, offset := locate(f, dst, index)
	if _, err := f.file.ReadAt(raw, offset); errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: the file shrank while it was being read", f.file.Name())
	} else if err != nil {
		return err
	}
	f.convertByteOrder(raw, f.ItemSize)
	return nil
}

// Write stores src as the elements from index on. If the file's byte order is not the
// machine's, it leaves src with its bytes swapped.
func Write[T Element](f *File, src []T, index int64) error {
	raw, offset := locate(f, src, index)
	f.convertByteOrder(raw, f.ItemSize)
	_, err := f.file.WriteAt(raw, offset)
	return err
}

// locate returns the bytes of data, and the offset in the file of element index.
func locate[T Element](f *File, data []T, index int64) (raw []byte, offset int64) {
	if int(unsafe.Sizeof(data[0])) != f.ItemSize {
		panic("npy: the element type does not have the file's item size")
	}
	raw = unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*f.ItemSize)
	return raw, f.start + index*int64(f.ItemSize)
}

// convertByteOrder converts words of the given size, in place, between the file's byte order and the machine's.
func (h *Header) convertByteOrder(raw []byte, wordSize int) {
	if h.BigEndian == hostIsBigEndian {
		return
	}
	order := binary.LittleEndian // reversing the bytes works with either order
	switch wordSize {
	case 2:
		for ; len(raw) >= 2; raw = raw[2:] {
			order.PutUint16(raw, bits.ReverseBytes16(order.Uint16(raw)))
		}
	case 4:
		for ; len(raw) >= 4; raw = raw[4:] {
			order.PutUint32(raw, bits.ReverseBytes32(order.Uint32(raw)))
		}
	case 8:
		for ; len(raw) >= 8; raw = raw[8:] {
			order.PutUint64(raw, bits.ReverseBytes64(order.Uint64(raw)))
		}
	}
}

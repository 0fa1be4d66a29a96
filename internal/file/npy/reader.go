package npy

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/ogive-go/ogive"
)

// A Reader reads an array from start to end, as a member of a .npz archive must
// be read. Besides floats, it reads integers, booleans and strings.
type Reader struct {
	Header
	kind byte // NumPy's letter: f, i, u, b, U or S
	in   *bufio.Reader

	decode func(dst []float64, items []byte) // nil for strings
	items  []byte                            // the elements that were read last
	number [1]float64
}

// NewReader reads the header of a .npy file of the given size.
func NewReader(file io.Reader, size int64) (*Reader, error) {
	const longestHead = len(magic) + 6 + maxHeaderLen
	r := &Reader{in: bufio.NewReaderSize(file, longestHead)}
	head, err := r.in.Peek(longestHead)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	dict, start, err := cutDict(head)
	if err != nil {
		return nil, err
	}
	if r.Header, r.kind, err = parseDict(dict, numbersOrStrings); err != nil {
		return nil, err
	}
	if err := r.checkSize(size - start); err != nil {
		return nil, err
	}
	r.decode, r.items = decoders[fmt.Sprintf("%c%d", r.kind, r.ItemSize)], make([]byte, max(1<<15, r.ItemSize))
	_, err = r.in.Discard(int(start))
	return r, err
}

// HoldsText reports whether the elements are strings.
func (r *Reader) HoldsText() bool { return r.kind == 'U' || r.kind == 'S' }

// Text returns the next element as text. An integer keeps all its digits, which a float64 might not.
func (r *Reader) Text() (string, error) {
	item, err := r.take(1)
	switch {
	case err != nil || r.kind == 'S':
		return strings.TrimRight(string(item), "\x00"), err
	case r.kind == 'U':
		return strings.TrimRight(string(viewAs[rune](item)), "\x00"), nil
	case r.kind == 'i' && r.ItemSize == 8:
		return strconv.FormatInt(viewAs[int64](item)[0], 10), nil
	case r.kind == 'u' && r.ItemSize == 8:
		return strconv.FormatUint(viewAs[uint64](item)[0], 10), nil
	}
	r.decode(r.number[:], item)
	if r.kind != 'f' {
		return strconv.FormatInt(int64(r.number[0]), 10), nil
	}
	return strconv.FormatFloat(r.number[0], 'g', -1, 64), nil
}

// Numbers fills dst with the next elements of an array of numbers.
func (r *Reader) Numbers(dst []float64) error {
	for piece := range slices.Chunk(dst, len(r.items)/r.ItemSize) {
		items, err := r.take(len(piece))
		if err != nil {
			return err
		}
		r.decode(piece, items)
	}
	return nil
}

// End reads past the last element, which makes a zip archive verify its checksum.
func (r *Reader) End() error {
	_, err := io.CopyN(io.Discard, r.in, 1)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return errors.Join(errors.New("the array is damaged"), err)
}

// take returns the bytes of n elements, in the machine's byte order. They are valid until the next call.
func (r *Reader) take(n int) ([]byte, error) {
	items := r.items[:n*r.ItemSize]
	if _, err := io.ReadFull(r.in, items); err != nil {
		return nil, fmt.Errorf("the array is damaged: %w", err)
	}
	switch r.kind {
	case 'S':
	case 'U':
		r.convertByteOrder(items, 4)
	default:
		r.convertByteOrder(items, r.ItemSize)
	}
	return items, nil
}

// decoders convert each type of number, by NumPy's code for it.
var decoders = map[string]func(dst []float64, items []byte){
	"f2": func(dst []float64, items []byte) { ogive.Convert(dst, viewAs[ogive.Float16](items)) },
	"f4": decode[float32], "f8": decode[float64], "b1": decode[uint8],
	"i1": decode[int8], "i2": decode[int16], "i4": decode[int32], "i8": decode[int64],
	"u1": decode[uint8], "u2": decode[uint16], "u4": decode[uint32], "u8": decode[uint64],
}

func decode[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64](dst []float64, items []byte) {
	for i, x := range viewAs[T](items)[:len(dst)] {
		dst[i] = float64(x)
	}
}

// viewAs returns the elements that lie in some bytes, which must be aligned for T.
func viewAs[T any](items []byte) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(items))), len(items)/int(unsafe.Sizeof(element)))
}

package npy

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive"
)

// A Reader reads an array from start to end, as a member of a .npz archive must
// be read. Besides floats, it reads integers, booleans and strings.
type Reader struct {
	Header
	kind byte // NumPy's letter: f, i, u, b, U or S
	in   *bufio.Reader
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
	case r.kind == 'i' && r.ItemSize == 8:
		return strconv.FormatInt(int64(r.bits(item)), 10), nil
	case r.kind == 'u':
		return strconv.FormatUint(r.bits(item), 10), nil
	case r.kind != 'U':
		return strconv.FormatFloat(r.number(r.bits(item)), 'g', -1, 64), nil
	}
	var text []rune
	for char := range slices.Chunk(item, 4) {
		text = append(text, rune(r.bits(char)))
	}
	return strings.TrimRight(string(text), "\x00"), nil
}

// Numbers fills dst with the next elements of an array of numbers.
func (r *Reader) Numbers(dst []float64) error {
	for piece := range slices.Chunk(dst, r.in.Size()/r.ItemSize) {
		items, err := r.take(len(piece))
		if err != nil {
			return err
		}
		for i := range piece {
			piece[i] = r.number(r.bits(items[i*r.ItemSize:][:r.ItemSize]))
		}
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

// take returns the bytes of n elements, which are valid until the next call.
func (r *Reader) take(n int) ([]byte, error) {
	items, err := r.in.Peek(n * r.ItemSize)
	if err != nil {
		return nil, fmt.Errorf("the array is damaged: %w", err)
	}
	_, err = r.in.Discard(len(items))
	return items, err
}

func (r *Reader) bits(item []byte) uint64 {
	var order binary.ByteOrder = binary.LittleEndian
	if r.BigEndian {
		order = binary.BigEndian
	}
	switch len(item) {
	case 1:
		return uint64(item[0])
	case 2:
		return uint64(order.Uint16(item))
	case 4:
		return uint64(order.Uint32(item))
	}
	return order.Uint64(item)
}

func (r *Reader) number(bits uint64) float64 {
	switch {
	case r.kind == 'i':
		unused := 64 - 8*r.ItemSize
		return float64(int64(bits<<unused) >> unused)
	case r.kind != 'f':
		return float64(bits)
	case r.ItemSize == 2:
		return float64(ogive.Float16(bits).Float32())
	case r.ItemSize == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

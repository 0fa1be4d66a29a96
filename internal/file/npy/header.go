// Package npy reads and writes NumPy's .npy files of floats, a piece at a time.
//
// It parses headers itself because npyio 0.14 refuses version 3, panics on a
// malformed header and allocates whatever length a file claims for one.
package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	magic        = "\x93NUMPY"
	maxHeaderLen = 1<<16 - 1 // the limit of version 1; only structured types need more
	maxRank      = 64        // NumPy's limit
)

// A Header describes an array of floats.
type Header struct {
	ItemSize  int // 2, 4 or 8 bytes
	BigEndian bool
	Fortran   bool // the first index varies fastest
	Shape     []int64
}

// Len returns the number of elements.
func (h Header) Len() int64 {
	n := int64(1)
	for _, dim := range h.Shape {
		n *= dim
	}
	return n
}

// Bytes returns the header as NumPy writes it, in version 1 of the format.
func (h Header) Bytes() []byte {
	order, fortran := '<', "False"
	if h.BigEndian {
		order = '>'
	}
	if h.Fortran {
		fortran = "True"
	}
	dims := make([]string, len(h.Shape))
	for i, dim := range h.Shape {
		dims[i] = strconv.FormatInt(dim, 10)
	}
	shape := strings.Join(dims, ", ")
	if len(dims) == 1 {
		shape += ","
	}
	dict := fmt.Sprintf("{'descr': '%cf%d', 'fortran_order': %s, 'shape': (%s), }", order, h.ItemSize, fortran, shape)

	const preamble, alignment = len(magic) + 4, 64
	dict += strings.Repeat(" ", alignment-1-(preamble+len(dict))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(dict))), dict...)
}

var errTruncatedHeader = errors.New("the file is truncated: it ends inside its header")

// readHeader reads the header of a file of the given size, checks that the
// rest is exactly the array, and returns where that starts.
func readHeader(r io.ReaderAt, size int64) (h Header, start int64, err error) {
	head := make([]byte, min(size, int64(len(magic))+6+maxHeaderLen))
	if _, err := io.ReadFull(io.NewSectionReader(r, 0, size), head); err != nil {
		return Header{}, 0, err
	}
	dict, start, err := cutDict(head)
	if err != nil {
		return Header{}, 0, err
	}
	if h, _, err = parseDict(dict, floats); err != nil {
		return Header{}, 0, err
	}
	return h, start, h.checkSize(size - start)
}

// cutDict returns the Python dictionary at the start of a file, and the offset at which it ends.
func cutDict(head []byte) (dict string, end int64, err error) {
	switch {
	case len(head) == 0:
		return "", 0, errors.New("the file is empty")
	case bytes.HasPrefix(head, []byte("PK")):
		return "", 0, errors.New("this is a zip archive, such as .npz, not a .npy file: unzip it first")
	case !strings.HasPrefix(magic, string(head[:min(len(head), len(magic))])):
		return "", 0, errors.New("this is not a .npy file")
	case len(head) < len(magic)+6:
		return "", 0, errTruncatedHeader
	}
	major, minor, rest := head[len(magic)], head[len(magic)+1], head[len(magic)+2:]
	var length int64
	switch {
	case major == 1 && minor == 0:
		length, rest = int64(binary.LittleEndian.Uint16(rest)), rest[2:]
	case (major == 2 || major == 3) && minor == 0:
		length, rest = int64(binary.LittleEndian.Uint32(rest)), rest[4:]
	default:
		return "", 0, fmt.Errorf("unsupported .npy version %d.%d", major, minor)
	}
	if length > maxHeaderLen {
		return "", 0, fmt.Errorf("the header claims to be %d bytes long; the limit is %d", length, maxHeaderLen)
	}
	if length > int64(len(rest)) {
		return "", 0, errTruncatedHeader
	}
	return string(rest[:length]), int64(len(head)-len(rest)) + length, nil
}

// checkSize returns an error unless the array takes exactly the held bytes that follow the header.
func (h Header) checkSize(held int64) error {
	need := int64(h.ItemSize)
	for _, dim := range h.Shape {
		if dim = max(dim, 1); need > math.MaxInt64/dim {
			return fmt.Errorf("the header's shape %v is too large for any file", h.Shape)
		}
		need *= dim
	}
	if slices.Contains(h.Shape, 0) {
		need = 0
	}
	switch {
	case held < need:
		return fmt.Errorf("the file is truncated: shape %v needs %d bytes of data and it holds %d", h.Shape, need, held)
	case held > need:
		// Repeated calls of numpy.save on one file do this. Dropping the rest would lose data.
		return fmt.Errorf("%d bytes follow the array: the file is damaged or holds several arrays", held-need)
	}
	return nil
}

// Package safetensors reads and writes .safetensors files.
//
// The format is a little-endian uint64, a JSON header of that length, and the
// tensors' bytes, end to end.
package safetensors

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/ogive-go/ogive"
)

// maxHeader is the format's own limit.
const maxHeader = 100_000_000

// The header's entry metadataKey maps strings to strings. Write puts a tensor's checksum
// there, under checksumPrefix and its name.
const (
	metadataKey    = "__metadata__"
	checksumPrefix = "ogive.crc32:"
)

// formatChecksum includes the type, so that the checksum lapses if a tool converts the tensor.
func formatChecksum(dtype string, checksum uint32) string {
	return fmt.Sprintf("%s:%08x", dtype, checksum)
}

// A Tensor is an entry of the header.
type Tensor struct {
	DType   string  `json:"dtype"`
	Shape   []int64 `json:"shape"`
	Offsets []int64 `json:"data_offsets"` // of its first byte and past its last

	data     io.ReaderAt
	checksum string // empty unless Write wrote the file
}

// Parse reads the header of a file of the given size, and checks that its tensors
// cover the rest exactly. They read from file later.
func Parse(file io.ReaderAt, size int64) (map[string]Tensor, error) {
	var prefix [8]byte
	start := int64(len(prefix))
	if size < start {
		return nil, fmt.Errorf("%d bytes are too few for a safetensors file", size)
	}
	if _, err := file.ReadAt(prefix[:], 0); err != nil {
		return nil, err
	}
	length := binary.LittleEndian.Uint64(prefix[:])
	if length > uint64(min(maxHeader, size-start)) {
		return nil, fmt.Errorf("not a safetensors file, or a truncated one: it has %d bytes and claims a header of %d", size, length)
	}
	header := make([]byte, length)
	if _, err := io.ReadFull(io.NewSectionReader(file, start, size), header); err != nil {
		return nil, err
	}
	var entries map[string]json.RawMessage
	if err := json.Unmarshal(header, &entries); err != nil {
		return nil, fmt.Errorf("malformed safetensors header: %w", err)
	}
	var metadata map[string]string
	_ = json.Unmarshal(entries[metadataKey], &metadata) // it is optional, and other programs may put anything there
	delete(entries, metadataKey)

	start += int64(length)
	data := io.NewSectionReader(file, start, size-start)
	tensors := make(map[string]Tensor, len(entries))
	for name, entry := range entries {
		t := Tensor{data: data, checksum: metadata[checksumPrefix+name]}
		if err := json.Unmarshal(entry, &t); err != nil {
			return nil, fmt.Errorf("malformed entry for tensor %q: %w", name, err)
		}
		if len(t.Offsets) != 2 || t.Offsets[0] < 0 || t.Offsets[1] < t.Offsets[0] {
			return nil, fmt.Errorf("the offsets of tensor %q are not a range of bytes", name)
		}
		tensors[name] = t
	}
	return tensors, checkCover(tensors, data.Size())
}

// checkCover catches a truncated file, and offsets that would read another tensor's bytes.
func checkCover(tensors map[string]Tensor, size int64) error {
	end := int64(0)
	for _, name := range slices.SortedFunc(maps.Keys(tensors), func(a, b string) int {
		return cmp.Or(slices.Compare(tensors[a].Offsets, tensors[b].Offsets), cmp.Compare(a, b))
	}) {
		offsets := tensors[name].Offsets
		if offsets[1] > size {
			return fmt.Errorf("tensor %q ends at offset %d, but the data has %d bytes: the file is truncated or damaged", name, offsets[1], size)
		}
		if offsets[0] != end {
			return fmt.Errorf("tensor %q starts at offset %d, but the data before it ends at %d", name, offsets[0], end)
		}
		end = offsets[1]
	}
	if end != size {
		return fmt.Errorf("the last tensor ends at offset %d, but the data has %d bytes", end, size)
	}
	return nil
}

// Bytes returns the size of the tensor's data.
func (t Tensor) Bytes() int64 { return t.Offsets[1] - t.Offsets[0] }

// sizeOfShape returns the number of bytes that the tensor's type and shape call for.
func (t Tensor) sizeOfShape() (int64, error) {
	size := int64(dtypes[t.DType].size)
	if size == 0 {
		return 0, fmt.Errorf("its type %q is not supported", t.DType)
	}
	for _, n := range t.Shape {
		if n < 0 || n > 0 && size > math.MaxInt/n {
			return 0, fmt.Errorf("its shape %v is negative or too large", t.Shape)
		}
		size *= n
	}
	return size, nil
}

// ReadAll returns the tensor's bytes. It checks them against its shape and, if it has one, its checksum.
func (t Tensor) ReadAll() ([]byte, error) {
	size, err := t.sizeOfShape()
	if err != nil {
		return nil, err
	}
	if size != t.Bytes() {
		return nil, fmt.Errorf("it has %d bytes, but its shape %v needs %d", t.Bytes(), t.Shape, size)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(io.NewSectionReader(t.data, t.Offsets[0], size), data); err != nil {
		return nil, err
	}
	if strings.HasPrefix(t.checksum, t.DType+":") && t.checksum != formatChecksum(t.DType, crc32.ChecksumIEEE(data)) {
		return nil, errors.New("its bytes do not match their checksum: the file is damaged, or a tool changed it and kept the old metadata")
	}
	return data, nil
}

// Read fills dst with the elements from index on. T must be the tensor's type, and
// they must lie within its Bytes.
func Read[T ogive.Float](t Tensor, dst []T, index int64) error {
	size := int(unsafe.Sizeof(dst[0]))
	raw := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(dst))), len(dst)*size)
	_, err := io.NewSectionReader(t.data, t.Offsets[0], t.Bytes()).ReadAt(raw, index*int64(size))
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	swapIfBigEndian(raw, size)
	return err
}

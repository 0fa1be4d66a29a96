// Package safetensors reads and writes .safetensors files.
//
// The format is a little-endian uint64, a JSON header of that length, and the
// tensors' bytes, end to end.
package safetensors

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
)

// These limits bound the memory that a header can take. The first allows over 100,000 tensors.
const (
	MaxHeader = 16_000_000
	maxAxes   = 32
)

// The header's entry metadataKey maps strings to strings.
const metadataKey = "__metadata__"

// A Tensor is an entry of the header.
type Tensor struct {
	DType   string  `json:"dtype"`
	Shape   []int64 `json:"shape"`
	Offsets []int64 `json:"data_offsets"` // of its first byte and past its last

	data     io.ReaderAt
	checksum string      // empty unless Write wrote the file
	sum      *partialSum // see Summing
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
	if length > uint64(size-start) {
		return nil, fmt.Errorf("not a safetensors file, or a truncated one: it has %d bytes and claims a header of %d", size, length)
	}
	if length > MaxHeader {
		return nil, fmt.Errorf("its header has %d bytes, and the limit is %d", length, MaxHeader)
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
	tensors := map[string]Tensor{}
	for name, entry := range entries {
		t := Tensor{data: data, checksum: metadata[checksumPrefix+name]}
		if err := json.Unmarshal(entry, &t); err != nil {
			return nil, fmt.Errorf("malformed entry for tensor %.200q: %w", name, err)
		}
		if len(t.Offsets) != 2 || t.Offsets[0] < 0 || t.Offsets[1] < t.Offsets[0] {
			return nil, fmt.Errorf("the offsets of tensor %.200q are not a range of bytes", name)
		}
		if len(t.Shape) > maxAxes {
			return nil, fmt.Errorf("tensor %.200q has %d axes, and the limit is %d", name, len(t.Shape), maxAxes)
		}
		tensors[name] = t
	}
	return tensors, checkCover(tensors, data.Size())
}

// checkCover catches a truncated file, and offsets that would read another tensor's bytes.
func checkCover(tensors map[string]Tensor, size int64) error {
	type extent struct {
		name    string
		offsets []int64
	}
	extents, end := make([]extent, 0, len(tensors)), int64(0)
	for name, t := range tensors {
		extents = append(extents, extent{name, t.Offsets})
	}
	slices.SortFunc(extents, func(a, b extent) int {
		return cmp.Or(slices.Compare(a.offsets, b.offsets), cmp.Compare(a.name, b.name))
	})
	for _, e := range extents {
		name, offsets := e.name, e.offsets
		if offsets[1] > size {
			return fmt.Errorf("tensor %.200q ends at offset %d, but the data has %d bytes: the file is truncated or damaged", name, offsets[1], size)
		}
		if offsets[0] != end {
			return fmt.Errorf("tensor %.200q starts at offset %d, but the data before it ends at %d", name, offsets[0], end)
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

// CheckSize returns an error unless the tensor has the bytes that its type and shape call for.
func (t Tensor) CheckSize() error {
	size, err := t.sizeOfShape()
	if err == nil && size != t.Bytes() {
		return fmt.Errorf("it has %d bytes, but its shape %v needs %d", t.Bytes(), t.Shape, size)
	}
	return err
}

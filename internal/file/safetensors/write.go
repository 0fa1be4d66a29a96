package safetensors

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"slices"
	"unicode/utf8"
)

// An Entry is a tensor to be written.
type Entry struct {
	Name, DType string
	Shape       []int64
	Data        iter.Seq[[]byte] // its little-endian bytes, part by part
}

// Write writes a file that holds the entries, whose names must differ. The metadata has
// the checksum of each, which [Tensor.ReadAll] checks and other programs ignore.
func Write(file io.WriterAt, entries []Entry) error {
	// With the widest types first, every tensor is aligned for readers that map the file.
	entries = slices.SortedStableFunc(slices.Values(entries), func(a, b Entry) int {
		return cmp.Compare(dtypes[b.DType].size, dtypes[a.DType].size)
	})
	metadata := map[string]string{"format": "pt"} // transformers asks for this
	header, end := map[string]any{metadataKey: metadata}, int64(0)
	sizes := make([]int64, len(entries))
	for i, e := range entries {
		if _, taken := header[e.Name]; taken || !utf8.ValidString(e.Name) {
			return fmt.Errorf("the name %q is used twice, or is not allowed", e.Name)
		}
		t := Tensor{DType: e.DType, Shape: append([]int64{}, e.Shape...)}
		size, err := t.sizeOfShape()
		if err != nil {
			return fmt.Errorf("tensor %q: %w", e.Name, err)
		}
		t.Offsets = []int64{end, end + size}
		header[e.Name], sizes[i], end = t, size, end+size
		metadata[checksumPrefix+e.Name] = formatChecksum(e.DType, 0)
	}

	// The data goes first, since the header needs its checksums. Their length is fixed.
	draft, err := encodeHeader(header)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(io.NewOffsetWriter(file, int64(len(draft))))
	for i, e := range entries {
		checksum, written := uint32(0), int64(0)
		for part := range e.Data {
			if _, err := out.Write(part); err != nil {
				return err
			}
			checksum, written = crc32.Update(checksum, crc32.IEEETable, part), written+int64(len(part))
		}
		if written != sizes[i] {
			return fmt.Errorf("tensor %q has %d bytes, but its shape %v needs %d", e.Name, written, e.Shape, sizes[i])
		}
		metadata[checksumPrefix+e.Name] = formatChecksum(e.DType, checksum)
	}
	if err := out.Flush(); err != nil {
		return err
	}
	final, err := encodeHeader(header)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(final, 0)
	return err
}

// encodeHeader returns the header with its length before it, padded to a multiple of 8 bytes.
func encodeHeader(header map[string]any) ([]byte, error) {
	text, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	for len(text)%8 != 0 {
		text = append(text, ' ')
	}
	if len(text) > MaxHeader {
		return nil, fmt.Errorf("the header would take %d bytes, and the limit is %d", len(text), MaxHeader)
	}
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...), nil
}

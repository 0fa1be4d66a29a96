package safetensors

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/verify/testkit"
)

func fileOf(header, data string) []byte {
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header+data...)
}

var sample = fileOf(`{"__metadata__":{"format":"pt"},"b":{"dtype":"F32","shape":[2],"data_offsets":[1,9]},`+
	`"empty":{"dtype":"F32","shape":[0],"data_offsets":[1,1]},"a":{"dtype":"U8","shape":[],"data_offsets":[0,1]}}  `,
	"\x07\x00\x00\x80\x3f\x00\x00\x00\xc0")

func TestRead(t *testing.T) {
	tensors, err := Parse(bytes.NewReader(sample), int64(len(sample)))
	if err != nil || len(tensors) != 3 {
		t.Fatal(tensors, err)
	}
	got := make([]float32, 1)
	if err := Read(tensors["b"], got, 1); err != nil || got[0] != -2 {
		t.Errorf("got %v, %v; want -2", got, err)
	}
	if err := Read(tensors["a"], got, 0); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("reading into the next tensor gave %v", err)
	}
}

func written(t *testing.T, entries ...Entry) ([]byte, error) {
	file, err := os.Create(filepath.Join(t.TempDir(), "file"))
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(Write(file, entries), file.Close()); err != nil {
		return nil, err
	}
	return os.ReadFile(file.Name())
}

func entryOf(name, dtype string, values ...float32) Entry {
	return Entry{name, dtype, []int64{int64(len(values))}, slices.Chunk(Encode(nil, dtype, values), 3)}
}

func TestWriteIsAlignedAndReadsBack(t *testing.T) {
	want := []float32{1.5, -2, 0.125}
	var entries []Entry
	for _, dtype := range []string{Float16, Float32, BFloat16, Float64} {
		entries = append(entries, entryOf("<"+dtype+"é>", dtype, want...))
	}
	file, err := written(t, entries...)
	if err != nil {
		t.Fatal(err)
	}
	tensors, err := Parse(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range entries {
		tensor := tensors[e.Name]
		data, err := tensor.ReadAll()
		start := int64(binary.LittleEndian.Uint64(file)) + tensor.Offsets[0]
		if err != nil || !slices.Equal(Decode(e.DType, data), want) || start%int64(dtypes[e.DType].size) != 0 {
			t.Errorf("%s: got %v at offset %d, and the error %v", e.Name, data, start, err)
		}
	}
}

func TestLongTensorsAreSummedAndComparedWhole(t *testing.T) {
	values := make([]float32, 3*partSize+5)
	for i := range values {
		values[i] = float32(i % 251)
	}
	entry := func(name, dtype string) Entry {
		return Entry{name, dtype, []int64{int64(len(values))}, slices.Values([][]byte{Encode(nil, dtype, values)})}
	}
	file, err := written(t, entry("a", Float32), entry("b", Float32), entry("half", Float16))
	tensors, parseErr := Parse(bytes.NewReader(file), int64(len(file)))
	if err != nil || parseErr != nil {
		t.Fatal(err, parseErr)
	}
	start := 8 + int(binary.LittleEndian.Uint64(file)) // of a
	for _, damaged := range []int{-1, 0, partSize + 1, len(values) - 1} {
		flip := func() { file[start+4*max(damaged, 0)] ^= byte(min(damaged+1, 1)) }
		flip()
		_, err := tensors["a"].ReadAll()
		sameType, _ := Equal(tensors["b"], tensors["a"])
		otherType, _ := Equal(tensors["half"], tensors["a"])
		if whole := damaged < 0; (err == nil) != whole || sameType != whole || otherType != whole {
			t.Errorf("with element %d damaged, ReadAll gave %v, and Equal %t and %t", damaged, err, sameType, otherType)
		}
		flip()
	}
}

func TestLimitsOfTheHeader(t *testing.T) {
	for want, header := range map[string]string{
		"has 33 axes, and the limit is 32": `{"a":{"data_offsets":[0,0],"shape":[0` + strings.Repeat(",1", maxAxes) + "]}}",
		"and the limit is 16000000":        strings.Repeat(" ", MaxHeader+1),
	} {
		file := fileOf(header, "")
		if _, err := Parse(bytes.NewReader(file), int64(len(file))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func TestWriteRefusesBadEntries(t *testing.T) {
	short := entryOf("a", Float32, 1)
	short.Shape = []int64{2}
	for want, entries := range map[string][]Entry{
		"used twice":  {entryOf("a", Float32, 1), entryOf("a", Float32, 2)},
		"not allowed": {entryOf(metadataKey, Float32, 1)},
		"needs 8":     {short},
	} {
		if _, err := written(t, entries...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	end := 8 + binary.LittleEndian.Uint64(sample)
	f.Add(int8(0), sample[8:end], sample[end:])
	f.Add(int8(0), []byte(`{"a":null}`), []byte{})
	f.Add(int8(-3), []byte("{}"), []byte{})
	f.Add(int8(0), []byte(`{"__metadata__":{"ogive.crc32:a":"F16:41d912ff"},"a":{"dtype":"F16","shape":[1,1],"data_offsets":[0,2]}}`), []byte{0, 0})
	// The length of the header follows from it, or nearly every change would fail the first check.
	f.Fuzz(func(t *testing.T, lengthError int8, header, data []byte) {
		file := slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header)+int(lengthError))), header, data)
		var tensors map[string]Tensor
		var err error
		testkit.Bounded(t, 4<<20+200*len(file), func() { tensors, err = Parse(bytes.NewReader(file), int64(len(file))) })
		if err != nil {
			return
		}
		for name, tensor := range tensors {
			if n := tensor.Bytes() / 4; n > 0 && Read(tensor, make([]float32, n), 0) != nil {
				t.Errorf("tensor %q was accepted but cannot be read", name)
			}
			if data, err := tensor.ReadAll(); err == nil && IsFloat(tensor.DType) {
				Decode(tensor.DType, data)
			}
		}
	})
}

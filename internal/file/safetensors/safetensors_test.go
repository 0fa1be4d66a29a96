package safetensors

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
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

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add(fileOf(`{"a":null}`, ""))
	f.Add([]byte("\xff\xff\xff\xff\xff\xff\xff\xff{}"))
	f.Fuzz(func(t *testing.T, file []byte) {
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
		}
	})
}

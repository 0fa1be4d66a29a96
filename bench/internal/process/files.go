package process

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/bench/internal/tensor"
	"github.com/ogive-go/ogive/internal/file/npy"
	"github.com/ogive-go/ogive/internal/file/wholefile"
)

// pieceSize is how many elements of an array on disk are in memory at a time.
const pieceSize = 1 << 20

// writeFile returns once the file is on the disk, so that writing it cannot slow a timed process.
func (s *Folder) writeFile(name string, content []byte) error {
	return wholefile.Output{Path: s.path(name)}.Write(context.Background(), func(file *os.File) error {
		_, err := file.Write(content)
		return err
	})
}

// WriteArray writes a .npy file of standard normal float32 values, which repeat every pieceSize.
func (s *Folder) WriteArray(name string, rows, columns int) error {
	return wholefile.Output{Path: s.path(name), Kind: wholefile.NPY}.Write(context.Background(), func(file *os.File) error {
		array, err := npy.Create(file, npy.Header{ItemSize: 4, Shape: []int64{int64(rows), int64(columns)}})
		_, piece := tensor.Random[float32]([]int{pieceSize}, 0, (*rand.Rand).NormFloat64)
		for at := int64(0); err == nil && at < array.Len(); at += pieceSize {
			err = npy.Write(array, piece[:min(pieceSize, array.Len()-at)], at)
		}
		return err
	})
}

func compareArrays(gotPath, wantPath string, tolerance float64) (err error) {
	var arrays []*npy.File
	for _, path := range []string{gotPath, wantPath} {
		array, err := npy.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = array.Close() }() // only read
		arrays = append(arrays, array)
	}
	got, want := arrays[0], arrays[1]
	if !slices.Equal(got.Bytes(), want.Bytes()) {
		return fmt.Errorf("%w: its header is %+v, but ogive's is %+v", tensor.ErrMismatch, got.Header, want.Header)
	}
	g, w := make([]float32, pieceSize), make([]float32, pieceSize)
	for at := int64(0); err == nil && at < want.Len(); at += pieceSize {
		n := min(pieceSize, want.Len()-at)
		err = errors.Join(npy.Read(got, g[:n], at), npy.Read(want, w[:n], at), tensor.Compare(g[:n], w[:n], tolerance))
	}
	return err
}

// WriteModel writes a Llama checkpoint that holds only the feed-forward block of one layer.
func WriteModel[T float32 | ogive.BFloat16](s *Folder, dim, hidden int) error {
	header, data := map[string]any{}, []byte(nil)
	for seed, name := range []string{"gate", "up", "down"} {
		shape := []int{hidden, dim}
		if name == "down" {
			slices.Reverse(shape)
		}
		weight, _ := tensor.Random[T](shape, uint64(seed), tensor.InitialWeight(shape[1]))
		header["model.layers.0.mlp."+name+"_proj.weight"] = map[string]any{
			"dtype":        map[string]string{"float32": "F32", "bfloat16": "BF16"}[weight.DType],
			"shape":        shape,
			"data_offsets": []int{len(data), len(data) + len(weight.Bytes)},
		}
		data = append(data, weight.Bytes...)
	}
	text, err := json.Marshal(header)
	for len(text)%8 != 0 { // as safetensors pads it, so that the tensors can be mapped
		text = append(text, ' ')
	}
	config := fmt.Appendf(nil, `{"model_type": "llama", "hidden_size": %d, "intermediate_size": %d}`, dim, hidden)
	return errors.Join(err, s.writeFile("config.json", config),
		s.writeFile("model.safetensors", slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, data)))
}

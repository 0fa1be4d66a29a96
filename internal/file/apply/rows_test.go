package apply

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/file/npy"
)

// runningSum is a Layer whose outputs tell the order of a row's elements.
type runningSum int

func (n runningSum) Dim() int { return int(n) }

func (n runningSum) Forward(dst, x []float32) {
	for i := range x {
		if dst[i] = x[i]; i%int(n) > 0 {
			dst[i] += dst[i-1]
		}
	}
}

func encode[T ogive.Float](h npy.Header, values []float32) []byte {
	stored := make([]T, len(values))
	ogive.Convert(stored, values)
	order := binary.ByteOrder(binary.LittleEndian)
	if h.BigEndian {
		order = binary.BigEndian
	}
	file, _ := binary.Append(h.Bytes(), order, stored)
	return file
}

func place(t *testing.T, file []byte) (in, out string) {
	t.Helper()
	dir := t.TempDir()
	in, out = filepath.Join(dir, "in.npy"), filepath.Join(dir, "out.npy")
	if err := os.WriteFile(in, file, 0o600); err != nil {
		t.Fatal(err)
	}
	return in, out
}

func TestRows(t *testing.T) {
	const dim = 11
	encoders := map[int]func(npy.Header, []float32) []byte{2: encode[ogive.Float16], 4: encode[float32], 8: encode[float64]}
	for _, shape := range [][]int64{{dim}, {0, dim}, {10, dim}, {3, 9, dim}} {
		for _, h := range []npy.Header{{ItemSize: 4}, {ItemSize: 2, Fortran: true}, {ItemSize: 8, BigEndian: true}} {
			h.Shape = shape
			x, want := make([]float32, h.Len()), make([]float32, h.Len())
			for i := range x {
				before, first := i-1, i%dim == 0
				if h.Fortran {
					before, first = i-len(x)/dim, i < len(x)/dim
				}
				if x[i], want[i] = float32(i), float32(i); !first {
					want[i] += want[before]
				}
			}
			in, out := place(t, encoders[h.ItemSize](h, x))
			err := rows(t.Context(), runningSum(dim), in, out, 10)
			got, _ := os.ReadFile(out)
			if err != nil || !bytes.Equal(got, encode[float32](npy.Header{ItemSize: 4, Fortran: h.Fortran, Shape: shape}, want)) {
				t.Errorf("%+v: wrong output, with the error %v", h, err)
			}
		}
	}
}

func TestRowsWritesNothingOnFailure(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, shape := range [][]int64{{}, {2, 3}, {3, 2}} {
		h := npy.Header{ItemSize: 4, Shape: shape}
		in, out := place(t, encode[float32](h, make([]float32, h.Len())))
		err := Rows(cancelled, runningSum(2), in, out)
		if fits := len(shape) == 2 && shape[1] == 2; err == nil || fits != errors.Is(err, context.Canceled) || fits == strings.Contains(err.Error(), "last axis of 2") {
			t.Errorf("shape %v: got the error %v", shape, err)
		}
		if entries, _ := os.ReadDir(filepath.Dir(out)); len(entries) != 1 {
			t.Errorf("shape %v left %v", shape, entries)
		}
	}
}

package apply

import (
	"context"
	"fmt"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/file/npy"
)

// A Layer maps rows to rows of the same width, as a feed-forward block does.
type Layer interface {
	Dim() int
	Forward(dst, x []float32)
}

// Rows runs layer along the last axis of the array at inPath and writes the result, with
// the same shape and order, to outPath, whole or not at all. The two paths may name the same
// file. The result is float32, since a block's outputs can overflow float16.
func Rows(ctx context.Context, layer Layer, inPath, outPath string) error {
	const batch = 1536 // enough rows for the matrix products to run at full speed
	return rows(ctx, layer, inPath, outPath, batch)
}

func rows(ctx context.Context, layer Layer, inPath, outPath string, batch int) error {
	return rewrite(ctx, inPath, outPath, func(in *npy.File) (npy.Header, filler, error) {
		if n := len(in.Shape); n == 0 || in.Shape[n-1] != int64(layer.Dim()) {
			return npy.Header{}, nil, fmt.Errorf("the shape is %v, but the model needs a last axis of %d", in.Shape, layer.Dim())
		}
		h := npy.Header{ItemSize: 4, Fortran: in.Fortran, Shape: in.Shape}
		return h, func(out *npy.File) error {
			switch in.ItemSize {
			case 2:
				return byBatches[ogive.Float16](ctx, layer, in, out, batch)
			case 4:
				return byBatches[float32](ctx, layer, in, out, batch)
			}
			return byBatches[float64](ctx, layer, in, out, batch)
		}, nil
	})
}

// byBatches runs layer on batch rows at a time. T is the type in which the input is stored.
func byBatches[T ogive.Float](ctx context.Context, layer Layer, in, out *npy.File, batch int) error {
	dim := layer.Dim()
	total := in.Len() / int64(dim)
	size := int(min(int64(batch), total)) * dim
	stored, x, y := make([]T, size), make([]float32, size), make([]float32, size)
	for first := int64(0); first < total; first += int64(batch) {
		n := int(min(int64(batch), total-first))
		x, y := x[:n*dim], y[:n*dim]
		// In C order a batch is contiguous in the file. In Fortran order each feature is a separate run of elements.
		runs, length, start := 1, n*dim, first*int64(dim)
		if in.Fortran {
			runs, length, start = dim, n, first
		}
		for i := range runs {
			if err := read(ctx, in, stored[i*length:][:length], start+int64(i)*total); err != nil {
				return err
			}
		}
		ogive.Convert(x, stored[:len(x)])
		if in.Fortran {
			transpose(y, x, dim)
			layer.Forward(x, y)
			transpose(y, x, n)
		} else {
			layer.Forward(y, x)
		}
		for i := range runs {
			if err := npy.Write(out, y[i*length:][:length], start+int64(i)*total); err != nil {
				return err
			}
		}
	}
	return nil
}

// transpose sets dst to the transpose of src, which has the given number of rows. It takes a few
// rows at a time, so that both sides use their cache lines well.
func transpose(dst, src []float32, rows int) {
	const band = 8
	columns := len(src) / rows
	for top := 0; top < rows; top += band {
		for c := range columns {
			for r := top; r < min(top+band, rows); r++ {
				dst[c*rows+r] = src[r*columns+c]
			}
		}
	}
}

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

// Rows runs layer along the last axis of the array at inPath and puts the result,
// with the same shape and order, at outPath: whole or not at all. They may be one
// file. The result is float32, since a block's outputs can overflow float16.
func Rows(ctx context.Context, layer Layer, inPath, outPath string) error {
	// Enough rows for the products to run at full speed.
	return rows(ctx, layer, inPath, outPath, 1536)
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

func byBatches[T ogive.Float](ctx context.Context, layer Layer, in, out *npy.File, batch int) error {
	dim := layer.Dim()
	total := in.Len() / int64(dim)
	size := int(min(int64(batch), total)) * dim
	stored, x, y := make([]T, size), make([]float32, size), make([]float32, size)
	for first := int64(0); first < total; first += int64(batch) {
		n := int(min(int64(batch), total-first))
		x, y := x[:n*dim], y[:n*dim]
		// In C's order a batch is one run of the file. In Fortran's it is a run for each feature.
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

// transpose takes a few of src's rows at a time, so that both sides use whole cache lines.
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

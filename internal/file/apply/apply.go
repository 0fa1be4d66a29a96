// Package apply runs an activation or a layer over a .npy file, a piece at a time, so that
// the file may be larger than memory.
package apply

import (
	"context"
	"fmt"
	"math"
	"os"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine/headroom"
	"github.com/ogive-go/ogive/internal/file/npy"
	"github.com/ogive-go/ogive/internal/file/wholefile"
	"github.com/ogive-go/ogive/internal/spec"
)

// An Op is an elementwise activation, softmax or log-softmax.
type Op struct {
	f       ogive.Func
	softmax string // spec.Softmax or spec.LogSoftmax; if it is set, f is not used
	axis    int
}

// ParseOp parses a spec. axis is the value of the --axis flag, or nil if that was not given.
func ParseOp(text string, axis *int) (Op, error) {
	meaning, err := spec.Resolve(text, nil)
	if err != nil || meaning.Name != spec.Softmax && meaning.Name != spec.LogSoftmax {
		f, err := ogive.Parse(text)
		if err == nil && axis != nil {
			err = fmt.Errorf("%v acts on each value alone: only softmax and log_softmax take an axis", f)
		}
		return Op{f: f}, err
	}
	specAxis := meaning.Params[0]
	if specAxis != math.Trunc(specAxis) || math.Abs(specAxis) > math.MaxInt32 {
		return Op{}, fmt.Errorf("%v is not an axis", specAxis)
	}
	op := Op{softmax: meaning.Name, axis: int(specAxis)}
	if axis != nil {
		if call, _ := spec.ParseCall(text); len(call.Args) > 0 && *axis != op.axis {
			return Op{}, fmt.Errorf("the axis is given twice, as %d and as %d", op.axis, *axis)
		}
		op.axis = *axis
	}
	return op, nil
}

// File applies op to the array at inPath and writes the result, with the same type, shape
// and order, to outPath, whole or not at all. The two paths may name the same file.
func File(ctx context.Context, op Op, inPath, outPath string) error {
	return file(ctx, op, inPath, outPath, budget{chunk: 1 << 20, panel: 32 << 20, minTransfer: 16 << 10, maxColumn: 1 << 30})
}

func file(ctx context.Context, op Op, inPath, outPath string, b budget) error {
	return rewrite(ctx, inPath, outPath, func(in *npy.File) (npy.Header, filler, error) {
		l, err := op.layout(in.Header, b)
		return in.Header, func(out *npy.File) error {
			j := job{op, l, b.inElements(in.ItemSize), in, out}
			switch in.ItemSize {
			case 2:
				return run[ogive.Float16](ctx, j)
			case 4:
				return run[float32](ctx, j)
			}
			return run[float64](ctx, j)
		}, err
	})
}

// Output describes the file that File and Rows write. Its Check finds a bad path early.
func Output(path string) wholefile.Output { return wholefile.Output{Path: path, Kind: wholefile.NPY} }

// A filler writes every element of an output.
type filler func(out *npy.File) error

// rewrite makes one .npy file from another. plan checks the input, and returns the header
// of the output and the function that fills it.
func rewrite(ctx context.Context, inPath, outPath string, plan func(in *npy.File) (npy.Header, filler, error)) error {
	in, err := npy.Open(inPath)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	header, fill, err := plan(in)
	if err != nil {
		return fmt.Errorf("%s: %w", inPath, err)
	}
	return Output(outPath).Write(ctx, func(temp *os.File) error {
		out, err := npy.Create(temp, header)
		if err != nil {
			return err
		}
		if err := fill(out); err != nil {
			return err
		}
		return in.Close() // Windows cannot replace an open file
	})
}

// A layout views the data of a file as a series of row-major matrices of height × width, where
// height is the length of the softmax axis. So softmax runs down each column. For an elementwise
// activation, each element is a matrix of its own.
type layout struct{ matrices, height, width int64 }

func (op Op) layout(h npy.Header, b budget) (layout, error) {
	if op.softmax == "" {
		return layout{h.Len(), 1, 1}, nil
	}
	shape := h.Shape
	if len(shape) == 0 { // a scalar has one axis, as in PyTorch
		shape = []int64{1}
	}
	axis := op.axis
	if axis < 0 {
		axis += len(shape)
	}
	if axis < 0 || axis >= len(shape) {
		return layout{}, fmt.Errorf("axis %d is out of range for shape %v", op.axis, h.Shape)
	}
	if h.Len() == 0 {
		return layout{0, 1, 1}, nil
	}
	l := layout{npy.Header{Shape: shape[:axis]}.Len(), shape[axis], npy.Header{Shape: shape[axis+1:]}.Len()}
	if h.Fortran {
		l.matrices, l.width = l.width, l.matrices
	}
	if limit := b.inElements(h.ItemSize).maxColumn; l.height > limit {
		return layout{}, fmt.Errorf("axis %d has %d elements; for this dtype softmax takes at most %d", op.axis, l.height, limit)
	}
	return l, headroom.Check(fmt.Sprintf("softmax over %d elements", l.height), l.bytes(b, h.ItemSize))
}

// bytes estimates the memory of softmax: a matrix or, of a large one, a panel and two bands.
func (l layout) bytes(b budget, itemSize int) float64 {
	matrix, panel := l.height*l.width, b.inElements(itemSize).panel
	held := min(matrix, max(l.height, panel))
	bytes := int64(itemSize) * (held + 2*min(matrix-held, panel))
	if itemSize == 2 { // which is computed in float32
		bytes += 4 * held
	}
	return float64(bytes)
}

// compute applies op, in place, to a series of matrices of height × width.
func compute[T ogive.Float](op Op, data []T, height, width int64) {
	shape := []int{len(data) / int(height*width), int(height), int(width)}
	if width == 1 {
		shape = shape[:2] // the last axis has kernels of its own
	}
	switch op.softmax {
	case spec.Softmax:
		ogive.Softmax(data, data, shape, 1)
	case spec.LogSoftmax:
		ogive.LogSoftmax(data, data, shape, 1)
	default:
		ogive.Forward(op.f, data, data)
	}
}

package apply

import (
	"context"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/file/npy"
)

// A budget holds the sizes that bound a job's memory. They are in bytes, until inElements converts them.
type budget struct {
	chunk       int64 // small matrices are processed this much at a time, which fits the cache
	panel       int64 // a matrix larger than this is cut into panels: groups of whole columns of this size
	minTransfer int64 // the shortest read or write that is worth a system call
	maxColumn   int64 // the longest column that is accepted, since a column must be in memory whole
}

func (b budget) inElements(itemSize int) budget {
	size := int64(itemSize)
	return budget{b.chunk / size, b.panel / size, b.minTransfer / size, b.maxColumn / size}
}

// A job is an operation with its input and output files.
type job struct {
	op Op
	layout
	budget
	in, out *npy.File
}

func run[T ogive.Float](ctx context.Context, j job) error {
	if j.height*j.width <= j.panel || j.width == 1 {
		return byMatrices[T](ctx, j)
	}
	return byPanels[T](ctx, j)
}

// byMatrices goes through the file in order, taking one or more whole matrices at a time.
func byMatrices[T ogive.Float](ctx context.Context, j job) error {
	size := j.height * j.width
	total, step := j.matrices*size, max(j.chunk/size, 1)*size
	buffer := make([]T, min(step, total))
	for at := int64(0); at < total; at += step {
		data := buffer[:min(step, total-at)]
		if err := read(ctx, j.in, data, at); err != nil {
			return err
		}
		compute(j.op, data, j.height, j.width)
		if err := npy.Write(j.out, data, at); err != nil {
			return err
		}
	}
	return nil
}

// read is npy.Read, unless ctx has been cancelled.
func read[T ogive.Float](ctx context.Context, f *npy.File, dst []T, at int64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return npy.Read(f, dst, at)
}

package apply

import (
	"context"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/file/npy"
)

// A budget bounds the memory that a job uses, in bytes or in elements.
type budget struct {
	chunk int64 // small slabs are taken this much at a time, which stays in cache
	panel int64 // a larger slab is cut into panels of whole columns, this large
	piece int64 // a shorter read or write is not worth its system call
	row   int64 // the longest column, which must be in memory whole
}

func (b budget) inElements(itemSize int) budget {
	size := int64(itemSize)
	return budget{b.chunk / size, b.panel / size, b.piece / size, b.row / size}
}

type job struct {
	op Op
	layout
	budget
	in, out *npy.File
}

func run[T ogive.Float](ctx context.Context, j job) error {
	if j.height*j.width <= j.panel || j.width == 1 {
		return bySlabs[T](ctx, j)
	}
	return byPanels[T](ctx, j)
}

// bySlabs goes through the file in order.
func bySlabs[T ogive.Float](ctx context.Context, j job) error {
	slab := j.height * j.width
	total, step := j.slabs*slab, max(j.chunk/slab, 1)*slab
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

func read[T ogive.Float](ctx context.Context, f *npy.File, dst []T, at int64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return npy.Read(f, dst, at)
}

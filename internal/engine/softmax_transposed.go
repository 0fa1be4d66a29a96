package engine

import (
	"github.com/ogive-go/ogive/internal/engine/isa"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

const longestTransposedRow = 12

// fillsFewLanes reports whether lines are better moved side by side than taken where
// they lie. That sums rows as columns, so for them it must depend on the length alone.
func fillsFewLanes[T Float](d Shape, lastAxis bool) bool {
	longest, widest := longestTransposedRow, 7
	if sizeOf[T]() == 8 {
		longest, widest = 4, 2 // it is moved an element at a time
	}
	if isa.Current() == isa.Portable {
		return false
	}
	if lastAxis {
		return d.Length <= longest
	}
	return d.Inner <= widest && d.Outer >= 3*d.Inner && d.Length*d.Inner <= 2*taskSize
}

// A narrowJob sees its data as a matrix with a few whole slabs, each [length][inner],
// in a row. In the transpose of that, the lines of many slabs are neighbouring columns.
type narrowJob[T Float] struct {
	steps     []pass
	dst, x, y []T
	Shape
	together, taskSize int // slabs in a row, and elements in a task
}

func runTransposed[T Float](steps []pass, dst, x, y []T, d Shape) {
	j := narrowJob[T]{steps, dst, x, y, d, 1, len(x)}
	if d.Outer <= kernel.Square {
		j.Run(0)
		return
	}
	for j.together*d.Length*d.Inner < kernel.Square {
		j.together *= 2
	}
	band := kernel.Square * j.together * d.Length * d.Inner
	j.taskSize = band * min(max(4096/band, 1), maxTileLines/kernel.Square/d.Inner)
	runJob(j, pieces(len(x), j.taskSize), 4*len(x))
}

func (j narrowJob[T]) Run(task int) {
	j.dst, j.x, j.y = piece(j.dst, task, j.taskSize), piece(j.x, task, j.taskSize), piece(j.y, task, j.taskSize)
	if sizeOf[T]() == 8 {
		runNarrow[float64](&j)
	} else {
		runNarrow[float32](&j)
	}
}

func runNarrow[R kernel.Real, T Float](j *narrowJob[T]) {
	scratch := memory.Borrow()
	stats := &memory.Take[lineStats[R]](scratch, 1)[0]
	slab := j.Length * j.Inner
	padded := len(j.x) + kernel.Square*j.together*slab
	buffer := memory.Take[R](scratch, len(j.x)+2*padded)
	x, y := buffer[len(j.x):][:padded], buffer[len(j.x)+padded:]

	for done, slabs := 0, len(j.x)/slab; slabs > 0; {
		rows, width := slabs, slab
		if slabs > kernel.Square {
			rows, width = slabs/j.together, slab*j.together
		}
		// Whole vectors pass from step to step much faster than partial ones.
		stride, end := pieces(rows, kernel.Square)*kernel.Square, done+rows*width
		transposed := func(dst []R, src []T) []R {
			if stride > rows {
				clear(dst[:width*stride])
			}
			Transpose(dst, widened(src[done:end], buffer), rows, width, stride, width)
			return dst
		}
		var o operands[R]
		o.tile, o.dst, o.x = tile{0, stride * j.Inner, j.Length, stride * j.Inner, true}, x, transposed(x, j.x)
		if j.y != nil {
			o.y = transposed(y, j.y)
		}
		for ; o.offset < width*stride; o.offset += slab * stride {
			runSteps(j.steps, &o, stats)
		}
		out := wideOutput(j.dst[done:end], buffer)
		Transpose(out, x, width, rows, width, stride)
		storeOutput(j.dst[done:end], out)
		done, slabs = end, slabs-rows*width/slab
	}
	scratch.Release()
}

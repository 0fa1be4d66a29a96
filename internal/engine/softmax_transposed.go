package engine

import (
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/isa"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// longestTransposedRow is the length up to which float32 rows are transposed.
const longestTransposedRow = 12

// fasterTransposed reports whether the lines would fill so few lanes of a vector that it pays to transpose
// them first. That changes the order in which a row is summed, so for rows only the length may decide.
func fasterTransposed[T Float](d Shape) bool {
	longest, widest := longestTransposedRow, 7
	if sizeOf[T]() == 8 {
		longest, widest = 4, 2 // float64 has no kernel for transposing
	}
	if isa.Current() == isa.Portable {
		return false
	}
	if d.Last {
		return d.Length <= longest
	}
	return d.Inner <= widest && d.Outer >= 3*d.Inner && d.Length*d.Inner <= 2*taskSize
}

// A transposedJob takes softmax along an axis of many small matrices, each [Length][Inner]. It flattens one or a
// few of them into each row of a larger matrix, and transposes that. The lines of many small matrices are then
// neighbouring columns, which fill the lanes.
type transposedJob[T Float] struct {
	passes    []pass
	dst, x, y []T
	Shape
	perRow, taskSize int // small matrices in a row, and elements in a task
}

func runTransposed[T Float](passes []pass, dst, x, y []T, d Shape) {
	j := transposedJob[T]{passes, dst, x, y, d, 1, len(x)}
	if d.Outer <= kernel.Square {
		j.Run(0)
		return
	}
	for j.perRow*d.Length*d.Inner < kernel.Square {
		j.perRow *= 2
	}
	// A task has a multiple of the rows that the kernel transposes at once.
	squareRows := kernel.Square * j.perRow * d.Length * d.Inner
	j.taskSize = squareRows * min(max(4096/squareRows, 1), maxTileLines/kernel.Square/d.Inner)
	runJob(j, pieces(len(x), j.taskSize), 4*len(x))
}

func (j transposedJob[T]) Run(task int) {
	j.dst, j.x, j.y = piece(j.dst, task, j.taskSize), piece(j.x, task, j.taskSize), piece(j.y, task, j.taskSize)
	if sizeOf[T]() == 8 {
		runTransposedTask[float64](&j)
	} else {
		runTransposedTask[float32](&j)
	}
}

func runTransposedTask[R kernel.Real, T Float](j *transposedJob[T]) {
	scratch := memory.Borrow()
	stats := &memory.Take[lineStats[R]](scratch, 1)[0]
	matrixSize := j.Length * j.Inner
	padded := len(j.x) + kernel.Square*j.perRow*matrixSize
	buffer := memory.Take[R](scratch, len(j.x)+2*padded)
	x, y := buffer[len(j.x):][:padded], buffer[len(j.x)+padded:]

	for done, matrices := 0, len(j.x)/matrixSize; matrices > 0; {
		rows, width := matrices, matrixSize
		if matrices > kernel.Square {
			rows, width = matrices/j.perRow, matrixSize*j.perRow
		}
		// The transpose is padded to whole vectors, since a load stalls after a masked store.
		stride, end := intmath.RoundUp(rows, kernel.Square), done+rows*width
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
		for ; o.offset < width*stride; o.offset += matrixSize * stride {
			runPasses(j.passes, &o, stats)
		}
		out := wideOutput(j.dst[done:end], buffer)
		Transpose(out, x, width, rows, width, stride)
		storeOutput(j.dst[done:end], out)
		done, matrices = end, matrices-rows*width/matrixSize
	}
	scratch.Release()
}

package engine

import (
	"time"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// A LayerNorm normalises rows that are as long as Weight and Bias.
type LayerNorm struct {
	Weight, Bias []float32
	Epsilon      float64
	RMS          bool // it is RMSNorm, which takes the mean to be 0
}

// Forward sets dst, which may be x, to (x − mean)·rstd·weight + bias. Unless stats is nil, it
// gets the NormStatsPerLine numbers of each row that Backward needs.
func (l LayerNorm) Forward(dst, x, stats []float32) {
	const tilesPerTask = 4
	j := layerNormForward{l, tilingOf(x[:len(dst)], len(l.Weight), tilesPerTask), dst, stats}
	parallel.Do(j, j.tasks(), time.Duration(len(dst)/6))
}

// Backward adds to dweight and to dbias, and sets dx, which may be dy or x. dx and dbias may be nil.
func (l LayerNorm) Backward(dx, dweight, dbias, dy, x, stats []float32) {
	// A task ends by adding up its share of the weights' gradients, which costs about as much as one more tile.
	const tilesPerTask = 16
	scratch, width := memory.Borrow(), len(l.Weight)
	j := layerNormBackward{LayerNorm: l, rowTiling: tilingOf(x, width, tilesPerTask), dx: dx, dy: dy[:len(x)], stats: stats}
	j.dweights, j.dbiases = memory.Take[float32](scratch, j.tasks()*width), memory.Take[float32](scratch, j.tasks()*width)
	parallel.Do(j, j.tasks(), time.Duration(len(x)/3))
	sums := memory.Take[float32](scratch, width)
	addRows(dweight, j.dweights, sums)
	if dbias != nil {
		addRows(dbias, j.dbiases, sums)
	}
	scratch.Release()
}

// addRows adds all the rows of x to dst. buffer is as long as dst.
func addRows(dst, x, buffer []float32) {
	if len(x) != len(dst) {
		ColumnSums(buffer, x)
		x = buffer
	}
	Accumulate(dst, x)
}

// A rowTiling cuts x into tasks, and those into tiles: as many rows as stay in the L1 cache from pass to pass.
type rowTiling struct {
	x                               []float32
	width, rows, tileRows, taskRows int
}

func tilingOf(x []float32, width, tilesPerTask int) rowTiling {
	tileRows := rowsPerTile(width)
	return rowTiling{x, width, len(x) / width, tileRows, tileRows * tilesPerTask}
}

func (t *rowTiling) tasks() int { return pieces(t.rows, t.taskRows) }

// rowsOf returns the first row of a task, and the one after its last.
func (t *rowTiling) rowsOf(task int) (first, end int) {
	return task * t.taskRows, min((task+1)*t.taskRows, t.rows)
}

func (t *rowTiling) lines(count int) kernel.Lines {
	return kernel.Rows(count, t.width, t.width, kernel.IsLarge(t.x))
}

type layerNormForward struct {
	LayerNorm
	rowTiling
	dst, stats []float32
}

// longRow is the width from which sums need compensation, and a tile has so few rows that they are
// settled faster one by one than by a kernel. It is where kernel.Rows changes its layout.
const longRow = 256

func (j layerNormForward) Run(task int) {
	scratch := memory.Borrow()
	buffer := memory.Take[float32](scratch, (3+NormStatsPerLine)*j.tileRows)
	m := moments{1 / float64(j.width), j.Epsilon, !j.RMS}
	for top, end := j.rowsOf(task); top < end; top += j.tileRows {
		count := min(j.tileRows, end-top)
		x, sum, squares, variance, stats := j.x[top*j.width:], buffer[:count], buffer[count:][:count], buffer[2*count:][:count], buffer[3*count:]
		if j.stats != nil {
			stats = j.stats[top*NormStatsPerLine:]
		}
		s := normStatsIn(stats[:count*NormStatsPerLine])

		unsettled := true
		if j.width < longRow {
			kernel.ShortMoments(x, sum, squares, j.lines(count))
			unsettled = m.settleOrdinary(&s, variance, sum, squares)
		} else {
			s.unsettle()
			kernel.Moments(x, s.scale, s.shift, sum, squares, j.lines(count))
		}
		if unsettled {
			for row := range count {
				for settled := s.rstd[row] > 0; !settled; {
					if _, settled = m.settle(&s, row, sum[row], squares[row]); !settled {
						kernel.Moments(x[row*j.width:], s.scale[row:], s.shift[row:], sum[row:], squares[row:], j.lines(1))
					}
				}
			}
		}
		kernel.LayerNorm(j.dst[top*j.width:], x, j.Weight, j.Bias[:j.width], s.scale, s.shift, s.rstd, s.offset, j.lines(count))
	}
	scratch.Release()
}

type layerNormBackward struct {
	LayerNorm
	rowTiling
	dx, dy, stats     []float32
	dweights, dbiases []float32 // a row for each task
}

// Run takes g = dy·weight, and removes from each row its mean and its component along the normalised x.
func (j layerNormBackward) Run(task int) {
	scratch := memory.Borrow()
	top, end := j.rowsOf(task)
	// Each tile adds its terms of the weights' gradients to two matrices of a tile's shape.
	height := min(j.tileRows, end-top)
	dweights, dbiases, sums := memory.Take[float32](scratch, height*j.width), memory.Take[float32](scratch, height*j.width), memory.Take[float32](scratch, 2*height)
	clear(dweights)
	clear(dbiases)
	for ; top < end; top += j.tileRows {
		count := min(j.tileRows, end-top)
		x, dy, sumG, sumDot := j.x[top*j.width:], j.dy[top*j.width:], sums[:count], sums[count:][:count]
		s := normStatsIn(j.stats[top*NormStatsPerLine:][:count*NormStatsPerLine])

		kernel.LayerNormSums(dweights, dbiases, dy, x, j.Weight, s.scale, s.shift, s.rstd, s.offset, sumG, sumDot, j.lines(count))
		if j.dx == nil {
			continue
		}
		if j.RMS {
			clear(sumG)
		}
		kernel.LayerNormBackward(j.dx[top*j.width:len(j.x)], dy, x, j.Weight, s.scale, s.shift, s.rstd, s.offset, sumG, sumDot, 1/float32(j.width), j.lines(count))
	}
	columns := kernel.ColumnLines(j.width, height, j.width, false)
	kernel.Sum(dweights, piece(j.dweights, task, j.width), columns)
	kernel.Sum(dbiases, piece(j.dbiases, task, j.width), columns)
	scratch.Release()
}

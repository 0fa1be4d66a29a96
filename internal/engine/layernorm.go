package engine

import (
	"math"
	"time"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// A LayerNorm normalises rows of Width elements.
type LayerNorm struct {
	Width        int
	Weight, Bias []float32
	Epsilon      float64

	// If these are not nil, Forward fills them for Backward.
	Normalized []float32 // (x − mean)·rstd
	Rstd       []float32 // 1/√(variance + ε) of each row
}

// Forward sets dst, which may be x, to (x − mean)·rstd·weight + bias.
func (l LayerNorm) Forward(dst, x []float32) {
	layerNormJob{LayerNorm: l, dst: dst, x: x[:len(dst)]}.start()
}

// Backward sets dx, which may be dy, to the gradient of the input.
func (l LayerNorm) Backward(dx, dy []float32) {
	layerNormJob{LayerNorm: l, dst: dx, x: dy[:len(dx)], backward: true}.start()
}

// A layerNormJob has a task for each tile of rows that fits the L1 cache.
type layerNormJob struct {
	LayerNorm
	dst, x          []float32
	backward, large bool
	tileRows        int
}

func (j layerNormJob) start() {
	j.large, j.tileRows = kernel.IsLarge(j.x), rowsPerTile(j.Width)
	parallel.Do(j, pieces(len(j.x), j.tileRows*j.Width), time.Duration(len(j.x)/4))
}

func (j layerNormJob) Run(task int) {
	size := j.tileRows * j.Width
	j.dst, j.x = piece(j.dst, task, size), piece(j.x, task, size)
	j.Normalized, j.Rstd = piece(j.Normalized, task, size), piece(j.Rstd, task, j.tileRows)
	scratch := memory.Borrow()
	rows := kernel.Rows(len(j.x)/j.Width, j.Width, j.Width, j.large)
	if j.backward {
		j.backwardTile(scratch, rows)
	} else {
		j.forwardTile(scratch, rows)
	}
	scratch.Release()
}

func (j *layerNormJob) forwardTile(scratch *memory.Scratch, rows kernel.Lines) {
	mean, rstds, count := memory.Take[float32](scratch, rows.Count), memory.Take[float32](scratch, rows.Count), float32(j.Width)
	kernel.Sum(j.x, mean, rows)
	for row := range mean {
		mean[row] /= count
	}
	kernel.SquaredDeviations(j.x, mean, rstds, rows)
	for row, squares := range rstds {
		rstds[row] = rstd(squares/count, j.Epsilon)
	}
	if j.Rstd != nil {
		copy(j.Rstd, rstds)
		kernel.Normalize(j.Normalized, j.x, mean, rstds, rows)
	}
	kernel.LayerNorm(j.dst, j.x, j.Weight, j.Bias, mean, rstds, rows)
}

// backwardTile takes dy·weight, and removes its mean and its component along the normalised row.
func (j *layerNormJob) backwardTile(scratch *memory.Scratch, rows kernel.Lines) {
	dx, dy, count := j.dst, j.x, float32(j.Width)
	weighted, meanDy, meanDot := memory.Take[float32](scratch, len(dy)), memory.Take[float32](scratch, rows.Count), memory.Take[float32](scratch, rows.Count)
	kernel.ScaleColumns(weighted, dy, j.Weight, meanDy, rows)
	kernel.Dot(weighted, j.Normalized, meanDot, rows)
	for row := range meanDy {
		meanDy[row] /= count
		meanDot[row] /= count
	}
	kernel.NormalizeBackward(dx, weighted, j.Normalized, meanDy, meanDot, j.Rstd, rows)
}

// rstd returns the reciprocal of a standard deviation.
func rstd(variance float32, epsilon float64) float32 {
	return float32(1 / math.Sqrt(float64(variance)+epsilon))
}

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
	Width      int
	WeightBias []float32 // the weights, and then the biases
	Epsilon    float64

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
	j.large, j.tileRows = kernel.IsLarge(j.x), kernel.RowsPerTile(j.Width)
	parallel.Do(j, pieces(len(j.x), j.tileRows*j.Width), time.Duration(len(j.x)/4))
}

func (j layerNormJob) Run(task int) {
	size := j.tileRows * j.Width
	j.dst, j.x = piece(j.dst, task, size), piece(j.x, task, size)
	j.Normalized, j.Rstd = piece(j.Normalized, task, size), piece(j.Rstd, task, j.tileRows)
	scratch := memory.Borrow()
	stats := &memory.Take[kernel.Stats[float32]](scratch, 1)[0]
	if j.backward {
		j.backwardTile(stats, memory.Take[float32](scratch, len(j.x)))
	} else {
		j.forwardTile(stats)
	}
	scratch.Release()
}

// pass runs k over the tile's rows, and returns the Total of each.
func (j *layerNormJob) pass(k *kernel.Pass, stats *kernel.Stats[float32], dst, x, y []float32) []float32 {
	rows := len(x) / j.Width
	kernel.PassOf[float32](k, kernel.RowLayout(j.Width))(dst, x, y, stats, rows, j.Width, j.Width, j.large)
	return stats[kernel.Total][:rows]
}

func (j *layerNormJob) forwardTile(stats *kernel.Stats[float32]) {
	count := float32(j.Width)
	for row, sum := range j.pass(&kernel.SumY, stats, nil, j.x, j.x) {
		stats[kernel.Level][row] = sum / count
	}
	for row, squares := range j.pass(&kernel.Deviation, stats, nil, j.x, nil) {
		stats[kernel.Factor][row] = rstd(squares/count, j.Epsilon)
	}
	if j.Rstd != nil {
		copy(j.Rstd, stats[kernel.Factor][:])
		j.pass(&kernel.Standardise, stats, j.Normalized, j.x, nil)
	}
	j.pass(&kernel.Normalise, stats, j.dst, j.x, j.WeightBias)
}

// backwardTile takes dy·weight, and removes its mean and its component along the normalised row.
func (j *layerNormJob) backwardTile(stats *kernel.Stats[float32], weighted []float32) {
	dx, dy, count := j.dst, j.x, float32(j.Width)
	j.pass(&kernel.Weigh, stats, weighted, dy, j.WeightBias)
	for row := range j.pass(&kernel.Dot, stats, nil, weighted, j.Normalized) {
		stats[kernel.Level][row] /= count
		stats[kernel.Total][row] /= count
		stats[kernel.Factor][row] = j.Rstd[row]
	}
	j.pass(&kernel.NormaliseGradient, stats, dx, weighted, j.Normalized)
}

// rstd returns the reciprocal of a standard deviation.
func rstd(variance float32, epsilon float64) float32 {
	return float32(1 / math.Sqrt(float64(variance)+epsilon))
}

package engine

import (
	"math"
	"time"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// A BatchNorm normalises the columns of rows that are as long as Weight and Bias.
type BatchNorm struct {
	Weight, Bias []float32
	Epsilon      float64
	Running      *RunningStats
}

// RunningStats are the averages of each column's mean and unbiased variance over the batches of training.
type RunningStats struct {
	Mean, Variance []float32
	Momentum       float64

	huge map[int]float64 // the variances that are +Inf as a float32; nil until x has overflowed
}

func (r *RunningStats) variance(column int) float64 {
	if r.Variance[column] > math.MaxFloat32 && r.huge[column] > 0 {
		return r.huge[column]
	}
	return float64(r.Variance[column])
}

// update takes in a batch with the given biased variances of x·scale.
func (r *RunningStats) update(s *normStats, variance []float32, rows int) {
	keep, varianceShare := 1-r.Momentum, r.Momentum*float64(rows)/float64(rows-1)
	if r.huge == nil {
		Combine(r.Mean, r.Mean, s.shift, float32(keep), float32(r.Momentum))
		Combine(r.Variance, r.Variance, variance, float32(keep), float32(varianceShare))
		return
	}
	for c, scale := range s.scale {
		unscale := 1 / float64(scale)
		r.Mean[c] = float32(float64(keep*float64(r.Mean[c])) + float64(r.Momentum*float64(s.shift[c])*unscale))
		running := float64(keep*r.variance(c)) + float64(varianceShare*float64(variance[c])*unscale*unscale)
		if r.Variance[c] = float32(running); running > math.MaxFloat32 {
			r.Variance[c], r.huge[c] = float32(math.Inf(1)), running
		}
	}
}

// Forward normalises x by the running statistics. dst may be x.
func (b BatchNorm) Forward(dst, x []float32) {
	scratch := memory.Borrow()
	columnJob{pass: normalizeColumns, dst: dst, x: x, columns: len(b.Weight), perColumn: b.inferenceMap(scratch)}.start(scratch, nil, nil)
	scratch.Release()
}

// inferenceMap returns the numbers with which kernel.BatchNorm normalises by the running statistics.
func (b *BatchNorm) inferenceMap(scratch *memory.Scratch) columnNumbers {
	width := len(b.Weight)
	gain := memory.Take[float32](scratch, width)
	kernel.BatchNormGain(gain, b.Weight, b.Running.Variance[:width], float32(b.Epsilon))
	for c := range b.Running.huge {
		gain[c] = float32(float64(b.Weight[c]) / math.Sqrt(b.Running.variance(c)+b.Epsilon))
	}
	return columnNumbers{shift: b.Running.Mean, gain: gain, bias: b.Bias}
}

// trainingMap is inferenceMap for the statistics of a batch.
func (b *BatchNorm) trainingMap(scratch *memory.Scratch, stats []float32) columnNumbers {
	s, gain, bias := normStatsIn(stats), memory.Take[float32](scratch, len(b.Weight)), memory.Take[float32](scratch, len(b.Weight))
	Multiply(gain, s.rstd, b.Weight)
	Multiply(bias, s.offset, b.Weight)
	Accumulate(bias, b.Bias)
	return columnNumbers{scale: s.scale, shift: s.shift, gain: gain, bias: bias}
}

// Train normalises at least two rows by their own statistics, and updates the running ones.
// dst may be x. stats gets the NormStatsPerLine numbers of each column that Backward needs.
func (b BatchNorm) Train(dst, x, stats []float32) {
	scratch := memory.Borrow()
	b.measure(scratch, x, stats)
	columnJob{pass: normalizeColumns, dst: dst, x: x, columns: len(b.Weight), perColumn: b.trainingMap(scratch, stats)}.start(scratch, nil, nil)
	scratch.Release()
}

// measure sets stats, and updates the running statistics.
func (b *BatchNorm) measure(scratch *memory.Scratch, x, stats []float32) {
	width := len(b.Weight)
	s, m := normStatsIn(stats), moments{1 / float64(len(x)/width), b.Epsilon, true}
	sum, squares, variance := memory.Take[float32](scratch, width), memory.Take[float32](scratch, width), memory.Take[float32](scratch, width)
	job := columnJob{pass: sumMoments, x: x, columns: width}
	job.start(scratch, sum, squares)
	for again := m.settleOrdinary(&s, variance, sum, squares); again; {
		again = false
		for c, rstd := range s.rstd {
			if rstd == 0 {
				v, settled := m.settle(&s, c, sum[c], squares[c])
				variance[c], again = float32(v), again || !settled
				if s.scale[c] != 1 && b.Running.huge == nil {
					b.Running.huge = map[int]float64{}
				}
			}
		}
		if job.perColumn.scale, job.perColumn.shift = s.scale, s.shift; again {
			job.start(scratch, sum, squares)
		}
	}
	b.Running.update(&s, variance, len(x)/width)
}

// Backward adds to dweight and to dbias, and sets dx, which may be nil, dy or x.
func (b BatchNorm) Backward(dx, dweight, dbias, dy, x, stats []float32) {
	scratch, width, s := memory.Borrow(), len(b.Weight), normStatsIn(stats)
	sum, dot := memory.Take[float32](scratch, width), memory.Take[float32](scratch, width)
	columnJob{pass: sumGradients, x: x, dy: dy, columns: width, perColumn: columnNumbers{scale: s.scale, shift: s.shift}}.start(scratch, sum, dot)
	b.backwardFromSums(scratch, dx, dweight, dbias, dy, x, stats, sum, dot)
	scratch.Release()
}

// backwardFromSums is the rest of Backward, given the results of kernel.BatchNormSums, which it overwrites.
func (b *BatchNorm) backwardFromSums(scratch *memory.Scratch, dx, dweight, dbias, dy, x, stats, sum, dot []float32) {
	width, s := len(b.Weight), normStatsIn(stats)
	Accumulate(dbias, sum)
	slope, intercept, gain := dot, sum, memory.Take[float32](scratch, width)
	kernel.BatchNormSlopes(dweight[:width], slope, intercept, gain, sum, dot, s.scale, s.rstd, s.offset, b.Weight, 1/float32(len(x)/width))
	if dx != nil {
		numbers := columnNumbers{scale: s.scale, shift: s.shift, gain: gain, bias: intercept, slope: slope}
		columnJob{pass: inputGradient, dst: dx, x: x, dy: dy, columns: width, perColumn: numbers}.start(scratch, nil, nil)
	}
}

// A columnPass is one of BatchNorm's kernels.
type columnPass uint8

const (
	sumMoments columnPass = iota
	normalizeColumns
	sumGradients
	inputGradient
)

// columnNumbers are the arguments of a pass that have a number for each column. A nil scale
// is 1, and a nil shift 0. For the input's gradient, bias is the kernel's intercept.
type columnNumbers struct{ scale, shift, gain, bias, slope []float32 }

func (c *columnNumbers) all() [5]*[]float32 {
	return [...]*[]float32{&c.scale, &c.shift, &c.gain, &c.bias, &c.slope}
}

// repeat makes them fit rows of the given width, which join several rows of the matrix.
func (c *columnNumbers) repeat(scratch *memory.Scratch, width int) {
	for _, numbers := range c.all() {
		*numbers = memory.Repeat(scratch, *numbers, width)
	}
}

// part returns the numbers of at most blockColumns columns.
func (c columnNumbers) part(first, count int) columnNumbers {
	for _, numbers := range c.all() {
		if *numbers != nil {
			*numbers = (*numbers)[first:][:count]
		}
	}
	if c.scale == nil {
		c.scale = ones
	}
	if c.shift == nil {
		c.shift = zeros
	}
	return c
}

// A columnJob runs a pass over the columns of a matrix, with a task for each block of it.
// Narrow rows would waste lanes, so several of them are joined into one.
type columnJob struct {
	pass       columnPass
	dst, x, dy []float32
	columns    int
	perColumn  columnNumbers

	width, blockRows int          // in joined rows
	sums             [2][]float32 // for each row of blocks, a joined row
}

// blockColumns is the most columns in a task of a columnJob.
const blockColumns = 1024

// start runs the pass. If that has sums, they go to first and second.
func (j columnJob) start(scratch *memory.Scratch, first, second []float32) {
	const leastWidth, blockSize, leastRows = 128, 1 << 15, 32
	columns := j.columns
	if j.width = columns; len(j.x) > taskSize || columns < kernel.Square {
		j.width *= max(leastWidth/columns, 1)
	}
	j.perColumn.repeat(scratch, j.width)
	j.blockRows = max(blockSize/j.width, leastRows)
	// The rows that are left over from joining make a last row of blocks.
	blocksDown := pieces(len(j.x)/j.width, j.blockRows) + min(len(j.x)%j.width, 1)

	sumsInPlace := blocksDown*j.width == columns
	if j.sums = [2][]float32{first, second}; first != nil && !sumsInPlace {
		for i := range j.sums {
			j.sums[i] = memory.Take[float32](scratch, blocksDown*j.width)
			clear(j.sums[i][(blocksDown-1)*j.width:])
		}
	}
	parallel.Do(j, blocksDown*pieces(j.width, blockColumns), time.Duration(len(j.x)/16))
	if first != nil && !sumsInPlace {
		ColumnSums(first, j.sums[0])
		ColumnSums(second, j.sums[1])
	}
}

func (j columnJob) Run(task int) {
	across, wholeRows := pieces(j.width, blockColumns), len(j.x)/j.width
	down, left := task/across, task%across*blockColumns
	top := down * j.blockRows
	columns, rows := min(blockColumns, j.width-left), min(j.blockRows, wholeRows-top)
	if rows <= 0 {
		top, columns, rows = wholeRows, len(j.x)%j.width, 1
	}
	own := j.perColumn.part(left, columns)
	var sums [2][]float32
	for i := 0; i < len(sums) && j.sums[i] != nil; i++ {
		sums[i] = j.sums[i][down*j.width+left:][:columns]
	}
	j.pass.run(j.dst, j.dy, j.x, top*j.width+left, &own, sums, kernel.ColumnLines(columns, rows, j.width, kernel.IsLarge(j.x)))
}

// run takes a pass over some columns of the matrices, which start at the given element. It sets sums, if the pass has any.
// A kernel goes down a few vectors of columns at a time, so it gets only as many rows as stay in the L1 cache.
// The sums of so few need no compensation.
func (pass columnPass) run(dst, dy, x []float32, at int, c *columnNumbers, sums [2][]float32, lines kernel.Lines) {
	const cachedSize, leastRows, mostRows = 4096, 8, 64
	scratch, rows := memory.Borrow(), lines.Length
	step, first, second := min(max(cachedSize/lines.Count, leastRows), mostRows), sums[0], sums[1]
	if sums[0] != nil {
		step = max(step, 2*leastRows) // to pay for adding up the sums
	}
	for top := 0; top < rows; top, at = top+step, at+step*lines.Stride {
		if lines.Length = min(step, rows-top); top == step && sums[0] != nil {
			first, second = memory.Take[float32](scratch, lines.Count), memory.Take[float32](scratch, lines.Count)
		}
		switch pass {
		case sumMoments:
			kernel.BatchNormMoments(x[at:], c.scale, c.shift, first, second, lines)
		case normalizeColumns:
			kernel.BatchNorm(dst[at:], x[at:], c.scale, c.shift, c.gain, c.bias, lines)
		case sumGradients:
			kernel.BatchNormSums(dy[at:], x[at:], c.scale, c.shift, first, second, lines)
		case inputGradient:
			kernel.BatchNormBackward(dst[at:], dy[at:], x[at:], c.scale, c.shift, c.slope, c.bias, c.gain, lines)
		}
		if top > 0 && sums[0] != nil {
			kernel.Combine(sums[0], sums[0], first, 1, 1, false)
			kernel.Combine(sums[1], sums[1], second, 1, 1, false)
		}
	}
	scratch.Release()
}

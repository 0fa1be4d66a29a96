package engine

import (
	"time"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// A NormBlock is what usually follows a convolution: a BatchNorm of pixels, an activation, and perhaps a Halving.
// It takes a few pixels at a time through all of them in the L1 cache. The values between them are
// never stored: Backward computes them again from x, which is faster than reading them from memory.
type NormBlock struct {
	Norm       BatchNorm
	Activation Func
	Pool       Halving // or the zero Halving
}

// Forward is the block in inference. dst may be x.
func (b NormBlock) Forward(dst, x []float32) {
	scratch := memory.Borrow()
	j := b.newJob(scratch, x, b.Norm.inferenceMap(scratch))
	j.y = dst
	j.start()
	scratch.Release()
}

// Train is the block in training. See [BatchNorm.Train].
func (b NormBlock) Train(dst, x, stats []float32) {
	scratch := memory.Borrow()
	b.Norm.measure(scratch, x, stats)
	j := b.newJob(scratch, x, b.Norm.trainingMap(scratch, stats))
	j.y = dst
	j.start()
	scratch.Release()
}

// Backward adds to dweight and to dbias, and sets dx, which may be nil, dy or x.
func (b NormBlock) Backward(dx, dweight, dbias, dy, x, stats []float32) {
	scratch, channels := memory.Borrow(), len(b.Norm.Weight)
	j := b.newJob(scratch, x, b.Norm.trainingMap(scratch, stats))
	if j.y, j.dnormalized = dy, dx; dx == nil || &dx[0] == &x[0] {
		j.dnormalized = memory.Take[float32](scratch, len(x))
	}
	j.sums, j.dots = memory.Take[float32](scratch, j.tasks()*j.width), memory.Take[float32](scratch, j.tasks()*j.width)
	j.start()
	sum, dot := memory.Take[float32](scratch, channels), memory.Take[float32](scratch, channels)
	ColumnSums(sum, j.sums)
	ColumnSums(dot, j.dots)
	b.Norm.backwardFromSums(scratch, dx, dweight, dbias, j.dnormalized, x, stats, sum, dot)
	scratch.Release()
}

// A normBlockJob cuts x into tasks, and those into chunks for the L1 cache.
type normBlockJob struct {
	activation Kernels
	pool       Halving
	taps       []kernel.Tap // of its window
	x, y       []float32    // in Backward, y is the gradient of the output
	perColumn  columnNumbers

	width               int // of a row for the kernels, which joins a few pixels so as to fill the vectors
	chunkSize, taskSize int

	dnormalized, sums, dots []float32 // what Backward sets: the gradient of the norm's output, and a row of its sums for each task
}

func (b *NormBlock) newJob(scratch *memory.Scratch, x []float32, perColumn columnNumbers) normBlockJob {
	const widestJoin, chunkSize, chunksPerTask = 64, 1024, 24
	channels, unit := len(b.Norm.Weight), 2*b.Pool.lineSize() // a chunk is whole units
	joined := max(widestJoin/channels, 1) * channels
	if channels%kernel.Square != 0 { // a longer row loses less in its last vector
		joined = max(4*widestJoin/channels, 1) * channels
	}
	for unit%joined != 0 || len(x)%joined != 0 {
		joined -= channels
	}
	unit = max(unit, joined)
	j := normBlockJob{activation: b.Activation.Kernels(), pool: b.Pool, taps: b.Pool.taps(scratch), x: x, width: joined, chunkSize: max(chunkSize/unit, 1) * unit}
	j.taskSize = pieces(chunksPerTask*chunkSize, j.chunkSize) * j.chunkSize
	if j.perColumn = perColumn; perColumn.scale == nil {
		j.perColumn.scale = ones[:1]
	}
	j.perColumn.repeat(scratch, joined)
	return j
}

func (j *normBlockJob) tasks() int { return pieces(len(j.x), j.taskSize) }

func (j *normBlockJob) start() { parallel.Do(*j, j.tasks(), time.Duration(len(j.x)/8)) }

func (j *normBlockJob) rows(x []float32) kernel.Lines {
	return kernel.ColumnLines(j.width, len(x)/j.width, j.width, false)
}

func (j normBlockJob) Run(task int) {
	scratch := memory.Borrow()
	buffer, otherBuffer, line := memory.Take[float32](scratch, j.chunkSize), memory.Take[float32](scratch, j.chunkSize), memory.Take[float32](scratch, j.pool.lineSize())
	forward, backward := kernel.FormOf[float32](j.activation.forward), kernel.FormOf[float32](j.activation.backward)
	p, q, pools, inBackward := float32(j.activation.p), float32(j.activation.q), j.pool.Width > 0, j.dnormalized != nil

	all, c := piece(j.x, task, j.taskSize), &j.perColumn
	for i := range pieces(len(all), j.chunkSize) {
		x, at := piece(all, i, j.chunkSize), task*j.taskSize+i*j.chunkSize
		normalized, activated := buffer[:len(x)], otherBuffer[:len(x)]
		kernel.BatchNorm(normalized, x, c.scale, c.shift, c.gain, c.bias, j.rows(x))
		switch {
		case !pools && !inBackward:
			forward(j.y[at:][:len(x)], normalized, nil, p, q, false)
		case !pools:
			backward(j.dnormalized[at:][:len(x)], normalized, j.y[at:][:len(x)], p, q, false)
		case !inBackward:
			forward(activated, normalized, nil, p, q, false)
			j.pool.forward(j.y[at/4:], activated, j.taps)
		default:
			forward(activated, normalized, nil, p, q, false)
			j.pool.backward(activated, j.y[at/4:], line, j.taps)
			backward(j.dnormalized[at:][:len(x)], normalized, activated, p, q, false)
		}
	}
	if inBackward {
		sums := [2][]float32{piece(j.sums, task, j.width), piece(j.dots, task, j.width)}
		sumGradients.run(nil, j.dnormalized, j.x, task*j.taskSize, c, sums, j.rows(all))
	}
	scratch.Release()
}

package engine

import (
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/program"
)

// In these functions f is a formula with learned parameters, and values[k] holds
// parameter k. Either each has one number, or each has one for every feature,
// and x is then a matrix with a column for each feature.

// ForwardLearned sets dst to f(x).
func ForwardLearned(f Func, dst, x []float32, values [][]float32) {
	if len(x) > 0 {
		j := newLearnJob(f, program.TrainingValue, dst, nil, x, values)
		runJob(j, j.bands*j.columns, weighted(len(x), f.formula.forward.Weight))
	}
}

// BackwardLearned sets dx, unless it is nil, to dy·f′(x), and adds the gradients of
// the parameters to grads, which has the shape of values. No bit depends on the number of threads.
func BackwardLearned(f Func, dx, dy, x []float32, values, grads [][]float32) {
	if len(x) == 0 {
		return
	}
	j := newLearnJob(f, program.TrainingGradients, dx, dy, x, values)
	scratch, features := memory.Borrow(), len(values[0])
	perParameter := j.bands * j.rowLength
	j.partials = memory.Take[float32](scratch, len(values)*perParameter)
	runJob(j, j.bands*j.columns, weighted(len(x), f.formula.forward.Weight))

	sums := memory.Take[float32](scratch, features)
	for k, grad := range grads {
		if partials := piece(j.partials, k, perParameter); features == 1 {
			kernel.Sum(partials, sums, kernel.Rows(1, perParameter, perParameter, false))
		} else {
			ColumnSums(sums, partials)
		}
		Accumulate(grad, sums)
	}
	scratch.Release()
}

// A learnJob sees x as rows that each hold the features a whole number of times,
// of which the last may be short. A task takes one column, at most a
// block wide, down one band of rows. So its parameters are the same for all its blocks.
type learnJob struct {
	program    *program.Program
	dst, dy, x []float32
	values     [][]float32

	rowLength, columnWidth, bandRows int
	bands, columns                   int

	partials []float32 // the gradients, by parameter, band and place in the row
}

func newLearnJob(f Func, job program.Job, dst, dy, x []float32, values [][]float32) learnJob {
	p := f.formula.program(program.Variant{Job: job})
	j := learnJob{program: p, dst: dst, dy: dy, x: x, values: values, columnWidth: p.BlockLength()}
	features := len(values[0])
	j.rowLength = min(max(j.columnWidth/features, 1)*features, len(x))
	rows := pieces(len(x), j.rowLength)
	// Taller bands leave fewer partial sums, but add more terms without compensation.
	j.bandRows = min(max(rows/32, 16), 128)
	j.bands, j.columns = pieces(rows, j.bandRows), pieces(j.rowLength, j.columnWidth)
	return j
}

func (j learnJob) Run(task int) {
	band, left := task/j.columns, task%j.columns*j.columnWidth
	width, scratch := min(j.columnWidth, j.rowLength-left), memory.Borrow()
	var m program.Machine
	m.Start(j.program)
	for k, values := range j.values {
		block := m.Learned(k, width)
		for filled := copy(block, values[left:]); filled < width; filled *= 2 {
			copy(block[filled:], block[:filled])
		}
		if j.partials != nil {
			clear(m.Sum(k, width))
		}
	}
	m.SetUp(width)
	saveSums := func(length int) {
		for k := 0; k < len(j.values) && j.partials != nil; k++ {
			copy(j.partials[(k*j.bands+band)*j.rowLength+left:], m.Sum(k, length))
		}
	}

	unwanted, length := memory.Take[float32](scratch, width), width
	for row, from := 0, band*j.bandRows*j.rowLength+left; row < j.bandRows && from < len(j.x); row, from = row+1, from+j.rowLength {
		if length = min(width, len(j.x)-from); length < width {
			saveSums(width) // the last row is short, and spoils the sums beyond its end
		}
		r := run{from: from, to: from + length}
		dst := part(j.dst, r)
		if dst == nil {
			dst = unwanted
		}
		m.Point(program.Address(dst), nil, program.Address(part(j.x, r)), program.Address(part(j.dy, r)), nil)
		m.RunBlock(0, length)
	}
	saveSums(length)
	m.Stop()
	scratch.Release()
}
